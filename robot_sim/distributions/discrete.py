"""Distributions of counts, choices and orders."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from robot_sim.distributions.base import Distribution, Floats, Positive, Probability, in_fixed_order
from robot_sim.distributions.named_value import as_array, plain

Counts = NDArray[np.int64]
Whole = Annotated[int, Field(ge=-(2**52), le=2**52)]


class _Counting(Distribution):
    def given(self, value: Any, role: str) -> Counts:
        numbers = super().given(value, role)
        if (numbers % 1).any() or (np.abs(numbers) > 2**53).any():
            raise self._unfit(value, role, "whole numbers")
        return numbers.astype(np.int64)


class DiscreteUniformDistribution(_Counting):
    """The integers from `low` to `high`, both included, with equal probabilities."""

    low: Whole
    high: Whole

    def problem(self) -> str | None:
        if self.low <= self.high:
            return None
        return f"low must not be above high, got {self.low} and {self.high}"

    def quantile(self, levels: Floats) -> Counts:
        return self.low + (levels * (self.high - self.low + 1)).astype(np.int64)


class BernoulliDistribution(_Counting):
    """1 with the probability `p`, and otherwise 0."""

    p: Probability

    def quantile(self, levels: Floats) -> Counts:
        return (levels > 1 - self.p).astype(np.int64)


class BinomialDistribution(_Counting):
    """The number of successes in `n` tries, each of which succeeds with probability `p`."""

    n: Annotated[int, Field(ge=0)]
    p: Probability

    def quantile(self, levels: Floats) -> Counts:
        from scipy import stats

        return np.asarray(stats.binom.ppf(levels, self.n, self.p), np.int64)


class PoissonDistribution(_Counting):
    """A Poisson distribution of counts, with mean `lam`."""

    lam: Positive

    def quantile(self, levels: Floats) -> Counts:
        from scipy import stats

        return np.asarray(stats.poisson.ppf(levels, self.lam), np.int64)


class CategoricalDistribution(Distribution):
    """One of `choices`, given as `{value: probability}`, or as a list for equal probabilities."""

    choices: Annotated[dict[Any, Probability], Field(min_length=1)]

    def problem(self) -> str | None:
        total = math.fsum(self.choices.values())
        return None if abs(total - 1) < 1e-6 else f"the probabilities add up to {total:g}, not 1"

    def quantile(self, levels: Floats) -> NDArray[Any]:
        edges = np.cumsum(list(self.choices.values()))
        return _pool(list(self.choices))[np.searchsorted(edges / edges[-1], levels)]

    def given(self, value: Any, role: str) -> NDArray[Any]:
        options = list(self.choices)
        places = _places(value, options)
        if places is None:
            raise self._unfit(value, role, f"among {plain(options)}")
        return _pool(options)[places]

    def to_dict(self) -> dict[str, Any]:
        # JSON's keys are text, so values and probabilities go side by side.
        chances = {"values": plain(list(self.choices)), "p": list(self.choices.values())}
        return super().to_dict() | {"choices": chances}

    @field_validator("choices", mode="before")
    @classmethod
    def _to_mapping(cls, choices: Any) -> Any:
        if isinstance(choices, Mapping) and isinstance(choices.get("values"), list):
            return dict(zip(map(_hashable, choices["values"]), choices["p"], strict=True))
        if isinstance(choices, list | tuple | range | set | frozenset | np.ndarray):
            keys = [_hashable(each) for each in in_fixed_order(choices)]
            if not all(isinstance(key, Hashable) for key in keys):
                raise ValueError("must be hashable. Draw a name or an index, and look it up")
            return {key: keys.count(key) / len(keys) for key in keys}
        return choices


class PermutationDistribution(Distribution):
    """The n `items` in a random order. A sample has the shape (n,)."""

    items: Annotated[list[Any], Field(min_length=1)]

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.items),)

    def quantile(self, levels: Floats) -> NDArray[Any]:
        return _pool(self.items)[np.argsort(levels, axis=-1, kind="stable")]

    def given(self, value: Any, role: str) -> NDArray[Any]:
        places, own = _places(value, self.items), _places(self.items, self.items)
        if (
            places is None
            or own is None
            or places.shape[-1:] != self.shape
            or (np.sort(places) != np.sort(own)).any()
        ):
            raise self._unfit(value, role, f"an order of {plain(self.items)}")
        return _pool(self.items)[places]


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list | np.ndarray) else value


def _pool(options: Sequence[Any]) -> NDArray[Any]:
    """Return an (n,) array, even of options that are sequences themselves."""
    simple = len({type(each) for each in options}) == 1 and type(options[0]) in (str, bool)
    if simple or all(type(each) in (int, float) for each in options):
        return as_array(options)
    return np.fromiter(options, object, len(options))


def _places(value: Any, options: Sequence[Any]) -> NDArray[np.intp] | None:
    """Find a value, or nested lists of values, among `options` by the form that JSON gives them."""
    known = plain(list(options))

    def find(part: Any) -> Any:
        if part in known or not isinstance(part, list):
            return known.index(part)
        return [find(each) for each in part]

    try:
        return np.atleast_1d(np.array(find(plain(value)), np.intp))
    except ValueError:
        return None
