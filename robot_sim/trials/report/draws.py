"""The report's table of what was drawn, and from what."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from robot_sim.trials.report import charts
from robot_sim.trials.report.drivers import Quantity
from robot_sim.trials.report.markup import Content, table, tag
from robot_sim.trials.report.results import summary
from robot_sim.trials.tables import JobFiles

_HEADINGS = ("Name", "From", "Unit", "Nominal", "Lowest", "Median", "Highest")


def draw_table(files: JobFiles, draws: Sequence[Quantity]) -> Content:
    if not draws:
        return tag("p", "Nothing was drawn.")
    sources: dict[str, str] = {}
    for entries in files.draw_entries:
        for name in entries.keys() - sources.keys():
            is_fixed = name in files.record.overrides
            sources[name] = "override" if is_fixed else _law(entries[name].get("distribution"))
    rows = (
        (
            each.name,
            sources.get(each.name, sources.get(each.name.rpartition("[")[0])),
            each.unit,
            *_statistics(each),
        )
        for each in draws
    )
    return tag("section", table(_HEADINGS, rows))


def _statistics(draw: Quantity) -> list[Content]:
    nominal, values = draw.values[0], draw.values[1:][np.isfinite(draw.values[1:])]
    if draw.labels:
        counts = tag("td", summary(draw.of_random_trials(), math.nan), colspan=3)
        return [draw.labels[int(nominal)] if math.isfinite(nominal) else "", counts]
    spread: list[float] = np.percentile(values, [0, 50, 100]).tolist() if len(values) else []
    return [charts.number(each) if math.isfinite(each) else "" for each in (nominal, *spread)]


def _law(distribution: dict[str, Any] | None) -> str:
    fields = dict(distribution or {})
    kind = fields.pop("kind", "").removesuffix("Distribution")
    if isinstance(fields.get("choices"), dict):
        fields = {"values": fields["choices"].get("values")}
    skipped = ("name", "nominal", "stored_value", "unit")
    listed = ", ".join(
        f"{k}={charts.brief(each)}" for k, each in fields.items() if k not in skipped
    )
    return f"{kind}({listed})" if kind else ""
