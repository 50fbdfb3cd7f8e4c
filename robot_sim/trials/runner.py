"""Running a study as a Monte Carlo job or as an optimisation."""

import dataclasses
import os
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from robot_sim.core import checks
from robot_sim.distributions.overrides import Overrides, named_values
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.jobs.progress import say
from robot_sim.trials.config import MonteCarloConfig, OptimizerConfig, check_size
from robot_sim.trials.dispatch import open_workers, run_trials, sobol_axes
from robot_sim.trials.folder import JobFolder
from robot_sim.trials.identity import continued, new_record
from robot_sim.trials.search import Search, require_optuna
from robot_sim.trials.shares import warning_of_stops
from robot_sim.trials.study import Function, Study, refuse_while_importing
from robot_sim.trials.tables import Job
from robot_sim.trials.tally import Tally
from robot_sim.trials.trial import Plan


@dataclass
class MojoRunner:
    """Runs the trials of a study, and writes them to a folder.

    The script that uses it needs no `__main__` guard.

    Args:
        generator: Draws the parameters and builds the model. It is called as
            `generator(mojo_model, *gen_args, **gen_kwargs)`.
        runtime: Simulates the model. It is called as
            `runtime(mojo_model, runtime_manager, mj_model, mj_data, *run_args, **run_kwargs)`.
            Without it, the models are only written.
        seed: Decides all random draws. With None, the job in `workdir` keeps its seed, and a new
            job gets a random one, which is recorded.
        workdir: The job's folder, which is created if necessary.
        config: The number of trials, and how they are sampled and run.
        objective: Scores a finished trial with one finite number. It is called as
            `objective(mojo_model, telemetry_path, mj_model, mj_data, *run_args, **run_kwargs)`.
            An `OptimizerConfig` requires it.
        gen_args: Extra positional arguments for `generator`.
        gen_kwargs: Extra keyword arguments for `generator`.
        run_args: Extra positional arguments for `runtime` and `objective`.
        run_kwargs: Extra keyword arguments for `runtime` and `objective`.

    Raises:
        InvalidTypeError: A function cannot be called with its arguments.
    """

    generator: Function
    runtime: Function | None = None
    seed: int | None = None
    workdir: str | os.PathLike[str] = "mojo-models"
    config: MonteCarloConfig = field(default_factory=MonteCarloConfig)
    _: KW_ONLY
    objective: Function | None = None
    gen_args: Sequence[Any] = ()
    gen_kwargs: Mapping[str, Any] = field(default_factory=dict)
    run_args: Sequence[Any] = ()
    run_kwargs: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._checked()

    def run(
        self,
        global_overrides: Overrides = None,
        clean_workdir: bool = False,
        trial_nums: Iterable[int] | None = None,
        *,
        cleanup_delay: float = 0,
    ) -> bool:
        """Run the trials that have not succeeded yet.

        An error in a trial is recorded in that trial's folder, and the other trials continue.

        Args:
            global_overrides: Values that replace draws in every trial, as `{name: value}`, a list
                of named values or the path of a JSON file.
            clean_workdir: Delete the job that is in the folder first. Other files there are kept.
            trial_nums: Run only these trials. In an optimisation, they run without a search, need
                a new folder, and take their design from the overrides.
            cleanup_delay: The seconds to wait before that deletion, during which Ctrl-C cancels it.

        Returns:
            True if any trial **failed**, and False if all of them succeeded.

        Raises:
            InvalidValueError: The folder holds a different job, another run is writing to it, or
                it cannot be written.
            ClusterError: The scheduler cannot be reached, or its workers have other code.
        """
        refuse_while_importing()
        (study, seed, folder), config = self._checked(), self.config
        checks.one_of(clean_workdir, "clean_workdir", (True, False))
        overrides, wanted = named_values(global_overrides), _numbers(trial_nums, config)
        cleanup_delay = checks.non_negative(cleanup_delay, "cleanup_delay")
        if isinstance(config, OptimizerConfig):
            require_optuna()
        code, sendable = study.fingerprint(), study.pack() if config.n_proc else study
        is_replay = isinstance(config, OptimizerConfig) and trial_nums is not None
        n_trial = max(config.n_trial, wanted[-1] + 1)
        # Workers come first, so that a cluster that is not there costs no job its files.
        with open_workers(config) as workers, folder.claimed() as stored:
            if is_replay and not (overrides and (stored is None or clean_workdir)):
                raise InvalidValueError(
                    "An optimisation cannot go on with chosen trials, since each design follows "
                    "from those before it. To run one trial again, give its named_values.json as "
                    "overrides, and a new folder."
                )
            if stored is not None and clean_workdir:
                if cleanup_delay:
                    say(f"Deleting the job in {folder.root} in {cleanup_delay:g} s.")
                    time.sleep(cleanup_delay)
                folder.clear()
                stored = None
            seed = stored.seed if stored is not None and seed is None else seed
            record = new_record(study, seed, n_trial, config, overrides)
            if stored is not None:
                record = continued(folder, stored, record)
            elif record.optimizer and folder.best.exists():
                raise InvalidValueError(
                    f"The job would replace {folder.best}. Move that file away."
                )
            folder.write_record(record)
            if record.optimizer and not config.resume:  # Its designs are proposed anew.
                folder.clear()
            plan = Plan(
                sendable,
                code,
                folder,
                record.seed,
                record.spread(),
                overrides,
                config.time_limit,
                record.repeats,
            )
            if record.sampling == "sobol" and record.sobol_axes is None:
                record.sobol_axes = sobol_axes(workers, plan)
                folder.write_record(record)
                plan = dataclasses.replace(plan, sampling=record.spread())

            tally = Tally(folder, record.n_trial, is_shown=config.progress)
            pending = [n for n in wanted if not (config.resume and n in tally.codes)]
            if stale := {n for n, each in tally.codes.items() if each != code} - set(pending):
                warnings.warn(
                    f"The study's code has changed since {len(stale)} of the trials in "
                    f"{folder.root} ran, and they are kept. To run them again, set resume=False "
                    "(--no-resume).",
                    stacklevel=2,
                )
            try:
                if record.optimizer and isinstance(config, OptimizerConfig) and not is_replay:
                    statuses = Search(workers, plan, record.optimizer, config).run(record.n_trial)
                else:
                    statuses = run_trials(workers, ((plan, n) for n in pending), config.retries)
                tally.follow(statuses, pending, len(wanted))
            finally:
                if workers is not None:
                    workers.close()  # None may still write once the folder is free.
        if config.progress and (tally.has_requirements or record.optimizer) and not is_replay:
            _conclude(Job(folder.root))
        return any(tally.outcomes.get(number) == "failed" for number in wanted)

    def _checked(self) -> tuple[Study, int | None, JobFolder]:
        """Check the fields, which may have been assigned since the last time."""
        if not isinstance(self.config, MonteCarloConfig):
            raise InvalidTypeError(f"config must be a MonteCarloConfig, got {self.config!r}.")
        if isinstance(self.config, OptimizerConfig) and self.objective is None:
            raise InvalidValueError("An optimisation needs an objective. Give objective=...")
        for name in ("gen_args", "run_args"):
            if not isinstance(value := getattr(self, name), list | tuple):
                raise InvalidTypeError(f"{name} must be a list, got {value!r}.")
        for name in ("gen_kwargs", "run_kwargs"):
            if not isinstance(value := getattr(self, name), Mapping):
                raise InvalidTypeError(f"{name} must be a dict, got {value!r}.")
        study = Study(
            self.generator,
            self.runtime,
            tuple(self.gen_args),
            dict(self.gen_kwargs),
            tuple(self.run_args),
            dict(self.run_kwargs),
            self.objective,
        )
        study.check()
        seed = None if self.seed is None else checks.whole(self.seed, "seed")
        return study, seed, JobFolder(self.workdir)


