"""The report's charts, as inline SVG. page.css gives them their colours."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robot_sim.trials.report.curves import packed
from robot_sim.trials.report.drivers import Floats, Quantity, bins_of
from robot_sim.trials.report.envelopes import Envelope
from robot_sim.trials.report.markup import Content, Markup, tag

_WIDTH, _HEIGHT = 340, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 326, 8, 164
PLOT = _TOP, _BOTTOM
_MANY_DOTS = 600
_MAX_LABELS = 8
_SHADES = 5


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float
    labels: tuple[str, ...] = ()
    is_log: bool = False
    """Then `low` and `high` are powers of ten."""

    @classmethod
    def of(cls, quantity: Quantity, values: Floats, start: float, end: float) -> "_Axis":
        """Return a logarithmic axis if the values span a decade and lie more evenly on one."""
        low, median, high = np.percentile(values, [0, 50, 100])
        if low > 0 and high / low > 10 and not quantity.labels:
            skews = np.log(median / low) / np.log(high / low), (median - low) / (high - low)
            if abs(skews[0] - 0.5) < abs(skews[1] - 0.5) / 2:
                return dataclasses.replace(cls.around(np.log10(values), start, end), is_log=True)
        return cls.around(values, start, end, quantity.labels)

    @classmethod
    def around(
        cls,
        values: Floats,
        start: float,
        end: float,
        labels: tuple[str, ...] = (),
        pad: float = 0.05,
    ) -> "_Axis":
        if labels:
            return cls(-0.5, len(labels) - 0.5, start, end, labels)
        known = values[np.isfinite(values)].clip(-1e300, 1e300)
        low, high = float(known.min()), float(known.max())
        margin = (high - low) * pad
        if high - low <= max(1e-12 * abs(high), 1e-300):
            margin = max(abs(high) / 10, 1e-300) if high else 1.0
        return cls(low - margin, high + margin, start, end)

    def place(self, values: Floats | float) -> Floats:
        values = np.log10(values) if self.is_log else values
        share = (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)
        return np.asarray(self.start + share * (self.end - self.start))

    def ticks(self) -> list[tuple[float, str]]:
        if self.labels:
            every = math.ceil(len(self.labels) / _MAX_LABELS)
            room = 8 if self.start > self.end else 44 * every // len(self.labels)
            return [(k, _cut(each, room)) for k, each in enumerate(self.labels) if not k % every]
        if self.is_log:
            span = self.high - self.low
            powers = range(math.floor(self.low), math.ceil(self.high), math.ceil(span / 6))
            marks = [
                k * 10.0**power for power in powers for k in ((1, 2, 5) if span < 2.5 else (1,))
            ]
            return [(k, f"{k:g}") for k in marks if k and self.low <= math.log10(k) <= self.high]
        rough = (self.high - self.low) / 5
        decade = 10.0 ** math.floor(math.log10(rough))
        step = next(decade * each for each in (1, 2, 5, 10) if decade * each >= rough * 0.999)
        values = [k * step for k in range(math.ceil(self.low / step), int(self.high // step) + 1)]
        size = max(abs(self.low), abs(self.high))
        digits = max(math.floor(math.log10(size)) - math.floor(math.log10(step)) + 1, 5)
        return [(value, f"{value:.{digits}g}") for value in values]


def envelope_chart(envelope: Envelope, signal: int) -> Markup:
    """`signal` is its place among the curves."""
    times, (low, median, high) = envelope.times, envelope.percentiles
    x = _Axis.around(times, _LEFT, _RIGHT, pad=0)
    y = _Axis.around(np.append(envelope.lowest, envelope.highest), _BOTTOM, _TOP)

    def band(below: Floats, above: Floats, look: str) -> Markup:
        outlines = (
            _points(x.place(np.append(times[run], times[run][::-1])), y.place(edge)) + "Z"
            for run in _runs(below)
            for edge in [np.append(below[run], above[run][::-1])]
        )
        return tag("path", d="".join(outlines), class_=look)

    def line(curve: Floats, look: str) -> Markup:
        parts = (_points(x.place(times[run]), y.place(curve[run])) for run in _runs(curve))
        return tag("path", d="".join(parts), class_=look)

    marks = [band(envelope.lowest, envelope.highest, "range"), band(low, high, "band")]
    marks += [line(median, "median"), line(envelope.nominal, "nominal")]
    scale = f"{y.low!r} {y.high!r} {x.place(times[0])} {x.place(times[-1])}"
    return _chart(x, y, "time (s)", envelope.unit, marks, data_signal=signal, data_scale=scale)


def histogram(result: Quantity, nominal: float) -> Markup:
    values = result.values[np.isfinite(result.values)]
    x = _Axis.around(np.append(values, nominal), _LEFT, _RIGHT, result.labels)
    bars = len(result.labels) or min(max(round(2 * len(values) ** (1 / 3)), 4), 24)
    counts, edges = np.histogram(values, bars, (x.low, x.high))
    y = _Axis(0, max(counts.max() * 1.05, 4), _BOTTOM, _TOP)
    lefts, tops = x.place(edges), y.place(counts.astype(float))
    width = (lefts[1] - lefts[0]) * 0.9
    outline = "".join(
        f"M{left + width / 18:.1f} {_BOTTOM}V{top:.1f}h{width:.1f}V{_BOTTOM}Z"
        for left, top in zip(lefts, tops, strict=False)
    )
    marks = [tag("path", d=outline, class_="bars")]
    if math.isfinite(nominal):
        marks.append(tag("path", d=f"M{x.place(nominal):.1f} {_TOP}V{_BOTTOM}", class_="nominal"))
    places = _places(np.isfinite(result.values), x.place(values), np.full(len(values), _BOTTOM))
    return _chart(x, y, _title(result), "trials", marks, data_places=places)


def scatter(draw: Quantity, result: Quantity) -> Markup:
    """Plot each trial, and the result's mean in bins of the draw."""
    known = np.isfinite(draw.values) & np.isfinite(result.values)
    x, y, xs, ys = _dots(draw, result, known)
    marks = [_dot_marks(xs, ys)]
    if result.is_ordered:
        groups = bins_of(draw.values[known], draw.is_ordered)
        means = [np.bincount(groups, q.values[known]) / np.bincount(groups) for q in (draw, result)]
        centers = x.place(means[0]), y.place(means[1])
        marks.append(tag("path", d=_dot_path(*centers), class_="means"))
        if draw.is_ordered:
            marks.append(tag("path", d=_points(*centers), class_="median"))
    return _chart(x, y, _title(draw), _title(result), marks, data_places=_places(known, xs, ys))


