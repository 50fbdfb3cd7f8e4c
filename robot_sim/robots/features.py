"""The nine numbers in which learning code sees and commands Stretch 4.

They are named as in Hello Robot's LeRobot datasets: the base's velocity in its own frame (m/s and
rad/s), absolute joint positions (m and rad), and the gap between the fingertips in millimetres.
"""

import math

import numpy as np
from numpy.typing import NDArray

from robot_sim.robots import description as robot
from robot_sim.robots.description import Tool
from robot_sim.robots.status import StatusStretchJoints

ARM = tuple(joint.name for joint in robot.ARM_JOINTS)
FEATURES = ("base_vx", "base_vy", "base_omega", *ARM, "grip_mm")

_SG4_FINGER_MM = 182.05


def grip_mm(tool: Tool, opening: float) -> float:
    """Return the gap between the fingertips at a position of the joint "gripper"."""
    if tool is robot.SG4:
        return 2 * _SG4_FINGER_MM * math.sin(opening / 2)
    return 2000 * abs(tool.finger_open) * opening / robot.GRIPPER_OPEN


def opening_for(tool: Tool, gap_mm: float) -> float:
    """Return the position of the joint "gripper" for a gap, or the nearest that it can take."""
    widest = grip_mm(tool, robot.GRIPPER_OPEN)
    gap_mm = min(max(gap_mm, 0.0), widest)
    if tool is robot.SG4:
        return 2 * math.asin(gap_mm / 2 / _SG4_FINGER_MM)
    return robot.GRIPPER_OPEN * gap_mm / widest


def measured_features(tool: Tool, status: StatusStretchJoints) -> NDArray[np.float32]:
    """Return the (9,) state."""
    base, joints = status.base, (status[name].pos for name in ARM)
    gap = grip_mm(tool, status.gripper.pos)
    return np.array([base.x_vel, base.y_vel, base.theta_vel, *joints, gap], np.float32)


def action_bounds(tool: Tool) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the lowest and highest (9,) actions. One beyond them is clamped."""
    twist = np.array([robot.LINEAR_MOTION.speed] * 2 + [robot.ANGULAR_MOTION.speed])
    low = [*-twist, *(joint.low for joint in robot.ARM_JOINTS), 0]
    high = [*twist, *(joint.high for joint in robot.ARM_JOINTS), grip_mm(tool, robot.GRIPPER_OPEN)]
    return np.array(low, np.float32), np.array(high, np.float32)
