"""The geoms of an `MjvScene` as one structured array, with no copy.

Reading them through the Python bindings would take longer than drawing them.
"""

import ctypes
import functools
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

_FIELDS = {
    **dict.fromkeys(("type", "dataid", "objtype", "objid", "category", "segid"), "i4"),
    **dict.fromkeys(("texid", "texuniform", "texcoord"), "i4"),
    **dict.fromkeys(("emission", "specular", "shininess", "modelrbound"), "f4"),
    "size": "3f4",
    "pos": "3f4",
    "mat": "9f4",
    "rgba": "4f4",
    "texrepeat": "2f4",
    "castshadow": "u1",
}


def geoms_of(scene: mujoco.MjvScene) -> NDArray[Any]:
    """Return a view of all `scene.maxgeom` geoms, which keeps the scene alive."""
    dtype = _geom_dtype()
    if scene.maxgeom == 0:
        return np.zeros(0, dtype)
    assert dtype.fields is not None
    start = scene.geoms[0].pos.ctypes.data - dtype.fields["pos"][1]
    memory: Any = (ctypes.c_byte * (scene.maxgeom * dtype.itemsize)).from_address(start)
    memory.owner = scene
    return np.frombuffer(memory, dtype)


@functools.cache
def _geom_dtype() -> np.dtype[np.void]:
    """Find each field by seeing which bytes change with it, since releases move them about."""
    scene = mujoco.MjvScene(mujoco.MjSpec().compile(), maxgeom=3)
    before, geom, after = scene.geoms
    start, end = before.pos.ctypes.data, after.pos.ctypes.data
    memory = np.frombuffer((ctypes.c_byte * (end - start)).from_address(start), np.uint8)
    offsets = []
    for name, kind in _FIELDS.items():
        shape, width = np.shape(getattr(geom, name)), np.dtype(kind).base.itemsize
        setattr(geom, name, np.zeros(shape) if shape else 0)
        cleared = memory.copy()
        setattr(geom, name, np.ones(shape) if shape else 1)
        offsets.append(int(np.flatnonzero(memory != cleared)[0]) // width * width)
    return np.dtype(
        {
            "names": list(_FIELDS),
            "formats": list(_FIELDS.values()),
            "offsets": [offset - min(offsets) for offset in offsets],
            "itemsize": (end - start) // 2,
        }
    )
