"""Where the levels that distributions turn into values come from.

A stream is SHAKE-256 of what names it. So streams are independent, cost microseconds to open, and
stay the same under every version of NumPy.
"""

import functools
import hashlib
import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from robot_sim.core import checks
from robot_sim.distributions.base import Floats
from robot_sim.errors import InvalidValueError

Method = Literal["random", "latin_hypercube", "sobol"]
METHODS: tuple[Method, ...] = get_args(Method)

_EDGE = 2.0**-53
_SOBOL_BITS = 30
_MAX_SOBOL_AXES = 21201  # as many as SciPy has direction numbers for
_sobol_lock = threading.Lock()


def stream(count: int, *key: int | str) -> Floats:
    """Return the first `count` levels of the stream that `key` names, strictly between 0 and 1."""
    digest = hashlib.shake_256(json.dumps(key).encode()).digest(8 * count)
    levels: Floats = ((np.frombuffer(digest, "<u8") >> 12) + 0.5) * 2.0**-52
    return levels


@dataclass(frozen=True)
class Sampling:
    """How trials 1, 2, 3... spread their draws. Trial 0, the nominal one, takes no part."""

    method: Method = "random"
    strata: int = 0
    """The number of trials in a Latin hypercube."""
    axes: Mapping[str, int] = field(default_factory=dict)
    """How many numbers each name takes from a Sobol point. Other draws are plainly random."""

    def __post_init__(self) -> None:
        checks.one_of(self.method, "sampling", METHODS)
        if sum(self.axes.values()) > _MAX_SOBOL_AXES:
            raise InvalidValueError(
                f"Sobol sampling takes at most {_MAX_SOBOL_AXES} numbers a trial, not "
                f"{sum(self.axes.values())}. Use a Latin hypercube."
            )

    def levels(self, seed: int, trial: int, name: str, count: int) -> Floats:
        """Return (count,) levels for one draw."""
        levels = stream(count, seed, trial, name)
        if self.method == "latin_hypercube" and 0 < trial <= self.strata:
            levels = (_strata(seed, name, count, self.strata)[:, trial - 1] + levels) / self.strata
        elif self.method == "sobol" and trial > 0 and name in self.axes:
            first = sum(width for other, width in self.axes.items() if other < name)
            width = min(count, self.axes[name])
            point = _sobol_point(seed, sum(self.axes.values()), trial - 1)
            levels[:width] = point[first : first + width] + levels[:width] * 2.0**-_SOBOL_BITS
        return levels.clip(_EDGE, 1 - _EDGE)


@functools.lru_cache(maxsize=1024)
def _strata(seed: int, name: str, count: int, strata: int) -> Any:
    """Return a (count, strata) array whose rows are shuffles of their own."""
    keys = stream(count * strata, seed, "strata", name).reshape(count, strata)
    return np.argsort(keys, kind="stable").astype(np.uint32)


@functools.lru_cache(maxsize=1)
def _sobol_engine(seed: int, dimensions: int) -> Any:
    from scipy.stats import qmc

    return qmc.Sobol(dimensions, bits=_SOBOL_BITS, rng=np.random.default_rng(seed))


@functools.lru_cache(maxsize=1)
def _sobol_point(seed: int, dimensions: int, index: int) -> Floats:
    with _sobol_lock:
        engine = _sobol_engine(seed, dimensions)
        if index < engine.num_generated:
            engine.reset()
        if skipped := index - engine.num_generated:
            engine.fast_forward(skipped)
        return np.asarray(engine.random(1)[0])
