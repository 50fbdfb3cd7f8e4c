"""Inverse kinematics for any robot, by damped least squares. It knows ranges but not obstacles."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

REACHED = 1e-5  # m and rad
_MAX_STEPS = 60


class Fit(NamedTuple):
    values: Floats
    """The coordinates, within their ranges. For a target out of reach, the closest found."""
    position_error: float
    """Metres."""
    angle_error: float
    """Radians; 0 for a target without an orientation."""

    @property
    def reached(self) -> bool:
        return max(self.position_error, self.angle_error) < 10 * REACHED

    @property
    def miss(self) -> float:
        return math.hypot(self.position_error, self.angle_error)


class Chain(ABC):
    """Coordinates that carry an end effector. Each thread needs its own instance."""

    low: Floats
    high: Floats
    longest_step: Floats
    """For each coordinate, the largest step over which the Jacobian is a useful estimate."""

    @abstractmethod
    def place(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the end effector's position and quaternion in the world, for these values."""

    @abstractmethod
    def jacobian(self) -> Floats:
        """Return its (6, n) linear and angular velocity per coordinate, as it was last placed."""

    def descend(
        self, values: Floats, position: Floats, quat: Floats | None, mobility: Floats
    ) -> Fit:
        """Take Levenberg-Marquardt steps until the target is reached or comes no closer.

        `mobility` weights the coordinates where several could make the same motion. 0 fixes one.
        """
        error, damping = self._error(values, position, quat), 1e-5
        jacobian = self.jacobian()[: len(error)]
        for _ in range(_MAX_STEPS):
            if np.linalg.norm(error) < REACHED or damping > 100:
                break
            room = self.low - values, self.high - values
            step = bounded_step(jacobian, error, mobility, damping, *room)
            trial = values + step / max(np.abs(step / self.longest_step).max(), 1)
            trial_error = self._error(trial, position, quat)
            if trial_error @ trial_error < error @ error * (1 - 1e-6):
                values, error, damping = trial, trial_error, max(damping / 5, 1e-9)
                jacobian = self.jacobian()[: len(error)]
            else:
                damping *= 10
        errors = float(np.linalg.norm(error[:3])), float(np.linalg.norm(error[3:]))
        return Fit(np.clip(values, self.low, self.high), *errors)

    def _error(self, values: Floats, position: Floats, quat: Floats | None) -> Floats:
        """Place the chain, and return its error in position, and in orientation if one is given."""
        here, facing = self.place(values)
        if quat is None:
            return position - here
        turn, rotation = np.empty(3), np.empty(9)
        mujoco.mju_subQuat(turn, quat, facing)
        mujoco.mju_quat2Mat(rotation, facing)
        return np.concatenate([position - here, rotation.reshape(3, 3) @ turn])


def bounded_step(
    jacobian: Floats, error: Floats, mobility: Floats, damping: float, low: Floats, high: Floats
) -> Floats:
    """Return a damped least-squares step. If a coordinate hits a bound, others make up for it."""
    pinned, mobility = np.zeros(len(mobility)), mobility.copy()
    while True:
        weighted = mobility[:, None] * jacobian.T
        system = jacobian @ weighted + damping * np.eye(len(error))
        step: Floats = pinned + weighted @ np.linalg.solve(system, error - jacobian @ pinned)
        allowed = np.clip(step, low, high)
        worst = np.abs(step - allowed).argmax()
        if step[worst] == allowed[worst]:
            return step
        pinned[worst], mobility[worst] = allowed[worst], 0
