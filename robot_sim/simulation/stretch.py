"""Stretch in a scene, with its commands and sensors."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core.checks import finite, one_of, positive, vector
from robot_sim.core.parts import Parts
from robot_sim.core.state import WorldState, fields_of, from_format_1
from robot_sim.core.world import World
from robot_sim.errors import ModelError, UnknownNameError, UnsupportedError
from robot_sim.robots.stretch import mirrored_roll
from robot_sim.robots.stretch.actuators import BASE_MEMBERS, Actuators, actuator_named
from robot_sim.robots.stretch.controller import StretchController
from robot_sim.robots.stretch.description import (
    ARM,
    CONTROL_HZ,
    FINGERS,
    GUARD_PATIENCE,
    POSES,
    Robot,
)
from robot_sim.robots.stretch.family import robot_in
from robot_sim.robots.stretch.features import feature_names, grip_mm, measured_features, opening_for
from robot_sim.robots.stretch.led_ring import LedRing
from robot_sim.robots.stretch.placement import set_home_pose, start_pose
from robot_sim.robots.stretch.scenes import build_scene, scene_spec
from robot_sim.robots.stretch.servo import Servo
from robot_sim.robots.stretch.status import JOINTS, ROW_LENGTH, row_names, status_from_row
from robot_sim.sensors.ranging import BaseSensors, HeadLidars
from robot_sim.sensors.rigs import RIGS
from robot_sim.sensors.sensor import Arrays, Feed
from robot_sim.simulation.base import Simulation
from robot_sim.simulation.config import StretchConfig
from robot_sim.simulation.receipt import Receipt

_GUARDED = "{} met an obstacle and will not push on. Command it to stop or to back away first."
_OVERTILTED = "{} does not move while the robot leans by more than 6°."
_NOT_SIDEWAYS = "{} cannot move sideways, as Stretch 4 can."
_GRASP_LINKS = ("grasp_center_link", "link_grasp_center")


class StretchSimulation(Simulation):
    """Positions are in metres or radians. Speeds and accelerations of None are the defaults."""

    QUERIES = Simulation.QUERIES | {"get_link_pose", "get_target", "pull_joint_limits"}
    EDITS = Simulation.EDITS | {"set_led_ring", "set_contact_sensitivity"}
    COMMANDS = Simulation.COMMANDS | {
        *("move_to", "move_by", "set_velocity", "go_to_pose", "act"),
        *("set_base_velocity", "translate_by", "rotate_by"),
    }

    def __init__(self, config: StretchConfig, *, placed: bool = True) -> None:
        """The robot is `placed` on the ground at home, unless a state is about to be restored."""
        model = self.model_of(config)
        if placed:
            mirrored_roll.correct_model(model)
        self.robot = robot = _robot_as_asked(model, config)
        self.robot_name, self.tool, self.tool_name = robot.name, robot.tool, robot.tool.name
        self.state_names = self.action_names = feature_names(robot)
        pack = functools.partial(status_from_row, row_names(robot))
        self.status_feed = Feed((((ROW_LENGTH,), "f8"),), pack, CONTROL_HZ)
        self._parts = Parts(model, robot.name)
        self.controller = StretchController(model, robot)
        self.control_period = period = self.controller.period
        self._led_ring = LedRing(model, robot.name, period) if robot.has_led_ring else None
        world = World(model, {robot.name: self.controller})
        if self._led_ring:
            world.components[f"{robot.name}/led_ring"] = self._led_ring
            self._led_ring.reset(world.data)
        if placed:
            set_home_pose(model, world.data, robot)
            world.data.qpos = start_pose(model, robot, config.start_translation, config.start_quat)
            mujoco.mj_forward(model, world.data)
        super().__init__(world, config)
        self.sensors["sensor_data"] = BaseSensors(model, config.noise)
        if RIGS[robot.name].has_head_lidars:
            self.sensors["lidar_points"] = HeadLidars(model, config.noise)

    @classmethod
    def _spec(cls, config: StretchConfig) -> mujoco.MjSpec:
        return scene_spec(config.scene, config.robot)

    @classmethod
    def _compile(cls, config: StretchConfig) -> mujoco.MjModel:
        return build_scene(config.scene, config.robot)

    def set_state(self, state: WorldState) -> None:
        if fields_of(state)["format"] == 1:
            state = from_format_1(state, self.model, list(self.world.components))
            if self.robot.name == "stretch4" and not mirrored_roll.has_mirrored_roll(self.model):
                state = mirrored_roll.corrected_state(state, self.model)
        super().set_state(state)

    def write_status(self, out: Arrays) -> None:
        out[0][:] = self.controller.status_row()

    def perform(self, method: str, args: Sequence[Any]) -> Any:
        result = super().perform(method, args)
        if isinstance(result, Receipt) and result.part in ("gripper", *FINGERS):
            return result._replace(replaces=FINGERS if result.part == "gripper" else ("gripper",))
        return result

    def move_to(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt:
        name, servos, scale = self._joint(actuator)
        goal = finite(pos, f"The goal of {name}") * scale
        return self._move(name, servos, [goal] * len(servos), _limits(speed, accel, abs(scale)))

    def move_by(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt:
        match actuator_named(actuator, self.robot):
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
        _, most_accel = _limits(None, accel, abs(scale))
        if wanted and self._is_held(name):
            return Receipt(name, _OVERTILTED.format(name))
        accepted = [servo.set_velocity(wanted, most_accel) for servo in servos]
        return Receipt(name, None if all(accepted) else _GUARDED.format(name), bool(wanted))

    def go_to_pose(self, pose: str) -> Receipt:
        """Send every joint to the pose "home" or "stow", whatever guards have tripped."""
        if pose not in POSES:
            raise UnknownNameError.among("pose", pose, POSES)
        warning = None
        for name in self.controller.servos:
            self.halt(name)
            warning = self.move_to(name, POSES[pose].get(name, 0.0)).warning or warning
        return Receipt(pose, warning, replaces=JOINTS)

    def set_base_velocity(
        self, vx: object, vy: object, omega: object, accel: object = None, turn_accel: object = None
    ) -> Receipt:
        x, y = finite(vx, "The forward velocity"), finite(vy, "The sideways velocity")
        turn = finite(omega, "The rate of turn")
        accels = _limits(None, accel)[1], _limits(None, turn_accel)[1]
        drive = self.robot.drive
        if y and not drive.goes_sideways:
            receipt = self.set_base_velocity(x, 0.0, turn, accel, turn_accel)
            ignored = f"{_NOT_SIDEWAYS.format(self.robot.title)} That velocity was ignored."
            return receipt._replace(warning=receipt.warning or ignored)
        most, most_turn = drive.linear.speed, drive.angular.speed
        scale = most / max(abs(x), abs(y), most)  # keeps the direction
        twist = (x * scale, y * scale, min(max(turn, -most_turn), most_turn))
        if any(twist) and self.controller.in_overtilt:
            return Receipt("base", _OVERTILTED.format("The base"))
        if not self.controller.base.set_velocity(twist, *accels):
            return Receipt("base", _GUARDED.format("The base"))
        clamped = f"The base's velocity was clamped to {most:g} m/s and {most_turn:g} rad/s."
        was_clamped = not np.allclose(twist, (x, y, turn), rtol=0, atol=1e-9)
        return Receipt("base", clamped if was_clamped else None, any(twist))

    def translate_by(
        self, ahead: object, left: object = 0.0, speed: object = None, accel: object = None
    ) -> Receipt:
        x, y = _distance(ahead, "The distance ahead"), _distance(left, "The distance to the left")
        limits, controller = _limits(speed, accel), self.controller
        if y and not self.robot.drive.goes_sideways:
            raise UnsupportedError(f"{_NOT_SIDEWAYS.format(self.robot.title)} Turn, then drive.")
        if controller.in_overtilt:
            return Receipt("base", _OVERTILTED.format("The base"))
        accepted = controller.base.translate_by(controller.base_pose(), x, y, *limits)
        return Receipt("base", None if accepted else _GUARDED.format("The base"))

    def rotate_by(self, angle: object, speed: object = None, accel: object = None) -> Receipt:
        turn = finite(angle, "The angle")
        limits, controller = _limits(speed, accel), self.controller
        if controller.in_overtilt:
            return Receipt("base", _OVERTILTED.format("The base"))
        accepted = controller.base.rotate_by(controller.base_pose(), turn, *limits)
        return Receipt("base", None if accepted else _GUARDED.format("The base"))

    def act(self, action: object) -> Receipt:
        """Command the whole robot with the numbers of `robots.features`."""
        values = vector(action, "action", len(self.action_names)).tolist()
        for name, goal in zip(self.action_names[3:], values[3:], strict=True):
            if name == "grip_mm":
                name, goal = "gripper", opening_for(self.tool, goal)
            self.move_to(name, goal)
        return self.set_base_velocity(*values[:3])._replace(replaces=JOINTS)

    def measured(self) -> NDArray[np.float32]:
        """Return the robot's state as the numbers of `robots.features`."""
        return measured_features(self.robot, self.status())

    def readings(self) -> dict[str, ArrayLike]:
        servos = self.controller.servos
        fingers = sum(servos[name].aim() for name in FINGERS) / 2
        gap = grip_mm(self.tool, fingers / self.tool.scale)
        commanded = [*self.controller.base.now.wanted, *(servos[name].aim() for name in ARM), gap]
        commanded += [servos[joint.name].aim() for joint in self.robot.head]
        return {"state": self.measured(), "commanded": commanded}

    def halt(self, part: str) -> Receipt:
        if part == "base":
            return self.set_base_velocity(0, 0, 0, self.robot.drive.linear.max_accel)
        return self.set_velocity(part, 0)

    def set_led_ring(self, color: object, animation: str, period_s: object, alpha: object) -> None:
        if self._led_ring is None:
            raise UnsupportedError(f"{self.robot.title} has no LED ring. Stretch 4 has.")
        self._led_ring.set(self.world.data.time, color, animation, period_s, alpha)

    def set_contact_sensitivity(self, level: str) -> None:
        one_of(level, "level", GUARD_PATIENCE)
        self.controller.patience = GUARD_PATIENCE[level]

    def set_body_pose(self, name: str, pos: object, quat: object = None) -> None:
        super().set_body_pose(name, pos, quat)
        if name == self._parts.find("body", self.robot.name).name:
            self.controller.base.abandon()

    def get_target(self, actuator: object) -> float | None:
        """Return the position that a joint was last sent to, if it has been since a velocity."""
        _, servos, scale = self._joint(actuator)
        targets = [servo.now.target for servo in servos if servo.now.target is not None]
        return sum(targets) / len(targets) / scale if targets else None

    def get_link_pose(self, link_name: str) -> NDArray[np.float64]:
        name: Any = self.robot.grasp_link if link_name in _GRASP_LINKS else link_name
        with contextlib.suppress(KeyError, TypeError):  # which the next call words better
            name = self._parts.find("body", name).name
        position, _ = self.get_body_pose(name)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = self.world.data.body(name).xmat.reshape(3, 3), position
        return pose

    def pull_joint_limits(self) -> dict[Actuators, tuple[float, float]]:
        servos = self.controller.servos
        limits = {Actuators[name]: (s.joint.low, s.joint.high) for name, s in servos.items()}
        return limits | {Actuators.gripper: (self.tool.low, self.tool.high)}

    def _joint(self, actuator: object) -> tuple[str, list[Servo], float]:
        """Return a joint's name, its servos, and their units for one of the joint's."""
        member, controller = actuator_named(actuator, self.robot), self.controller
        if member in BASE_MEMBERS:
            raise UnsupportedError(
                f"{member.name} has no position. Move the base with set_base_velocity, or with "
                "move_by and base_translate, base_translate_y or base_rotate."
            )
        if member is Actuators.gripper:
            fingers = [controller.servos[name] for name in FINGERS]
            return member.name, fingers, self.tool.scale
        return member.name, [controller.servos[member.name]], 1.0

    def _is_held(self, name: str) -> bool:
        return self.controller.in_overtilt and name in ("lift", "arm")

    def _move(
        self,
        name: str,
        servos: list[Servo],
        goals: list[float],
        limits: tuple[float | None, float | None],
    ) -> Receipt:
        if self._is_held(name):
            return Receipt(name, _OVERTILTED.format(name))
        accepted = [servo.move_to(g, *limits) for servo, g in zip(servos, goals, strict=True)]
        if not all(accepted):
            return Receipt(name, _GUARDED.format(name))
        if abs(servos[0].now.goal - goals[0]) > 1e-5:
            low, high = self.pull_joint_limits()[Actuators[name]]
            return Receipt(
                name, f"The goal of {name} was clamped to its range, {low:g} to {high:g}."
            )
        return Receipt(name)


def _robot_as_asked(model: mujoco.MjModel, config: StretchConfig) -> Robot:
    held, (name, tool_name) = robot_in(model), config.asked
    if name not in (None, held.name):
        raise ModelError(f"The scene holds {held.title}. Give robot={held.name!r}.")
    if tool_name not in (None, held.tool.name):
        raise ModelError(f"The scene's robot has the tool {held.tool.name}. Leave tool_name out.")
    return held


def _limits(speed: object, accel: object, scale: float = 1.0) -> tuple[float | None, float | None]:
    return (
        None if speed is None else positive(speed, "The speed limit") * scale,
        None if accel is None else positive(accel, "The acceleration limit") * scale,
    )


def _distance(value: object, name: str) -> float:
    # Farther is no different for a robot, and sums of such distances could overflow.
    return min(max(finite(value, name), -1e9), 1e9)
