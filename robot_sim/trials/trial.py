"""Running one trial, in a worker or in the caller's process."""

import contextlib
import copy
import faulthandler
import functools
import math
import socket
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from robot_sim.core.paths import write_atomically
from robot_sim.distributions import NamedValue
from robot_sim.distributions.sampling import Sampling
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.mjcf.model import relocated_files
from robot_sim.orbit.model import load_dynamics
from robot_sim.runtime import RuntimeManager, SignalManager
from robot_sim.runtime.arguments import as_finite
from robot_sim.runtime.kernels.calls import warm_up
from robot_sim.trials import assets
from robot_sim.trials.designs import OBJECTIVE, draws_of
from robot_sim.trials.folder import (
    DRAWS,
    MODEL_DUMP,
    MODEL_XML,
    TELEMETRY,
    TRACEBACK,
    JobFolder,
    TrialStatus,
    write_json,
)
from robot_sim.trials.model import JobContext, MojoModel, as_result
from robot_sim.trials.study import PackedStudy, Study

_MAX_TIME_LIMIT = 1e8  # s; the watchdog's clock overflows not far beyond
_MAX_ERROR = 500


@dataclass(frozen=True)
class Plan:
    """What all trials of a run have in common."""

    study: Study | PackedStudy
    """Packed, if the trials run in workers."""
    code: str
    folder: JobFolder
    seed: int
    sampling: Sampling
    overrides: dict[str, NamedValue]
    time_limit: float | None
    repeats: int | None = None
    """In an optimisation, the trials of each design."""
    design: dict[str, NamedValue] = field(default_factory=dict)


def run_trial(plan: Plan, number: int, attempt: int) -> TrialStatus:
    """Write a trial's folder. Only what would stop every trial is raised."""
    trial = _Trial(plan, number)
    status = TrialStatus(trial_num=number, attempt=attempt, code=plan.code, outcome="success")
    with trial.watched(), trial.cleanup:
        try:
            trial.generate()
            trial.write()
            trial.simulate()
            results = {name: as_result(name, each) for name, each in trial.model.results.items()}
            status.results, status.result_units = results, trial.context.result_units
            status.cut_short = trial.is_cut_short
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not trial.is_in_worker:
                raise
            status.outcome, status.cause, status.error = "failed", "exception", _summary(error)
            trace = traceback.format_exc()
    if status.outcome == "failed":
        write_atomically(trial.dir / TRACEBACK, trace.encode(errors="backslashreplace"))
    named, design = trial.model.named, trial.model.design
    if status.outcome == "success":  # A trial that failed may not have reached all its variables.
        for unused in plan.design.keys() - design.keys() - trial.model.dists.keys():
            named.pop(unused, None)
    trial.write_draws()
    status.seconds, status.requirements = trial.seconds, trial.model.requirements
    status.design = {k: each.to_dict() | {"value": named[k].item()} for k, each in design.items()}
    status.unused_overrides = sorted(
        plan.overrides.keys() - trial.model.dists.keys() - design.keys()
    )
    if (telemetry := trial.dir / TELEMETRY).is_file():
        status.file_sizes[TELEMETRY] = telemetry.stat().st_size
    plan.folder.write_status(status)
    return status


def find_axes(plan: Plan, number: int) -> dict[str, int] | str:
    """Return how many numbers the generator draws under each name, or else why it failed."""
    trial = _Trial(plan, number)
    try:
        with trial.watched():
            trial.generate()
    except (Exception, SystemExit):
        return traceback.format_exc()
    finally:
        plan.folder.clear_trial(number)
    drawn = trial.model.dists.keys() - plan.overrides.keys()
    return {name: math.prod(trial.model.named[name].shape) for name in sorted(drawn)}


