"""Any robot whose model has its own actuators. Its state is its `qpos`, and its action `ctrl`."""

import math
from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.bodies import checked_position, place_joint, subtree
from robot_sim.core.calls import query, unlocked
from robot_sim.core.parts import Parts
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, UnknownNameError, UnsupportedError
from robot_sim.robots.arm import Arm, ReachPlan
from robot_sim.robots.articulated_model import Manifest, manifest_in
from robot_sim.robots.joint_status import JointsFormat
from robot_sim.robots.motor_control import LARGEST, MotorController
from robot_sim.robots.motor_loop import SPEEDS
from robot_sim.robots.motors import Motor, motors_of
from robot_sim.robots.robot import MOVING, ActionSpace, Floats, Receipt, Robot
from robot_sim.robots.trajectory import Trajectory, plan_trajectory
from robot_sim.sensors.mjcf_sensors import MjcfSensors

_FORCE_UNITS = {"m": "N", "rad": "N m", "": ""}


class Articulated(Robot):
    """A robot made of some of a model's joints, actuators and sensors.

    `ids` has, for "joint", "actuator" and "sensor", the id of each part by the robot's name for it.
    """

    controller: MotorController
    is_profiled = False
    """Whether a position servo's target moves at a limited speed, or jumps to its goal."""

    def __init__(self, world: World, name: str, ids: Mapping[str, Mapping[str, int]]) -> None:
        super().__init__(world, name)
        self._joints = ids["joint"]
        self.motors = motors_of(self.model, ids["actuator"])
        self.controller = MotorController(self.model, self.motors)
        self.components = {name: self.controller}
        self.status_format = self._format = JointsFormat(self.model, self._joints, [*self.motors])
        self.state_names = self._format.position_names
        self.sensors = [MjcfSensors(ids["sensor"])] if ids["sensor"] else []
        self._inputs = [
            i for m in self.motors.values() for i in range(m.inputs.start, m.inputs.stop)
        ]
        self.action_space = self._action_space()
        # An actuator also answers to the name of its joint, unless it shares that with another.
        driven = [motor.joint for motor in self.motors.values()]
        self._aliases = {
            joint: list(self.motors)[driven.index(index)]
            for joint, index in self._joints.items()
            if driven.count(index) == 1
        }

    def has_part(self, name: str) -> bool:
        return name in self.motors or name in self._aliases

    def part_named(self, actuator: object) -> str:
        return self._motor(actuator).name

    def require_joint(self, actuator: object) -> None:
        self._movable(actuator)

    def write_status(self, row: Floats) -> None:
        actuators = self._format.write_joints(self.data, row)
        if self.motors:
            actuators[:, :3] = self.controller.measure()
            actuators[:, 3] = [self.controller.is_under_way(name) for name in self.motors]
            actuators[:, 3] += np.abs(actuators[:, 1]) > MOVING

    def measured(self) -> NDArray[Any]:
        return np.asarray(self.data.qpos[self._format.positions])

    def commanded(self) -> ArrayLike:
        return np.asarray(self.data.ctrl[self._inputs])

    def act(self, action: list[float]) -> list[Receipt]:
        self.controller.act(action)
        ctrl = self.data.ctrl
        return [
            Receipt(name, None, motor.kind != "position" and bool(ctrl[motor.inputs].any()))
            for name, motor in self.motors.items()
        ]

    def move_to(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt:
        motor = self._movable(actuator)
        return self._move(motor, checks.finite(pos, f"The goal of {motor.name}"), speed)

    def move_by(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt:
        motor = self._movable(actuator)
        change = checks.finite(pos, f"The change of {motor.name}")
        return self._move(motor, self.controller.previous_goal(motor) + change, speed)

    def set_velocity(self, actuator: object, velocity: object, accel: object = None) -> Receipt:
        motor = self._movable(actuator)
        wanted = _bounded(checks.finite(velocity, f"The velocity of {motor.name}"))
        granted = min(max(wanted, -motor.top_speed), motor.top_speed)
        self.controller.set_velocity(motor, granted)
        warning = None
        if motor.kind == "velocity":
            granted = motor.quantity_at(motor.input_for(wanted))
        if wanted and abs(granted - wanted) > 1e-9 * abs(wanted):
            warning = f"The velocity of {motor.name} was clamped to {granted:g}."
        return Receipt(motor.name, warning, bool(wanted))

    def set_control(self, actuator: object, value: object) -> Receipt:
        motor = self._motor(actuator)
        label = f"The control of {motor.name}"
        if motor.input_count == 1 and not isinstance(value, list):
            wanted = np.array([checks.finite(value, label)])
        else:
            wanted = checks.vector(value, label, motor.input_count)
        granted = wanted.clip(*self._input_ranges(motor.inputs, LARGEST))
        self.controller.set_control(motor, granted.tolist())
        warning = f"{label} was clamped to its ctrlrange." if any(granted != wanted) else None
        return Receipt(motor.name, warning, motor.kind != "position" and bool(granted.any()))

    def plan(self, actuator: object, times: Floats, positions: Floats) -> Trajectory:
        motor = self._movable(actuator)
        start, ends = self.controller.setpoint(motor), (motor.low, motor.high)
        return plan_trajectory(motor.name, start, times, positions, ends, motor.top_speed)

    def follow(self, actuator: object, trajectory: Trajectory) -> Receipt:
        self.controller.follow(motor := self._movable(actuator), trajectory)
        return Receipt(motor.name)

    def halt(self, part: str) -> Receipt:
        motor = self._motor(part)
        if motor.kind in ("position", "velocity") or self.controller.is_looped(motor.name):
            return self.set_velocity(part, 0)
        return self.set_control(part, [0.0] * motor.input_count)

    def go_to_pose(self, pose: str) -> Receipt:
        raise UnsupportedError(f"{self.title} has no pose {pose!r}. Use reset(), or move_to.")

    def has_joint(self, name: str) -> bool:
        return name in self._joints

    def set_joint_position(self, name: str, pos: object) -> None:
        if name not in self._joints:
            raise UnknownNameError.among("joint", name, self._joints)
        before = self.controller.measure()[:, 0]
        place_joint(self.model, self.data, self._joints[name], pos)
        moved = self.controller.measure()[:, 0] != before
        for motor, has_moved in zip(self.motors.values(), moved, strict=True):
            if has_moved and (motor.kind == "position" or self.controller.is_looped(motor.name)):
                self._hold_here(motor)

    def get_target(self, actuator: object) -> float | None:
        return self.controller.target(self._movable(actuator))

    def pull_joint_limits(self) -> dict[str, tuple[float, float]]:
        return {name: (m.low, m.high) for name, m in self.motors.items() if m.kind != "other"}

    def _hold_here(self, motor: Motor) -> None:
        self.controller.hold_here(motor)
        if math.isfinite(motor.top_speed):
            slewed = self.model.actuator_actadr[motor.index]
            self.data.act[slewed] = self.data.ctrl[motor.inputs.start]

    def _action_space(self) -> ActionSpace:
        names, units = [], []
        for motor in self.motors.values():
            count, unit = motor.input_count, motor.unit
            names += [motor.name] if count == 1 else [f"{motor.name}.{n}" for n in range(count)]
            by_kind = {
                "position": unit,
                "velocity": unit and f"{unit}/s",
                "force": _FORCE_UNITS[unit],
            }
            # Otherwise the input is only in proportion to a quantity with a unit.
            is_direct = count == 1 and math.isclose(motor.slope, 1) and not motor.offset
            units += [by_kind.get(motor.kind, "") if is_direct else ""] * count
        low, high = self._input_ranges(self._inputs, math.inf).astype(np.float32)
        return ActionSpace(tuple(names), tuple(units), low, high)

    def _input_ranges(self, inputs: slice | list[int], unlimited: float) -> Floats:
        """Return the (2, n) lowest and highest inputs."""
        is_limited = self.model.actuator_ctrllimited[inputs, None]
        return np.where(
            is_limited, self.model.actuator_ctrlrange[inputs], (-unlimited, unlimited)
        ).T

    def _motor(self, name: object) -> Motor:
        if not isinstance(name, str):
            raise InvalidTypeError(f"An actuator is given by its name in the model, got {name!r}.")
        if not Articulated.has_part(self, name):
            raise UnknownNameError.among("actuator", name, self._part_names())
        return self.motors.get(name) or self.motors[self._aliases[name]]

    def _part_names(self) -> list[str]:
        return list(self.motors)

    def _movable(self, name: object) -> Motor:
        motor = self._motor(name)
        if motor.kind == "other":
            raise UnsupportedError(
                f"{motor.name} is not a position, velocity or torque actuator of a joint or "
                "tendon. Give it its input with set_control."
            )
        return motor

    def _move(self, motor: Motor, wanted: float, speed: object = None) -> Receipt:
        goal = _bounded(min(max(wanted, motor.low), motor.high))
        limit = None if speed is None else checks.positive(speed, "The speed limit")
        if math.isfinite(motor.top_speed):
            limit = min(limit or SPEEDS[motor.unit], motor.top_speed)
        self.controller.move_to(motor, goal, limit, at_once=not (self.is_profiled or limit))
        if abs(goal - wanted) <= 1e-9:
            return Receipt(motor.name)
        ends = f"{motor.low:g} to {motor.high:g}"
        return Receipt(motor.name, f"The goal of {motor.name} was clamped to its range, {ends}.")


class AttachedRobot(Articulated):
    """A robot that `attach_articulated` has put into the scene, with a prefix on its names."""

    is_profiled = True

    def __init__(self, world: World, name: str) -> None:
        parts = Parts(world.model, name)
        ids = {kind: parts.prefixed(kind) for kind in ("joint", "actuator", "sensor")}
        super().__init__(world, name, ids)
        self._manifest: Manifest = manifest_in(world.model, name)
        self.kind = self.title = self._manifest["title"]
        self.end_effector = self._manifest["end_effector"]
        self.root = int(self.model.body(self._manifest["root"]).id)
        self.bodies = subtree(self.model, self.root)
        if (gripper := self._manifest["gripper"]) is not None:
            self._aliases["gripper"] = self._format.aliases["gripper"] = self._motor(gripper).name
        self._home = self._home_positions()
        self._lock = world.lock
        self._velocity_arm: Arm | None = None

    def take_start_pose(self) -> None:
        self._set_home(self.data)
        for motor in self.motors.values():
            if motor.kind != "other":
                self._hold_here(motor)

    def go_to_pose(self, pose: str) -> Receipt:
        if pose != "home":
            raise UnknownNameError.among("pose", pose, ["home"])
        for name, position in self._home.items():
            motor = self.motors[name]
            if motor.kind == "velocity" and math.isinf(motor.high):  # a wheel is not unwound
                self.set_velocity(name, 0)
            else:
                self.move_to(name, position)
        return Receipt(pose, replaces=tuple(self._home))

    def place(self, position: object, heading: object = None) -> None:
        super().place(np.add(checked_position(position), (0, 0, self._manifest["height"])), heading)

    @unlocked
    def plan_reach(self, position: object, quat: object = None) -> ReachPlan:
        """Return how the motors bring the end effector to a pose in the world. Nothing moves."""
        target = checked_position(position)
        facing = None if quat is None else checks.quaternion(quat, "quat")
        arm = self.new_arm()
        with self._lock:
            arm.stand_as(self.data)
        return arm.plan(target, facing)

    @query
    def get_joint_velocities(self, linear: object, angular: object = (0, 0, 0)) -> dict[str, float]:
        """Return what `set_velocity` needs, by actuator, for the end effector to move like this.

        Both are (3,) and in the world, in m/s and rad/s. Nothing moves.
        """
        twist = [checks.vector(linear, "linear", 3), checks.vector(angular, "angular", 3)]
        self._velocity_arm = self._velocity_arm or self.new_arm()
        self._velocity_arm.stand_as(self.data)
        return self._velocity_arm.velocities(*np.clip(twist, -LARGEST, LARGEST))

    def new_arm(self) -> Arm:
        held = [self.part_named("gripper")] if self.has_part("gripper") else []
        end = self.require_end_effector()
        return Arm(self.model, self.parts, self.root, self.motors.values(), end, held)

    def _set_home(self, data: mujoco.MjData) -> None:
        for joint, position in self._manifest["home"].items():
            data.joint(self._joints[joint]).qpos = position

    def _home_positions(self) -> dict[str, float]:
        self._set_home(data := mujoco.MjData(self.model))
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon):
            stage(self.model, data)
        mujoco.mj_transmission(self.model, data)
        return {
            name: float(data.actuator_length[motor.output]) / motor.gear
            for name, motor in self.motors.items()
            if motor.kind != "other"
        }


def _bounded(value: float) -> float:
    return min(max(value, -LARGEST), LARGEST)
