"""The commands of Hello Robot's driver for Stretch 3, `stretch_ros2`."""

import functools
import math
from dataclasses import replace
from typing import Any

from robot_sim.bridges.ros2 import goals, messages
from robot_sim.bridges.ros2.commander import BASE
from robot_sim.bridges.ros2.driver import Input, Respond, Service
from robot_sim.bridges.ros2.goals import Client, Goal, Point, Steps
from robot_sim.bridges.ros2.joints import Aperture, BaseJoint
from robot_sim.bridges.ros2.motions import BasePath, Motion
from robot_sim.bridges.ros2.parameters import Parameter, positive
from robot_sim.bridges.ros2.spline import Spline
from robot_sim.bridges.ros2.stretch_driver import Control, StretchDriver
from robot_sim.bridges.ros2.topics import Readings, Stream, Topic
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.features import grip_mm
from robot_sim.simulation.connection import Connection

_POSITION, _NAVIGATION, _TRAJECTORY, _GAMEPAD = "position", "navigation", "trajectory", "gamepad"
_TRANSLATE, _ROTATE = "translate_mobile_base", "rotate_mobile_base"
_SEGMENTS = tuple(f"joint_arm_l{index}" for index in range(4))
_STREAMED = ("arm", "lift", "wrist_yaw", "wrist_pitch", "wrist_roll", "head_pan", "head_tilt")
_CONTACT = 100  # the code of a goal that ended in a guarded contact
_GOAL_INTERVAL = 0.2  # s
_SETTLING_SECONDS = 0.5
_AHEAD, _TURN = Control(0.3, axis=1), Control(-1.0, axis=0)
_CONTROLS = {
    "arm": Control(0.2, axis=2),
    "lift": Control(0.2, axis=3),
    "wrist_yaw": Control(1.0, buttons=(6, 7)),
    "head_pan": Control(1.0, buttons=(12, 13)),
    "head_tilt": Control(1.0, buttons=(11, 10)),
    "gripper": Control(0.5, buttons=(3, 2)),
}


