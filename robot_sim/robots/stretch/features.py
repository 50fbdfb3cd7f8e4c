"""Stretch's state and action vectors, as datasets and policies use them.

They are named as in Hello Robot's LeRobot datasets: the base's velocity in its own frame (m/s and
rad/s), absolute joint positions (m and rad), and the gap between the fingertips in millimetres.
A head's joints follow those nine.
"""

import math

import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.structs import Struct, struct
from robot_sim.robots.stretch.description import ARM, Description, Tool
from robot_sim.robots.stretch.status import JOINTS, SUMMARY, Summary

FEATURES = ("base_vx", "base_vy", "base_omega", *ARM, "grip_mm")
GRIP = FEATURES.index("grip_mm")


def feature_names(robot: Description) -> tuple[str, ...]:
    return (*FEATURES, *(joint.name for joint in robot.head))


def feature_units(robot: Description) -> tuple[str, ...]:
    return ("m/s", "m/s", "rad/s", "m", "m", *["rad"] * 3, "mm", *["rad"] * len(robot.head))


def grip_mm(tool: Tool, opening: float) -> float:
    """Return the gap between the fingertips at a position of "gripper". Below 0 they squeeze."""
    if tool.lever:
        return 2000 * tool.lever * math.sin(opening / 2)
    return 2000 * abs(tool.finger_open) * opening / tool.high


@struct
class Jaws(Struct):
    """A `Tool`'s shape, for compiled code."""

    narrowest: float
    widest: float
    """Gaps in millimetres."""
    high: float
    lever: float
    scale: float

    @classmethod
    def of(cls, tool: Tool) -> "Jaws":
        gaps = grip_mm(tool, tool.low), grip_mm(tool, tool.high)
        return cls(*gaps, tool.high, tool.lever or 0.0, tool.scale)

    def opening_for(self, gap_mm: float) -> float:
        """Return the position of the joint "gripper" for a gap, or the nearest that it can take."""
        gap_mm = min(max(gap_mm, self.narrowest), self.widest)
        if self.lever:
            return 2 * math.asin(gap_mm / 2 / (1000 * self.lever))
        return self.high * gap_mm / self.widest


def places_in_status(robot: Description) -> NDArray[np.intp]:
    """Return where a status row has each feature. For `GRIP`, it has the gripper's position."""
    joints = (*ARM, "gripper", *(joint.name for joint in robot.head))
    twist = [SUMMARY + Summary._fields.index(name) for name in ("x_vel", "y_vel", "theta_vel")]
    return np.array([*twist, *(3 * JOINTS.index(name) for name in joints)])


def action_bounds(robot: Description) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the lowest and highest actions. One beyond them is clamped."""
    drive, tool = robot.drive, robot.tool
    twist = (drive.linear.speed, drive.linear.speed * drive.goes_sideways, drive.angular.speed)
    ranges = [
        *((-most, most) for most in twist),
        *((joint.low, joint.high) for joint in robot.arm),
        (grip_mm(tool, tool.low), grip_mm(tool, tool.high)),
        *((joint.low, joint.high) for joint in robot.head),
    ]
    low, high = np.array(ranges, np.float32).T
    return low.copy(), high.copy()
