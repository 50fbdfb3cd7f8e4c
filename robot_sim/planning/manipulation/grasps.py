"""Where two fingers can take hold of a thing, found from its collision shape.

Lines are cut through the shape. One that crosses two surfaces nearly squarely, no farther apart
than the fingers open, is a line to close on. The hand may come to it from any side.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_sim.planning.geoms import UP, Floats
from robot_sim.planning.manipulation.shapes import Cuts, Shape
from robot_sim.robots.manipulator import Manipulator

_MAX_SLANT = 0.55  # rad between the closing line and a surface's normal, within rubber's friction
_SPARE = 0.008  # m by which the fingers must open wider than the thing
_ABOVE_SUPPORT = 0.003  # m between the fingers and what the thing lies on
_PAD_HALF_HEIGHT = 0.011
_MAX_PARTS, _MAX_LINES = 24, 80
_FROM_STEEPEST = np.array([0.0, 0.35, 0.67, 1.0, 1.3, math.pi / 2, 2.1, 2.6])
_AROUND_LINE = np.concatenate([_FROM_STEEPEST, -_FROM_STEEPEST[1:], [math.pi]])


class Grasps(NamedTuple):
    """Each array has a row for each grasp."""

    positions: Floats
    rotations: Floats
    """The hand's (3,) point and (3, 3) axes in the world."""
    widths: Floats
    costs: Floats
    """0 for a grasp that is square, through the centre of mass, and at the hand's best pitch."""


