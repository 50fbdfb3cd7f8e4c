"""What experts and rewards are made of. Each answer changes smoothly with the state."""

import math

import numpy as np

from robot_sim.robots.manipulator import clamp
from robot_sim.tasks.stage import Floats

UP = np.array([0.0, 0.0, 1.0])


def ramp(value: float, start: float, end: float) -> float:
    """Return 0 up to `start`, 1 from `end` on, and a straight line between them."""
    return clamp((value - start) / (end - start), 0.0, 1.0)


def funnel(
    here: Floats, goal: Floats, back: Floats, standoff: float, room: float, unready: float = 0.0
) -> Floats:
    """Return the point to head for, so as to come to `goal` against the unit vector `back`.

    Args:
        standoff: How far back the way across is free.
        room: How far to the side of the line the last stretch is free.
        unready: From 0 to 1, the share of `standoff` to keep for another reason.
    """
    offset = here - goal
    depth = float(offset @ back)
    aside = offset - depth * back
    across = math.hypot(*aside.tolist())
    wanted = standoff * max(ramp(across, 0.8 * room, room + standoff / 2), unready)
    # From too deep and well to the side, it backs out before it moves across.
    waiting = ramp(wanted - depth, 0.35 * standoff, 0.7 * standoff) * ramp(across, room, standoff)
    return goal + wanted * back + waiting * aside


def nearness(distance: float, scale: float) -> float:
    """Return 1 at no distance, a half at `scale`, and less the farther it is."""
    return scale / (scale + distance)
