"""Stretch as a robot in a world: its commands, in its own units and names."""

import copy
import math
from collections.abc import Callable, Collection

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core.bodies import place_body, require_within, subtree
from robot_sim.core.calls import command, edit
from robot_sim.core.checks import finite, one_of, positive
from robot_sim.core.world import World
from robot_sim.errors import InvalidValueError, ModelError, UnknownNameError, UnsupportedError
from robot_sim.robots.robot import ActionSpace, Floats, Receipt, Robot
from robot_sim.robots.spec import RobotSpec, start_quat, starts_free
from robot_sim.robots.stretch import features
from robot_sim.robots.stretch.actuators import BASE_MEMBERS, Actuators, actuator_named
from robot_sim.robots.stretch.controller import StretchController
from robot_sim.robots.stretch.description import ARM, FINGERS, GUARD_PATIENCE, POSES
from robot_sim.robots.stretch.family import robot_in
from robot_sim.robots.stretch.led_ring import LedRing
from robot_sim.robots.stretch.placement import set_home_pose, set_servo, settle_on_ground
from robot_sim.robots.stretch.readings import sensors_from_values
from robot_sim.robots.stretch.sensors import IMU_SENSORS, sensors_of
from robot_sim.robots.stretch.servo import Servo
from robot_sim.robots.stretch.status import BLOCKED, JOINTS, REPLACED, TILTED, StretchFormat
from robot_sim.robots.trajectory import Trajectory, plan_trajectory, scaled
from robot_sim.sensors.sensor import SensorNoise

_GUARDED = "{} met an obstacle and will not push on. Command it to stop or to back away first."
_OVERTILTED = "{} does not move while the robot leans by more than 6°."
_NOT_SIDEWAYS = "{} cannot move sideways, as Stretch 4 can."
_BASE_REFUSALS = {BLOCKED: _GUARDED.format("The base"), TILTED: _OVERTILTED.format("The base")}
_GRASP_LINKS = ("grasp_center_link", "link_grasp_center")


