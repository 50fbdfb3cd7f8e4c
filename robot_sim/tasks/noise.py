"""Disturbing what a robot executes, so that a dataset shows how to recover."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from robot_sim.distributions import Draws
from robot_sim.errors import UnsupportedError
from robot_sim.robots.robot import Robot
from robot_sim.tasks.stage import Stage

PLANNED_SHARE = 0.25
"""The share of the noise that a planned motion gets. Its margins are smaller than the noise."""
_CORRELATION_SECONDS = 0.3  # motors would smooth faster noise away
_SHARE = 0.01  # of an actuator's range, where no more is known of the robot
_STREAM = 0x6E6F697365  # keeps these numbers apart from others of the same seed


def spread_for(stage: Stage, robot: Robot, fps: float) -> NDArray[np.float64]:
    """Return the usual standard deviation for each number of the action."""
    if stage.has_hand:
        return stage.hand.noise(1 / fps)
    ranges = (robot.action_space.high - robot.action_space.low).astype(float)
    if not np.isfinite(ranges).all():
        raise UnsupportedError(f"Noise needs a ctrlrange on each actuator of {robot.title}.")
    return np.asarray(_SHARE * ranges)


def drifting_noise(
    spread: NDArray[np.float64], draws: Draws, fps: float
) -> Iterator[NDArray[np.float64]]:
    """Yield for each frame Gauss-Markov noise with these standard deviations."""
    rng = np.random.default_rng(None if draws.seed is None else [_STREAM, draws.seed, draws.trial])
    kept = math.exp(-1 / fps / _CORRELATION_SECONDS)
    noise = rng.standard_normal(len(spread))
    while True:
        yield spread * noise
        noise = kept * noise + math.sqrt(1 - kept * kept) * rng.standard_normal(len(spread))
