"""What page.js needs to show the trial that the reader picks."""

import json
import shlex
from pathlib import Path
from typing import Any

from robot_sim.trials.folder import DRAWS, TrialStatus
from robot_sim.trials.report import charts
from robot_sim.trials.report.curves import Curves
from robot_sim.trials.report.envelopes import POINTS
from robot_sim.trials.report.markup import Content, Markup, tag
from robot_sim.trials.tables import Job

SCRIPT = Markup(Path(__file__).with_name("page.js").read_text())

# No path or argument can hold a NUL, so these cannot be mistaken for a user's text.
_NUMBER, _PADDED = "\0n", "\0p"


def picker(job: Job, curves: Curves) -> Content:
    statuses = job.files.statuses
    names = dict.fromkeys(name for each in statuses for name in each.requirements)
    verdicts = [[name, "", [_verdict(each, name) for each in statuses]] for name in names]
    content = {
        "numbers": [each.trial_num for each in statuses],
        "outcomes": [_outcome(job, each) for each in statuses],
        "tables": {
            "Requirements": verdicts,
            "Draws": _columns(job.draws),
            "Results": _columns(job.results),
        },
        "command": _command(job),
        "plot": charts.PLOT,
        "points": POINTS,
        "blocks": curves.blocks,
    }
    # Without "<", nothing in it can end the element.
    text = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    field = tag("label", "Trial ", Markup('<input type="number" min="0" id="number">'))
    return (
        tag("aside", field, tag("button", "Clear", id="clear"), tag("div", id="picked")),
        tag("script", Markup(text), type="application/json", id="trials"),
        tag("script", SCRIPT),
    )


def _columns(table: Any) -> list[tuple[str, str, list[str | None]]]:
    return [
        (
            field.name,
            field.metadata[b"unit"].decode(),
            [None if each is None else charts.brief(each, 6) for each in column.to_pylist()],
        )
        for field, column in list(zip(table.schema, table.columns, strict=True))[1:]
    ]


def _outcome(job: Job, status: TrialStatus) -> str:
    words = {"success": "", "failed": f"Failed: {status.error}", "incomplete": "Not finished."}
    if (repeats := job.files.record.repeats) is None:
        return words[status.outcome]
    return f"Design {status.trial_num // repeats}. {words[status.outcome]}"


def _verdict(status: TrialStatus, name: str) -> str | None:
    if (verdict := status.requirements.get(name)) is None:
        return None
    is_event = verdict.time is not None and verdict.when != "end"
    if is_event and verdict.met == (verdict.when == "sometime"):
        return f"{'met' if verdict.met else 'broken'} at {verdict.time:g} s"
    return "met" if verdict.met else "not met"


def _command(job: Job) -> str:
    """Return what runs one trial again, in a folder of its own and where a debugger works."""
    record, root = job.files.record, job.workdir
    draws, again = f"{root}/trials/trial_{_PADDED}/{DRAWS}", f"{root}-trial-{_NUMBER}"
    if record.command is None:
        config = "MonteCarloConfig(n_proc=0)"
        if record.optimizer:
            config = f"OptimizerConfig(n_proc=0, evals_per_trial={record.repeats})"
        return (
            "# No command line can name this study's functions and arguments. In its script:\n"
            f"runner.seed, runner.workdir = {record.seed}, {again!r}\n"
            f"runner.config = mojo.{config}\n"
            f"runner.run({draws!r}, clean_workdir=True, trial_nums=[{_NUMBER}])"
        ).replace("\\x00", "\0")
    words = ["robot-sim", "trials", "run", *record.command.words, f"--seed={record.seed}"]
    if record.sampling != "random":
        words += [f"--sampling={record.sampling}", f"--n-trial={record.spread().strata + 1}"]
    if search := record.optimizer:  # so that it has both its own number and its design's draws
        words += [f"--optimize={search.direction}", f"--evals-per-trial={search.evals_per_trial}"]
    # Otherwise the seed will do, which is better: a crash in `generate` leaves no draws.
    if record.overrides or record.optimizer:
        words += ["--overrides", draws]
    words += ["--n-proc=0", "--clean-workdir", "--workdir", again]
    return f"cd {shlex.quote(record.command.folder)} && {shlex.join(words)} --trial-num={_NUMBER}"
