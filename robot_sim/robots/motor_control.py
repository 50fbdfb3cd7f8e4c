"""The controller of any model's actuators: it closes the loops that an actuator does not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.components import NEVER
from robot_sim.robots.motors import Motor
from robot_sim.robots.profile import advance
from robot_sim.robots.trajectory import Trajectory, advance_along

_FAR = 1e9  # the goal of a joint that turns for ever
SPEEDS = {"m": 0.5, "rad": 2.0, "": 1.0}  # per second, by unit
_RAMP_SECONDS = 0.25
_FORCE_BANDWIDTH, _VELOCITY_BANDWIDTH = 25.0, 5.0  # rad/s
_LEASH_SECONDS = 0.25  # a setpoint waits for a joint that lags by this much of travel


@dataclass(slots=True)
class _Loop:
    """An actuator that follows a moving setpoint."""

    setpoint: float
    rate: float
    goal: float = 0.0
    speed: float = 0.0
    has_target: bool = False
    """Whether `goal` was asked for, and is not the end of the range that a velocity heads for."""
    integral: float = 0.0
    trajectory: Trajectory | None = None


class MotorController:
    """Until it is commanded, an actuator keeps the input that the model gave it."""

    def __init__(self, model: mujoco.MjModel, motors: Mapping[str, Motor]) -> None:
        self._model, self.motors = model, motors
        self._timestep = float(model.opt.timestep)
        self._outputs = [motor.output for motor in self.motors.values()]
        self._gears = np.array([motor.gear for motor in self.motors.values()])

    @property
    def period(self) -> int:
        return 1 if self._loops else NEVER

    def reset(self, data: mujoco.MjData) -> None:
        self._data = data
        self._loops: dict[str, _Loop] = {}

    def get_state(self) -> dict[str, Any]:
        return {name: asdict(loop) for name, loop in self._loops.items()}

    def set_state(self, state: dict[str, Any]) -> None:
        self._loops = {name: _Loop(**loop) for name, loop in state.items() if name in self.motors}

    def measure(self) -> NDArray[np.float64]:
        """Return the (n, 3) position, velocity and effort of each motor, at its joint or tendon."""
        lengths, speeds = self._transmit()
        outputs, gears = self._outputs, self._gears
        efforts = self._data.actuator_force[outputs] * gears
        return np.column_stack([lengths[outputs] / gears, speeds[outputs] / gears, efforts])

    def is_under_way(self, name: str) -> bool:
        loop = self._loops.get(name)
        return loop is not None and bool(loop.rate or loop.setpoint != loop.goal or loop.trajectory)

    def is_looped(self, name: str) -> bool:
        return name in self._loops

    def previous_goal(self, motor: Motor) -> float:
        """Return what a relative move adds to."""
        loop = self._loops.get(motor.name) or self._new_loop(motor)
        return loop.goal if loop.has_target else loop.setpoint

    def setpoint(self, motor: Motor) -> tuple[float, float]:
        """Return the position and velocity from which a new motion starts."""
        loop = self._loops.get(motor.name) or self._new_loop(motor)
        return loop.setpoint, loop.rate

    def target(self, motor: Motor) -> float | None:
        """Return the position at which it is to come to rest, if it has one."""
        if loop := self._loops.get(motor.name):
            return loop.goal if loop.has_target else None
        return self.previous_goal(motor) if motor.kind == "position" else None

    def move_to(self, motor: Motor, goal: float, speed: float | None, *, at_once: bool) -> None:
        """With `at_once`, a position servo gets its goal as its target, without a profile."""
        if motor.kind == "position" and at_once:
            self._set_first_input(motor, goal)
            return
        loop = self._loop(motor)
        loop.goal, loop.speed = goal, speed or SPEEDS[motor.unit]
        loop.has_target, loop.trajectory = True, None

    def follow(self, motor: Motor, trajectory: Trajectory) -> None:
        self.move_to(motor, trajectory["positions"][-1], None, at_once=False)
        self._loops[motor.name].trajectory = trajectory

    def hold_here(self, motor: Motor) -> None:
        """Drop the command, and stay at the present position."""
        self._loops.pop(motor.name, None)
        position = float(self._transmit()[0][motor.output]) / motor.gear
        self.move_to(motor, position, None, at_once=True)
        if motor.lag and self._model.actuator_actnum[motor.index] == 1:  # its input's filter
            filtered = self._model.actuator_actadr[motor.index]
            self._data.act[filtered] = self._data.ctrl[motor.inputs.start]

    def set_velocity(self, motor: Motor, velocity: float) -> None:
        if motor.kind == "velocity" and velocity:
            self._set_first_input(motor, velocity)
            return
        loop = self._loop(motor)
        loop.trajectory = None
        loop.speed, loop.has_target = abs(velocity or loop.rate) or SPEEDS[motor.unit], False
        if velocity:
            loop.goal = math.copysign(_FAR, velocity)
        else:
            loop.goal = loop.setpoint + loop.rate * abs(loop.rate) / (2 * _accel(motor, loop))
        loop.goal = min(max(loop.goal, motor.low), motor.high)

    def set_control(self, motor: Motor, values: Sequence[float]) -> None:
        self._loops.pop(motor.name, None)
        self._data.ctrl[motor.inputs] = values

    def update(self, data: mujoco.MjData) -> None:
        lengths, speeds = self._transmit()
        wanted: dict[str, float] = {}
        for name, loop in list(self._loops.items()):
            motor = self.motors[name]
            position = float(lengths[motor.output]) / motor.gear
            self._advance(motor, loop, position)
            error = loop.setpoint - position
            if motor.kind == "position":
                lead = motor.lead * loop.rate if loop.has_target else 0.0
                data.ctrl[motor.inputs.start] = motor.input_for(loop.setpoint + lead)
                if not self.is_under_way(name):
                    del self._loops[name]
            elif motor.kind == "velocity":
                omega = self._bandwidth(motor, _VELOCITY_BANDWIDTH)
                velocity = loop.rate + 2 * omega * error + omega**2 * loop.integral
                self._drive(motor, loop, velocity, error)
            else:
                # All three poles of the loop lie at -omega.
                omega = self._bandwidth(motor, _FORCE_BANDWIDTH)
                lag = loop.rate - float(speeds[motor.output]) / motor.gear
                wanted[name] = omega * (3 * lag + omega * (3 * error + omega * loop.integral))
        if wanted:
            for name, force in zip(wanted, self._forces_for(wanted), strict=True):
                motor, loop = self.motors[name], self._loops[name]
                error = loop.setpoint - float(lengths[motor.output]) / motor.gear
                self._drive(motor, loop, force, error)

    def _advance(self, motor: Motor, loop: _Loop, position: float) -> None:
        if loop.trajectory:
            point = advance_along(loop.trajectory, self._timestep)
            loop.setpoint, loop.rate = point or (loop.goal, 0.0)
            loop.trajectory = loop.trajectory if point else None
            return
        setpoint, loop.rate = advance(
            loop.setpoint, loop.rate, loop.goal, loop.speed, _accel(motor, loop), self._timestep
        )
        leash = _LEASH_SECONDS * max(loop.speed, SPEEDS[motor.unit])
        if abs(setpoint - position) < max(leash, abs(loop.setpoint - position)):
            loop.setpoint = setpoint
        elif motor.kind == "position" and math.isfinite(motor.high - motor.low):
            loop.setpoint = setpoint  # a soft servo sags, and its range bounds the push

    def _drive(self, motor: Motor, loop: _Loop, quantity: float, error: float) -> None:
        self._data.ctrl[motor.inputs.start] = value = motor.input_for(quantity)
        is_saturated = value in (motor.least_input, motor.most_input)
        is_saturated |= self._is_force_limited(motor)
        if not is_saturated or error * loop.integral < 0:
            loop.integral += error * self._timestep

    def _is_force_limited(self, motor: Motor) -> bool:
        model, force = self._model, self._data.actuator_force[motor.output]
        return bool(model.actuator_forcelimited[motor.index]) and not (
            model.actuator_forcerange[motor.index, 0]
            < force
            < model.actuator_forcerange[motor.index, 1]
        )

    def _forces_for(self, accelerations: dict[str, float]) -> list[float]:
        """Return the forces that give these motors these accelerations, contacts aside."""
        model, data = self._model, self._data
        motors = [self.motors[name] for name in accelerations]
        arms = np.array([self._moments[motor.output] / motor.gear for motor in motors])
        yielding = np.empty_like(arms)
        mujoco.mj_solveM(model, data, yielding, arms)
        mujoco.mj_fwdVelocity(model, data)  # stale damping would act as a delay in the loop
        others = data.qfrc_passive - data.qfrc_bias
        mobility = yielding @ arms.T
        # Two motors on one joint would make it singular.
        mobility[np.diag_indices_from(mobility)] *= 1 + 1e-6
        mobility[np.diag_indices_from(mobility)] += 1e-12
        wanted = np.array(list(accelerations.values()))
        forces = np.linalg.solve(mobility, wanted - yielding @ others)
        # MuJoCo integrates damping implicitly, so that it weighs like inertia for one step.
        squares = arms * arms
        damping = squares @ model.dof_damping / np.maximum(squares.sum(axis=1) ** 2, 1e-12)
        return list((forces + self._timestep * damping * wanted).tolist())

    def _transmit(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return all lengths and their rates now. Those that a step leaves are of its start."""
        model, data = self._model, self._data
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon):
            stage(model, data)
        mujoco.mj_transmission(model, data)
        self._moments = np.empty((model.nout, model.nv))
        sparsity = data.moment_rownnz, data.moment_rowadr, data.moment_colind
        mujoco.mju_sparse2dense(self._moments, data.actuator_moment, *sparsity)
        return data.actuator_length, self._moments @ data.qvel

    def _bandwidth(self, motor: Motor, most: float) -> float:
        return min(most, 0.1 / (self._timestep + motor.lag))

    def _set_first_input(self, motor: Motor, quantity: float) -> None:
        others = [0.0] * (motor.input_count - 1)
        self.set_control(motor, [motor.input_for(quantity), *others])

    def _loop(self, motor: Motor) -> _Loop:
        if motor.name not in self._loops:
            self._loops[motor.name] = self._new_loop(motor)
        return self._loops[motor.name]

    def _new_loop(self, motor: Motor) -> _Loop:
        if motor.kind == "position":
            value = self._data.ctrl[motor.inputs.start]
            return _Loop(min(max(motor.quantity_at(float(value)), motor.low), motor.high), 0.0)
        lengths, speeds = self._transmit()
        position, velocity = (float(each[motor.output]) / motor.gear for each in (lengths, speeds))
        return _Loop(position, velocity)


def _accel(motor: Motor, loop: _Loop) -> float:
    return max(loop.speed, abs(loop.rate), SPEEDS[motor.unit]) / _RAMP_SECONDS
