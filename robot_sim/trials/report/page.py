"""Putting the report together."""

import dataclasses
import json
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from robot_sim.core.paths import write_atomically
from robot_sim.errors import InvalidValueError
from robot_sim.trials.folder import TRACEBACK, TrialStatus
from robot_sim.trials.report import charts
from robot_sim.trials.report.drivers import Quantity, are_alike, drivers_of, quantity
from robot_sim.trials.report.envelopes import (
    MAX_SAMPLED_TRIALS,
    MAX_SIGNALS,
    Envelope,
    envelopes,
)
from robot_sim.trials.report.markup import Content, Markup, table, tag
from robot_sim.trials.report.results import figure, result_card, summary
from robot_sim.trials.tables import Job

# Even if text did turn into markup, it could run nothing and fetch nothing.
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "style-src 'unsafe-inline'\">"
)
_MAX_ERRORS, _MAX_LISTED, _MAX_STAND_INS, _MAX_OPEN = 20, 30, 4, 24
_MAX_TRACEBACK = 20_000
_ROUNDING = 1e-12
_DRAW_HEADINGS = ("Name", "From", "Unit", "Nominal", "Lowest", "Median", "Highest")
_SAMPLINGS = {"random": "random", "latin_hypercube": "Latin hypercube", "sobol": "Sobol"}


def write_report(
    workdir: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    signals: Iterable[str] | None = None,
) -> Path:
    """Write a job's outcomes, results, their drivers and signal envelopes as one HTML page.

    Args:
        out: An .html file; by default report.html in `workdir`. Its path is returned.
        signals: Plot only these, by name or by patterns such as "Bodies/*".
    """
    job = Job(workdir, signals)
    path = job.files.folder.report if out is None else Path(out).expanduser().absolute()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InvalidValueError(f"The report is a web page, so end its name in .html; got {path}.")
    style = Markup(Path(__file__).with_suffix(".css").read_text())
    with np.errstate(over="ignore", invalid="ignore"):  # of a trial whose values have blown up
        body = tag("body", _Report(job).sections())
    head = tag("head", _HEAD, tag("title", f"Trials: {job.workdir.name}"), tag("style", style))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, f"<!doctype html>\n{tag('html', head, body, lang='en')}\n".encode())
    except OSError as error:
        raise InvalidValueError(
            f"Cannot write {path}: {error.strerror}. Choose another file with --out."
        ) from None
    return path


