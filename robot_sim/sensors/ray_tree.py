"""A bounding volume hierarchy of triangles and capsules, cheap enough to build for each scan.

`mj_rayFlex` takes one ray a call and tests it against every element.
"""

import math

import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.compiler import entry_point, inline

Floats = NDArray[np.float64]
Point = tuple[float, float, float]

_LEAF = 4  # pieces
_OVERLAP = 1e-7  # of a triangle's size, so that no ray slips between two


def build_tree(pieces: Floats) -> tuple[Floats, Floats]:
    """Return pieces in the order of a tree's leaves, and the low and high corners of its boxes.

    `pieces` is (N, 10): three points and a radius. With a radius, a piece is the capsule between
    the first two points, and otherwise a triangle. Box 1 is the root, over boxes 2 and 3.
    """
    centres = pieces[:, :3] + pieces[:, 3:6] + pieces[:, 6:9]
    centres -= centres.min(axis=0)
    cells = np.nan_to_num(centres * (65535 / (centres.max() or 1))).astype(np.int64)
    for shift, mask in (16, 0xFF0000FF), (8, 0xF00F00F00F), (4, 0xC30C30C30C3), (2, 0x249249249249):
        cells = (cells | cells << shift) & mask
    order = np.argsort(cells @ np.array([1, 2, 4]))  # Morton's, which keeps neighbours together
    pieces = pieces[order]
    corners, radius = (pieces[:, :3], pieces[:, 3:6], pieces[:, 6:9]), pieces[:, 9:] + 1e-6
    starts = np.arange(0, len(pieces), _LEAF)
    level = 1 << (len(starts) - 1).bit_length()
    boxes = np.full((2 * level, 2, 3), [[np.inf], [-np.inf]])
    for side, (pick, margin) in enumerate([(np.minimum, -radius), (np.maximum, radius)]):
        bounds, first = boxes[:, side], level
        bounds[first : first + len(starts)] = pick.reduceat(pick.reduce(corners) + margin, starts)
        while first := first // 2:
            children = bounds[2 * first : 4 * first]
            bounds[first : 2 * first] = pick(children[::2], children[1::2])
    return pieces, boxes


@entry_point
def shorten_rays(
    pieces: Floats, boxes: Floats, origin: Floats, rays: Floats, found: Floats
) -> None:
    """Lower each distance in `found` to that of the first piece on its unit ray."""
    leaves, start = len(boxes) // 2, (origin[0], origin[1], origin[2])
    for index in range(len(rays)):
        ray = rays[index, 0], rays[index, 1], rays[index, 2]
        inverse = 1 / ray[0], 1 / ray[1], 1 / ray[2]
        nearest, node = found[index], 1
        while node:
            if _meets_box(boxes, node, start, inverse, nearest):
                if node < leaves:
                    node *= 2
                    continue
                first = (node - leaves) * _LEAF
                for piece in range(first, min(first + _LEAF, len(pieces))):
                    nearest = min(nearest, _to_piece(pieces, piece, start, ray))
            while node & 1:  # up to a box whose sibling is still to do, or out at the root
                node >>= 1
            node += node > 0
        found[index] = nearest


@inline
def _meets_box(boxes: Floats, node: int, start: Point, inverse: Point, limit: float) -> bool:
    enter, leave = 0.0, limit
    for axis in range(3):
        front = 1 if inverse[axis] < 0 else 0
        enter = max(enter, (boxes[node, front, axis] - start[axis]) * inverse[axis])
        leave = min(leave, (boxes[node, 1 - front, axis] - start[axis]) * inverse[axis])
    return enter <= leave and enter < math.inf


@inline
def _to_piece(pieces: Floats, row: int, start: Point, ray: Point) -> float:
    a = _minus((pieces[row, 0], pieces[row, 1], pieces[row, 2]), start)
    b = _minus((pieces[row, 3], pieces[row, 4], pieces[row, 5]), start)
    c = _minus((pieces[row, 6], pieces[row, 7], pieces[row, 8]), start)
    radius = pieces[row, 9]
    if radius > 0:
        ends = min(_to_ball(a, radius, ray), _to_ball(b, radius, ray))
        return min(ends, _to_tube(a, _minus(b, a), radius, ray))
    first, second = _minus(b, a), _minus(c, a)
    scale = 1 / _volume(ray, second, first)
    u, v = -_volume(ray, second, a) * scale, _volume(ray, first, a) * scale
    distance = _volume(a, second, first) * scale
    is_inside = u >= -_OVERLAP and v >= -_OVERLAP and u + v <= 1 + _OVERLAP
    return distance if is_inside and distance >= 0 else math.inf


@inline
def _to_ball(centre: Point, radius: float, ray: Point) -> float:
    return _entry(1.0, _dot(centre, ray), _dot(centre, centre) - radius * radius)


@inline
def _to_tube(end: Point, axis: Point, radius: float, ray: Point) -> float:
    length2, rate, offset = _dot(axis, axis), _dot(ray, axis), _dot(end, axis)
    distance = _entry(
        length2 - rate * rate,
        length2 * _dot(end, ray) - rate * offset,
        length2 * (_dot(end, end) - radius * radius) - offset * offset,
    )
    return distance if 0 <= distance * rate - offset <= length2 else math.inf


@inline
def _entry(a: float, b: float, c: float) -> float:
    """Return the lesser root of a t² - 2 b t + c, or infinity if it is not real and ahead."""
    root = (b - math.sqrt(max(b * b - a * c, 0.0))) / a
    return root if b * b >= a * c and root >= 0 else math.inf


@inline
def _minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _volume(a: Point, b: Point, c: Point) -> float:
    normal = b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]
    return _dot(a, normal)
