"""The report's section on signals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from robot_sim.trials.folder import TrialStatus
from robot_sim.trials.report import charts
from robot_sim.trials.report.drivers import ROUNDING, Quantity, are_alike, drivers_of
from robot_sim.trials.report.envelopes import MAX_SAMPLED_TRIALS, MAX_SIGNALS, Envelope, envelopes
from robot_sim.trials.report.markup import Content, Markup, tag
from robot_sim.trials.report.results import figure
from robot_sim.trials.tables import JobFiles

_MAX_STAND_INS, _MAX_OPEN = 4, 24


class Signals:
    """`draws` are those that vary, in the random trials."""

    def __init__(self, files: JobFiles, draws: Sequence[Quantity]) -> None:
        self._files, self._draws = files, draws
        paths = dict(files.telemetry_files())
        # If the page has no room for every trial's curves, those that missed something come first.
        ordered = sorted(enumerate(files.statuses), key=lambda pair: _is_plain(pair[1]))
        recorded = [(row, each) for row, each in ordered if each.trial_num in paths]
        self._rows = [row for row, each in recorded if each.outcome == "success"]
        good, failed = (
            [
                (each.trial_num, paths[each.trial_num])
                for _, each in recorded
                if each.outcome == kind
            ]
            for kind in ("success", "failed")
        )
        self._envelopes, self._names, self.curves = envelopes(good, files.wants, failed)
        files.check_signals(self._names)

    def stand_ins(self) -> list[Quantity]:
        """Return the signals' last values that the draws explain best, without near copies."""

        def explained(last: Quantity) -> float:
            drivers = drivers_of(last.of_random_trials(), self._draws, 2)
            return sum(each.share for each in drivers if each.is_clear)

        lasts = [self._last_value(each) for each in self._envelopes if not each.is_flat]
        chosen: list[Quantity] = []
        for last in sorted((each for each in lasts if each.varies), key=explained, reverse=True):
            if len(chosen) < _MAX_STAND_INS and not any(are_alike(last, q) for q in chosen):
                chosen.append(last)
        return chosen

    def section(self) -> Iterator[Content]:
        if not self._envelopes:
            yield tag("p", "No trial that succeeded has recorded a signal.")
            return
        yield tag(
            "p",
            "The pale band covers all trials that succeeded, and the darker band covers the 5th to "
            "95th percentiles. The solid line is the median, the dashed line is the nominal trial, "
            "and the pink line is the trial that you pick. Each trial counts only until it ended.",
            id="signals",
        )
        if len(self._rows) > MAX_SAMPLED_TRIALS + 1:
            yield tag("p", f"Percentiles are of the first {MAX_SAMPLED_TRIALS} trials.")
        if (wanted := sum(map(self._files.wants, self._names))) > MAX_SIGNALS:
            note = f"These are the first {MAX_SIGNALS} of {wanted} signals. Choose with --signal."
            yield tag("p", note, class_="warning")
        if left_out := self.curves.left_out:
            note = f"The page has no room for the curves of {left_out} trials."
            yield tag("p", note, " Choose fewer with --signal.", class_="warning")
        groups: dict[str, dict[int, Envelope]] = defaultdict(dict)
        for place, envelope in enumerate(self._envelopes):
            groups["/".join(envelope.name.partition(":")[0].split("/")[:2])][place] = envelope
        room = _MAX_OPEN
        for title, members in groups.items():
            figures = [self._figure(*pair) for pair in members.items() if not pair[1].is_flat]
            flat = ", ".join(_constant(each, title) for each in members.values() if each.is_flat)
            content = tag("div", figures, class_="charts"), flat and tag("p", f"Constant: {flat}")
            yield tag("details", tag("summary", title), content, open="" if room > 0 else None)
            room -= len(figures)

    def _last_value(self, envelope: Envelope) -> Quantity:
        values = np.full(len(self._files.statuses), np.nan)
        values[self._rows] = envelope.last
        return Quantity(envelope.name, envelope.unit, values)

    def _figure(self, place: int, envelope: Envelope) -> Markup:
        last, note = self._last_value(envelope).of_random_trials(), ""
        drivers = drivers_of(last, self._draws, 2) if last.varies else []
        if clear := [f"{each.draw.name} {each.share:.0%}" for each in drivers if each.is_clear]:
            note = f"The final value depends on: {', '.join(clear)}"
        return figure(envelope.name, note, charts.envelope_chart(envelope, place))


def _is_plain(status: TrialStatus) -> bool:
    return bool(status.trial_num) and all(each.met for each in status.requirements.values())


def _constant(envelope: Envelope, group: str) -> str:
    value = np.fmax.reduce(envelope.highest)
    name = envelope.name.removeprefix(group).lstrip("/:") or envelope.name
    return f"{name} = {charts.number(value if not abs(value) < ROUNDING else 0)}"