class _Report:
    """Its quantities have a value for every trial, of which the first is the nominal one."""

    def __init__(self, job: Job) -> None:
        self._job, self._record, self._statuses = job, job.files.record, job.files.statuses
        self._draws = _quantities(job.draws)
        self._varied = [each for each in map(_of_random_trials, self._draws) if each.varies]
        self._envelopes, self._signals = envelopes(job.files.telemetry_files(), job.files.wants)
        job.files.check_signals(self._signals)

    def sections(self) -> Iterator[Content]:
        record = self._record
        yield tag("h1", self._job.workdir.name)
        sampling = _SAMPLINGS[record.sampling]
        yield tag("p", f"{record.n_trial} trials, seed {record.seed}, {sampling} sampling")
        for title, content in (
            ("Outcomes", self._outcomes()),
            ("Results and what drives them", self._results()),
            ("Signals", self._signal_groups()),
            ("Draws", self._draw_table()),
            ("Job", self._settings()),
        ):
            yield tag("h2", title), content

    def _outcomes(self) -> Iterator[Content]:
        counts = Counter[str](each.outcome for each in self._statuses)
        words = {"success": "succeeded", "failed": "failed", "incomplete": "not finished"}
        parts = (tag("i", class_=name, style=f"flex:{counts[name]}") for name in words)
        yield tag("div", parts, class_="outcomes")
        keys = (
            (tag("i", class_=f"key {name}"), f"{counts[name]} {words[name]} ") for name in words
        )
        yield tag("div", keys)
        good = [each for each in self._statuses if each.outcome == "success"]
        if len({each.code for each in good}) > 1:
            yield tag("p", "These trials ran different versions of the study.", class_="warning")
        for name in self._record.overrides:
            if good and all(name in each.unused_overrides for each in good):
                yield tag("p", f"No trial drew the override {name}.", class_="warning")
        alike: dict[str, list[TrialStatus]] = defaultdict(list)
        for status in self._statuses:
            if status.outcome == "failed":  # Messages that differ only in numbers are one error.
                alike["".join(c for c in status.error or "" if not c.isdigit())].append(status)
        for group in sorted(alike.values(), key=len, reverse=True)[:_MAX_ERRORS]:
            yield self._failure(group)
        if len(alike) > _MAX_ERRORS:
            yield tag("p", f"{len(alike) - _MAX_ERRORS} rarer errors are in the trials' folders.")

    def _failure(self, group: list[TrialStatus]) -> Markup:
        first, numbers = group[0], ", ".join(str(each.trial_num) for each in group[:_MAX_LISTED])
        path = self._job.trial_dir(first.trial_num) / TRACEBACK
        trace = path.read_text("utf-8", "replace")[-_MAX_TRACEBACK:] if path.is_file() else ""
        more = ", …" if len(group) > _MAX_LISTED else ""
        where = tag("p", f"Trials: {numbers}{more}. The traceback of trial {first.trial_num}:")
        return tag(
            "details", tag("summary", f"{len(group)} × {first.error}"), where, tag("pre", trace)
        )

    def _results(self) -> Iterator[Content]:
        results = _quantities(self._job.results)
        yield tag(
            "p",
            "A draw's share is how much of the variance of a result's ranks it explains, beyond "
            "the draws above it. Only those that stand out from chance are listed. Dots are "
            "trials, and blue lines join means. The nominal trial is dashed, and takes no part in "
            "statistics.",
        )
        if not results and (results := self._stand_ins()):
            yield tag("p", "The study calls no record_result, so these are signals' last values.")
        elif not results:
            yield tag("p", "There are none. Call mojo_model.record_result(name, value) in a trial.")
        failed = [{"success": False, "failed": True}.get(each.outcome) for each in self._statuses]
        if (failures := quantity("The trial failed", "", failed)) and failures.varies:
            results.append(failures)
        for result in results:
            yield result_card(_of_random_trials(result), result.values[0], self._varied)

    def _stand_ins(self) -> list[Quantity]:
        """Return the signals' last values that the draws explain best, without near copies."""

        def explained(last: Quantity) -> float:
            drivers = drivers_of(_of_random_trials(last), self._varied, 2)
            return sum(each.share for each in drivers if each.is_clear)

        lasts = [self._last_value(each) for each in self._envelopes if not _is_flat(each)]
        chosen: list[Quantity] = []
        for last in sorted((each for each in lasts if each.varies), key=explained, reverse=True):
            if len(chosen) < _MAX_STAND_INS and not any(are_alike(last, q) for q in chosen):
                chosen.append(last)
        return chosen

    def _last_value(self, envelope: Envelope) -> Quantity:
        values = [envelope.last.get(each.trial_num, math.nan) for each in self._statuses]
        return Quantity(envelope.name, envelope.unit, np.array(values))

    def _signal_groups(self) -> Iterator[Content]:
        if not self._envelopes:
            yield tag("p", "No trial that succeeded has recorded a signal.")
            return
        yield tag(
            "p",
            "Pale: the extremes of all trials that succeeded. Darker: 5% to 95%. Solid: the "
            "median. Dashed: the nominal trial. A trial counts only for as long as it ran.",
        )
        if sum(each.outcome == "success" for each in self._statuses[1:]) > MAX_SAMPLED_TRIALS:
            yield tag("p", f"Percentiles are of the first {MAX_SAMPLED_TRIALS} trials.")
        if (wanted := sum(map(self._job.files.wants, self._signals))) > MAX_SIGNALS:
            note = f"These are the first {MAX_SIGNALS} of {wanted} signals. Choose with --signal."
            yield tag("p", note, class_="warning")
        groups: dict[str, list[Envelope]] = defaultdict(list)
        for envelope in self._envelopes:
            groups["/".join(envelope.name.partition(":")[0].split("/")[:2])].append(envelope)
        room = _MAX_OPEN
        for title, members in groups.items():
            figures = [self._signal(each) for each in members if not _is_flat(each)]
            flat = ", ".join(_constant(each, title) for each in members if _is_flat(each))
            content = tag("div", figures, class_="charts"), flat and tag("p", f"Constant: {flat}")
            yield tag("details", tag("summary", title), content, open="" if room > 0 else None)
            room -= len(figures)

    def _signal(self, envelope: Envelope) -> Markup:
        last, note = _of_random_trials(self._last_value(envelope)), ""
        drivers = drivers_of(last, self._varied, 2) if last.varies else []
        if clear := [f"{each.draw.name} {each.share:.0%}" for each in drivers if each.is_clear]:
            note = f"Last value: {', '.join(clear)}"
        return figure(envelope.name, note, charts.envelope_chart(envelope))

    def _draw_table(self) -> Content:
        if not self._draws:
            return tag("p", "Nothing was drawn.")
        sources: dict[str, str] = {}
        for entries in self._job.files.draw_entries:
            for name in entries.keys() - sources.keys():
                is_fixed = name in self._record.overrides
                sources[name] = "override" if is_fixed else _law(entries[name].get("distribution"))
        rows = (
            (
                each.name,
                sources.get(each.name, sources.get(each.name.rpartition("[")[0])),
                each.unit,
                *_statistics(each),
            )
            for each in self._draws
        )
        return tag("section", table(_DRAW_HEADINGS, rows))

    def _settings(self) -> Markup:
        rows = [
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)[:300])
            for name, value in (self._record.study | self._record.versions).items()
            if value
        ]
        if seconds := [sum(each.seconds.values()) for each in self._statuses if each.seconds]:
            rows.append(("median trial", f"{np.median(seconds):.3g} s"))
        return tag("section", table((), rows))