class _Trial:
    def __init__(self, plan: Plan, number: int) -> None:
        self._plan = plan
        self.is_in_worker = isinstance(plan.study, PackedStudy)
        self._study = plan.study.open() if isinstance(plan.study, PackedStudy) else plan.study
        if not plan.folder.record.exists():
            raise InvalidValueError(
                f"A worker on {socket.gethostname()} finds no job in {plan.folder.root}. Use a "
                "folder that every worker can write, under the same path."
            )
        self.dir = plan.folder.trial(number)
        plan.folder.clear_trial(number)
        self.dir.mkdir(parents=True)
        self.model = MojoModel(seed=plan.seed, trial_num=number, named=plan.design | plan.overrides)
        self.context = JobContext(plan.sampling, self.dir, draws_of(number, plan.repeats))
        self.model.model_post_init(self.context)
        self._start_watchdog: Callable[[], None] | None = None
        self.seconds: dict[str, float] = {}
        self.is_cut_short = False
        self.cleanup = contextlib.ExitStack()
        self._written: list[NamedValue] | None = None

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        """Have a crash, or the end of the time limit, leave a traceback and end this worker.

        The watchdog is a thread in C, so it also stops a trial that is stuck inside MuJoCo.
        """
        if not self.is_in_worker:
            yield
            return
        limit = self._plan.time_limit
        if limit is not None:
            _load_slow_things(simulates=self._study.runtime is not None)
        with (self.dir / TRACEBACK).open("w") as file:
            faulthandler.enable(file)
            if limit is not None:
                seconds, watch = min(limit, _MAX_TIME_LIMIT), faulthandler.dump_traceback_later
                self._start_watchdog = functools.partial(watch, seconds, exit=True, file=file)
                self._start_watchdog()
            try:
                yield
            finally:
                faulthandler.cancel_dump_traceback_later()
                faulthandler.disable()
        (self.dir / TRACEBACK).unlink(missing_ok=True)

    def generate(self) -> None:
        with self._timed("generate"):
            args, kwargs = self._fresh(self._study.gen_args, self._study.gen_kwargs)
            self._adopt(self._study.generator(self.model, *args, **kwargs), "generator")

    def write(self) -> None:
        with self._timed("write"):
            self.write_draws()
            store = functools.partial(assets.store, folder=self._plan.folder.assets)
            self.cleanup.enter_context(relocated_files(self.model.mjcf, store))
            self.model.mjcf.write_xml(self.dir / MODEL_XML)
            write_atomically(self.dir / MODEL_DUMP, self.model.model_dump_json().encode())

    def simulate(self) -> None:
        if (runtime := self._study.runtime) is None:
            return
        if self.model.mjcf.mjorbit is not None and self._start_watchdog:
            faulthandler.cancel_dump_traceback_later()  # a machine's first orbit compiles for long
            load_dynamics()
            self._start_watchdog()
        with self._timed("compile"):
            mj_model, mj_data = self.model.mjcf.prep_for_sim(rng_seed=self._noise_seed)
        args, kwargs = self._fresh(self._study.run_args, self._study.run_kwargs)
        with self._timed("runtime"), RuntimeManager(SignalManager(self.dir / TELEMETRY)) as manager:
            self.is_cut_short = True  # until it returns, since the manager swallows a stop
            self._adopt(runtime(self.model, manager, mj_model, mj_data, *args, **kwargs), "runtime")
            self.is_cut_short = False
        for name, verdict in manager.requirements.items():
            # One is left open if the study caught an error that ended the simulation.
            self.model.record_requirement(name, verdict is not None and verdict.met)
            if verdict is not None:
                self.model.requirements[name] = verdict
        if (objective := self._study.objective) is not None:
            with self._timed("objective"):
                score = objective(
                    self.model, self.dir / TELEMETRY, mj_model, mj_data, *args, **kwargs
                )
            if OBJECTIVE in self.model.results:
                raise InvalidValueError(
                    f"The result {OBJECTIVE!r} is the objective's. Rename yours."
                )
            self.model.record_result(OBJECTIVE, as_finite(score, "What the objective returns"))

    @property
    def _noise_seed(self) -> int:
        """Gives the sensors of a model in orbit other biases and noise in each trial."""
        return self._plan.seed << 64 | self.context.draws_of

    def write_draws(self) -> None:
        """Write the draws so far, unless the file has them. It serves as overrides, too."""
        named, dists = self.model.named, {**self.model.dists, **self.model.design}
        if self._written is not None and [*map(id, self._written)] == [*map(id, named.values())]:
            return
        entries = {name: value.to_dict() for name, value in named.items()}
        for name in dists.keys() & entries.keys():
            entries[name]["distribution"] = dists[name].to_dict()
        write_json(self.dir / DRAWS, entries)
        self._written = list(named.values())

    def _fresh(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        """Copy arguments in a worker, so that no trial depends on which came before it there."""
        return copy.deepcopy((args, kwargs)) if self.is_in_worker else (args, kwargs)

    def _adopt(self, returned: object, role: str) -> None:
        if returned is None or returned is self.model:
            return
        if not isinstance(returned, MojoModel):
            raise InvalidTypeError(f"The {role} must return its MojoModel, got {returned!r}.")
        if (returned.seed, returned.trial_num) != (self.model.seed, self.model.trial_num):
            raise InvalidValueError(
                f"The {role} returned a MojoModel of another seed or trial. Fill in the one that "
                "it is given."
            )
        MojoModel.model_post_init(returned, self.context)
        self.model = returned

    @contextlib.contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[phase] = round(time.perf_counter() - began, 6)


def status_after_death(plan: Plan, number: int, attempt: int, how: str) -> tuple[TrialStatus, bool]:
    """Finish the folder of a trial whose worker died. Also say whether it left a traceback."""
    folder = plan.folder.trial(number)
    folder.mkdir(parents=True, exist_ok=True)
    dump = _text_of(folder / TRACEBACK)
    status = TrialStatus(trial_num=number, attempt=attempt, code=plan.code, outcome="failed")
    if dump.startswith("Timeout ("):
        status.cause = "time limit"
        status.error = f"The trial ran past its time limit of {plan.time_limit:g} s."
    else:
        status.cause, status.error = "crash", how
    for unfinished in folder.glob(".*.partial"):
        unfinished.unlink()
    write_atomically(folder / TRACEBACK, f"{status.error}\n{dump}".encode())
    plan.folder.write_status(status)
    return status, bool(dump)


def _text_of(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.exists() else ""


def _summary(error: BaseException) -> str:
    lines = traceback.format_exception_only(error)
    text = " ".join("".join(lines).split()).removeprefix(f"{type(error).__module__}.")
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= _MAX_ERROR else f"{text[:_MAX_ERROR]}..."


def _load_slow_things(*, simulates: bool) -> None:
    """Keep what a worker loads once from counting against the limit of its first trial."""
    import scipy.special  # noqa: F401

    if simulates:
        import pyarrow.parquet  # noqa: F401

        warm_up()
