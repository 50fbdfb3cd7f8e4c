"""Putting the report together."""

import base64
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from robot_sim.core.paths import write_atomically
from robot_sim.distributions.draws import NOMINAL_TRIAL
from robot_sim.errors import InvalidValueError
from robot_sim.trials.folder import JobFolder
from robot_sim.trials.report.draws import draw_table
from robot_sim.trials.report.drivers import Quantity, quantity
from robot_sim.trials.report.markup import Content, Markup, table, tag
from robot_sim.trials.report.optimization import optimization
from robot_sim.trials.report.outcomes import outcomes, requirements
from robot_sim.trials.report.picker import SCRIPT, picker
from robot_sim.trials.report.results import result_card
from robot_sim.trials.report.signals import Signals
from robot_sim.trials.shares import warning_of_stops
from robot_sim.trials.tables import Job

# Even if text did turn into markup, it could fetch nothing, and run no script but ours.
_DIGEST = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    f"style-src 'unsafe-inline'; script-src 'sha256-{_DIGEST}'\">"
)
_SAMPLINGS = {"random": "random", "latin_hypercube": "Latin hypercube", "sobol": "Sobol"}


def write_report(
    workdir: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    signals: Iterable[str] | None = None,
) -> Path:
    """Write a job's requirements, results and signals as one HTML page. It may still be running.

    Args:
        workdir: The job's folder.
        out: The `.html` file to write. The default is `report.html` in `workdir`.
        signals: Plot only these signals, given as names or as patterns such as `"Bodies/*"`.

    Returns:
        The absolute path of the page.

    Raises:
        InvalidValueError: The folder holds no job, or the page cannot be written.
        UnknownNameError: A pattern matches no signal.
    """
    folder = JobFolder(workdir)
    size = folder.read_record().n_trial
    job = Job(workdir, signals, [NOMINAL_TRIAL, *(k for k in folder.started() if k < size)])
    path = folder.report if out is None else Path(out).expanduser().absolute()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InvalidValueError(f"The report is a web page, so end its name in .html; got {path}.")
    style = Markup(Path(__file__).with_suffix(".css").read_text())
    with np.errstate(over="ignore", invalid="ignore"):  # of a trial whose values have blown up
        body = tag("body", _Report(job).content())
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
    """Its quantities have a value for every trial that has begun. The first is the nominal one."""

    def __init__(self, job: Job) -> None:
        self._job, self._record, self._statuses = job, job.files.record, job.files.statuses
        self._draws = _quantities(job.draws)
        self._varied = [each for k in self._draws if (each := k.of_random_trials()).varies]
        self._signals = Signals(job.files, self._varied)

    def content(self) -> Content:
        return tag("main", self._sections()), picker(self._job, self._signals.curves)

    def _sections(self) -> Iterator[Content]:
        job, record = self._job, self._record
        yield tag("h1", job.workdir.name)
        sampling = _SAMPLINGS[record.sampling]
        yield tag("p", f"{record.n_trial} trials, seed {record.seed}, {sampling} sampling")
        if (done := sum(each.outcome != "incomplete" for each in self._statuses)) < record.n_trial:
            note = f"Only {done} of them had finished when this page was made."
            yield tag("p", note, class_="warning")
        if warning := warning_of_stops(self._statuses):
            yield tag("p", warning, class_="warning")
        for title, content in (
            ("Requirements", requirements(job) if job.shares else None),
            (
                "Optimisation",
                optimization(job.files, record.optimizer) if record.optimizer else None,
            ),
            ("Outcomes", outcomes(job)),
            ("Results and what drives them", self._results()),
            ("Signals", self._signals.section()),
            ("Draws", draw_table(job.files, self._draws)),
            ("Job", self._settings()),
        ):
            if content is not None:
                yield tag("h2", title), content

    def _results(self) -> Iterator[Content]:
        results = _quantities(self._job.results)
        verdicts = [each for each in _quantities(self._job.requirements) if each.varies]
        yield tag(
            "p",
            "Each table lists the random parameters that have a statistically significant effect "
            "on a result, strongest first. The percentage is how much of the result's variation "
            "a parameter explains after the stronger ones, measured on ranks so that outliers do "
            "not dominate. In the plots, each dot is a trial, and the blue line follows the mean. "
            "The nominal trial is the dashed line, and is left out of the statistics.",
        )
        if self._record.optimizer:
            yield tag(
                "p",
                "These are the trials of all designs, and the first is shown as the nominal one. "
                "They are not a random sample, so the percentages and intervals are only a guide.",
                class_="warning",
            )
        if not results and (results := self._signals.stand_ins()):
            yield tag("p", "No trial recorded a result, so these are the signals' final values.")
        elif not results and not verdicts:
            yield tag("p", "There are none. Call mojo_model.record_result(name, value) in a trial.")
        failed = [{"success": False, "failed": True}.get(each.outcome) for each in self._statuses]
        if (failures := quantity("The trial failed", "", failed)) and failures.varies:
            results.append(failures)
        for result in verdicts + results:
            yield result_card(result.of_random_trials(), result.values[0], self._varied)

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
