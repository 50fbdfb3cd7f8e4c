"""The controller of any model's actuators. It adds the feedback that an actuator itself lacks."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.components import ACT, NEVER, UPDATE, Controller
from robot_sim.errors import UnstablePhysicsError
from robot_sim.kernels.engine import Guard, address_of
from robot_sim.kernels.routines import Routine, routine
from robot_sim.kernels.structs import Pointer, native, struct
from robot_sim.robots.motor_loop import FORCE, POSITION, SPEEDS, VELOCITY, MotorLoop
from robot_sim.robots.motors import Motor
from robot_sim.robots.trajectory import Trajectory

LARGEST = 1e9
"""The largest input that an actuator gets. MuJoCo zeroes all controls if one is much larger."""
_MEASURE = 2


@struct
class MotorController(Controller):
    """Until it is commanded, an actuator keeps the input that the model gave it."""

    count: int
    loops: Annotated[Pointer[MotorLoop], 0]

    def __init__(self, model: mujoco.MjModel, motors: Mapping[str, Motor]) -> None:
        super().__init__(period=NEVER, m=address_of(model), count=len(motors))
        self._model, self.motors, self._guard = model, motors, Guard()
        self._room = loops = self.make_room("loops", len(motors))
        self._loops: dict[str, MotorLoop] = dict(zip(motors, loops, strict=True))
        for name, motor in motors.items():
            self._loops[name].describe(motor, model.opt.timestep)
        self.expect_orders(sum(motor.input_count for motor in motors.values()))

    @property
    def routine(self) -> Routine:
        return _run

    def reset(self, data: mujoco.MjData) -> None:
        self._data, self.d = data, address_of(data)
        self.set_state({})

    def get_state(self) -> dict[str, Any]:
        return {name: loop.get_state() for name, loop in self._loops.items() if loop.is_on}

    def set_state(self, state: dict[str, Any]) -> None:
        for name, loop in self._loops.items():
            loop.set_state(state.get(name))
        self.period = 1 if state.keys() & self._loops.keys() else NEVER

    def measure(self) -> NDArray[np.float64]:
        """Return the (n, 3) position, velocity and effort of each motor, at its joint or tendon."""
        self.do(_MEASURE)
        return np.frombuffer(self._room).reshape(-1, ctypes.sizeof(MotorLoop) // 8)[:, :3].copy()

    def is_under_way(self, name: str) -> bool:
        loop = self._loops[name]
        return loop.is_on and loop.is_under_way()

    def is_looped(self, name: str) -> bool:
        return self._loops[name].is_on

    def previous_goal(self, motor: Motor) -> float:
        """Return what a relative move adds to."""
        loop = self._loops[motor.name]
        return loop.goal if loop.is_on and loop.has_target else self.setpoint(motor)[0]

    def setpoint(self, motor: Motor) -> tuple[float, float]:
        """Return the position and velocity from which a new motion starts."""
        loop = self._loops[motor.name]
        if loop.is_on:
            return loop.setpoint, loop.rate
        if motor.kind == "position":
            value = self._data.ctrl[motor.inputs.start]
            return min(max(motor.quantity_at(float(value)), motor.low), motor.high), 0.0
        self.do(_MEASURE)
        return loop.position, loop.velocity

    def target(self, motor: Motor) -> float | None:
        """Return the position at which it is to come to rest, if it has one."""
        if (loop := self._loops[motor.name]).is_on:
            return loop.goal if loop.has_target else None
        return self.previous_goal(motor) if motor.kind == "position" else None

    def move_to(self, motor: Motor, goal: float, speed: float | None, *, at_once: bool) -> None:
        """With `at_once`, a position servo gets its goal as its target, without a profile."""
        if motor.kind == "position" and at_once:
            self._set_first_input(motor, goal)
            return
        loop = self._switched_on(motor)
        loop.goal, loop.speed, loop.has_target = goal, speed or SPEEDS[motor.unit], True

    def follow(self, motor: Motor, trajectory: Trajectory) -> None:
        self.move_to(motor, trajectory["positions"][-1], None, at_once=False)
        self._loops[motor.name].track.load(trajectory)

    def hold_here(self, motor: Motor) -> None:
        """Drop the command, and stay at the present position."""
        self.do(_MEASURE)
        (loop := self._loops[motor.name]).is_on = False
        self.move_to(motor, loop.position, None, at_once=True)
        if motor.lag and self._model.actuator_actnum[motor.index] == 1:  # its input's filter
            filtered = self._model.actuator_actadr[motor.index]
            self._data.act[filtered] = self._data.ctrl[motor.inputs.start]

    def set_velocity(self, motor: Motor, velocity: float) -> None:
        if motor.kind == "velocity" and velocity:
            self._set_first_input(motor, velocity)
            return
        loop = self._switched_on(motor)
        loop.speed, loop.has_target = abs(velocity or loop.rate) or SPEEDS[motor.unit], False
        if velocity:
            goal = math.copysign(LARGEST, velocity)
        else:
            goal = loop.setpoint + loop.rate * abs(loop.rate) / (2 * loop.accel())
        loop.goal = min(max(goal, motor.low), motor.high)

    def set_control(self, motor: Motor, values: Sequence[float]) -> None:
        self._loops[motor.name].is_on = False
        self._data.ctrl[motor.inputs] = values

    def _set_first_input(self, motor: Motor, quantity: float) -> None:
        others = [0.0] * (motor.input_count - 1)
        self.set_control(motor, [motor.input_for(quantity), *others])

    def _switched_on(self, motor: Motor) -> MotorLoop:
        """Start a motor's loop, cancel its trajectory, and return the loop."""
        if not (loop := self._loops[motor.name]).is_on:
            loop.setpoint, loop.rate = self.setpoint(motor)
            loop.is_on, loop.integral, self.period = True, 0.0, 1
        loop.track.count = 0
        return loop

    def do(self, job: int) -> None:
        self.job = job
        if (fatal := self._guard.run(_run.address, ctypes.addressof(self))) is not None:
            raise UnstablePhysicsError(f"MuJoCo could not go on: {fatal}")

    # The rest runs only compiled.

    def tick(self) -> None:
        forced, is_measured, self.period = 0, False, NEVER
        for index in range(self.count):
            loop = self.loops[index]
            if not loop.is_on:
                continue
            if loop.needs_feedback and not is_measured:
                self.transmit()
                is_measured = True
            loop.advance()
            if loop.kind == POSITION:
                lead = loop.lead * loop.rate if loop.has_target else 0.0
                self.d.ctrl[loop.input] = loop.input_for(loop.setpoint + lead)
                loop.is_on = loop.is_under_way()
            elif loop.kind == VELOCITY:
                loop.drive(self.m, self.d, loop.wanted_velocity())
            else:
                forced += 1
            if loop.is_on:
                self.period = 1
        if forced:
            self._drive_by_force(forced)

    def take_orders(self) -> None:
        """An action is each motor's inputs."""
        m, column, self.period = self.m, 0, NEVER
        for index in range(self.count):
            loop = self.loops[index]
            loop.is_on = False
            for at in range(loop.input, loop.input + m.actuator_ctrlnum[loop.index]):
                least, most = -LARGEST, LARGEST
                if m.actuator_ctrllimited[at]:
                    least, most = m.actuator_ctrlrange[2 * at], m.actuator_ctrlrange[2 * at + 1]
                self.d.ctrl[at] = min(max(self.orders[column], least), most)
                column += 1

    def transmit(self) -> None:
        """Measure each motor now. After a step, MuJoCo's values are those of the step's start."""
        m, d = self.m, self.d
        native.mj_kinematics(m, d)
        native.mj_comPos(m, d)
        native.mj_tendon(m, d)
        native.mj_transmission(m, d)
        for index in range(self.count):
            loop, speed = self.loops[index], 0.0
            first = d.moment_rowadr[loop.output]
            for at in range(first, first + d.moment_rownnz[loop.output]):
                speed += d.actuator_moment[at] * d.qvel[d.moment_colind[at]]
            loop.position = d.actuator_length[loop.output] / loop.gear
            loop.velocity = speed / loop.gear
            loop.effort = d.actuator_force[loop.output] * loop.gear

    def _drive_by_force(self, count: int) -> None:
        """Give the torque motors the forces for their wanted accelerations, contacts aside."""
        m, d, nv = self.m, self.d, self.m.nv
        native.mj_markStack(d)
        arms = native.mj_stackAllocNum(d, count * nv)
        yielding = native.mj_stackAllocNum(d, count * nv)
        mobility = native.mj_stackAllocNum(d, count * count)
        forces = native.mj_stackAllocNum(d, count)
        native.mju_zero(arms, count * nv)
        row = 0
        for index in range(self.count):
            loop = self.loops[index]
            if loop.is_on and loop.kind == FORCE:
                first = d.moment_rowadr[loop.output]
                for at in range(first, first + d.moment_rownnz[loop.output]):
                    arms[row * nv + d.moment_colind[at]] = d.actuator_moment[at] / loop.gear
                forces[row] = loop.wanted_acceleration()
                row += 1
        native.mj_solveM(m, d, yielding, arms, count)
        native.mj_fwdVelocity(m, d)  # stale damping would act as a delay in the loop
        native.mju_mulMatMatT(mobility, yielding, arms, count, nv, count)
        for row in range(count):
            # Two motors on one joint would make it singular.
            mobility[row * (count + 1)] = mobility[row * (count + 1)] * (1 + 1e-6) + 1e-12
            for dof in range(nv):
                forces[row] -= yielding[row * nv + dof] * (d.qfrc_passive[dof] - d.qfrc_bias[dof])
        native.mju_cholFactor(mobility, count, 1e-15)
        native.mju_cholSolve(forces, mobility, forces, count)
        row = 0
        for index in range(self.count):
            loop = self.loops[index]
            if loop.is_on and loop.kind == FORCE:
                # MuJoCo integrates damping implicitly, so that it weighs like inertia for one step.
                damping = squares = 0.0
                for dof in range(nv):
                    damping += arms[row * nv + dof] ** 2 * m.dof_damping[dof]
                    squares += arms[row * nv + dof] ** 2
                inertia = loop.dt * damping / max(squares**2, 1e-12)
                loop.drive(m, d, forces[row] + inertia * loop.wanted_acceleration())
                row += 1
        native.mj_freeStack(d)


@routine("the controllers")
def _run(_model: int, _data: int, _index: int, block: MotorController) -> None:
    job, block.job = block.job, UPDATE
    if job == _MEASURE:
        block.transmit()
    elif job == ACT:
        block.take_orders()
    else:
        block.tick()
