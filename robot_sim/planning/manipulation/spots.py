"""Where a thing can be put down: on or in a body, or on whatever lies under a point."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.planning.geoms import UP, Floats, Ids
from robot_sim.planning.manipulation.shapes import Shape
from robot_sim.robots.space import about_z

_LEVEL = 0.9  # the cosine of the steepest slope on which a thing is put
_STEP = 0.012  # m between surfaces that count as different levels
_SPACING, _GRID = 0.04, (11, 31)  # m, and the fewest and most places along a side
_EDGE = 0.08  # m from an edge that is far enough
_ABOVE, _BELOW = 0.03, 0.3  # m from a point, within which a surface is looked for


class Spots(NamedTuple):
    points: Floats
    """(n, 3), on the surface."""
    costs: Floats


def spots_on(shape: Shape, radius: float) -> Spots:
    """Return places on a shape's level surfaces, for a thing whose underside has this radius.

    The highest of the large surfaces is best, which is a table's top and a bowl's bottom, and on
    it the places that are well away from the edges.
    """
    axes = about_z(shape.heading())[:2, :2].T
    flat = shape.points[:, :2] @ axes.T
    low, size = flat.min(axis=0), np.ptp(flat, axis=0)
    counts = np.clip(size / _SPACING, *_GRID).astype(int) | 1  # odd, so that one is in the middle
    cells = np.array([*np.ndindex(*counts)])
    places = (low + (cells + 0.5) * size / counts) @ axes
    tops = _tops(shape, places)
    points, costs, levels = [], [], []
    remaining = np.sort(tops[np.isfinite(tops)])[::-1]
    while len(remaining):
        height = remaining[0]
        remaining = remaining[remaining < height - _STEP]
        on_level = np.where((height - _STEP <= tops) & (tops <= height), tops, -math.inf).max(
            axis=1
        )
        inside = np.isfinite(on_level)
        # Outside the grid is no surface either.
        room = (np.minimum(cells + 0.5, counts - cells - 0.5) * size / counts).min(axis=1)[inside]
        if not inside.all():
            apart = np.linalg.norm(places[inside, None] - places[~inside], axis=2).min(axis=1)
            room = np.minimum(room, apart - (size / counts).min() / 2)
        if room.max() > min(0.4 * radius, 0.02):
            safe = room > min(0.4 * radius, 0.02)
            enough = min(room.max(), radius + _EDGE)
            points.append(np.column_stack([places[inside], on_level[inside]])[safe])
            costs.append((1 - np.minimum(room[safe] / enough, 1)) * 1.5)
            levels.append(inside.sum())
    if not points:
        return Spots(np.empty((0, 3)), np.empty(0))
    is_small = np.array(levels) < 0.5 * max(levels)
    ranks = np.lexsort((np.arange(len(levels)), is_small)).argsort()
    costs = [cost + 2.0 * rank for cost, rank in zip(costs, ranks, strict=True)]
    return Spots(np.vstack(points), np.concatenate(costs))


def spot_under(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: Ids, point: Floats
) -> tuple[Spots, Shape]:
    """Return the place on the highest surface just under a point, and the shapes around it."""
    reach = model.geom_rbound[geoms]
    near = np.linalg.norm(data.geom_xpos[geoms] - point, axis=1) < reach + _BELOW
    shape = Shape(model, data, geoms[near | (reach == 0)])
    tops = _tops(shape, point[None, :2])[0]
    tops = tops[(point[2] - _BELOW < tops) & (tops < point[2] + _ABOVE)]
    points = np.array([[*point[:2], tops.max()]]) if len(tops) else np.empty((0, 3))
    return Spots(points, np.zeros(len(points))), shape


def is_walled(shape: Shape, point: Floats) -> bool:
    """Tell whether a shape surrounds a point, so that nothing dropped there escapes."""
    ways = np.array([[1, 0, 0], [0, 1, 0], [0.6, 0.8, 0], [0.8, -0.6, 0]])
    cuts = shape.cut(np.tile(point, (len(ways), 1)), ways)
    ahead, behind = (cuts.enter > 0) & (cuts.enter < 0.6), (cuts.leave > -0.6) & (cuts.leave < 0)
    return bool(ahead.any(axis=1).sum() + behind.any(axis=1).sum() >= 7)


def _tops(shape: Shape, places: Floats) -> Floats:
    """Return the (n, parts) heights of the level, uncovered tops at (n, 2) places, or -inf."""
    cuts = shape.cut(
        np.column_stack([places, np.zeros(len(places))]), np.tile(UP, (len(places), 1))
    )
    tops = np.where(cuts.leave_cos > _LEVEL, cuts.leave, -math.inf)
    for part in range(tops.shape[1]):
        above = tops[:, part, None] + 0.002
        tops[((cuts.enter < above) & (above < cuts.leave)).any(axis=1), part] = -math.inf
    return tops
