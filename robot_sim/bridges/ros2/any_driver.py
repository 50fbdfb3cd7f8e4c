"""The driver of any robot but Stretch. It acts as ros2_control's trajectory controller does."""

import functools
import math
from typing import Any

import mujoco

from robot_sim.bridges.ros2 import goals
from robot_sim.bridges.ros2.driver import Driver, Input
from robot_sim.bridges.ros2.goals import Client, Goal, Point, Steps
from robot_sim.bridges.ros2.joints import Actuator, Joint
from robot_sim.bridges.ros2.motions import Motion
from robot_sim.bridges.ros2.parameters import positive
from robot_sim.bridges.ros2.spline import Spline
from robot_sim.core.parts import Parts, names_of
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.simulation.connection import Connection

_ON_JOINT = (mujoco.mjtTrn.mjTRN_JOINT.value, mujoco.mjtTrn.mjTRN_JOINTINPARENT.value)
_STOPPED = 0.01  # m/s or rad/s
_LATEST_START = 3600.0  # s from now. A later stamp is from the wall clock.
_RANGE_SLACK = 1e-6


class AnyDriver(Driver):
    node_name, interrupted = "robot_driver", goals.INVALID_GOAL

    def __init__(self, connection: Connection, robot: str, model: mujoco.MjModel) -> None:
        super().__init__(connection, robot)
        self._connection = connection
        self._read_joints(model)
        self.declared |= {
            "velocity_timeout": positive(0.5),
            "goal_tolerance": positive(0.05),
            "goal_time_tolerance": positive(5.0),
        }

    def refresh(self) -> None:
        """A scene's own robot gains and loses actuators with the bodies that come and go."""
        before = self.commander.status.actuators.keys()
        super().refresh()
        if (now := self.commander.status.actuators.keys()) != before:
            self._read_joints(self._connection.call("get_model"))
            self.commander.halt(gone := before - now)
            if self._run is not None and (lost := sorted(gone & self._run.parts)):
                text = f"The body of {', '.join(lost)} was removed."
                self.end(goals.aborted(goals.INVALID_JOINTS, text))

    def inputs(self) -> dict[str, Input]:
        kind = "sensor_msgs/msg/JointState"
        return {
            f"joint_{field}_cmd": Input(kind, functools.partial(self._command, field))
            for field in ("position", "velocity")
        }

    def rejection(self, goal: Goal) -> str | None:
        if self.is_runstopped:
            return "The robot is runstopped."
        for name in (*goal.names, *goal.base_names, *goal.path_tolerance, *goal.goal_tolerance):
            if name not in self.joints or name in goal.base_names:
                return str(UnknownNameError.among("joint", name, self.joints))
        if len({self.joints[name].part for name in goal.names}) < len(goal.names):
            return "The goal has a joint twice."
        if flaw := goals.flaw_of(goal.points, len(goal.names), is_timed=True):
            return flaw
        for index, name in enumerate(goal.names):
            joint, way = self.joints[name], [point.positions[index] for point in goal.points]
            if any(abs(each - joint.clamped(each)) > _RANGE_SLACK for each in way):
                return f"{name} goes from {joint.low:g} to {joint.high:g}, and no farther."
        lead = goal.stamp and goal.stamp - self.commander.time
        if lead > _LATEST_START:
            return "The trajectory's stamp is far ahead. Set use_sim_time, or leave the stamp 0."
        if lead + goal.points[-1].time < 0:
            return "The trajectory ends in the past."
        return None

    def follow(self, goal: Goal, client: Client) -> None:
        if rejection := self.rejection(goal):  # a runstop may have come since it was accepted
            client.finish(goals.aborted(goals.INVALID_GOAL, rejection))
            return
        if goal.stamp > self.commander.time:  # the goal before it must not go on meanwhile
            self.supersede()
        self.begin(self._steps(goal), [self.joints[name].part for name in goal.names], client)

    def _read_joints(self, model: mujoco.MjModel) -> None:
        robot = self.commander.robot
        controls, parts = self._connection.description["robots"][robot], Parts(model, robot)
        joint_names = names_of(model, "joint", numbered=True)
        self._gripper, self.joints = controls["gripper"], {}
        by_joint: dict[str, Joint] = {}
        for part, known in controls["joints"].items():
            if part not in self.commander.status.actuators:  # added since; `refresh` will see it
                continue
            low = -math.inf if known["low"] is None else known["low"]
            high = math.inf if known["high"] is None else known["high"]
            self.joints[part] = joint = Actuator(self.commander, part, low, high, 0.0)
            actuator = parts.get("actuator", part)
            if actuator is not None and model.actuator_trntype[actuator] in _ON_JOINT:
                name = joint_names[model.actuator_trnid[actuator, 0]].removeprefix(f"{robot}/")
                by_joint.setdefault(name, joint)
        self.joints |= by_joint
        if self._gripper:
            self.joints.setdefault("gripper", self.joints[self._gripper])

    def _steps(self, goal: Goal) -> Steps:
        while self.commander.time < goal.stamp:
            yield None
        late = goal.stamp and self.commander.time - goal.stamp
        points = [p._replace(time=p.time - late) for p in goal.points if p.time >= late]
        points = points or [Point(0, goal.points[-1].positions)]
        motion = Motion(self.commander, {name: self.joints[name] for name in goal.names})
        spline = Spline(points, motion.actual())
        if spline.duration:
            motion.send_to_controller(spline)
        else:
            motion.move_to(Point(0, points[0].positions))
        while motion.elapsed < spline.duration:
            if off_target := motion.off_target(
                desired := spline.at(motion.elapsed), goal.path_tolerance
            ):
                text = f"{', '.join(off_target)} left the path."
                return goals.aborted(goals.PATH_TOLERANCE_VIOLATED, text)
            yield motion.feedback(desired)

        # A gripper is meant to be stopped by what it closes on.
        held = [name for name in goal.names if self.joints[name].part != self._gripper]
        tolerances = dict.fromkeys(held, self.values["goal_tolerance"]) | goal.goal_tolerance
        end = spline.at(spline.duration)
        patience = goal.goal_time_tolerance or self.values["goal_time_tolerance"]

        def has_arrived() -> bool:
            is_still = all(abs(joint.velocity) < _STOPPED for joint in motion.joints)
            return is_still and not motion.off_target(end, tolerances)

        yield motion.feedback(end)  # so that a move without a time has begun
        yield from motion.wait(end, has_arrived, spline.duration + patience)
        if off_target := motion.off_target(end, tolerances):
            text = f"{', '.join(off_target)} did not reach the goal."
            return goals.aborted(goals.GOAL_TOLERANCE_VIOLATED, text)
        return goals.succeeded()

    def _command(self, field: str, message: Any) -> None:
        if self.is_runstopped:
            raise InvalidValueError("Commands are ignored while the robot is runstopped.")
        values = self.named_values(message.name, getattr(message, field))
        for name in values.keys() - self.joints.keys():
            raise UnknownNameError.among("joint", name, self.joints)
        for name, value in values.items():
            self.take_over([(joint := self.joints[name]).part])
            if field == "position":
                joint.move_to(value)
            else:
                joint.set_velocity(value, self.values["velocity_timeout"])
