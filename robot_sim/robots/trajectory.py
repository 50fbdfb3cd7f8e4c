"""A joint's smooth trajectory through timed points."""

import math
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.bodies import require_within
from robot_sim.errors import InvalidValueError
from robot_sim.kernels.structs import Pointer, Struct, compiled, floats, struct

Floats = NDArray[np.float64]

_SAME_START = 0.02  # m or rad
_BRAKING = 20.0  # m/s² or rad/s², for a joint with no limit of its own


class Trajectory(TypedDict):
    """Cubic pieces between points, in JSON's types since a saved state holds it."""

    times: list[float]
    positions: list[float]
    velocities: list[float]
    elapsed: float


def plan_trajectory(
    name: str,
    start: tuple[float, float],
    times: Floats,
    positions: Floats,
    ends: tuple[float, float],
    max_speed: float = math.inf,
    braking: float = _BRAKING,
) -> Trajectory:
    """Return a trajectory that overshoots no point, from the position and velocity `start`.

    A joint that moves the wrong way, or too fast for the first piece, stops first, at the
    deceleration `braking`.
    """
    for position in (positions.min(), positions.max()):
        require_within(name, position, *ends)
    if times[0] == 0:
        if abs(positions[0] - start[0]) > _SAME_START:
            raise InvalidValueError(
                f"{name} is at {start[0]:.3f}, so it cannot be at {positions[0]:g} at time 0. "
                "Give its first point a later time."
            )
        times, positions = times[1:], positions[1:]
    times, positions = np.append(0, times), np.append(start[0], positions)
    # A cubic is monotonic only if it starts at no more than three times its mean speed.
    brakes = bool(start[1]) and (positions[1] - start[0]) / start[1] < times[1] / 3
    if brakes:
        seconds = min(abs(start[1]) / braking, times[1] / 2)
        stop = np.clip(start[0] + start[1] * seconds / 2, *ends)
        times, positions = np.insert(times, 1, seconds), np.insert(positions, 1, stop)
    slopes = np.diff(positions) / np.diff(times)
    # The harmonic mean of the slopes on both sides keeps each piece monotonic.
    agree = slopes[:-1] * slopes[1:]
    inner = np.divide(2 * agree, slopes[:-1] + slopes[1:], np.zeros_like(agree), where=agree > 0)
    velocities = np.concatenate([[start[1]], inner, [0]])
    if brakes:
        velocities[1] = 0
    share = np.linspace(0, 1, 17)[:, None]
    peak = np.abs(_velocity(share, slopes, velocities[:-1], velocities[1:])).max()
    if peak > 1.001 * max(max_speed, abs(start[1])):
        raise InvalidValueError(
            f"{name} would have to move at {peak:.3g} per second, and its highest speed is "
            f"{max_speed:.3g}. Give the trajectory more time."
        )
    return Trajectory(
        times=times.tolist(),
        positions=positions.tolist(),
        velocities=velocities.tolist(),
        elapsed=0.0,
    )


def scaled(trajectory: Trajectory, factor: float) -> Trajectory:
    return Trajectory(
        times=trajectory["times"],
        positions=[factor * each for each in trajectory["positions"]],
        velocities=[factor * each for each in trajectory["velocities"]],
        elapsed=trajectory["elapsed"],
    )


@struct
class Track(Struct):
    """The trajectory that a compiled controller is on, if any."""

    count: int
    """The number of its points, or 0 if there is no trajectory."""
    elapsed: float
    times: Pointer[float]
    positions: Pointer[float]
    velocities: Pointer[float]

    def load(self, trajectory: Trajectory | None) -> None:
        self.count = 0
        if trajectory:
            runs = trajectory["times"], trajectory["positions"], trajectory["velocities"]
            if (
                len({*map(len, runs)}) != 1
                or not runs[0]
                or not runs[0][0] <= trajectory["elapsed"]
            ):
                raise ValueError("The trajectory is damaged.")
            self.times, self.positions, self.velocities = map(floats, runs)
            self.count, self.elapsed = len(runs[0]), trajectory["elapsed"]

    def saved(self) -> Trajectory | None:
        if not self.count:
            return None
        times, positions, velocities = (
            [run[index] for index in range(self.count)]
            for run in (self.times, self.positions, self.velocities)
        )
        return Trajectory(
            times=times, positions=positions, velocities=velocities, elapsed=self.elapsed
        )

    def advance(self, dt: float, goal: float) -> tuple[float, float]:
        """Move on by `dt`, and return the position and velocity there. It ends at `goal`."""
        self.elapsed = now = self.elapsed + dt
        times, positions, velocities = self.times, self.positions, self.velocities
        if now >= times[self.count - 1]:
            self.count = 0
            return goal, 0.0
        start, end = 0, self.count - 1
        while end - start > 1:
            middle = (start + end) // 2
            start, end = (start, middle) if now < times[middle] else (middle, end)
        span, rise = times[end] - times[start], positions[end] - positions[start]
        share, first, last = (now - times[start]) / span, velocities[start], velocities[end]
        bend = span * share * (1 - share) * ((1 - share) * first - share * last)
        position = positions[start] + rise * share * share * (3 - 2 * share) + bend
        return position, float(_velocity(share, rise / span, first, last))


@compiled
def _velocity(
    share: float | Floats, slope: float | Floats, first: float | Floats, last: float | Floats
) -> float | Floats:
    ends = (1 - share) * (1 - 3 * share) * first + share * (3 * share - 2) * last
    return 6 * share * (1 - share) * slope + ends
