"""Arrows, lines and shapes that are added to a scene, and belong to no model."""

from collections.abc import Iterable
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ARROW, LINE = mujoco.mjtGeom.mjGEOM_ARROW, mujoco.mjtGeom.mjGEOM_LINE
_AXIS_COLOURS = (0.9, 0.1, 0.1, 1), (0.1, 0.75, 0.15, 1), (0.15, 0.3, 1, 1)
_UNTURNED = np.eye(3).ravel()


class Connector(NamedTuple):
    """A marker between two points. MuJoCo draws an arrow only half of the way."""

    kind: mujoco.mjtGeom
    tail: Floats
    tip: Floats
    width: float
    """Metres, or for a line pixels."""
    rgba: ArrayLike
    emission: float = 0.0

    def __call__(self, geom: mujoco.MjvGeom) -> None:
        rgba = np.asarray(self.rgba, np.float32)
        mujoco.mjv_initGeom(geom, self.kind, np.zeros(3), self.tail, _UNTURNED, rgba)
        mujoco.mjv_connector(geom, self.kind, self.width, self.tail, self.tip)
        geom.category, geom.emission = mujoco.mjtCatBit.mjCAT_DECOR, self.emission


class Solid(NamedTuple):
    """A marker such as a box or a sphere, which casts no shadow and does not shine."""

    kind: mujoco.mjtGeom
    size: Floats
    position: Floats
    axes: Floats
    """(3, 3), as columns."""
    rgba: ArrayLike
    emission: float = 0.0
    material: int = -1
    texture: int = -1

    def __call__(self, geom: mujoco.MjvGeom) -> None:
        rgba = np.asarray(self.rgba, np.float32)
        mujoco.mjv_initGeom(geom, self.kind, self.size, self.position, self.axes.ravel(), rgba)
        geom.category, geom.castshadow, geom.specular = mujoco.mjtCatBit.mjCAT_DECOR, False, 0.0
        geom.emission, geom.matid, geom.texid = self.emission, self.material, self.texture


Marker = Connector | Solid
"""Called with a geom, it makes that into itself."""


def axis_arrows(origin: Floats, axes: Floats, length: float, width: float) -> list[Marker]:
    """Return a red, a green and a blue arrow along the rows of the (3, 3) `axes`."""
    return [
        Connector(ARROW, origin, origin + 2 * length * axis, width, colour, emission=0.5)
        for axis, colour in zip(axes, _AXIS_COLOURS, strict=True)
    ]


def add_markers(scene: mujoco.MjvScene, markers: Iterable[Marker]) -> None:
    """Append as many as the scene has room for."""
    for index, marker in zip(range(scene.ngeom, scene.maxgeom), markers, strict=False):
        marker(scene.geoms[index])
        scene.ngeom = index + 1
