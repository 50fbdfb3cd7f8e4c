"""The mode in which a person steers the gripper, and the joints and base follow."""

import math
from collections.abc import Sequence

import numpy as np

from robot_sim.robots.stretch.kinematics import Configuration, Kinematics
from robot_sim.simulation.connection import Connection
from robot_sim.teleop.request import Velocities

_CARRIERS = ("base_x", "base_y", "lift", "arm")
_LOOK_AHEAD = 0.3  # s: time for the base to take over as the arm nears its end
_GENTLENESS = 0.5  # of the base's speeds, which are too fast close to objects
_NEGLIGIBLE = 0.002  # m/s or rad/s
_ARM_SPEEDS = np.array([[0.1], [0.5]])  # m/s and rad/s


def fly_arm(connection: Connection, robot: str, root: str, twist: Sequence[float]) -> Velocities:
    """Return its joints' velocities for these `FLIGHT_AXES`, or none if they cannot follow."""
    w, x, y, z = connection.call("get_body_pose", root)[1]
    heading = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    cos, sin = math.cos(heading), math.sin(heading)
    to_world = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    linear, angular = np.reshape(twist, (2, 3)) @ to_world.T * _ARM_SPEEDS
    velocities: Velocities = connection.call("get_joint_velocities", linear, angular, robot=robot)
    can_follow = max(map(abs, velocities.values())) > _NEGLIGIBLE * max(map(abs, twist))
    return velocities if can_follow else {}


def fly_stretch(
    kinematics: Kinematics, now: Configuration, asked: Velocities, is_left_handed: bool
) -> Velocities:
    """Return velocities that take "forward" as where the gripper points, and "left" as its left.

    Sideways stays level however the gripper is rolled, and "lift" stays vertical.
    """
    result = {axis: v for axis, v in asked.items() if axis not in ("forward", "left")}
    forward, left = asked.get("forward", 0.0), asked.get("left", 0.0)
    if not (forward or left):
        return result
    # With the base at the origin, the world's axes are the base's.
    start = now._replace(base_x=0.0, base_y=0.0, base_theta=0.0)
    pose = kinematics.pose(start)
    pointing = pose[:3, 0]
    # The pitch axis is level. It points to the right while the wrist is left-handed.
    sideways = np.array([-math.sin(now.wrist_yaw), math.cos(now.wrist_yaw), 0.0])
    if is_left_handed:
        sideways = -sideways
    velocity = _GENTLENESS * (forward * pointing + left * sideways)
    target = pose[:3, 3] + velocity * _LOOK_AHEAD
    goal = kinematics.solve(target, start, _CARRIERS, restart=False).configuration
    for axis, name in zip(("forward", "left", "lift", "arm"), _CARRIERS, strict=True):
        speed = (getattr(goal, name) - getattr(start, name)) / _LOOK_AHEAD
        if abs(speed) > _NEGLIGIBLE:
            result[axis] = result.get(axis, 0.0) + speed
    return result