def progress(numbers: Quantity, objective: Quantity, *, is_maximized: bool) -> Markup:
    """Plot each design's objective, and the best so far as steps."""
    known = np.isfinite(objective.values)
    x, y, xs, ys = _dots(numbers, objective, known)
    best = (np.minimum if is_maximized else np.maximum).accumulate(ys)  # y runs down the page
    steps = _points(np.repeat(xs, 2)[1:], np.repeat(best, 2)[:-1])
    marks = [_dot_marks(xs, ys), tag("path", d=steps, class_="median")]
    return _chart(x, y, numbers.name, objective.name, marks, data_places=_places(known, xs, ys))


def pair_map(first: Quantity, second: Quantity, result: Quantity) -> tuple[Markup, Content]:
    """Plot two draws against each other, coloured by the result. Also return the legend."""
    known = np.isfinite(first.values) & np.isfinite(second.values) & np.isfinite(result.values)
    if not known.any():
        return Markup(), None
    x, y, xs, ys = _dots(first, second, known)
    values = result.values[known]
    if result.labels:
        shades = values * (_SHADES - 1)
        legend = list(zip((0, _SHADES - 1), result.labels, strict=False))
    else:
        shades = np.minimum((values - values.min()) / (np.ptp(values) or 1) * _SHADES, _SHADES - 1)
        legend = [(0, number(values.min())), (_SHADES - 1, number(values.max()))]
    is_crowded = len(values) > _MANY_DOTS
    shown = _spaced(xs, ys, 3 if is_crowded else 1)
    look = "shade small" if is_crowded else "shade"
    marks = [
        tag("path", d=_dot_path(xs[chosen], ys[chosen]), class_=f"{look} shade{shade}")
        for shade in range(_SHADES)
        if len(chosen := shown[shades[shown].astype(int) == shade])
    ]
    keys = [(tag("i", class_=f"key shade{shade}"), f"{label} ") for shade, label in legend]
    places = _places(known, xs, ys)
    return _chart(x, y, _title(first), _title(second), marks, data_places=places), keys