def find_grasps(
    hand: Manipulator, fingers: Floats, shape: Shape, center: Floats, mass: float
) -> Grasps:
    """Return the grasps that suit a shape. Its surroundings are not considered.

    Args:
        hand: The gripper.
        fingers: (n, 3) points of the closed fingers, in the hand's axes.
        shape: The thing to grasp.
        center: Its centre of mass.
        mass: Its mass in kilograms.
    """
    points, across, widths, costs = _closing_lines(shape, center, mass, hand.widest)
    steepest = np.where(np.abs(across[:, 2:]) > 0.99, (1.0, 0.0, 0.0), -UP)
    steepest = _unit(steepest - across * (steepest * across).sum(axis=1, keepdims=True))
    cos, sin = np.cos(_AROUND_LINE)[:, None, None], np.sin(_AROUND_LINE)[:, None, None]
    ahead = (cos * steepest + sin * np.cross(across, steepest)).reshape(-1, 3)
    line = np.tile(np.arange(len(points)), 2 * len(_AROUND_LINE))
    ahead, left = np.vstack([ahead, ahead]), across[line]
    left[len(line) // 2 :] *= -1
    rotations = np.stack([ahead, left, np.cross(ahead, left)], axis=2)
    positions, widths, costs, heights = points[line], widths[line], costs[line], rotations[:, 2]

    # A low thing is held by the fingertips, since the fingers cannot go below it.
    lowest = (heights @ fingers.T).min(axis=1) - np.abs(heights[:, 1]) * widths / 2
    rise = np.maximum(shape.points[:, 2].min() + _ABOVE_SUPPORT - positions[:, 2] - lowest, 0)
    positions[:, 2] += rise
    on_pads = rise * np.abs(heights[:, 0]) < fingers[:, 0].max()
    on_pads &= rise * np.abs(heights[:, 2]) < _PAD_HALF_HEIGHT
    pitches = np.arcsin(-heights[:, 0].clip(-1, 1))
    costs += 25 * rise + 0.5 * np.abs(pitches - hand.grasp_pitch) + 0.3 * (heights[:, 2] < -0.05)
    kept = on_pads & (pitches > -0.05)
    return Grasps(positions[kept], rotations[kept], widths[kept], costs[kept])


def _closing_lines(
    shape: Shape, center: Floats, mass: float, widest: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the middle, direction, length and cost of the best lines for the fingers to close."""
    origins, directions = _trial_lines(shape, center)
    cuts = shape.cut(origins, directions)
    # Across the whole thing, or across just the wall or handle in which the line starts.
    everything = cuts.leave > -math.inf
    around = (cuts.enter <= 0) & (cuts.leave >= 0)
    for _ in range(2):
        enter, leave, _ = _span(cuts, around)
        around = (cuts.enter <= leave[:, None] + 0.004) & (cuts.leave >= enter[:, None] - 0.004)
    around[(around == everything).all(axis=1)] = False
    enter, leave, slants = np.hstack([_span(cuts, everything), _span(cuts, around)])
    origins, directions = np.vstack([origins] * 2), np.vstack([directions] * 2)
    good = (enter < leave) & (leave < enter + widest - _SPARE) & (slants < _MAX_SLANT)
    enter, leave, slants = enter[good], leave[good], slants[good]
    directions, widths = directions[good], leave - enter
    points = origins[good] + directions * (enter + leave)[:, None] / 2

    # Its weight would turn it about the line, which only the pads' friction resists.
    offsets = center - points
    beside = np.linalg.norm(np.cross(offsets, directions), axis=1)
    leverage = np.linalg.norm(offsets[:, :2], axis=1)
    costs = 1.5 * slants + 4 * beside + (6 + 20 * mass) * leverage + np.abs(directions[:, 2])
    costs += 3 * np.maximum(widths / widest - 0.65, 0)
    order = costs.argsort(kind="stable")
    keys = np.column_stack([points / 0.008, np.abs(directions * 12), directions.prod(axis=1) > 0])
    keys = np.column_stack([keys, directions[:, 0] * directions[:, 1] > 0]).round()
    order = order[np.sort(np.unique(keys[order], axis=0, return_index=True)[1])][:_MAX_LINES]
    return points[order], directions[order], widths[order], costs[order]


def _trial_lines(shape: Shape, center: Floats) -> tuple[Floats, Floats]:
    """Return points and directions: through the middle, near the top and ends, and in each part."""
    parts = sorted(shape.parts, key=lambda part: -np.ptp(part.points, axis=0).sum())[:_MAX_PARTS]
    top, angles = shape.points[:, 2].max(), np.arange(12) * math.pi / 12
    axes = parts[0].axes
    middles = [center, *(center + UP * (top - center[2] - below) for below in (0.02, 0.045))]
    for axis in axes:
        along = (shape.points - center) @ axis
        middles += [
            center + axis * end * share
            for end in (along.min(), along.max())
            for share in (0.4, 0.75)
        ]
    ways = [*np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), *axes]
    # Each part's own axes and faces, levelled too for a round thing that lies on its side.
    ways += [way for way in np.cross(axes, UP) if np.linalg.norm(way) > 0.3]
    if len(parts[0].normals) <= 24:
        ways += list(parts[0].normals)
    lines = [(middle, way) for middle in middles for way in ways]
    for part in parts if len(parts) > 1 else ():
        middle, highest = part.points.mean(axis=0), part.points[part.points[:, 2].argmax()]
        upper = part.points[part.points[:, 2] > highest[2] - 0.005].mean(axis=0)
        upper += (middle - upper) * min(0.015 / max(math.dist(middle, upper), 1e-6), 1)
        lines += [(point, way) for point in (middle, upper) for way in (*part.axes, *ways[:12:2])]
    origins, directions = np.array(lines).transpose(1, 0, 2)
    return origins, _unit(directions)


def _span(cuts: Cuts, among: NDArray[np.bool_]) -> Floats:
    """Return, as rows, where each line enters and leaves some parts, and its worse slant."""
    enter, leave = np.where(among, cuts.enter, math.inf), np.where(among, cuts.leave, -math.inf)
    lines = np.arange(len(enter))
    first, last = (lines, enter.argmin(axis=1)), (lines, leave.argmax(axis=1))
    squareness = np.minimum(cuts.enter_cos[first], cuts.leave_cos[last])
    return np.array([enter[first], leave[last], np.arccos(squareness.clip(-1, 1))])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
