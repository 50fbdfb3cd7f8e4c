"""Which draws drive a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FEWEST_TRIALS = 6
FALSE_ALARM_RATE = 0.05
_TRIALS_IN_A_BIN, _MOST_BINS = 12, 10
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Quantity:
    """One value for each trial, NaN where it has none."""

    name: str
    unit: str
    values: Floats
    labels: tuple[str, ...] = ()
    """If it is no number: what the values 0, 1, 2... stand for."""

    @property
    def is_ordered(self) -> bool:
        return len(self.labels) <= 2

    @property
    def varies(self) -> bool:
        known = self.values[np.isfinite(self.values)]
        return len(known) > 1 and bool(known.max() - known.min() > _ROUNDING * np.abs(known).max())


@dataclass(frozen=True)
class Driver:
    draw: Quantity
    share: float
    """Of the variance of the result's ranks, from 0 to 1, that this draw explains by itself."""
    direction: int
    """1 or -1 if the result mostly rises or falls with the draw, and otherwise 0."""
    is_clear: bool
    """Whether it stands out from chance, given how many draws were tried."""


def drivers_of(result: Quantity, draws: Sequence[Quantity]) -> list[Driver]:
    """Rank the draws by the better of a monotonic fit and a step function, which finds a hump.

    Ranks keep one wild trial from deciding it. Shares are adjusted for the freedom of the fit, so
    a draw without effect scores about 0.
    """
    from scipy import special

    found = []
    for draw in draws:
        known = np.isfinite(draw.values) & np.isfinite(result.values)
        x, y, count = draw.values[known], result.values[known], int(known.sum())
        if count < FEWEST_TRIALS or x.min() == x.max() or y.min() == y.max():
            continue
        if result.is_ordered:
            scores = _ranks(y)[:, None]
        else:
            scores = (y[:, None] == np.unique(y)).astype(float)
        scores = scores - scores.mean(axis=0)
        groups = bins_of(x, draw.is_ordered)
        sizes = np.bincount(groups)
        between = sum((np.bincount(groups, each) ** 2 / sizes).sum() for each in scores.T)
        fits = [(between / (scores**2).sum(), len(sizes) - 1)]
        slope = 0.0
        if draw.is_ordered and result.is_ordered:
            slope = float(np.corrcoef(_ranks(x), scores[:, 0])[0, 1])
            fits.append((slope**2, 1))
        share, chance, width = 0.0, 1.0, max(scores.shape[1] - 1, 1)
        for explained, freedom in fits:
            if freedom and (left := count - 1 - freedom) > 0:
                rest = max(1 - explained, 0.0)
                share = max(share, 1 - rest * (count - 1) / left)
                f_test = special.betainc(width * left / 2, width * freedom / 2, rest)
                chance = min(chance, float(f_test))
        direction = int(np.sign(slope)) if slope**2 > share / 2 else 0
        is_clear = chance * len(fits) * len(draws) < FALSE_ALARM_RATE
        found.append(Driver(draw, float(share), direction, is_clear))
    return sorted(found, key=lambda each: (not each.is_clear, -each.share))


def bins_of(values: Floats, is_ordered: bool) -> NDArray[np.intp]:
    """Number groups of about equal size from 0 up. Equal values stay together."""
    count = min(max(len(values) // _TRIALS_IN_A_BIN, 2), _MOST_BINS)
    distinct, places = np.unique(values, return_inverse=True)
    if not is_ordered or len(distinct) <= count:
        return places
    return np.unique(_ranks(values) * count // len(values), return_inverse=True)[1]


def are_alike(first: Quantity, second: Quantity) -> bool:
    """Return whether two quantities put the trials in nearly the same order, or its reverse."""
    known = np.isfinite(first.values) & np.isfinite(second.values)
    ranks = _ranks(first.values[known]), _ranks(second.values[known])
    return all(each.any() and each.std() for each in ranks) and abs(np.corrcoef(ranks)[0, 1]) > 0.95


def quantity(name: str, unit: str, values: Sequence[Any]) -> Quantity | None:
    """Return a column of a table as numbers, or None if it holds lists or nothing."""
    known = [each for each in values if each is not None]
    if not known or isinstance(known[0], list | dict):
        return None
    if isinstance(known[0], str):
        places = {label: place for place, label in enumerate(sorted(set(known)))}
        codes = [None if each is None else places[each] for each in values]
        return Quantity(name, unit, np.array(codes, float), tuple(places))
    labels = ("no", "yes") if isinstance(known[0], bool) else ()
    return Quantity(name, unit, np.array(values, float), labels)


def _ranks(values: Floats) -> Floats:
    """Return ranks from 0, with their mean for equal values."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts + 1) / 2)[places]
    return ranks