class Stretch(Robot):
    controller: StretchController
    sensor_status = staticmethod(sensors_from_values)

    def __init__(
        self, world: World, name: str, spec: RobotSpec, noise: SensorNoise, seed: int
    ) -> None:
        super().__init__(world, name)
        self._spec, model = spec, world.model
        self.description = robot = robot_in(model, name)
        if robot.name != spec.source:
            raise ModelError(f"The scene's {name} is {robot.title}. Give robot={robot.name!r}.")
        if spec.tool not in (None, robot.tool.name):
            raise ModelError(
                f"The scene's robot has the tool {robot.tool.name}. Leave tool_name out."
            )
        is_its_own = spec.end_effector in (None, *_GRASP_LINKS) and spec.end_effector_offset is None
        if spec.gripper not in (None, "gripper") or not is_its_own:
            raise InvalidValueError("Stretch has its own gripper and end effector. Leave them out.")
        self.kind, self.title, self.tool, self.tool_name = (
            robot.name,
            robot.title,
            robot.tool,
            robot.tool.name,
        )
        self.root, self.end_effector = self.parts.id("body", robot.name), robot.grasp_link
        self.bodies = subtree(model, self.root)
        self.state_names = features.feature_names(robot)
        self.action_space = ActionSpace(
            self.state_names, features.feature_units(robot), *features.action_bounds(robot)
        )
        self.status_format = StretchFormat(robot, float(model.opt.timestep))
        self._features = features.places_in_status(robot)
        self.sensors, self.noise, self.seed = sensors_of(robot, noise), noise, seed
        self.controller = StretchController(model, robot, noise.odometry, seed)
        self.components = {name: self.controller}
        self._led_ring = (
            LedRing(model, name, self.controller.period) if robot.has_led_ring else None
        )
        if self._led_ring:
            self.components[f"{name}/led_ring"] = self._led_ring

    def take_start_pose(self) -> None:
        set_home_pose(self.model, self.data, self.description)
        for name, position in self._spec.home.items():
            self.set_joint_position(name, position)
        root = self.data.joint(self.model.body_jntadr[self.root]).qpos
        if self._spec.position is not None and not starts_free(self._spec):
            root[:3] = self._spec.position
        if (quat := start_quat(self._spec)) is not None:
            root[3:] = quat

    def settle(self) -> None:
        settle_on_ground(self.model, self.data, self.description)

    def place(self, position: object, heading: object = None) -> None:
        """Set the robot on the ground there, since a drop of a centimetre can tip it over."""
        root = self.data.joint(self.model.body_jntadr[self.root])
        trial = copy.copy(self.data)
        place_body(self.model, trial, self.root, position, self._quat_for(heading))
        for wheel in self.description.drive.wheels:
            actuator = self.parts.find("actuator", wheel)
            trial.ctrl[self.model.actuator_ctrladr[actuator.id]] = trial.act[actuator.actadr] = 0
        settle_on_ground(self.model, trial, self.description)
        place_body(self.model, self.data, self.root, *np.split(trial.joint(root.id).qpos, [3]))
        self.was_moved()

    def memory(self) -> tuple[float, float, float]:
        return self.controller.odometry_pose()

    def was_moved(self) -> None:
        self.controller.base.abandon()
        self.controller.end_base_move(REPLACED)
        self.controller.odometry.has_begun = False

    def claims(self, kind: str) -> Collection[int]:
        if kind == "sensor":
            return [self.parts.id("sensor", name) for name in IMU_SENSORS]
        model, by = self.model, mujoco.mjtTrn
        on_joints = np.isin(model.actuator_trntype, (by.mjTRN_JOINT, by.mjTRN_JOINTINPARENT))
        joints = np.flatnonzero(self.bodies[model.jnt_bodyid])
        ours = np.flatnonzero(on_joints & np.isin(model.actuator_trnid[:, 0], joints))
        return [*ours.tolist(), self.parts.id("actuator", "arm")]

    def has_part(self, name: str) -> bool:
        return name in Actuators.__members__ or name == "base"

    def part_named(self, actuator: object) -> str:
        member = (
            Actuators.base_translate
            if actuator == "base"
            else actuator_named(actuator, self.description)
        )
        return "base" if member in BASE_MEMBERS else member.name

    def require_joint(self, actuator: object) -> None:
        self._joint(actuator)

    def write_status(self, row: Floats) -> None:
        row[:] = self.controller.status_row()

    def move_to(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt:
        name, servos, scale = self._joint(actuator)
        goal = finite(pos, f"The goal of {name}") * scale
        return self._move(name, servos, [goal] * len(servos), _limits(speed, accel, abs(scale)))

    def move_by(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt:
        match actuator_named(actuator, self.description):
            case Actuators.base_translate:
                return self.translate_by(pos, 0.0, speed, accel)
            case Actuators.base_translate_y:
                return self.translate_by(0.0, pos, speed, accel)
            case Actuators.base_rotate:
                return self.rotate_by(pos, speed, accel)
        name, servos, scale = self._joint(actuator)
        change = finite(pos, f"The change of {name}") * scale
        goals = [servo.previous_goal() + change for servo in servos]
        return self._move(name, servos, goals, _limits(speed, accel, abs(scale)))

    def set_velocity(self, actuator: object, velocity: object, accel: object = None) -> Receipt:
        name, servos, scale = self._joint(actuator)
        wanted = finite(velocity, f"The velocity of {name}") * scale
        _, max_accel = _limits(None, accel, abs(scale))
        if wanted and self._is_held(name):
            return self._refuse_tilted(name)
        accepted = [servo.set_velocity(wanted, max_accel) for servo in servos]
        return _receipt(name, None if all(accepted) else _GUARDED.format(name), bool(wanted))

    def set_control(self, actuator: object, value: object) -> Receipt:
        raise UnsupportedError(
            f"{self.part_named(actuator)} is driven by Stretch's own controller. Use move_to or "
            "set_velocity."
        )

    def plan(self, actuator: object, times: Floats, positions: Floats) -> Trajectory:
        name, servos, scale = self._joint(actuator)
        start = np.mean([(servo.setpoint, servo.velocity) for servo in servos], 0) / scale
        ends, motion = self.pull_joint_limits()[Actuators[name]], servos[0].joint.motion
        limits = motion.max_speed / abs(scale), motion.max_accel / abs(scale)
        return plan_trajectory(name, tuple(start), times, positions, ends, *limits)

    def follow(self, actuator: object, trajectory: Trajectory) -> Receipt:
        name, servos, scale = self._joint(actuator)
        if self._is_held(name):
            return self._refuse_tilted(name)
        accepted = [servo.follow(scaled(trajectory, scale)) for servo in servos]
        return _receipt(name, None if all(accepted) else _GUARDED.format(name))

    def go_to_pose(self, pose: str) -> Receipt:
        """Go to "home" or "stow". This first clears the joints' guards."""
        if pose not in POSES:
            raise UnknownNameError.among("pose", pose, POSES)
        warning, goals = None, POSES[pose] | (dict(self._spec.home) if pose == "home" else {})
        goals = dict.fromkeys(FINGERS, goals.get("gripper", 0.0) * self.tool.scale) | goals
        for name in self.controller.servos:
            self.halt(name)
            warning = self.move_to(name, goals.get(name, 0.0)).warning or warning
        return Receipt(pose, warning, replaces=JOINTS)

    @command
    def set_base_velocity(
        self, vx: object, vy: object, omega: object, accel: object = None, turn_accel: object = None
    ) -> Receipt:
        x, y = finite(vx, "The forward velocity"), finite(vy, "The sideways velocity")
        turn = finite(omega, "The rate of turn")
        accels = _limits(None, accel)[1], _limits(None, turn_accel)[1]
        drive, twist = self.description.drive, self.controller.granted_twist(x, y, turn)
        if refusal := self.controller.set_base_velocity(twist, *accels):
            return Receipt("base", _BASE_REFUSALS[refusal])
        warning = None
        if math.dist(twist, (x, y * drive.goes_sideways, turn)) > 1e-9:
            most = f"{drive.linear.speed:g} m/s and {drive.angular.speed:g} rad/s"
            warning = f"The base's velocity was clamped to {most}."
        elif y and not drive.goes_sideways:
            warning = f"{_NOT_SIDEWAYS.format(self.description.title)} That velocity was ignored."
        return Receipt("base", warning, any(twist))

    @command
    def translate_by(
        self, ahead: object, left: object = 0.0, speed: object = None, accel: object = None
    ) -> Receipt:
        x, y = _distance(ahead, "The distance ahead"), _distance(left, "The distance to the left")
        limits, controller = _limits(speed, accel), self.controller
        if y and not self.description.drive.goes_sideways:
            raise UnsupportedError(
                f"{_NOT_SIDEWAYS.format(self.description.title)} Turn, then drive."
            )
        return Receipt(
            "base", self._drive(controller.base.translate_by, controller.base_pose(), x, y, *limits)
        )

    @command
    def rotate_by(self, angle: object, speed: object = None, accel: object = None) -> Receipt:
        turn = finite(angle, "The angle")
        limits, controller = _limits(speed, accel), self.controller
        return Receipt(
            "base", self._drive(controller.base.rotate_by, controller.base_pose(), turn, *limits)
        )

    def act(self, action: list[float]) -> list[Receipt]:
        self.controller.act(action)
        return [Receipt("base", None, any(self.controller.base.wanted), JOINTS)]

    def measured(self) -> NDArray[np.float32]:
        values = self.controller.status_row()[self._features]
        values[features.GRIP] = features.grip_mm(self.tool, values[features.GRIP])
        return values.astype(np.float32)

    def commanded(self) -> ArrayLike:
        servos = self.controller.servos
        fingers = sum(servos[name].aim() for name in FINGERS) / 2
        gap = features.grip_mm(self.tool, fingers / self.tool.scale)
        commanded = [*self.controller.base.wanted, *(servos[name].aim() for name in ARM), gap]
        return commanded + [servos[joint.name].aim() for joint in self.description.head]

    def halt(self, part: str) -> Receipt:
        if part == "base":
            return self.set_base_velocity(0, 0, 0, self.description.drive.linear.max_accel)
        return self.set_velocity(part, 0)

    @edit
    def set_led_ring(self, color: object, animation: str, period_s: object, alpha: object) -> None:
        if self._led_ring is None:
            raise UnsupportedError(f"{self.description.title} has no LED ring. Stretch 4 has.")
        self._led_ring.set(self.data.time, color, animation, period_s, alpha)

    @edit
    def set_contact_sensitivity(self, level: str) -> None:
        one_of(level, "level", GUARD_PATIENCE)
        self.controller.guard_scale = GUARD_PATIENCE[level]

    def has_joint(self, name: str) -> bool:
        return name in JOINTS

    def set_joint_position(self, name: str, pos: object) -> None:
        name, servos, scale = self._joint(name)
        position = finite(pos, f"The position of {name}")
        require_within(name, position, *self.pull_joint_limits()[Actuators[name]])
        for servo in servos:
            servo.end_move(REPLACED)
            servo.hold(position * scale)
            set_servo(self.model, self.data, self.parts, servo.joint, position * scale)
        mujoco.mj_forward(self.model, self.data)

    def get_target(self, actuator: object) -> float | None:
        _, servos, scale = self._joint(actuator)
        targets = [servo.target for servo in servos if not math.isnan(servo.target)]
        return sum(targets) / len(targets) / scale if targets else None

    def get_link_pose(self, link_name: str) -> Floats:
        is_grasp = link_name in _GRASP_LINKS
        return super().get_link_pose(self.description.grasp_link if is_grasp else link_name)

    def pull_joint_limits(self) -> dict[Actuators, tuple[float, float]]:
        servos = self.controller.servos
        limits = {Actuators[name]: (s.joint.low, s.joint.high) for name, s in servos.items()}
        return limits | {Actuators.gripper: (self.tool.low, self.tool.high)}

    def _joint(self, actuator: object) -> tuple[str, list[Servo], float]:
        """Return a joint's name, its servos, and how far they move per unit of the joint."""
        member, controller = actuator_named(actuator, self.description), self.controller
        if member in BASE_MEMBERS:
            raise UnsupportedError(
                f"{member.name} has no position. Move the base with set_base_velocity, or with "
                "move_by and base_translate, base_translate_y or base_rotate."
            )
        if member is Actuators.gripper:
            fingers = [controller.servos[name] for name in FINGERS]
            return member.name, fingers, self.tool.scale
        return member.name, [controller.servos[member.name]], 1.0

    def _drive(self, start: Callable[..., bool], *args: object) -> str | None:
        """Start a motion of the base, or return why not."""
        controller = self.controller
        is_taken = not controller.in_overtilt and start(*args)
        return _BASE_REFUSALS.get(controller.begin_base_move(is_taken))

    def _refuse_tilted(self, name: str) -> Receipt:
        self.controller.servos[name].outcome = TILTED
        return Receipt(name, _OVERTILTED.format(name))

    def _is_held(self, name: str) -> bool:
        return self.controller.in_overtilt and name in ("lift", "arm")

    def _move(
        self,
        name: str,
        servos: list[Servo],
        goals: list[float],
        limits: tuple[float, float],
    ) -> Receipt:
        if self._is_held(name):
            return self._refuse_tilted(name)
        accepted = [servo.move_to(g, *limits) for servo, g in zip(servos, goals, strict=True)]
        if not all(accepted):
            return _receipt(name, _GUARDED.format(name))
        if abs(servos[0].goal - goals[0]) > 1e-5:
            low, high = self.pull_joint_limits()[Actuators[name]]
            return _receipt(
                name, f"The goal of {name} was clamped to its range, {low:g} to {high:g}."
            )
        return _receipt(name)


def _receipt(joint: str, warning: str | None = None, open_ended: bool = False) -> Receipt:
    replaces = FINGERS if joint == "gripper" else ("gripper",) * (joint in FINGERS)
    return Receipt(joint, warning, open_ended, replaces)


def _limits(speed: object, accel: object, scale: float = 1.0) -> tuple[float, float]:
    """Zero stands for a limit that is not given."""
    return (
        0.0 if speed is None else positive(speed, "The speed limit") * scale,
        0.0 if accel is None else positive(accel, "The acceleration limit") * scale,
    )


def _distance(value: object, name: str) -> float:
    # A larger distance makes no difference to a robot, and sums of them could overflow.
    return min(max(finite(value, name), -1e9), 1e9)
