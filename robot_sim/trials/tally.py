"""Following a run: its progress, its failures and job_status.json."""

import contextlib
import time
import warnings
from collections import Counter
from collections.abc import Iterable

from robot_sim.distributions.overrides import named_values
from robot_sim.errors import UnknownNameError
from robot_sim.jobs.progress import progress, say
from robot_sim.trials.folder import DRAWS, FORMAT, TRACEBACK, JobFolder, TrialStatus, write_json

_SUMMARY_SECONDS = 1.0
_MAX_FAILURES_SHOWN = 5
# Overrides that the first few trials ignore are pointed out, so that a long job can be stopped.
_TRIALS_BEFORE_WARNING = 8


class Tally:
    """The outcome of every trial in a job's folder."""

    def __init__(self, folder: JobFolder, n_trial: int, *, is_shown: bool) -> None:
        self._folder, self._n_trial, self._is_shown = folder, n_trial, is_shown
        self.outcomes: dict[int, str] = {}
        self.codes: dict[int, str] = {}
        self.has_requirements = False
        self._unused: set[str] | None = None
        self._example = 0
        for number in folder.started():
            self._note(folder.read_status(number))

    def follow(self, statuses: Iterable[TrialStatus], pending: list[int], total: int) -> None:
        """Take in the `pending` trials as they finish. `total` counts those left out, too."""
        done, failed, began = total - len(pending), 0, time.monotonic()
        for number in self.outcomes.keys() & pending:
            del self.outcomes[number]
        if done:
            self._say(f"{done} of {total} trials are in {self._folder.root} already.")
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._write_summary)
            is_shown = self._is_shown and pending
            show = cleanup.enter_context(progress(total, done, "trials")) if is_shown else None
            written, count = 0.0, 0
            for count, status in enumerate(statuses, 1):
                self._note(status)
                if status.outcome == "failed" and (failed := failed + 1) <= _MAX_FAILURES_SHOWN:
                    trace = self._folder.trial(status.trial_num) / TRACEBACK
                    self._say(f"Trial {status.trial_num} failed: {status.error}\n  See {trace}")
                if count - failed == _TRIALS_BEFORE_WARNING:
                    self._warn_of_unused_overrides()
                if show:
                    show(done + count, f"({failed} failed)" if failed else "")
                if time.monotonic() - written > _SUMMARY_SECONDS:
                    self._write_summary()
                    written = time.monotonic()
        self._warn_of_unused_overrides()
        if pending:
            self._say(
                f"{done + count - failed} of {total} trials succeeded"
                + (f" and {failed} failed; the same run tries those again" if failed else "")
                + f". {count} ran in {time.monotonic() - began:.1f} s."
            )

    def _note(self, status: TrialStatus) -> None:
        self.outcomes[status.trial_num] = status.outcome
        self.has_requirements |= bool(status.requirements)
        if status.outcome == "success":
            self.codes[status.trial_num], self._example = status.code, status.trial_num
            unused = set(status.unused_overrides)
            self._unused = unused if self._unused is None else self._unused & unused

    def _warn_of_unused_overrides(self) -> None:
        if not self._unused:
            return
        unused, self._unused = sorted(self._unused), set()
        drawn = named_values(self._folder.trial(self._example) / DRAWS).keys() - unused
        for name in unused:
            unknown = UnknownNameError.among("trial has drawn", name, sorted(drawn))
            warnings.warn(f"An override may have no effect. {unknown}", stacklevel=4)

    def _write_summary(self) -> None:
        counts = Counter(self.outcomes.values())
        summary = {
            "format": FORMAT,
            "n_trial": self._n_trial,
            "success": counts["success"],
            "failed": counts["failed"],
            "incomplete": self._n_trial - counts["success"] - counts["failed"],
            "failed_trials": sorted(n for n, each in self.outcomes.items() if each == "failed"),
        }
        write_json(self._folder.summary, summary)

    def _say(self, message: str) -> None:
        if self._is_shown:
            say(message)