def _quantities(columns: Any) -> list[Quantity]:
    found = (
        quantity(field.name, field.metadata[b"unit"].decode(), column.to_pylist())
        for field, column in list(zip(columns.schema, columns.columns, strict=True))[1:]
    )
    return [each for each in found if each is not None]


def _of_random_trials(each: Quantity) -> Quantity:
    return dataclasses.replace(each, values=each.values[1:])


def _statistics(draw: Quantity) -> list[Content]:
    nominal, values = draw.values[0], draw.values[1:][np.isfinite(draw.values[1:])]
    if draw.labels:
        counts = tag("td", summary(_of_random_trials(draw), math.nan), colspan=3)
        return [draw.labels[int(nominal)] if math.isfinite(nominal) else "", counts]
    spread: list[float] = np.percentile(values, [0, 50, 100]).tolist() if len(values) else []
    return [charts.number(each) if math.isfinite(each) else "" for each in (nominal, *spread)]


def _is_flat(envelope: Envelope) -> bool:
    """Return whether a signal has no values, or moves by no more than rounding errors."""
    low, high = np.fmin.reduce(envelope.lowest), np.fmax.reduce(envelope.highest)
    return not high - low > _ROUNDING * max(abs(high), 1)


def _constant(envelope: Envelope, group: str) -> str:
    value = np.fmax.reduce(envelope.highest)
    name = envelope.name.removeprefix(group).lstrip("/:") or envelope.name
    return f"{name} = {charts.number(value if not abs(value) < _ROUNDING else 0)}"


def _law(distribution: dict[str, Any] | None) -> str:
    fields = dict(distribution or {})
    kind = fields.pop("kind", "").removesuffix("Distribution")
    if "choices" in fields:
        fields = {"values": fields["choices"].get("values")}
    skipped = ("name", "nominal", "unit")
    listed = ", ".join(
        f"{name}={_brief(each)}" for name, each in fields.items() if name not in skipped
    )
    return f"{kind}({listed})" if kind else ""


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value[:6]))}{', …' * (len(value) > 6)}]"
    return charts.number(value) if isinstance(value, float) else str(value)
