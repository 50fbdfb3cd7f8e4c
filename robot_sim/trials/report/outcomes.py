"""The report's sections on which requirements were met, and on how the trials ended."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from robot_sim.trials.folder import TRACEBACK, TrialStatus
from robot_sim.trials.report.markup import Content, Markup, tag
from robot_sim.trials.shares import Share, percent, verdicts_of
from robot_sim.trials.tables import Job

_WHEN = {"always": "at all times", "sometime": "at some time", "end": "at the end"}

_MAX_ERRORS, _MAX_LISTED = 20, 20
_MAX_TRACEBACK = 20_000


def requirements(job: Job) -> Iterator[Content]:
    trials = job.files.judged()
    if job.files.ranking:
        yield tag("p", "These are the trials of the best design.")
    elif len(trials) < len(job.files.statuses):
        yield tag("p", "These are the finished trials, without the nominal one.")
    if failed := sum(each.outcome == "failed" for each in trials):
        note = f"The {failed} that ended with an error count as meeting no requirement."
        yield tag("p", note, class_="warning")
    verdicts = verdicts_of(trials)
    for name, share in job.shares.items():
        missed = [k for k, row in zip(trials, verdicts, strict=True) if row.get(name) is False]
        yield _requirement(name, share, trials, missed)


def _requirement(
    name: str, share: Share, trials: list[TrialStatus], missed: list[TrialStatus]
) -> Markup:
    own = [each.requirements[name] for each in trials if name in each.requirements]
    low, high = share.interval
    heading = tag("h3", name, " ", tag("small", f"must hold {_WHEN[own[0].when]}"))
    bar = (
        tag("i", class_="met", style=f"flex:{share.met}"),
        tag("i", class_="failed", style=f"flex:{share.count - share.met}"),
        tag("b", style=f"left:{low:.2%};width:{high - low:.2%}"),
    )
    stops = sum(each.stopped for each in own)
    notes = f"Met in {share}.", f" It ended {stops} trials early." if stops else None
    return tag(
        "section",
        tag("strong", percent(share.share)),
        heading,
        tag("div", bar, class_="outcomes"),
        tag("p", notes),
        tag("p", "Not met in: ", _buttons(missed)) if missed else None,
        class_="requirement",
    )


def outcomes(job: Job) -> Iterator[Content]:
    statuses, record = job.files.statuses, job.files.record
    counts = Counter[str](each.outcome for each in statuses)
    counts["incomplete"] += record.n_trial - len(statuses)
    words = {"success": "ran to the end", "failed": "failed", "incomplete": "not finished"}
    parts = (tag("i", class_=name, style=f"flex:{counts[name]}") for name in words)
    yield tag("div", parts, class_="outcomes")
    yield tag("div", ((tag("i", class_=f"key {k}"), f"{counts[k]} {words[k]} ") for k in words))
    if counts["success"] and not (record.optimizer or any(k.requirements for k in statuses)):
        yield tag("p", "The study has no requirements, so this does not show that a goal was met.")
    good = [each for each in statuses if each.outcome == "success"]
    if len({each.code for each in good}) > 1:
        yield tag("p", "These trials ran different versions of the study.", class_="warning")
    for name in record.overrides:
        if good and all(name in each.unused_overrides for each in good):
            yield tag("p", f"No trial drew the override {name}.", class_="warning")
    alike: dict[str, list[TrialStatus]] = defaultdict(list)
    for status in statuses:
        if status.outcome == "failed":  # Messages that differ only in numbers are one error.
            alike["".join(c for c in status.error or "" if not c.isdigit())].append(status)
    for group in sorted(alike.values(), key=len, reverse=True)[:_MAX_ERRORS]:
        yield _failure(job, group)
    if len(alike) > _MAX_ERRORS:
        yield tag("p", f"{len(alike) - _MAX_ERRORS} rarer errors are in the trials' folders.")


def _failure(job: Job, group: list[TrialStatus]) -> Markup:
    first, trace = group[0], ""
    with contextlib.suppress(FileNotFoundError):
        trace = (job.trial_dir(first.trial_num) / TRACEBACK).read_text("utf-8", "replace")
    return tag(
        "details",
        tag("summary", f"{len(group)} × {first.error}"),
        tag("p", "Trials: ", _buttons(group)),
        tag("p", f"The traceback of trial {first.trial_num}:"),
        tag("pre", trace[-_MAX_TRACEBACK:]),
    )


def trial_button(number: int, label: int | None = None) -> Markup:
    return tag("button", str(number if label is None else label), data_trial=number)


def _buttons(trials: Sequence[TrialStatus]) -> Content:
    rest = len(trials) - _MAX_LISTED
    listed = [(trial_button(each.trial_num), " ") for each in trials[:_MAX_LISTED]]
    return listed, f"and {rest} more" if rest > 0 else None