def _conclude(job: Job) -> None:
    for best in job.files.ranking[:1]:
        say(f"Design {best.number} is the best, with an objective of {best.objective:.6g}:")
        say("\n".join(f"  {name} = {value!r}" for name, value in best.values.items()))
    for name, share in job.shares.items():
        say(f"{name}: met in {share}")
    if warning := warning_of_stops(job.files.statuses):
        say(warning)


def _numbers(trial_nums: Iterable[int] | None, config: MonteCarloConfig) -> Sequence[int]:
    if trial_nums is None:
        repeats = config.evals_per_trial if isinstance(config, OptimizerConfig) else 1
        return range(config.n_trial * repeats)
    if isinstance(trial_nums, str) or not isinstance(trial_nums, Iterable):
        raise InvalidTypeError(f"trial_nums must be a list, such as [{trial_nums}].")
    numbers = sorted({checks.whole(each, "A trial's number") for each in trial_nums})
    if not numbers:
        raise InvalidValueError("trial_nums is empty. Leave it out to run every trial.")
    check_size(numbers[-1] + 1)
    if isinstance(config, OptimizerConfig):  # whose hypercube is of one design's repeats
        return numbers
    if config.sampling == "latin_hypercube" and numbers[-1] >= config.n_trial:
        raise InvalidValueError(
            f"A Latin hypercube of {config.n_trial} trials has no trial {numbers[-1]}."
        )
    return numbers
