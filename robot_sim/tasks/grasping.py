"""Building blocks of experts and rewards. Each result changes smoothly with the state."""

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
    """Return the point to head for now, so as to approach a goal along a line.

    Args:
        here: The present position.
        goal: The end of the line.
        back: The unit vector from the goal back along the line.
        standoff: How far back from the goal it is safe to move sideways.
        room: How far to the side of the line the final approach is safe.
        unready: From 0 to 1, the share of `standoff` to keep for some other reason.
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
