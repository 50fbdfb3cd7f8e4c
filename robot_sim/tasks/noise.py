"""Disturbing what a robot executes, so that a dataset shows how to recover."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from robot_sim.distributions import Draws

_CORRELATION_SECONDS = 0.3  # motors would smooth faster noise away
_STREAM = 0x6E6F697365  # keeps these numbers apart from others of the same seed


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