def number(value: float, digits: int = 4) -> str:
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"


def brief(value: object, digits: int = 4) -> str:
    if isinstance(value, list):
        return f"[{', '.join(brief(k, digits) for k in value[:6])}{', …' * (len(value) > 6)}]"
    return number(value, digits) if isinstance(value, float) else str(value)


def _dot_marks(xs: Floats, ys: Floats) -> Markup:
    is_crowded = len(xs) > _MANY_DOTS
    shown = _spaced(xs, ys, 2 if is_crowded else 1)
    return tag("path", d=_dot_path(xs[shown], ys[shown]), class_="dots" + " small" * is_crowded)


def _spaced(xs: Floats, ys: Floats, gap: int) -> NDArray[np.intp]:
    """Return the first dot in each cell of a grid. No outlier is lost, and a crowd stays light."""
    return np.unique(xs // gap * _HEIGHT + ys // gap, return_index=True)[1]


def _places(known: NDArray[np.bool_], xs: Floats, ys: Floats) -> str:
    """Pack where each trial is, in tenths, with zero for those that are not in the chart."""
    places = np.zeros((len(known), 2), "<u2")
    places[known] = np.rint(10 * np.column_stack([xs, ys]))
    return packed(places)


def _dots(
    across: Quantity, up: Quantity, known: NDArray[np.bool_]
) -> tuple[_Axis, _Axis, Floats, Floats]:
    x = _Axis.of(across, across.values[known], _LEFT, _RIGHT)
    y = _Axis.of(up, up.values[known], _BOTTOM, _TOP)
    places = []
    for axis, each, stride in ((x, across, 0.618034), (y, up, 0.754878)):
        values = each.values[known]
        # Dots of one label would hide each other, so they are spread, the same way every time.
        spread = (np.arange(len(values)) * stride % 1 - 0.5) * (0.3 if each.labels else 0)
        places.append(axis.place(values + spread))
    return x, y, places[0], places[1]


def _chart(x: _Axis, y: _Axis, across: str, up: str, marks: list[Markup], **data: object) -> Markup:
    grid, words = "", []
    for value, label in x.ticks():
        grid += f"M{x.place(value):.1f} {_TOP}V{_BOTTOM}"
        words.append(tag("text", label, x=f"{x.place(value):.1f}", y=_BOTTOM + 14))
    for value, label in y.ticks():
        grid += f"M{_LEFT} {y.place(value):.1f}H{_RIGHT}"
        words.append(tag("text", label, x=_LEFT - 4, y=f"{y.place(value) + 3:.1f}", class_="end"))
    words.append(tag("text", _cut(across, 48), x=(_LEFT + _RIGHT) // 2, y=_HEIGHT - 5))
    turn = f"translate(9 {(_TOP + _BOTTOM) // 2})rotate(-90)"
    words.append(tag("text", _cut(up, 28), transform=turn))
    box = f"0 0 {_WIDTH} {_HEIGHT}"
    lines = tag("path", d=grid, class_="grid")
    content = lines, marks, tag("path", class_="pick"), words
    return tag("svg", content, viewBox=box, role="img", aria_label=f"{up} by {across}", **data)


def _runs(curve: Floats) -> Iterator[slice]:
    """Yield the stretches in which a curve has values."""
    edges = np.flatnonzero(np.diff(np.isfinite(curve), prepend=False, append=False))
    return (slice(start, stop) for start, stop in edges.reshape(-1, 2))


def _points(xs: Floats, ys: Floats) -> str:
    pairs = zip(xs.tolist(), ys.tolist(), strict=True)
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in pairs) + "h0"


def _dot_path(xs: Floats, ys: Floats) -> str:
    return "".join(f"M{x:.0f} {y:.0f}h0" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def _title(quantity: Quantity) -> str:
    return f"{quantity.name} ({quantity.unit})" if quantity.unit else quantity.name


def _cut(text: str, most: int) -> str:
    """Keep the end, which is where the names of signals differ."""
    return text if len(text) <= most else "…" + text[1 - most :]
