"""Any MJCF robot, commanded by the names in its own model."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, UnknownNameError, UnsupportedError
from robot_sim.loading.reader import compile_spec
from robot_sim.robots.joint_status import position_names, status_layout, status_packer
from robot_sim.robots.motor_control import MotorController
from robot_sim.robots.motors import Motor
from robot_sim.robots.stretch.description import CONTROL_HZ
from robot_sim.sensors.model_sensors import ModelSensors
from robot_sim.sensors.sensor import Arrays, Feed, Instant
from robot_sim.simulation.base import OWN_ROBOT, Simulation, kept_awake
from robot_sim.simulation.config import GenericConfig
from robot_sim.simulation.orbiting import Orbiting, OrbitSensors, read_scene
from robot_sim.simulation.receipt import Receipt

_MOVING = 0.01  # m/s or rad/s
_LARGEST = 1e9  # MuJoCo zeroes all controls when one is far beyond this


class GenericSimulation(Simulation):
    """Its state is `qpos`, and its action is `ctrl`."""

    QUERIES = Simulation.QUERIES | {"pull_joint_limits", "pull_orbit"}
    COMMANDS = Simulation.COMMANDS | {"move_to", "move_by", "set_velocity", "set_control"}
    robot_name = OWN_ROBOT

    def __init__(self, config: GenericConfig) -> None:
        if isinstance(config.scene, Path):
            spec, description = read_scene(config.scene)
            self.model = kept_awake(compile_spec(spec, config.scene))
        else:
            self.model, description = self.model_of(config), None
        self._controller = MotorController(self.model)
        self.control_period = self._controller.control_period
        self.status_feed = Feed(status_layout(self.model), status_packer(self.model), CONTROL_HZ)
        self.state_names = position_names(self.model)
        self.action_names = tuple(_input_names(self._controller.motors.values()))
        world = World(self.model, {"scene": self._controller})
        if config.keyframe is not None:
            world.reset(self._keyframe(config.keyframe))
        self._orbiting = None
        if description is not None:
            self._orbiting = Orbiting(world, description, config.seed)
            self.action_names += tuple(self._orbiting.devices)
        self._orbit = orbit = self._orbiting.orbit if self._orbiting else None
        super().__init__(world, config)
        self.sensors["sensor_data"] = OrbitSensors(orbit) if orbit else ModelSensors(self.model)

    @classmethod
    def _spec(cls, config: GenericConfig) -> mujoco.MjSpec:
        scene = config.scene
        return scene.copy() if isinstance(scene, mujoco.MjSpec) else read_scene(scene)[0]

    @classmethod
    def _compile(cls, config: GenericConfig) -> mujoco.MjModel:
        is_spec = isinstance(config.scene, mujoco.MjSpec)
        return compile_spec(cls._spec(config), "the scene" if is_spec else config.scene)

    def write_status(self, out: Arrays) -> None:
        data, controller = self.world.data, self._controller
        positions, rates, actuators = out
        positions[:], rates[:] = data.qpos, (data.qvel, data.qfrc_actuator)
        actuators[:, :3] = controller.measure()
        actuators[:, 3] = [controller.is_under_way(name) for name in controller.motors]
        actuators[:, 3] += np.abs(actuators[:, 1]) > _MOVING

    def move_to(self, actuator: object, pos: object) -> Receipt:
        motor = self._movable(actuator)
        return self._move(motor, checks.finite(pos, f"The goal of {motor.name}"))

    def move_by(self, actuator: object, pos: object) -> Receipt:
        motor = self._movable(actuator)
        change = checks.finite(pos, f"The change of {motor.name}")
        return self._move(motor, self._controller.previous_goal(motor) + change)

    def set_velocity(self, actuator: object, velocity: object) -> Receipt:
        motor = self._movable(actuator)
        wanted = _bounded(checks.finite(velocity, f"The velocity of {motor.name}"))
        self._controller.set_velocity(motor, wanted)
        warning = None
        if motor.kind == "velocity":
            granted = motor.quantity_at(motor.input_for(wanted))
            if wanted and abs(granted - wanted) > 1e-9 * abs(wanted):
                warning = f"The velocity of {motor.name} was clamped to {granted:g}."
        return Receipt(motor.name, warning, bool(wanted))

    def set_control(self, actuator: object, value: object) -> Receipt:
        if self._orbiting and (device := self._device(actuator)):
            return self._orbiting.command(device, value)
        motor, model = self._motor(actuator), self.model
        count, label = motor.inputs.stop - motor.inputs.start, f"The control of {motor.name}"
        if count == 1 and not isinstance(value, list):
            wanted = np.array([checks.finite(value, label)])
        else:
            wanted = checks.vector(value, label, count)
        is_limited = model.actuator_ctrllimited[motor.inputs, None]
        ends = np.where(is_limited, model.actuator_ctrlrange[motor.inputs], (-_LARGEST, _LARGEST))
        granted = wanted.clip(*ends.T)
        self._controller.set_control(motor, granted.tolist())
        warning = f"{label} was clamped to its ctrlrange." if any(granted != wanted) else None
        return Receipt(motor.name, warning, motor.kind != "position" and bool(granted.any()))

    def halt(self, part: str) -> Receipt:
        if self._device(part):
            return self.set_control(part, 0.0)
        motor = self._motor(part)
        if motor.kind in ("position", "velocity") or self._controller.is_looped(part):
            return self.set_velocity(part, 0)
        return self.set_control(part, [0.0] * (motor.inputs.stop - motor.inputs.start))

    def reset(self, keyframe: object = None) -> None:
        if keyframe is None:
            super().reset()
        else:
            self.world.reset(self._keyframe(keyframe))

    def pull_joint_limits(self) -> dict[str, tuple[float, float]]:
        motors = self._controller.motors.values()
        return {motor.name: (motor.low, motor.high) for motor in motors if motor.kind != "other"}

    def readings(self) -> dict[str, ArrayLike]:
        data, devices = self.world.data, self._orbit.commands if self._orbit else ()
        return {"state": data.qpos, "commanded": np.append(data.ctrl, devices)}

    def instant(self) -> Instant:
        instant = super().instant()
        return replace(instant, orbit=self._orbit.get_state()) if self._orbit else instant

    def pull_orbit(self) -> dict[str, Any]:
        if self._orbit is None:
            raise UnsupportedError("This model is in no orbit. Give its file an <mjorbit> block.")
        return self._orbit.status()

    def _device(self, name: object) -> str | None:
        is_motor = isinstance(name, str) and name in self._controller.motors
        return self._orbiting.device(name) if self._orbiting and not is_motor else None

    def _keyframe(self, name: object) -> int:
        names = [self.model.key(index).name for index in range(self.model.nkey)]
        if type(name) is int and 0 <= name < len(names):
            return name
        if not name or name not in names:
            raise UnknownNameError.among("keyframe", name, names)
        return names.index(name)

    def _motor(self, name: object) -> Motor:
        if not isinstance(name, str):
            raise InvalidTypeError(f"An actuator goes by its name in the model, got {name!r}.")
        if name not in self._controller.motors:
            if self._device(name):
                raise UnsupportedError(f"{name} is an orbital device. Command it with set_control.")
            devices = [name for _, name in self._orbit.devices] if self._orbit else []
            raise UnknownNameError.among("actuator", name, [*self._controller.motors, *devices])
        return self._controller.motors[name]

    def _movable(self, name: object) -> Motor:
        motor = self._motor(name)
        if motor.kind == "other":
            raise UnsupportedError(
                f"{motor.name} is no position, velocity or torque actuator of a joint or tendon. "
                "Give it its input with set_control."
            )
        return motor

    def _move(self, motor: Motor, wanted: float) -> Receipt:
        goal = _bounded(min(max(wanted, motor.low), motor.high))
        self._controller.move_to(motor, goal)
        if abs(goal - wanted) <= 1e-9:
            return Receipt(motor.name)
        ends = f"{motor.low:g} to {motor.high:g}"
        return Receipt(motor.name, f"The goal of {motor.name} was clamped to its range, {ends}.")


def _bounded(value: float) -> float:
    return min(max(value, -_LARGEST), _LARGEST)


def _input_names(motors: Iterable[Motor]) -> Iterable[str]:
    for motor in motors:
        count = motor.inputs.stop - motor.inputs.start
        yield from [motor.name] if count == 1 else (f"{motor.name}.{n}" for n in range(count))
