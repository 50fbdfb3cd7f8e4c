"""Running an optimisation: batches of designs, each proposed from all the batches before it."""

import dataclasses
import importlib
import itertools
from collections.abc import Iterator
from typing import Any

from robot_sim.distributions import NamedValue
from robot_sim.errors import InvalidValueError, UnavailableError
from robot_sim.jobs.runner import Runner
from robot_sim.trials.config import OptimizerConfig
from robot_sim.trials.designs import Design, designs_of, ranked
from robot_sim.trials.dispatch import run_trials
from robot_sim.trials.folder import Optimizer, TrialStatus, write_json
from robot_sim.trials.trial import Plan


def require_optuna() -> None:
    try:
        importlib.import_module("optuna")
    except ImportError as error:
        raise UnavailableError(
            f"Optimisation needs Optuna ({error}). Install it with: pip install "
            "'robot_sim[optimize]'"
        ) from error


class Search:
    """Runs an optimisation. The batch size is a setting, so workers do not affect the result."""

    def __init__(
        self, workers: Runner | None, plan: Plan, optimizer: Optimizer, config: OptimizerConfig
    ) -> None:
        from robot_sim.trials.proposer import Proposer, study_names

        self._workers, self._plan, self._optimizer, self._config = workers, plan, optimizer, config
        self._repeats = optimizer.evals_per_trial
        self._proposer = Proposer(optimizer, plan.seed)
        self._has_variables = False
        if config.storage is not None:
            study_names(config.storage)  # so that a wrong URL shows before the work is done

    def run(self, trials: int) -> Iterator[TrialStatus]:
        """Finish the first `config.n_trial` designs of a job of `trials`. Yield each new status."""
        folder, wanted, size = self._plan.folder, self._config.n_trial, trials // self._repeats
        best: list[Design] = []
        # The first design runs alone, since it is what tells which variables there are.
        starts = itertools.chain([0], range(1, size, self._optimizer.batch_size), [size])
        for batch, (start, end) in enumerate(itertools.pairwise(starts)):
            numbers = range(start * self._repeats, end * self._repeats)
            statuses = {number: folder.read_status(number) for number in numbers}
            pending = [n for n, each in statuses.items() if each.outcome != "success"]
            pending = [number for number in pending if number < wanted * self._repeats]
            values = self._values(batch, range(start, end), statuses, bool(pending))
            for number in pending:  # A kill must not leave repeats of two different proposals.
                folder.clear_trial(number)
            calls = [(self._plan_of(values[n // self._repeats]), n) for n in pending]
            for status in run_trials(self._workers, calls, self._config.retries):
                statuses[status.trial_num] = status
                yield status
            designs = designs_of(statuses.values(), self._repeats)
            self._learn(designs, pending)
            for each in designs:
                proposed = values[each.number] if each.objective is None else {}
                self._proposer.tell(each.number, proposed | each.values, each.objective)
            if best := ranked(best + designs, self._optimizer)[:1]:
                write_json(folder.best, best[0].values)
            if not self._has_variables:
                if designs[0].objective is not None:
                    raise InvalidValueError(
                        "There is nothing to optimise: the study has no design variable that is "
                        "free of overrides. Call model.sample_design(DesignFloat(...)) in generate."
                    )
                return  # The first design failed before it named a variable.
        if self._config.storage is not None:
            self._proposer.export(self._config.storage, f"{folder.root.name}-{self._plan.seed}")

    def _values(
        self, batch: int, designs: range, statuses: dict[int, TrialStatus], is_open: bool
    ) -> dict[int, dict[str, Any]]:
        """Return the values of each design. One with a trial that succeeded keeps that trial's."""
        values: dict[int, dict[str, Any]] = {number: {} for number in designs}
        if batch and is_open:
            values = dict(zip(designs, self._proposer.propose(batch, len(designs)), strict=True))
        kept = (each for each in statuses.values() if each.outcome == "success")
        for design in designs_of(kept, self._repeats):
            values[design.number] |= design.values
        return values

    def _plan_of(self, values: dict[str, Any]) -> Plan:
        design = {name: NamedValue(name, [value]) for name, value in values.items()}
        return dataclasses.replace(self._plan, design=design)

    def _learn(self, designs: list[Design], new_trials: list[int]) -> None:
        try:
            for trial in (trial for design in designs for trial in design.trials):
                free = {
                    k: each for k, each in trial.design.items() if k not in self._plan.overrides
                }
                self._proposer.learn(free)
                self._has_variables |= bool(free)
        except InvalidValueError:
            for number in new_trials:  # so that the job resumes once the range is as it was
                self._plan.folder.clear_trial(number)
            raise
