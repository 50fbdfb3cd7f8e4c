"""Depth as a stereo pair measures it. The image is the left camera's."""

import math

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.render.effects.kernels.randomness import FIELD, Array, field, hashed

# In shares of the image's width, as for a matcher that works on 640 columns.
_MAX_DISPARITY, _STEP, _NOISE = 96 / 640, 1 / 8 / 640, 0.08 / 640
_STEEP = 8.0  # the tangent of the slant beyond which a surface counts as an edge
# Of the pixels at an edge, the shares that are lost, join the nearer side, or float between.
_LOST, _JOINED, _FLOATING = 0.35, 0.3, 0.1


@inline
def _farthest_from(depth: Array, y: int, x: int) -> float:
    """Return the one of the four neighbours' depths that differs most from a pixel's own."""
    height, width = depth.shape
    own = other = float(depth[y, x])
    for v, u in ((y, x - 1), (y, x + 1), (y - 1, x), (y + 1, x)):
        if 0 <= v < height and 0 <= u < width:
            each = depth[v, u]
            if each > 0 and abs(each - own) > abs(other - own):
                other = each
    return other


@entry_point
def match(
    depth: Array, focal: float, baseline: float, normals: Array, key: int, result: Array
) -> None:
    """Fill `result` with the measured depth, and with 0 where there is none."""
    height, width = depth.shape
    for y in range(height):
        leftmost = math.inf  # in the right camera's image, of all that lies to the right
        for x in range(width - 1, -1, -1):
            result[y, x], own = 0, float(depth[y, x])
            if own <= 0:
                continue
            column = x - focal * baseline / own
            is_hidden, leftmost = column > leftmost - 0.01, min(column, leftmost)
            if is_hidden or column < -0.5:
                continue
            # A matcher compares windows, so its errors come in blotches.
            bits, other = hashed(key, (y >> 1) * width + (x >> 1)), _farthest_from(depth, y, x)
            if abs(other - own) * focal > _STEEP * min(own, other):
                fate = field(bits, 0) / FIELD
                if fate < _LOST:
                    continue
                if fate < _LOST + _JOINED:
                    own = min(own, other)
                elif fate < _LOST + _JOINED + _FLOATING:
                    own += (other - own) * field(bits, 1) / FIELD
            disparity = focal * baseline / own / width + _NOISE * normals[field(bits, 2)]
            disparity = _STEP * math.floor(disparity / _STEP + 0.5)
            if 0 < disparity <= _MAX_DISPARITY:
                result[y, x] = focal * baseline / (disparity * width)
