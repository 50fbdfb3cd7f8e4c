"""The designs of an optimisation. Each is a run of consecutive trials, one for each repeat."""

import itertools
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from robot_sim.distributions.draws import NOMINAL_TRIAL
from robot_sim.errors import InvalidValueError
from robot_sim.trials.folder import STATUS, Optimizer, TrialStatus

OBJECTIVE = "objective"
"""The result under which a trial keeps what the objective returned."""


@dataclass(frozen=True)
class Design:
    number: int
    trials: list[TrialStatus]
    """Those that have finished."""
    repeats: int

    @property
    def variables(self) -> dict[str, dict[str, Any]]:
        """The fields of each variable that the trials asked for, and its "value"."""
        return {name: each for trial in self.trials for name, each in trial.design.items()}

    @property
    def values(self) -> dict[str, Any]:
        return {name: each["value"] for name, each in self.variables.items()}

    @property
    def objective(self) -> float | None:
        """The mean over the repeats, if every one of them has succeeded."""
        return statistics.fmean(scores) if (scores := self._scores()) else None

    @property
    def standard_error(self) -> float | None:
        scores = self._scores()
        return statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None

    def _scores(self) -> list[Any]:
        scores = [_score(each) for each in self.trials if each.outcome == "success"]
        return scores if len(scores) == self.repeats else []


def _score(trial: TrialStatus) -> float:
    score = trial.results.get(OBJECTIVE)
    if not (isinstance(score, float) and math.isfinite(score)):
        raise InvalidValueError(
            f"The {STATUS} of trial {trial.trial_num} has no valid objective. Delete that "
            "trial's folder, and run the job again."
        )
    return score


def draws_of(trial: int, repeats: int | None) -> int:
    """Return the trial of a plain job whose draws a trial takes.

    Every design gets the same ones, so that no design wins by a lucky draw.
    """
    if repeats is None:
        return trial
    return NOMINAL_TRIAL if repeats == 1 else 1 + trial % repeats


def designs_of(statuses: Iterable[TrialStatus], repeats: int) -> list[Design]:
    """Group statuses, which are in the order of their numbers."""
    finished = (each for each in statuses if each.outcome != "incomplete")
    groups = itertools.groupby(finished, lambda each: each.trial_num // repeats)
    return [Design(number, list(trials), repeats) for number, trials in groups]


def ranked(designs: Sequence[Design], optimizer: Optimizer) -> list[Design]:
    """Return the designs that have an objective, best first. Of equals, the earlier is first."""
    scored = [(each, score) for each in designs if (score := each.objective) is not None]
    scored.sort(key=lambda pair: pair[1], reverse=optimizer.direction == "maximize")
    return [design for design, _ in scored]
