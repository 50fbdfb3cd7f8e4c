"""Headings, which wrap around."""

import math

from robot_sim.kernels.structs import compiled


@compiled
def wrap_angle(angle: float) -> float:
    """Return the same direction between -π and π."""
    return math.remainder(angle, 2 * math.pi)
