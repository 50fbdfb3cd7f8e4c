"""The geoms and lights of an `MjvScene` as structured arrays, with no copy.

Reading them through the Python bindings would take longer than drawing them.
"""

import ctypes
import functools
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.callbacks import empty_model

# Each list starts with the first member of its struct.
_FIELDS = {
    "geoms": {
        **dict.fromkeys(("type", "dataid", "objtype", "objid", "category", "segid"), "i4"),
        **dict.fromkeys(("texid", "texuniform", "texcoord"), "i4"),
        **dict.fromkeys(("emission", "specular", "shininess", "modelrbound"), "f4"),
        "size": "3f4",
        "pos": "3f4",
        "mat": "9f4",
        "rgba": "4f4",
        "texrepeat": "2f4",
        "castshadow": "u1",
    },
    # Apart from the rest, whose layout is part of the compiled renderer.
    "geoms materials": {"type": "i4", "matid": "i4", "pos": "3f4"},
    "lights": {
        "id": "i4",
        "type": "i4",
        "cutoff": "f4",
        "exponent": "f4",
        "castshadow": "u1",
        **dict.fromkeys(("pos", "dir", "attenuation", "ambient", "diffuse", "specular"), "3f4"),
    },
}


def geoms_of(scene: mujoco.MjvScene) -> NDArray[Any]:
    """Return a view of all the scene's geoms, in use or not, which keeps the scene alive."""
    return _view(scene, "geoms")


def materials_of(scene: mujoco.MjvScene) -> NDArray[np.int32]:
    """Return a view of the `matid` of all the scene's geoms."""
    return _view(scene, "geoms materials")["matid"]


def lights_of(scene: mujoco.MjvScene) -> NDArray[Any]:
    """Return a view of all the scene's lights, in use or not, which keeps the scene alive."""
    return _view(scene, "lights")


def bytes_of(geoms: NDArray[Any]) -> NDArray[np.uint8]:
    """Return a row for each of `geoms_of`. Copying these also copies the fields that it omits."""
    return geoms.view(np.uint8).reshape(len(geoms), -1)


def _view(scene: mujoco.MjvScene, member: str) -> NDArray[Any]:
    items, dtype = getattr(scene, member.split()[0]), _dtype(member)
    assert dtype.fields is not None
    start = items[0].pos.ctypes.data - dtype.fields["pos"][1]
    memory: Any = (ctypes.c_byte * (len(items) * dtype.itemsize)).from_address(start)
    memory.owner = scene
    return np.frombuffer(memory, dtype)


@functools.cache
def _dtype(member: str) -> np.dtype[np.void]:
    """Find each field by seeing which bytes change with it, since releases move them about."""
    scene = mujoco.MjvScene(empty_model(), maxgeom=3)
    before, item, after = (getattr(scene, member.split()[0])[index] for index in range(3))
    start, end = before.pos.ctypes.data, after.pos.ctypes.data
    memory = np.frombuffer((ctypes.c_byte * (end - start)).from_address(start), np.uint8)
    fields, offsets = _FIELDS[member], []
    for name, kind in fields.items():
        shape, width = np.shape(getattr(item, name)), np.dtype(kind).base.itemsize
        setattr(item, name, np.zeros(shape) if shape else 0)
        cleared = memory.copy()
        setattr(item, name, np.ones(shape) if shape else 1)
        offsets.append(int(np.flatnonzero(memory != cleared)[0]) // width * width)
    return np.dtype(
        {
            "names": list(fields),
            "formats": list(fields.values()),
            "offsets": [offset - offsets[0] for offset in offsets],
            "itemsize": (end - start) // 2,
        }
    )
