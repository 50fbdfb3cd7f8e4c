"""The commands of Hello Robot's driver for Stretch 4, `stretch4_ros2`."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from robot_sim.bridges.ros2 import goals
from robot_sim.bridges.ros2.commander import BASE
from robot_sim.bridges.ros2.driver import Input, Respond, Service
from robot_sim.bridges.ros2.goals import Client, Goal, Point, Steps
from robot_sim.bridges.ros2.joints import BaseJoint, Joint
from robot_sim.bridges.ros2.motions import Motion
from robot_sim.bridges.ros2.parameters import Parameter, positive
from robot_sim.bridges.ros2.spline import Spline
from robot_sim.bridges.ros2.stretch_driver import Control, StretchDriver
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.robots.stretch.description import GUARD_PATIENCE, Description
from robot_sim.simulation.connection import Connection

_ACTIVE, _TELEOP, _PUPPET = "active", "teleop", "puppet"
_OLD_MODES = {"position": "position", "navigation": "position", "velocity": "velocity"}
"""Each stands for the mode "active", with the joints in this mode."""
_GRIPPER_NAMES = ("stretch_gripper", "stretch_gripper_joint", "gripper_aperture")
_ROTATION, _ROTATION_SPEED = "mobile_base_rotation_joint", 0.5
_TRAJECTORY_MODES = ("target_priority", "time_priority", "adaptive_velocity")
_CONVERGING_SECONDS = 1.5
_LEADER_MAX_AGE = 1.0  # s
_JOINT_FIELDS = {
    "joint_limit.{}.lower": "low",
    "joint_limit.{}.upper": "high",
    "joint_limit.{}.velocity": "top_speed",
    "joint_velocity.{}": "speed",
    "joint_acceleration.{}": "accel",
    "trajectory_server.trajectory_tolerance.{}": "tolerance",
}
"""The parameters that each joint has, and the attributes that they are."""
_NOT_SIMULATED = {"freewheel_the_robot": "Freewheeling", "seat_into_dock": "A dock"}


class Stretch4Driver(StretchDriver):
    modes, interrupted = (_ACTIVE, _TELEOP, _PUPPET), goals.PATH_TOLERANCE_VIOLATED

    def __init__(self, connection: Connection, description: Description) -> None:
        super().__init__(connection, description)
        self.joints = {f"{part}_joint": joint for part, joint in self.by_part.items()}
        fingers = [each.model_joints[0] for each in description.tool.fingers]
        self._aliases = dict.fromkeys([*_GRIPPER_NAMES, *fingers], "gripper_joint")
        self._leader: tuple[float, dict[str, dict[str, float]]] = -math.inf, {}
        drive = description.drive
        self.declared |= {
            "mode": Parameter(_ACTIVE, (*self.modes, *_OLD_MODES)),
            "sensitivity": Parameter("default", GUARD_PATIENCE),
            "velocity_timeout": Parameter(0.5, least=0),
            "control_loop_rate": positive(100, 100, is_fixed=True),
            "joint_acceleration.omnibase.linear": positive(drive.linear.accel),
            "joint_acceleration.omnibase.angular": positive(drive.angular.accel),
            "tool_info.name": Parameter(description.tool.name, is_fixed=True),
            "tool_info.is_actuated": Parameter(True, is_fixed=True),
            "tool_info.tool_joints": Parameter(fingers, is_fixed=True),
            "trajectory_server.mode": Parameter(_TRAJECTORY_MODES[0], _TRAJECTORY_MODES),
            "trajectory_server.timeout": Parameter(5.0, least=0),
            "trajectory_server.kp": positive(2),
            "trajectory_server.allow_rotation": Parameter(False),
            "puppet.joint_states_topic": Parameter(""),
            "puppet.odom_topic": Parameter(""),
            "puppet.follow_base": Parameter(False),
            "puppet.engage": Parameter("require_match", ("require_match", "immediate")),
            "puppet.match_tolerance": positive(0.05),
        }
        self._attributes: dict[str, tuple[Joint, str]] = {}
        for name, joint in self.joints.items():
            self._declare_joint(name, joint)

    def reports(self) -> dict[str, bool | str]:
        return super().reports() | {"sensitivity": self.values["sensitivity"]}

    def inputs(self) -> dict[str, Input]:
        twist, joints = "geometry_msgs/msg/Twist", "sensor_msgs/msg/JointState"
        inputs = {
            self.values["puppet.joint_states_topic"]: Input(joints, self._on_leader_joints),
            self.values["puppet.odom_topic"]: Input("nav_msgs/msg/Odometry", self._on_leader_base),
            "cmd_vel": Input(twist, self._on_twist),
            "joint_position_cmd": Input(joints, functools.partial(self._on_joints, "position")),
            "joint_velocity_cmd": Input(joints, functools.partial(self._on_joints, "velocity")),
            "joy": Input("sensor_msgs/msg/Joy", self._on_joy),
        }
        return {topic: each for topic, each in inputs.items() if topic}

    def services(self) -> dict[str, Service]:
        def refuse(what: str, _request: Any, respond: Respond) -> None:
            respond(False, f"{what} is not simulated.")

        return super().services() | {
            name: Service("Trigger", functools.partial(refuse, what))
            for name, what in _NOT_SIMULATED.items()
        }

    def refusal(self, name: str, value: Any) -> str | None:
        is_engaging = (name, value) == ("mode", _PUPPET) and self.mode != _PUPPET
        return super().refusal(name, value) or (self._mismatch() if is_engaging else None)

    def set_parameter(self, name: str, value: Any) -> None:
        if name == "mode" and value in _OLD_MODES:
            for joint in self.joints:
                self.set_parameter(f"joint_mode.{joint}", _OLD_MODES[value])
            value = _ACTIVE
        elif (name, value) == ("mode", _PUPPET) and self.mode != _PUPPET and self._mismatch():
            self.outlet.warn(f"The mode stays {self.mode}. {self._mismatch()}")
            return
        elif name == "sensitivity":
            self.commander.command("set_contact_sensitivity", value)
        elif name.startswith("joint_mode.") and value != self.values[name]:
            self.take_over(parts := [self.joints[name.partition(".")[2]].part])
            self.commander.halt(parts)
        elif name in self._attributes:
            setattr(*self._attributes[name], value)
        super().set_parameter(name, value)

    def mode_to_return_to(self) -> str:
        chosen = super().mode_to_return_to()
        return _ACTIVE if chosen == _PUPPET and self._mismatch() else chosen

    def follow(self, goal: Goal, client: Client) -> None:
        names = [self._aliases.get(name, name) for name in goal.names]
        if failure := self._failure_of(goal, names):
            if self.mode in self.modes:  # homing and stowing go on
                self.supersede()
            client.finish(failure)
            return
        turn = BaseJoint.turn(self.commander, _ROTATION_SPEED, self.description.drive.angular.accel)
        motion = Motion(self.commander, {name: self.joints.get(name, turn) for name in names})
        is_tracking = self.values["trajectory_server.mode"] == "adaptive_velocity"
        steps = self._track if is_tracking else self._go_through
        self.begin(steps(motion, goal), [joint.part for joint in motion.joints], client)

    def _failure_of(self, goal: Goal, names: list[str]) -> goals.Result | None:
        """The codes, and the order of the checks, are the real driver's."""
        is_tracking = self.values["trajectory_server.mode"] == "adaptive_velocity"
        needed = "velocity" if is_tracking else "position"
        for name in names:
            if name == _ROTATION:
                text = f"{name} needs the parameter trajectory_server.allow_rotation."
                is_fit = self.values["trajectory_server.allow_rotation"]
            elif name in self.joints:
                text = f"{name} is not in {needed} mode. Set the parameter joint_mode.{name}."
                is_fit = self.values[f"joint_mode.{name}"] == needed
            else:
                text, is_fit = str(UnknownNameError.among("joint", name, self.joints)), False
            if not is_fit:
                return goals.aborted(goals.INVALID_JOINTS, text)
        if len(set(names)) < len(names):
            return goals.aborted(goals.INVALID_JOINTS, "The goal has a joint twice.")
        if flaw := goals.flaw_of(goal.points, len(names), is_timed=is_tracking):
            return goals.aborted(goals.GOAL_TOLERANCE_VIOLATED, flaw)
        if self.mode != _ACTIVE:
            return goals.aborted(goals.INVALID_GOAL, f"The mode is {self.mode}, not {_ACTIVE}.")
        return None

    def _go_through(self, motion: Motion, goal: Goal) -> Steps:
        is_by_clock = self.values["trajectory_server.mode"] == "time_priority"

        def is_passed(point: Point) -> bool:
            return motion.elapsed >= point.time if is_by_clock else not motion.off_target(point)

        for index, point in enumerate(goal.points):
            is_last = index == len(goal.points) - 1
            if index and not is_last and is_passed(point):
                continue
            for name, joint, position in zip(
                motion.names, motion.joints, point.positions, strict=True
            ):
                if refusal := _out_of_range(name, joint, position):
                    return goals.aborted(goals.PATH_TOLERANCE_VIOLATED, refusal)
            motion.move_to(point)
            deadline = max(motion.elapsed, point.time) + self.values["trajectory_server.timeout"]
            if not (yield from motion.wait(point, functools.partial(is_passed, point), deadline)):
                text = f"{', '.join(motion.off_target(point))} did not reach point {index} in time."
                return goals.aborted(goals.PATH_TOLERANCE_VIOLATED, text)
        if _ROTATION in motion.names:  # unlike a joint, the base does not go on by itself
            deadline = motion.elapsed + _CONVERGING_SECONDS
            yield from motion.wait(
                point, lambda: _ROTATION not in motion.off_target(point), deadline
            )
        return goals.succeeded()

    def _track(self, motion: Motion, goal: Goal) -> Steps:
        spline = Spline(goal.points, motion.actual())
        accels = [self._max_accel(joint) for joint in motion.joints]
        close = {n: j.tolerance / 5 for n, j in zip(motion.names, motion.joints, strict=True)}
        for feedback in motion.track(spline, self.values["trajectory_server.kp"], accels):
            overtime = motion.elapsed - spline.duration
            is_there = overtime >= 0 and not motion.off_target(feedback.desired, close)
            if is_there or overtime > _CONVERGING_SECONDS:
                break
            yield feedback
        return goals.succeeded()

    def _max_accel(self, joint: Joint) -> float:
        known = self.description.drive.angular if joint.part == BASE else self.motions[joint.part]
        return known.max_accel * abs(joint.scale)

    def _declare_joint(self, name: str, joint: Joint) -> None:
        known, scale = self.motions[joint.part], abs(joint.scale)
        joint.speed, joint.accel = known.speed * scale, known.accel * scale
        joint.top_speed = known.max_speed * scale
        self.declared |= {
            f"joint_mode.{name}": Parameter("position", ("position", "velocity")),
            f"joint_limit.{name}.acceleration": positive(self._max_accel(joint), is_fixed=True),
            f"gamepad.max_vel.{name}": positive(0.5),
        }
        for pattern, attribute in _JOINT_FIELDS.items():
            key, value = pattern.format(name), getattr(joint, attribute)
            self._attributes[key] = joint, attribute
            self.declared[key] = (
                Parameter(value) if attribute in ("low", "high") else positive(value)
            )

    def _on_twist(self, twist: Any) -> None:
        self.require_mode("cmd_vel", _ACTIVE)
        self.take_over([BASE])
        self._drive(twist)

    def _drive(self, twist: Any) -> None:
        accels = (self.values[f"joint_acceleration.omnibase.{n}"] for n in ("linear", "angular"))
        velocity = twist.linear.x, twist.linear.y, twist.angular.z
        self.commander.drive(velocity, self.values["velocity_timeout"], accels)

    def _on_joints(self, field: str, message: Any) -> None:
        """As on the robot, a joint's command that is refused does not hold up the others'."""
        self.require_mode(f"joint_{field}_cmd", _ACTIVE)
        for given, value in self.named_values(message.name, getattr(message, field)).items():
            try:
                self._command(self._aliases.get(given, given), field, value)
            except (InvalidValueError, UnknownNameError) as error:
                self.outlet.warn(str(error))

    def _command(self, name: str, field: str, value: float) -> None:
        if name not in self.joints:
            raise UnknownNameError.among("joint", name, self.joints)
        self.take_over([(joint := self.joints[name]).part])
        if self.values[f"joint_mode.{name}"] != field:
            raise InvalidValueError(f"To command a {field}, set joint_mode.{name} to {field}.")
        if field == "velocity":
            joint.set_velocity(value, self.values["velocity_timeout"])
        elif refusal := _out_of_range(name, joint, value):
            raise InvalidValueError(refusal)
        else:
            joint.move_to(value)

    def _on_joy(self, joy: Any) -> None:
        self.require_mode("joy", _TELEOP)
        speeds = {part: self.values[f"gamepad.max_vel.{part}_joint"] for part in self.by_part}
        axes = {"arm": 0, "lift": 1, "wrist_yaw": 2, "wrist_pitch": 3}
        controls = {part: Control(speeds[part], axis) for part, axis in axes.items()}
        opening = math.copysign(speeds["gripper"], self.by_part["gripper"].scale)
        controls["wrist_roll"] = Control(speeds["wrist_roll"], buttons=(7, 6))
        controls["gripper"] = Control(opening, buttons=(5, 2))
        self.apply_gamepad(joy, controls, self.values["velocity_timeout"])

    def _on_leader_joints(self, message: Any) -> None:
        leader = {
            field: self._command_joints(
                dict(zip(message.name, getattr(message, field), strict=False))
            )
            for field in ("position", "velocity")
        }
        self._leader = self.commander.time, leader
        for name, joint in self.joints.items() if self.mode == _PUPPET else ():
            if (value := leader[field := self.values[f"joint_mode.{name}"]].get(name)) is not None:
                self._command(name, field, joint.clamped(value) if field == "position" else value)

    def _on_leader_base(self, odometry: Any) -> None:
        if self.mode == _PUPPET and self.values["puppet.follow_base"]:
            self._drive(odometry.twist.twist)

    def _command_joints(self, values: Mapping[str, float]) -> dict[str, float]:
        """Return those of a message like `joint_states`, in which the arm is four joints."""
        segments = [values[n] for n in (f"arm_l{i}_joint" for i in range(1, 5)) if n in values]
        arm = {"arm_joint": sum(segments)} if segments else {}
        return {name: values[name] for name in self.joints if name in values} | arm

    def _mismatch(self) -> str | None:
        """Return why the robot may not begin to follow its leader, if it may not."""
        if self.values["puppet.engage"] == "immediate":
            return None
        heard_at, leader = self._leader
        if abs(self.commander.time - heard_at) > _LEADER_MAX_AGE:
            return "There are no recent joint states on puppet.joint_states_topic to follow."
        far = [
            name
            for name, goal in leader["position"].items()
            if self.values[f"joint_mode.{name}"] == "position"
            if abs((joint := self.joints[name]).clamped(goal) - joint.position)
            > self.values["puppet.match_tolerance"]
        ]
        return f"First bring {', '.join(far)} to where the leader is." if far else None


def _out_of_range(name: str, joint: Joint, position: float) -> str | None:
    if joint.low <= position <= joint.high:
        return None
    return f"{name} goes from {joint.low:g} to {joint.high:g}, so not to {position:g}."
