"""Random numbers that depend only on a key and a pixel."""

import statistics
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.compiler import inline

Array = NDArray[Any]

FIELD_BITS = 12
FIELD = 2**FIELD_BITS
NORMALS = np.array(
    [statistics.NormalDist().inv_cdf((n + 0.5) / FIELD) for n in range(FIELD)], np.float32
)
"""Indexed by a `field`, it gives a standard normal value."""


@inline
def hashed(key: int, counter: int) -> np.uint64:
    """Return 64 random bits, by SplitMix64."""
    bits = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def field(bits: np.uint64, index: int) -> np.uint64:
    """Return one of five independent numbers below `FIELD`."""
    return (bits >> np.uint64(FIELD_BITS * index)) & np.uint64(FIELD - 1)
