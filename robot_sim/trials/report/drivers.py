"""Which draws drive a result."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FEWEST_TRIALS = 6
FALSE_ALARM_RATE = 0.05
_TRIALS_IN_A_BIN, _MAX_BINS = 12, 10
_MIN_SHARE = 0.005
ROUNDING = 1e-12


@dataclass(frozen=True)
class Quantity:
    """One value for each trial, NaN where it has none."""

    name: str
    unit: str
    values: Floats
    labels: tuple[str, ...] = ()
    """If it is no number: what the values 0, 1, 2... stand for."""

    def of_random_trials(self) -> "Quantity":
        """Return it without the nominal trial, which comes first."""
        return dataclasses.replace(self, values=self.values[1:])

    @property
    def is_ordered(self) -> bool:
        return len(self.labels) <= 2

    @property
    def varies(self) -> bool:
        known = self.values[np.isfinite(self.values)]
        return len(known) > 1 and bool(known.max() - known.min() > ROUNDING * np.abs(known).max())


@dataclass(frozen=True)
class Driver:
    draw: Quantity
    share: float
    """Of the variance of the result's ranks, from 0 to 1, beyond what stronger drivers explain."""
    direction: int
    """1 or -1 if the result mostly rises or falls with the draw, and otherwise 0."""
    is_clear: bool
    """Whether it stands out from chance, given how many draws were tried."""


def drivers_of(result: Quantity, draws: Sequence[Quantity], most: int = 8) -> list[Driver]:
    """Return up to `most` clear drivers, strongest first, and then the other draws.

    Each one's effect is taken out before the next is sought. So a weak driver shows behind a
    strong one, and a draw that only happens to resemble a driver does not. Ranks keep one wild
    trial from deciding it.
    """
    has_result = np.isfinite(result.values)
    y = result.values[has_result]
    if len(y) < FEWEST_TRIALS or y.min() == y.max():
        return []
    scores = _ranks(y)[:, None] if result.is_ordered else y[:, None] == np.unique(y)
    rest = scores - scores.mean(axis=0)
    total, freedom_used = (rest**2).sum(), 0
    terms = [_Term(draw, draw.values[has_result]) for draw in draws]
    terms = [each for each in terms if each.is_usable]
    threshold = FALSE_ALARM_RATE / max(len(terms), 1)
    found: list[Driver] = []
    while terms and len(found) < most and (rest**2).sum() > _MIN_SHARE * total:
        fits = sorted((each.fit(rest, freedom_used) for each in terms), key=_Fit.weakness)
        drivers = [Driver(f.term.draw, f.gain / total, f.direction, False) for f in fits]
        if (best := fits[0]).chance >= threshold or best.gain < _MIN_SHARE * total:
            return found + drivers
        found.append(dataclasses.replace(drivers[0], is_clear=True))
        rest[best.term.known] -= best.effect
        freedom_used += best.freedom
        terms.remove(best.term)
    return found


class _Fit(NamedTuple):
    term: "_Term"
    effect: Floats
    freedom: int
    gain: float
    """The sum of squares that it explains, less what any fit this free would."""
    chance: float
    direction: int

    def weakness(self) -> tuple[float, float]:
        return self.chance, -self.gain


class _Term:
    """A draw, ready to be fitted as a line in its ranks, or as steps, which can follow a hump."""

    def __init__(self, draw: Quantity, values: Floats) -> None:
        self.draw, self.known = draw, np.isfinite(values)
        x = values[self.known]
        self.is_usable = len(x) >= FEWEST_TRIALS and x.min() < x.max()
        if self.is_usable:
            self._groups = bins_of(x, draw.is_ordered)
            self._sizes = np.bincount(self._groups)
            line = _ranks(x) - (len(x) - 1) / 2
            self._line = line / np.linalg.norm(line)

    def fit(self, scores: Floats, freedom_used: int) -> _Fit:
        from scipy import special

        y = scores[self.known] - scores[self.known].mean(axis=0)
        means = np.array([np.bincount(self._groups, each) / self._sizes for each in y.T]).T
        shapes, slope = [(means[self._groups], len(means) - 1)], 0.0
        if self.draw.is_ordered and y.shape[1] == 1:
            slope = float(self._line @ y[:, 0])
            shapes.append((slope * self._line[:, None], 1))
        whole, width = float((y**2).sum()), max(y.shape[1] - 1, 1)
        fits = [_Fit(self, 0 * y, 0, 0.0, 1.0, 0)]
        for effect, freedom in shapes:
            left = len(y) - 1 - freedom_used - freedom
            if whole and freedom and left > 0:
                unexplained = max(whole - float((effect**2).sum()), 0.0)
                gain = max(whole - unexplained * (left + freedom) / left, 0.0)
                f_test = special.betainc(width * left / 2, width * freedom / 2, unexplained / whole)
                direction = int(np.sign(slope)) if slope**2 > gain / 2 else 0
                fits.append(_Fit(self, effect, freedom, gain, f_test * len(shapes), direction))
        return min(fits, key=_Fit.weakness)


def bins_of(values: Floats, is_ordered: bool) -> NDArray[np.intp]:
    """Number groups of about equal size from 0 up. Equal values stay together."""
    count = min(max(len(values) // _TRIALS_IN_A_BIN, 2), _MAX_BINS)
    distinct, places = np.unique(values, return_inverse=True)
    if not is_ordered or len(distinct) <= count:
        return places
    return np.unique(_ranks(values) * count // len(values), return_inverse=True)[1]


def are_alike(first: Quantity, second: Quantity) -> bool:
    """Return whether two quantities put the trials in nearly the same order, or its reverse."""
    known = np.isfinite(first.values) & np.isfinite(second.values)
    a, b = _ranks(first.values[known]), _ranks(second.values[known])
    return bool(known.any() and a.std() and b.std() and abs(np.corrcoef(a, b)[0, 1]) > 0.95)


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
