"""A description, in JSON's types, of what teleop and the bridges can drive on a robot."""

import math
from typing import Any

from robot_sim.robots.articulated import Articulated, AttachedRobot
from robot_sim.robots.robot import Robot
from robot_sim.robots.stretch.actuators import Actuators
from robot_sim.robots.stretch.description import POSES
from robot_sim.robots.stretch.robot import Stretch


def describe_controls(robot: Robot | None) -> dict[str, Any]:
    """Return a robot's "joints", "gripper", "base", "poses" and "root" body.

    The joints are those that take a velocity, and "gripper" names one of them. Each has a "unit";
    "low", "high" and "max_accel", which are None where there is no limit; and "is_limp", which is
    true if nothing holds it until its first command. A mobile base has the limits "speed",
    "accel", "turn_speed" and "turn_accel".
    """
    controls: dict[str, Any] = {"joints": {}, "gripper": None, "base": None, "poses": []}
    if isinstance(robot, Stretch):
        controls |= _of_stretch(robot)
    elif isinstance(robot, Articulated):
        controls |= _of_articulated(robot)
    controls["root"] = robot and robot.model.body(robot.root).name
    if robot and robot.has_part("gripper") and robot.part_named("gripper") in controls["joints"]:
        controls["gripper"] = robot.part_named("gripper")
    return controls


def _of_stretch(robot: Stretch) -> dict[str, Any]:
    known, limits = robot.description, robot.pull_joint_limits()
    motions = {joint.name: joint.motion for joint in known.arm} | {"gripper": known.tool.motion}
    motions |= {joint.name: joint.motion for joint in known.head}
    joints = {
        name: _joint("m" if name in ("lift", "arm") else "rad", *limits[Actuators[name]])
        | {"max_accel": motion.max_accel}
        for name, motion in motions.items()
    }
    linear, angular = known.drive.linear, known.drive.angular
    base = {
        "speed": linear.speed,
        "accel": linear.max_accel,
        "turn_speed": angular.speed,
        "turn_accel": angular.max_accel,
    }
    return {"joints": joints, "base": base, "poses": list(POSES)}


def _of_articulated(robot: Articulated) -> dict[str, Any]:
    starts_at_home = isinstance(robot, AttachedRobot)
    joints = {
        name: _joint(motor.unit, motor.low, motor.high)
        | {"is_limp": motor.kind != "position" and not starts_at_home}
        for name, motor in robot.motors.items()
        if motor.kind != "other"
    }
    return {"joints": joints, "poses": ["home"] * starts_at_home}


def _joint(unit: str, *ends: float) -> dict[str, Any]:
    low, high = (float(end) if math.isfinite(end) else None for end in ends)
    return {"unit": unit, "low": low, "high": high, "max_accel": None, "is_limp": False}
