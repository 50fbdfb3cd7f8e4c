"""Carrying out a path: how fast to go along it, and the actions that keep the robot on it."""

import math

import numpy as np
from numpy.typing import NDArray

from robot_sim.planning.geoms import Floats
from robot_sim.planning.motion import Motion, MotionFailed, standing_still
from robot_sim.robots.manipulator import Manipulator, clamp
from robot_sim.robots.profile import advance
from robot_sim.robots.space import ConfigurationSpace, Path

_CORNER_SECONDS = 0.1  # at a corner, velocities jump by as much as accelerating this long gives
# How far the robot is from where it should be, in seconds at full speed.
_ARRIVED, _LAGGING, _STUCK = 0.006, 0.06, 0.14
_SETTLING_SECONDS, _PATIENCE = 1.0, 2.0
_STILL = 0.008  # m/s between the fingers
_GRIP_SECONDS = 4.0


def timed(space: ConfigurationSpace, path: Path, dt: float) -> Floats:
    """Return the path's (k, n) configurations every `dt` seconds, from rest to rest."""
    points = np.array(path)
    lengths = space.shares(np.diff(points, axis=0), space.speeds)
    points, lengths = points[np.append(True, lengths > 1e-6)], lengths[lengths > 1e-6]
    if not len(lengths):
        return np.array([path[-1]] * 2)
    # A speed of 1 along the path means that one joint is at its speed limit.
    rates = np.diff(points, axis=0) / lengths[:, None]
    accels = 1 / space.shares(rates, space.accels)
    jumps = space.shares(np.diff(rates, axis=0), space.accels * _CORNER_SECONDS)
    speeds = np.array([0, *1 / np.maximum(jumps, 1), 0])
    for at in range(len(lengths)):
        speeds[at + 1] = min(
            speeds[at + 1], math.sqrt(speeds[at] ** 2 + 2 * accels[at] * lengths[at])
        )
    for at in reversed(range(len(lengths))):
        speeds[at] = min(speeds[at], math.sqrt(speeds[at + 1] ** 2 + 2 * accels[at] * lengths[at]))
    times, places, corners = [np.zeros(1)], [np.zeros(1)], np.cumsum([0, *lengths])
    share = (1 - np.cos(np.linspace(0, math.pi, 65))) / 2  # denser where it is slow
    for at, (length, accel) in enumerate(zip(lengths, accels, strict=True)):
        rising = speeds[at] ** 2 + 2 * accel * length * share
        falling = speeds[at + 1] ** 2 + 2 * accel * length * (1 - share)
        speed = np.sqrt(np.minimum(np.minimum(rising, falling), 1))
        times.append(
            times[-1][-1] + np.cumsum(2 * length * np.diff(share) / (speed[1:] + speed[:-1]))
        )
        places.append(corners[at] + length * share[1:])
    frames = np.arange(math.ceil(times[-1][-1] / dt) + 1) * dt
    along = np.interp(frames, np.concatenate(times), np.concatenate(places))
    return np.column_stack([np.interp(along, corners, column) for column in points.T])


class Follower:
    """Produces the actions that move a robot along paths, and that open and close its gripper."""

    def __init__(self, hand: Manipulator, space: ConfigurationSpace, dt: float) -> None:
        self._hand, self._space, self._dt = hand, space, dt
        self._place = hand.twist_size + hand.grip
        self._held = standing_still(hand).astype(float)
        self._grip = self._grip_goal = float(self._held[self._place])
        self._grip_rate = 0.0
        self._at = space.refresh()

    def set_gap(self, gap: float) -> None:
        """Move the fingers to a gap in metres during the following motions. 0 squeezes."""
        self._grip_goal = self._hand.grip_for(gap)

    def follow(self, path: Path, *, settle: bool = True) -> Motion:
        """Move along a path. Slow down while the robot lags, and fail if it keeps lagging."""
        space, dt = self._space, self._dt
        frames, frame, waited = timed(space, path, dt), 0.0, 0.0
        while frame < len(frames) - 1:
            before, after = frames[int(frame) : int(frame) + 2]
            self._at = before + frame % 1 * (after - before)
            lag = space.lag(self._at)
            pace = clamp((_STUCK - self._behind(lag)) / (_STUCK - _LAGGING), 0, 1)
            waited = waited + dt if pace < 0.2 else 0.0
            if waited > _PATIENCE:
                raise MotionFailed("something stopped the robot on its way")
            yield self._action(lag, pace * (after - before) / dt)
            frame += pace
        self._at = frames[-1]
        for _ in range(round(_SETTLING_SECONDS / dt) * settle):
            if self._behind(lag := space.lag(self._at)) < _ARRIVED:
                return
            yield self._action(lag)
        if settle and self._behind(lag) > _LAGGING:
            raise MotionFailed("something stopped the robot on its way")

    def grip(self, gap: float) -> Motion:
        """Move the fingers until they are at a gap, or stop."""
        self.set_gap(gap)
        hand, still_for = self._hand, 0.0
        for _ in range(round(_GRIP_SECONDS / self._dt)):
            before = hand.gap()
            if (gap and abs(before - gap) < 0.002) or still_for > 0.15:
                return
            yield self._action(self._space.lag(self._at))
            is_still = abs(hand.gap() - before) < _STILL * self._dt
            still_for = still_for + self._dt if is_still and not self._grip_rate else 0.0

    def wait(self, seconds: float) -> Motion:
        for _ in range(math.ceil(seconds / self._dt)):
            yield self._action(self._space.lag(self._at))

    def _behind(self, lag: Floats) -> float:
        return float(self._space.shares(lag, self._space.speeds))

    def _action(self, lag: Floats, rates: Floats | None = None) -> NDArray[np.float32]:
        rates = np.zeros(len(lag)) if rates is None else rates
        action = self._space.action(self._held, self._at, lag, rates, self._dt)
        speed, accel, _ = self._hand.paces[self._hand.grip]
        self._grip, self._grip_rate = advance(
            self._grip, self._grip_rate, self._grip_goal, speed, accel, self._dt
        )
        action[self._place] = self._grip
        return action.astype(np.float32)
