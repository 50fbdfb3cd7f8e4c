"""How each signal spreads across trials over time. One trial is in memory at once."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robot_sim.distributions.draws import NOMINAL_TRIAL
from robot_sim.trials.tables import open_telemetry

Floats = NDArray[np.float64]

POINTS = 121
MAX_SIGNALS = 200
MAX_SAMPLED_TRIALS = 400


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
    last: dict[int, float]
    """The value in each trial's last row."""


def envelopes(
    files: Sequence[tuple[int, Path]], is_wanted: Callable[[str], bool]
) -> tuple[list[Envelope], list[str]]:
    """Return the envelopes of the first MAX_SIGNALS wanted signals, and the names of all."""
    units, start, end = _survey(files)
    names = [name for name in units if is_wanted(name)][:MAX_SIGNALS]
    if not names or start > end:
        return [], list(units)
    times = np.linspace(start, end if end > start else start + 1, POINTS)
    lowest, highest, nominal = np.full((3, len(names), POINTS), np.nan)
    last: list[dict[int, float]] = [{} for _ in names]
    random = [number for number, _ in files if number != NOMINAL_TRIAL]
    sampled = {number: place for place, number in enumerate(random[:MAX_SAMPLED_TRIALS])}
    samples = np.full((len(names), max(len(sampled), 1), POINTS), np.nan)
    for number, path in files:
        with open_telemetry(path) as file:
            own = set(file.schema_arrow.names)
            table = file.read(["time", *(name for name in names if name in own)], use_threads=False)
        if not len(table):
            continue
        order = np.argsort(table["time"].to_numpy(), kind="stable")  # a reset turns time back
        time = table["time"].to_numpy()[order]
        nearest = np.rint((time - start) / (times[1] - times[0])).astype(int)
        points, firsts = np.unique(nearest, return_index=True)
        for row, name in enumerate(names):
            if name not in own:
                continue
            recorded = table[name].to_numpy()
            last[row][number] = float(recorded[-1])
            values = np.where(np.isfinite(recorded), recorded, np.nan)[order]
            curve = _resampled(times, time, values)
            for extreme, bound in ((np.fmin, lowest[row]), (np.fmax, highest[row])):
                extreme(bound, curve, out=bound)
                bound[points] = extreme(bound[points], extreme.reduceat(values, firsts))
            if number == NOMINAL_TRIAL:
                nominal[row] = curve
            elif number in sampled:
                samples[row, sampled[number]] = curve
    parts = zip(names, lowest, highest, map(_percentiles, samples), nominal, last, strict=True)
    return [Envelope(name, units[name], times, *rest) for name, *rest in parts], list(units)


def _survey(files: Sequence[tuple[int, Path]]) -> tuple[dict[str, str], float, float]:
    """Return the unit of every signal, and the first and last time of any trial."""
    units: dict[str, str] = {}
    start, end, previous = np.inf, -np.inf, None
    for _, path in files:
        with open_telemetry(path) as file:
            schema, time = file.schema_arrow, file.read(["time"])["time"].to_numpy()
        start, end = time.min(initial=start), time.max(initial=end)
        if previous is None or not schema.equals(previous):
            units |= {
                each.name: (each.metadata or {}).get(b"unit", b"").decode() for each in schema
            }
            previous = schema
    units.pop("time", None)
    return units, start, end


def _resampled(times: Floats, time: Floats, values: Floats) -> Floats:
    """Interpolate, also across rows without a value, but not beyond the first and last."""
    known = ~np.isnan(values)
    if not known.any():
        return np.full(POINTS, np.nan)
    time, slack = time[known], (times[1] - times[0]) / 2
    is_inside = (times >= time[0] - slack) & (times <= time[-1] + slack)
    return np.where(is_inside, np.interp(times, time, values[known]), np.nan)


def _percentiles(samples: Floats) -> Floats:
    if not np.isnan(samples).any():  # the way that allows for NaN is far slower
        return np.asarray(np.percentile(samples, [5, 50, 95], axis=0))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # times with no trial
        return np.asarray(np.nanpercentile(samples, [5, 50, 95], axis=0))