class Stretch3Driver(StretchDriver):
    action, runstop_service = "stretch_controller/follow_joint_trajectory", "runstop"
    modes, interrupted = (_POSITION, _NAVIGATION, _TRAJECTORY, _GAMEPAD), goals.SUCCESSFUL

    def __init__(self, connection: Connection, description: Description) -> None:
        super().__init__(connection, description)
        tool, parts = description.tool, self.by_part
        self.joints = {f"joint_{part}": joint for part, joint in parts.items() if part != "gripper"}
        self.joints |= {each.model_joints[0]: parts["gripper"] for each in tool.fingers}
        low, high = (grip_mm(tool, end) / 1000 for end in (tool.low, tool.high))
        aperture = Aperture(self.commander, "gripper", low, high, 0.005, tool.lever or 1.0)
        self.joints |= {"wrist_extension": parts["arm"], "gripper_aperture": aperture}
        self.declared |= {
            "mode": Parameter(_POSITION, self.modes),
            "rate": positive(30, 100, is_fixed=True),
            "timeout": Parameter(0.5, least=0),
            "default_goal_timeout_s": positive(10),
            "fail_out_of_range_goal": Parameter(False),
        }
        self._is_streaming = False

    def reports(self) -> dict[str, bool | str]:
        return super().reports() | {"is_streaming_position": self._is_streaming}

    def streams(self) -> list[Stream]:
        """The real driver latches nothing, so its clients wait for these to be sent again."""

        def report(topic: str, kind: Any, _now: Readings) -> Any:
            return kind(self.reports()[topic])

        kinds = {bool: messages.Bool, str: messages.String}
        topics = [
            Topic(name, kind, functools.partial(report, name, kind), is_latched=True)
            for name, value in self.reports().items()
            for kind in [kinds[type(value)]]
        ]
        self.outlet.advertise("joint_limits", messages.JointState, is_latched=True)
        return [*super().streams(), Stream(self.values["rate"], topics)]

    def inputs(self) -> dict[str, Input]:
        return {
            "stretch/cmd_vel": Input("geometry_msgs/msg/Twist", self._on_twist),
            "gamepad_joy": Input("sensor_msgs/msg/Joy", self._on_joy),
            "joint_pose_cmd": Input("std_msgs/msg/Float64MultiArray", self._on_pose),
        }

    def services(self) -> dict[str, Service]:
        triggers = {f"switch_to_{m}_mode": functools.partial(self._switch, m) for m in self.modes}
        triggers["activate_streaming_position"] = functools.partial(self._stream, True)
        triggers["deactivate_streaming_position"] = functools.partial(self._stream, False)
        services = {name: Service("Trigger", handle) for name, handle in triggers.items()}
        services["get_joint_states"] = Service("Trigger", self._send_limits)
        services["self_collision_avoidance"] = Service("SetBool", self._avoid_self_collision)
        return super().services() | services

    def rejection(self, goal: Goal) -> str | None:
        if (
            self._run
            and self.mode in self.modes
            and self.commander.time - self._run.began < _GOAL_INTERVAL
        ):
            return f"It came within {_GOAL_INTERVAL:g} s of a goal that is still running."
        return None

    def follow(self, goal: Goal, client: Client) -> None:
        goal = _with_whole_arm(goal)
        if failure := self._failure_of(goal):
            client.finish(failure)
            return
        parts = {self.joints[name].part if name in self.joints else BASE for name in goal.names}
        if self.mode == _TRAJECTORY:
            self.begin(self._timed(goal), parts | {BASE for _ in goal.base_points}, client)
        else:
            # The real driver lets the joints of the goal before go on to where they were sent.
            self.supersede(self.by_part)
            self.begin(self._point_by_point(goal), parts, client)

    def _failure_of(self, goal: Goal) -> goals.Result | None:
        if self.mode not in (_POSITION, _NAVIGATION, _TRAJECTORY) or self._is_streaming:
            reason = "positions are streamed" if self._is_streaming else f"the mode is {self.mode}"
            return goals.aborted(goals.INVALID_GOAL, f"No goal runs while {reason}.")
        is_timed = self.mode == _TRAJECTORY
        known = [*self.joints, *[_TRANSLATE, _ROTATE] * (self.mode == _POSITION)]
        for name in goal.names:
            if name not in known:
                error = UnknownNameError.among(f"joint in {self.mode} mode called", name, known)
                return goals.aborted(goals.INVALID_JOINTS, str(error))
        parts = [self.joints[name].part if name in self.joints else name for name in goal.names]
        if len(set(parts)) < len(parts):
            return goals.aborted(goals.INVALID_JOINTS, "The goal has a joint under two names.")
        if is_timed and goal.stamp:
            return goals.aborted(goals.SUCCESSFUL, "The trajectory's stamp must be 0.")
        if flaw := self._flaw_of_timed(goal) if is_timed else self._flaw_of_points(goal):
            return goals.aborted(goals.INVALID_JOINTS, flaw)
        return None

    def _flaw_of_points(self, goal: Goal) -> str | None:
        if flaw := goals.flaw_of(goal.points, len(goal.names), is_timed=False):
            return flaw
        for point in goal.points:
            values = dict(zip(goal.names, point.positions, strict=True))
            if values.pop(_TRANSLATE, 0) * values.pop(_ROTATE, 0):
                return "The base cannot drive and turn in one point."
            for name, value in values.items() if self.values["fail_out_of_range_goal"] else ():
                if (joint := self.joints[name]).clamped(value) != value:
                    return f"{name} goes from {joint.low:g} to {joint.high:g}, so not to {value:g}."
        return None

    def _flaw_of_timed(self, goal: Goal) -> str | None:
        given = [(goal.points, len(goal.names)), (goal.base_points, 3)]
        if not any(points for points, _ in given) or any(len(points) == 1 for points, _ in given):
            return "A trajectory needs two points or more."
        if goal.base_points and list(goal.base_names) != ["position"]:
            return "The multi-DOF trajectory has one joint, 'position'."
        flaws = (goals.flaw_of(points, width, is_timed=True) for points, width in given if points)
        return next(filter(None, flaws), None)

    def _point_by_point(self, goal: Goal) -> Steps:
        drive = self.description.drive
        for index, given in enumerate(goal.points):
            # The base's motions are relative, so they are counted anew for each point.
            joints = self.joints | {
                _TRANSLATE: BaseJoint.ahead(self.commander, drive.linear.speed, drive.linear.accel),
                _ROTATE: BaseJoint.turn(self.commander, drive.angular.speed, drive.angular.accel),
            }
            used = [
                at
                for at, name in enumerate(goal.names)
                if name in self.joints or given.positions[at]
            ]
            motion = Motion(self.commander, {goal.names[at]: joints[goal.names[at]] for at in used})
            positions, *limits = ([each[at] for at in used if each] for each in given[1:])
            ends = [
                joint.clamped(each) for joint, each in zip(motion.joints, positions, strict=True)
            ]
            motion.move_to(point := Point(given.time, ends, *limits))
            if not self._has_arrived(motion, point):
                yield motion.feedback(point)
            is_over = functools.partial(self._is_over, motion, point)
            has_ended = yield from motion.wait(
                point, is_over, self.values["default_goal_timeout_s"]
            )
            if not self._has_arrived(motion, point, is_fresh=True):
                late = f"{', '.join(motion.off_target(point))} did not reach point {index}"
                if has_ended:
                    return goals.aborted(_CONTACT, f"{late}, because it met an obstacle.")
                return goals.aborted(goals.PATH_TOLERANCE_VIOLATED, f"{late} in time.")
            self.commander.halt({joint.part for joint in motion.joints} & {BASE})
        return goals.succeeded()

    def _is_over(self, motion: Motion, point: Point) -> bool:
        is_stuck = self.stuck(joint.part for joint in motion.joints)
        return bool(is_stuck) or self._has_arrived(motion, point, is_fresh=True)

    def _has_arrived(self, motion: Motion, point: Point, *, is_fresh: bool = False) -> bool:
        """A gripper has arrived too when it holds something, if the status `is_fresh`."""
        holds = is_fresh and self.commander.status.move_outcomes.get("gripper") == "blocked"
        off_target = motion.off_target(point)
        return all(
            holds and n in self.joints and self.joints[n].part == "gripper" for n in off_target
        )

    def _timed(self, goal: Goal) -> Steps:
        names = goal.names if goal.points else ()
        motion = Motion(self.commander, {name: self.joints[name] for name in names})
        spline = Spline(goal.points or [Point(0, ())], motion.actual())
        path = BasePath(self.commander, goal.base_points) if goal.base_points else None
        if names:
            motion.send_to_controller(spline)
        duration = max(spline.duration, path.spline.duration if path else 0)
        while motion.elapsed < duration + _SETTLING_SECONDS:
            if path:
                path.steer(motion.elapsed)
            yield motion.feedback(spline.at(motion.elapsed))
            if stuck := self.stuck(
                [*(joint.part for joint in motion.joints), *[BASE] * bool(path)]
            ):
                return goals.aborted(_CONTACT, f"{stuck} met an obstacle.")
            if off_target := motion.off_target(spline.at(motion.elapsed), goal.path_tolerance):
                text = f"{', '.join(off_target)} left the path."
                return goals.aborted(goals.PATH_TOLERANCE_VIOLATED, text)
        if off_target := motion.off_target(spline.at(duration), goal.goal_tolerance):
            text = f"{', '.join(off_target)} did not reach the goal."
            return goals.aborted(goals.GOAL_TOLERANCE_VIOLATED, text)
        return goals.succeeded()

    def _on_twist(self, twist: Any) -> None:
        self.require_mode("stretch/cmd_vel", _NAVIGATION)
        self.commander.drive((twist.linear.x, 0, twist.angular.z), self.values["timeout"])

    def _on_joy(self, joy: Any) -> None:
        self.require_mode("gamepad_joy", _GAMEPAD)
        self.apply_gamepad(joy, _CONTROLS, self.values["timeout"])
        self.commander.drive((_AHEAD.velocity(joy), 0, _TURN.velocity(joy)), self.values["timeout"])

    def _on_pose(self, message: Any) -> None:
        self.require_mode("joint_pose_cmd", _POSITION, _NAVIGATION)
        if not self._is_streaming:
            raise InvalidValueError("joint_pose_cmd needs the service activate_streaming_position.")
        if len(message.data) != len(_STREAMED) + 3 or not all(map(math.isfinite, message.data)):
            raise InvalidValueError(f"joint_pose_cmd has {len(_STREAMED) + 3} finite numbers.")
        *positions, ahead, turn = message.data
        for part, position in zip((*_STREAMED, "gripper"), positions, strict=True):
            self.by_part[part].move_to(self.by_part[part].clamped(position))
        if self.mode == _POSITION and (ahead or turn):
            if ahead and turn:
                raise InvalidValueError("The base cannot drive and turn in one command.")
            self.commander.halt([BASE])  # or the distance would add to the last one
            self.commander.command(*("translate_by", ahead) if ahead else ("rotate_by", turn))

    def _switch(self, mode: str, _request: Any, respond: Respond) -> None:
        if not (refusal := self.refusal("mode", mode)):
            self.set_parameter("mode", mode)
        respond(not refusal, refusal or f"Now in {mode} mode.")

    def _stream(self, is_on: bool, _request: Any, respond: Respond) -> None:
        if is_on and self.mode in self.modes:
            self.end(goals.aborted(goals.INVALID_GOAL, "Positions are streamed now."))
        self._is_streaming = is_on
        self.announce_changes()
        respond(True, f"Streaming is {'on' if is_on else 'off'}.")

    def _send_limits(self, _request: Any, respond: Respond) -> None:
        """The lower limits go as positions, and the upper ones as velocities."""
        ends = zip(*((joint.low, joint.high) for joint in self.joints.values()), strict=True)
        limits = messages.joint_state(self.commander.time, list(self.joints), *ends)
        self.outlet.send("joint_limits", limits)
        respond(True, "The limits are on joint_limits.")

    def _avoid_self_collision(self, request: Any, respond: Respond) -> None:
        respond(not request.data, "The avoidance of self-collisions is not simulated, and is off.")


def _with_whole_arm(goal: Goal) -> Goal:
    """If a goal has all of the arm's four segments, return it with their sum in their place."""
    names = list(goal.names)
    if not set(_SEGMENTS) <= set(names):
        return goal
    kept = [at for at, name in enumerate(names) if name not in _SEGMENTS]

    def merged(values: Any) -> list[float]:
        if len(values) != len(names):
            return [math.nan] * bool(values)  # which is refused like any other flaw
        return [*(values[at] for at in kept), sum(values[names.index(n)] for n in _SEGMENTS)]

    points = [Point(each.time, *map(merged, each[1:])) for each in goal.points]
    return replace(goal, names=[*(names[at] for at in kept), "wrist_extension"], points=points)
