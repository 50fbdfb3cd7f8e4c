"""The draws of one trial or episode."""

import math
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.distributions.base import Distribution, Floats, in_fixed_order
from robot_sim.distributions.continuous import UniformDistribution
from robot_sim.distributions.discrete import CategoricalDistribution, PermutationDistribution
from robot_sim.distributions.named_value import NamedValue, checked_name
from robot_sim.distributions.sampling import Sampling, stream
from robot_sim.errors import InvalidTypeError, InvalidValueError

T = TypeVar("T")

NOMINAL_TRIAL = 0
_MAX_REDRAWS = 100_000


@dataclass
class Draws:
    """The named random values of one trial or episode.

    A name gets its override if it has one, its nominal value in trial 0, and otherwise a random
    value. Each name has its own random stream, so no value depends on which others are drawn.
    """

    seed: int | None = None
    """With None, the values differ in every run."""
    trial: int = 1
    named: dict[str, NamedValue] = field(default_factory=dict)
    """The values so far. A value that is put here before its name is drawn is an override."""
    dists: dict[str, Distribution] = field(default_factory=dict)
    """The distribution that each name was drawn from."""
    sampling: Sampling = field(default_factory=Sampling)

    def __post_init__(self) -> None:
        self.seed = None if self.seed is None else checks.whole(self.seed, "seed")
        self.trial = checks.whole(self.trial, "trial")

    def sample(
        self,
        dist: Distribution,
        size: int = 1,
        force: bool = False,
        *,
        until: Callable[[NDArray[Any]], object] | None = None,
    ) -> NamedValue:
        """Draw from a distribution, and record the value under the distribution's name.

        Args:
            dist: The distribution. A name that was drawn before keeps its value.
            size: The number of samples.
            force: Ignore the name's override or earlier value.
            until: A test of the whole array. A random value is drawn again until it passes.

        Returns:
            A value of shape `(size, *dist.shape)`.

        Raises:
            InvalidValueError: The override does not fit the draw, or 100,000 draws fail `until`.
        """
        if not isinstance(dist, Distribution):
            raise InvalidTypeError(
                f"Expected a distribution, such as NormalDistribution(...); got {dist!r}."
            )
        name, shape = dist.name, (checks.whole(size, "size", 1), *dist.shape)
        if name in self.named and not force:
            if name in self.dists and self.named[name].shape == shape:
                return self.named[name]
            role = "earlier draw" if name in self.dists else "override"
            value = _fitted(dist, self.named[name].value, role, shape)
            if name in self.dists:
                return NamedValue(name, value)
        elif self.trial == NOMINAL_TRIAL and dist.nominal is not None:
            value = _fitted(dist, dist.nominal, "nominal value", shape)
        else:
            value = self._random(dist, shape, until)
        self.named[name], self.dists[name] = NamedValue(name, value), dist
        return self.named[name]

    @overload
    def uniform(self, name: str, low: float, high: float, *, unit: str = "") -> float: ...

    @overload
    def uniform(
        self, name: str, low: Sequence[float], high: Sequence[float], *, unit: str = ""
    ) -> Floats: ...

    def uniform(self, name: str, low: Any, high: Any, *, unit: str = "") -> Any:
        """Return a uniform number from `low` to `high`, or an (n,) array if each has n numbers."""
        dist = UniformDistribution(name=checked_name(name), low=low, high=high, unit=unit)
        value = dist.given(self.sample(dist).value[0], "value")
        return value if dist.shape else float(value)

    def choice(self, name: str, options: Iterable[T]) -> T:
        """Return one of the hashable `options`, with equal probabilities."""
        fields: dict[str, Any] = {"name": checked_name(name), "choices": in_fixed_order(options)}
        chosen: T = self.sample(CategoricalDistribution(**fields)).item()
        return chosen

    def permutation(self, name: str, items: Iterable[T]) -> list[T]:
        """Return `items` in a random order."""
        dist = PermutationDistribution(name=checked_name(name), items=in_fixed_order(items))
        return list(self.sample(dist).value[0].tolist())

    def _random(
        self,
        dist: Distribution,
        shape: tuple[int, ...],
        until: Callable[[NDArray[Any]], object] | None,
    ) -> NDArray[Any]:
        seed = secrets.randbits(63) if self.seed is None else self.seed
        levels = self.sampling.levels(seed, self.trial, dist.name, math.prod(shape))
        for redraw in range(_MAX_REDRAWS):
            value = np.asarray(dist.quantile(levels.reshape(shape)))
            if until is None or until(value):
                return value
            levels = stream(levels.size, seed, self.trial, dist.name, redraw)
        raise InvalidValueError(
            f"None of {_MAX_REDRAWS} draws of {dist.name!r} passed its test. Loosen the test, or "
            "narrow the distribution to where it passes."
        )


def _fitted(dist: Distribution, value: Any, role: str, shape: tuple[int, ...]) -> NDArray[Any]:
    given = dist.given(value, role)
    if given.squeeze().shape == tuple(length for length in shape if length != 1):
        return given.reshape(shape)
    try:
        return np.broadcast_to(given, shape)
    except ValueError:
        raise InvalidValueError(
            f"The {role} of {dist.name!r} has the shape {given.shape}, but the draw has {shape}."
        ) from None
