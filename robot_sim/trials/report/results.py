"""The report's section on results, and the draws that drive them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robot_sim.trials.report import charts
from robot_sim.trials.report.charts import number
from robot_sim.trials.report.drivers import FEWEST_TRIALS, Driver, Quantity, drivers_of
from robot_sim.trials.report.markup import Content, Markup, table, tag
from robot_sim.trials.shares import Share

_MAX_PLOTTED, _MAX_COUNTED = 4, 8
_DIRECTIONS = {1: "rises as it increases", -1: "falls as it increases", 0: ""}


def result_card(result: Quantity, nominal: float, draws: Sequence[Quantity]) -> Markup:
    """`result` and `draws` hold the random trials alone."""
    heading = tag("h3", result.name), tag("p", summary(result, nominal))
    if not result.varies:
        return tag("section", heading)
    ranked = drivers_of(result, draws)
    clear = [each for each in ranked if each.is_clear]
    if clear:
        verdict: Content = table(("Parameter", "Explains", "", "The result"), map(_row, clear))
    elif ranked:
        verdict = tag("p", "No parameter has a significant effect. These come closest:")
    else:
        verdict = tag("p", f"This analysis needs {FEWEST_TRIALS} trials whose parameters vary.")
    figures = []
    for driver in clear[:_MAX_PLOTTED] or ranked[:2]:
        figures.append(figure(f"By {driver.draw.name}", None, charts.scatter(driver.draw, result)))
    if len(clear) > 1 and result.is_ordered:
        chart, legend = charts.pair_map(clear[0].draw, clear[1].draw, result)
        figures.append(figure(["By both: ", legend], None, chart))
    figures.append(figure("Histogram", None, charts.histogram(result, nominal)))
    return tag("section", heading, verdict, tag("div", figures, class_="charts"))


def figure(title: Content, note: str | None, chart: Markup) -> Markup:
    return tag(
        "figure", tag("figcaption", title, None if note is None else tag("small", note)), chart
    )


def summary(quantity: Quantity, nominal: float) -> str:
    values = quantity.values[np.isfinite(quantity.values)]
    parts = list(_description(quantity, values)) if len(values) else []
    if math.isfinite(nominal):
        parts.append(f"nominal {_shown(quantity, nominal)}")
    return "; ".join(parts) or "no values"


def _shown(quantity: Quantity, value: float) -> str:
    if quantity.labels:
        return quantity.labels[int(value)]
    return f"{number(value)} {quantity.unit}".rstrip()


def _description(quantity: Quantity, values: np.ndarray) -> Iterator[str]:
    count = len(values)
    if quantity.labels == ("no", "yes"):
        yield f"yes in {Share(int(values.sum()), count)}"
    elif quantity.labels:
        counts = np.bincount(values.astype(int))
        common = [k for k in np.argsort(-counts, kind="stable") if counts[k]]
        listed = ", ".join(f"{quantity.labels[k]} ({counts[k]})" for k in common[:_MAX_COUNTED])
        yield listed + (", …" if len(common) > _MAX_COUNTED else "")
    elif not quantity.varies:
        yield _shown(quantity, values[0]) + (f" in all {count} trials" if count > 1 else "")
    else:
        least, low, median, high, most = np.percentile(values, [0, 5, 50, 95, 100])
        yield f"mean {_shown(quantity, values.mean())} in {count} trials"
        yield f"standard deviation {number(values.std(ddof=1))}"
        yield f"median {number(median)}"
        yield f"90% lie in {number(low)} to {number(high)}"
        yield f"range {number(least)} to {number(most)}"


def _row(driver: Driver) -> list[Content]:
    meter = tag("span", tag("i", style=f"width:{driver.share:.0%}"), class_="meter")
    direction = _DIRECTIONS[driver.direction]
    if driver.draw.labels and driver.direction:
        direction = f"is higher with {driver.draw.labels[driver.direction > 0]}"
    return [driver.draw.name, f"{driver.share:.0%}", meter, direction or "depends on it"]
