"""Line charts as SVG, so that the examples need no plotting library."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import ArrayLike

WIDTH, HEIGHT = 440, 300
LEFT, RIGHT, TOP, BOTTOM = 64, 420, 36, 250
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")


class Chart(NamedTuple):
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]]
    """The x and y of each line, by the name in the legend."""
    dashed: Sequence[str] = ()


def save(path: str, *charts: Chart) -> None:
    """Write the charts side by side."""
    panels = [
        f'<g transform="translate({WIDTH * index})">\n{draw(chart)}\n</g>'
        for index, chart in enumerate(charts)
    ]
    Path(path).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(charts)}" height="{HEIGHT}" '
        'font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(panels) + "\n</svg>\n",
        encoding="utf-8",
    )
    print(f"Wrote {path}")


def draw(chart: Chart) -> str:
    x_ticks, y_ticks = (
        ticks(np.concatenate(each)) for each in zip(*chart.lines.values(), strict=True)
    )

    def place(x: ArrayLike, y: ArrayLike) -> str:
        across = np.interp(x, x_ticks[[0, -1]], (LEFT, RIGHT))
        down = np.interp(y, y_ticks[[0, -1]], (BOTTOM, TOP))
        return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, down, strict=True))

    parts = [text((LEFT + RIGHT) / 2, BOTTOM + 38, chart.x_label)]
    parts += [f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) / 2, 18, chart.y_label)}</g>']
    for tick, x in zip(x_ticks, np.linspace(LEFT, RIGHT, len(x_ticks)), strict=True):
        parts += [f'<path d="M{x:.1f} {TOP}V{BOTTOM}" stroke="#ddd"/>']
        parts += [text(x, BOTTOM + 17, f"{tick:g}")]
    for tick, y in zip(y_ticks, np.linspace(BOTTOM, TOP, len(y_ticks)), strict=True):
        parts += [f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#ddd"/>']
        parts += [text(LEFT - 6, y + 4, f"{tick:g}", "end")]
    for index, (name, (x, y)) in enumerate(chart.lines.items()):
        dashes = "5 5" if name in chart.dashed else "none"
        pen = f'fill="none" stroke="{COLOURS[index]}" stroke-width="2" stroke-dasharray="{dashes}"'
        parts += [f'<polyline points="{place(x, y)}" {pen}/>']
        if name:
            start = LEFT + index * (RIGHT - LEFT) // len(chart.lines)
            parts += [f'<path d="M{start} 18h25" {pen}/>', text(start + 30, 22, name, "start")]
    return "\n".join(parts)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def ticks(values: np.ndarray) -> np.ndarray:
    """Return a handful of round numbers that span the values."""
    rough = (np.ptp(values) or 1.0) / 6
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[steps >= rough][0]
    first = np.floor(values.min() / step + 0.01)
    return step * np.arange(first, max(np.ceil(values.max() / step - 0.01), first + 1) + 1) + 0.0
