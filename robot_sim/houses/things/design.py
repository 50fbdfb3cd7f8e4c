"""How a built-in kind of thing is described: in millimetres and grams, at its largest size.

A thing stands on z = 0 with its long side along x. It is at most `MAX_GRIP` wide where a hand
closes on it along y.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import mujoco

from robot_sim.houses.things.surfaces import Surface

MAX_GRIP = 68
"""The parallel gripper of Stretch 4 opens the least, to 80 mm."""

COLORS = {
    "red": (0.82, 0.13, 0.12),
    "orange": (0.96, 0.48, 0.08),
    "yellow": (0.95, 0.82, 0.14),
    "green": (0.24, 0.62, 0.22),
    "blue": (0.14, 0.36, 0.82),
    "purple": (0.52, 0.24, 0.72),
    "pink": (0.96, 0.55, 0.7),
    "brown": (0.45, 0.28, 0.16),
    "white": (0.95, 0.95, 0.93),
    "gray": (0.52, 0.53, 0.55),
    "black": (0.11, 0.11, 0.12),
}
BRIGHT = "red orange yellow green blue purple"
WHITE, BLACK, BROWN = COLORS["white"], COLORS["black"], COLORS["brown"]
STEEL, CREAM, LEAF = (0.76, 0.77, 0.8), (0.95, 0.9, 0.76), (0.2, 0.48, 0.18)

Rgb = tuple[float, float, float]


class Solid(NamedTuple):
    """A shape that collides, with MuJoCo's half sizes."""

    type: mujoco.mjtGeom
    size: tuple[float, float, float]
    position: tuple[float, float, float]
    quat: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)
    file: str | None = None
    """For a mesh."""

    @property
    def volume(self) -> float:
        return math.prod(self.size) * (2 * math.pi if self.type == _CYLINDER else 8)


class Shape(NamedTuple):
    main: Surface
    """It has the thing's colour."""
    details: dict[Rgb, Surface]
    solids: list[Solid]


class Design(NamedTuple):
    shape: Callable[[], Shape]
    grams: float
    colors: str
    rooms: str
    is_glossy: bool = True


_CYLINDER = mujoco.mjtGeom.mjGEOM_CYLINDER


def cylinder(radius: float, low: float, high: float, x: float = 0) -> Solid:
    return Solid(_CYLINDER, (radius, (high - low) / 2, radius), (x, 0, (low + high) / 2))


def box(
    length: float, width: float, low: float, high: float, x: float = 0, y: float = 0, yaw: float = 0
) -> Solid:
    """Return a box that collides, turned by `yaw` degrees."""
    size, half = (length / 2, width / 2, (high - low) / 2), math.radians(yaw) / 2
    quat = math.cos(half), 0.0, 0.0, math.sin(half)
    return Solid(mujoco.mjtGeom.mjGEOM_BOX, size, (x, y, (low + high) / 2), quat)
