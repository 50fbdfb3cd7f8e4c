"""Finding the point in the world that a pixel of a camera's image shows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from robot_sim.sensors.cameras import Cameras, Floats
from robot_sim.sensors.feed import Instant

_WORLD = 0


class SurfacePoint(NamedTuple):
    position: Floats
    """(3,) in the world, in metres."""
    normal: Floats
    """(3,) unit vector out of the surface. It is up where too little of the surface is seen."""


def surface_at(
    cameras: Cameras, instant: Instant, camera: str, across: float, down: float
) -> SurfacePoint | None:
    """Return what is seen at these fractions of the upright image, from its top left corner."""
    view = replace(cameras.view(camera, "depth"), max_depth=math.inf)
    is_hit = cameras.image(instant, view) > 0
    points = np.full((*is_hit.shape, 3), np.nan)
    points[is_hit] = cameras.point_cloud(instant, view, _WORLD)
    points = np.rot90(points, cameras.upright_turns(camera))
    height, width, _ = points.shape
    row, column = min(int(down * height), height - 1), min(int(across * width), width - 1)
    if np.isnan(points[row, column, 0]):
        return None
    normal = np.cross(_slope(points[:, column], row), _slope(points[row], column))
    length = np.linalg.norm(normal)
    normal = normal / length if length > 0 else np.array([0.0, 0.0, 1.0])
    return SurfacePoint(points[row, column].copy(), normal)


def _slope(line: Floats, index: int) -> Floats:
    """Return the shorter step to or from a pixel, since the longer one may leave its surface."""
    steps = np.diff(line[max(index - 1, 0) : index + 2], axis=0)
    return min(steps[~np.isnan(steps[:, 0])], key=np.linalg.norm, default=np.zeros(3))
