"""From a depth frame to points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["depth_to_point_cloud", "depth_to_points"]


def depth_to_point_cloud(
    depth_image: NDArray[Any], fx: float, fy: float, cx: float, cy: float
) -> NDArray[Any]:
    """Return (N, 3) metres, x right, y down and z ahead, for the raw frame's pixels with depth."""
    rows, columns = np.nonzero(np.isfinite(depth_image) & (depth_image > 0))
    rays = np.column_stack([(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))])
    points: NDArray[Any] = rays * depth_image[rows, columns, None]
    return points


def depth_to_points(
    depth_image: NDArray[Any], fx: float, fy: float, cx: float, cy: float
) -> tuple[NDArray[Any], ...]:
    """Return the same as three (N,) arrays: x, y and z."""
    return tuple(depth_to_point_cloud(depth_image, fx, fy, cx, cy).T)
