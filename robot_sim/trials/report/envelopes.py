"""How each signal spreads across trials over time. One trial's rows are in memory at once."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from robot_sim.distributions.draws import NOMINAL_TRIAL
from robot_sim.errors import InvalidValueError
from robot_sim.trials.report.curves import Curves
from robot_sim.trials.report.drivers import ROUNDING, Floats
from robot_sim.trials.tables import open_telemetry

Files = Sequence[tuple[int, Path]]

POINTS = 121
MAX_SIGNALS = 200
MAX_SAMPLED_TRIALS = 400
_MAX_VALUES_AT_ONCE = 2**22


@dataclass(frozen=True)
class Envelope:
    """Each curve is (POINTS,), and NaN where no trial has a value."""

    name: str
    unit: str
    times: Floats
    lowest: Floats
    """With `highest`: over every trial and every row near that time, so no spike is missed."""
    highest: Floats
    percentiles: Floats
    """(3, POINTS): the 5th, 50th and 95th, from up to MAX_SAMPLED_TRIALS trials."""
    nominal: Floats
    last: Floats
    """The value in the last row of each file."""

    @property
    def is_flat(self) -> bool:
        """Whether it has no values, or moves by no more than rounding errors."""
        low, high = np.fmin.reduce(self.lowest), np.fmax.reduce(self.highest)
        return not high - low > ROUNDING * max(abs(high), 1)


class _Trace(NamedTuple):
    """One trial. Each is (signals, POINTS), but `last` is (signals,)."""

    curve: Floats
    lowest: Floats
    highest: Floats
    last: Floats

    def with_spikes(self) -> Floats:
        """Return the curve, moved to any extreme that it would pass by between two points."""
        padded = np.pad(self.curve, ((0, 0), (1, 1)), "edge")
        around = np.stack([padded[:, :-2], self.curve, padded[:, 2:]])
        above, below = self.highest - np.fmax.reduce(around), np.fmin.reduce(around) - self.lowest
        spike = np.where(above > below, self.highest, self.lowest)
        return np.where(np.fmax(above, below) > 0, spike, self.curve)


def envelopes(
    files: Files, is_wanted: Callable[[str], bool], failed: Files = ()
) -> tuple[list[Envelope], list[str], Curves]:
    """Return the envelopes of the first MAX_SIGNALS wanted signals, all names, and the curves.

    The curves are those of as many of `files` as fit, in their order, and then of `failed`, which
    take no part in the envelopes.
    """
    units, start, end = _survey(files)
    names, curves = [name for name in units if is_wanted(name)][:MAX_SIGNALS], Curves()
    if not names or start > end:
        return [], list(units), curves
    times = np.linspace(start, end if end > start else start + 1, POINTS)
    lowest, highest, nominal = np.full((3, len(names), POINTS), np.nan)
    last = np.full((len(names), len(files)), np.nan)
    random = sorted(number for number, _ in files if number != NOMINAL_TRIAL)
    sampled = {number: place for place, number in enumerate(random[:MAX_SAMPLED_TRIALS])}
    samples = np.full((len(names), max(len(sampled), 1), POINTS), np.nan)
    for place, (number, path) in enumerate(files):
        if (trace := _trace(path, names, times)) is None:
            continue
        lowest, highest = np.fmin(lowest, trace.lowest), np.fmax(highest, trace.highest)
        last[:, place] = trace.last
        if number == NOMINAL_TRIAL:
            nominal = trace.curve
        elif number in sampled:
            samples[:, sampled[number]] = trace.curve
        curves.add(number, trace.with_spikes(), room=0.8 if failed else 1)
    curves.end_block()
    low, high = np.fmin.reduce(lowest, 1)[:, None], np.fmax.reduce(highest, 1)[:, None]
    for number, path in failed:
        if (trace := _trace(path, names, times)) is not None:
            # What is off the chart would only take precision from the rest of its block.
            curves.add(
                number, trace.with_spikes().clip(1.1 * low - high / 10, 1.1 * high - low / 10)
            )
    curves.end_block()
    parts = zip(names, lowest, highest, map(_percentiles, samples), nominal, last, strict=True)
    return [Envelope(name, units[name], times, *rest) for name, *rest in parts], list(units), curves


@contextlib.contextmanager
def _unless_gone() -> Iterator[None]:
    """A job that is running deletes the files of a trial that it runs again."""
    try:
        yield
    except InvalidValueError as error:
        if not isinstance(error.__context__, FileNotFoundError):
            raise


def _survey(files: Files) -> tuple[dict[str, str], float, float]:
    """Return the unit of every signal, and the first and last time of any trial."""
    units: dict[str, str] = {}
    start, end, previous = np.inf, -np.inf, None
    for _, path in sorted(files):
        with _unless_gone(), open_telemetry(path) as file:
            schema, time = file.schema_arrow, file.read(["time"], False)["time"].to_numpy()
            start, end = time.min(initial=start), time.max(initial=end)
            if previous is None or not schema.equals(previous):
                units |= {k.name: (k.metadata or {}).get(b"unit", b"").decode() for k in schema}
                previous = schema
    units.pop("time", None)
    return units, start, end


def _trace(path: Path, names: list[str], times: Floats) -> _Trace | None:
    table: Any = ()
    with _unless_gone(), open_telemetry(path) as file:
        own = set(file.schema_arrow.names)
        table = file.read(["time", *(name for name in names if name in own)], use_threads=False)
    if not len(table):
        return None
    order = np.argsort(table["time"].to_numpy(), kind="stable")  # a reset turns time back
    time = table["time"].to_numpy()[order]
    nearest = np.rint((time - times[0]) / (times[1] - times[0])).astype(int)
    points, firsts = np.unique(nearest, return_index=True)
    is_on_chart = (points >= 0) & (points < POINTS)
    curve, lowest, highest = np.full((3, len(names), POINTS), np.nan)
    last, absent = np.empty(len(names)), np.full(len(time), np.nan)
    count = max(_MAX_VALUES_AT_ONCE // len(time), 1)
    for rows in (slice(first, first + count) for first in range(0, len(names), count)):
        recorded = np.array([table[k].to_numpy() if k in own else absent for k in names[rows]])
        last[rows] = recorded[:, -1]
        values = np.where(np.isfinite(recorded), recorded, np.nan)[:, order]
        curve[rows] = _resampled(times, time, values)
        for extreme, bound in ((np.fmin, lowest), (np.fmax, highest)):
            bound[rows, points[is_on_chart]] = extreme.reduceat(values, firsts, 1)[:, is_on_chart]
    return _Trace(curve, np.fmin(lowest, curve), np.fmax(highest, curve), last)


def _resampled(times: Floats, time: Floats, values: Floats) -> Floats:
    """Interpolate (signals, rows), also across gaps, but not beyond the first and last value."""
    slack = (times[1] - times[0]) / 2
    place = np.interp(times, time, np.arange(len(time)))
    before, share = place.astype(int), place % 1
    curves = values[:, before] * (1 - share) + values[:, np.ceil(place).astype(int)] * share
    curves[:, (times < time[0] - slack) | (times > time[-1] + slack)] = np.nan
    is_missing = np.isnan(values)
    for row in np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1)):
        known = ~is_missing[row]
        curves[row] = _resampled(times, time[known], values[None, row, known])[0]
    return np.asarray(curves)


def _percentiles(samples: Floats) -> Floats:
    if not np.isnan(samples).any():  # the way that allows for NaN is far slower
        return np.asarray(np.percentile(samples, [5, 50, 95], axis=0))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # times with no trial
        return np.asarray(np.nanpercentile(samples, [5, 50, 95], axis=0))
