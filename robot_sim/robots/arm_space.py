"""The configuration space of any arm: the positions of the motors that carry its end effector."""

import math
from collections.abc import Iterator

import mujoco
import numpy as np

from robot_sim.robots.articulated import AttachedRobot
from robot_sim.robots.ik import Floats
from robot_sim.robots.space import SOLVED, ConfigurationSpace, Path, quat_of

_SPEEDS = {"m": 0.25, "rad": 1.0, "": 1.0}
_RAMP_SECONDS = 0.4
_RESTARTS = 5
_ASKEW = 0.1  # rad; an arm of five joints cannot turn its hand every way
_LINE_STEP = 0.02  # m
_JUMP_SECONDS = 0.5  # a step of a line that takes longer has gone through a singularity
_TRIM_GAIN, _MAX_TRIM_SECONDS = 4.0, 0.03  # 1/s, and in seconds at full speed


class ArmSpace(ConfigurationSpace):
    def __init__(self, robot: AttachedRobot) -> None:
        super().__init__(robot)
        self._arm = arm = robot.new_arm()
        self._motors = list(robot.motors.values())
        self.names = tuple(motor.name for motor in arm.motors)
        self.low, self.high, self.longest_step = arm.low, arm.high, arm.longest_step
        self.speeds = np.array([min(_SPEEDS[m.unit], 0.6 * m.top_speed) for m in arm.motors])
        self.accels = self.speeds / _RAMP_SECONDS
        self._trim = np.zeros(len(self.names))
        start = self._adopt()
        self.usual = (
            np.where(np.isfinite(self.low), self.low, start - math.pi),
            np.where(np.isfinite(self.high), self.high, start + math.pi),
        )
        joints = np.unique(self.model.dof_jntid[np.abs(self._to_dofs).max(axis=1) > 1e-9])
        self._driven = np.isin(_joint_of_qpos(self.model), joints)
        self._dofs = self.model.jnt_dofadr[joints]
        self._is_linear = arm.is_linear and self._driven.sum() == len(joints)

    def candidates(self, position: Floats, rotation: Floats, near: Floats) -> Iterator[Floats]:
        found: list[Floats] = []
        for fit in self.fits(position, rotation, near, _RESTARTS):
            values = self._point_first(fit.values, position) if fit.miss < _ASKEW else None
            values = None if values is None else self.unwound(values, near)
            if values is not None and all(self.seconds(each, values) > 0.1 for each in found):
                found.append(values)
                yield values

    def line(self, start: Floats, shift: Floats) -> Path | None:
        self.pose(start)
        (origin, rotation), path = self.tool_frame(), [start]
        count = math.ceil(np.linalg.norm(shift) / _LINE_STEP)
        for step in range(1, count + 1):
            point = origin + shift * step / count
            fit = self.descend(path[-1], point, quat_of(rotation), np.ones(len(start)))
            values = self._point_first(fit.values, point) if fit.miss < 2 * _ASKEW else None
            if values is None or self.seconds(path[-1], values) > _JUMP_SECONDS:
                return None
            path.append(values)
        return path

    def unwound(self, values: Floats, near: Floats) -> Floats:
        return self._arm.unwound(values, near)

    def holding(self, configurations: Floats) -> Floats:
        commands = np.empty_like(configurations)
        for command, values in zip(commands, configurations, strict=True):
            self._arm.place(values)
            command[:] = self._arm.holding()
        return commands

    def set_joint(self, name: str, position: float) -> None:
        self._arm.stand_as(self.data)
        self._arm.place_motor(self.robot.part_named(name), position)
        self.data.qpos[:] = self._arm.posed.qpos

    def lag(self, values: Floats) -> Floats:
        self._arm.stand_as(self.robot.data)
        return values - self._arm.values()

    def action(self, held: Floats, values: Floats, lag: Floats, rates: Floats, dt: float) -> Floats:
        if not rates.any():  # make up for what a load or friction leaves
            most = _MAX_TRIM_SECONDS * self.speeds
            self._trim = (self._trim + min(_TRIM_GAIN * dt, 0.3) * lag).clip(-most, most)
        action = held.copy()
        goals = self.holding(values[None])[0] + self._trim
        for motor, goal, rate in zip(self._arm.motors, goals, rates, strict=True):
            ahead = rate * (motor.lead + motor.lag + dt / 2)
            action[self._motors.index(motor)] = motor.input_for(goal + ahead)
        return action

    def _point_first(self, values: Floats, point: Floats) -> Floats | None:
        """Return a nearby configuration with the tool exactly at a point, in any orientation."""
        fit = self.descend(values, point, None, np.ones(len(values)))
        return fit.values if fit.position_error < SOLVED[0] else None

    def _adopt(self) -> Floats:
        self._arm.stand_as(self.data)
        self._origin, self._qpos = self._arm.values(), self.data.qpos.copy()
        self._to_dofs = self._arm.dof_rates()
        return self._origin.copy()

    def _set(self, values: Floats) -> None:
        if self._is_linear:  # this case is ten times as fast
            change = self._to_dofs[self._dofs] @ (values - self._origin)
            self.data.qpos[self._driven] = self._qpos[self._driven] + change
        else:
            self._arm.place(values)
            self.data.qpos[self._driven] = self._arm.posed.qpos[self._driven]
            self._to_dofs = self._arm.dof_rates()


def _joint_of_qpos(model: mujoco.MjModel) -> Floats:
    return np.asarray(np.searchsorted(model.jnt_qposadr, np.arange(model.nq), side="right") - 1)
