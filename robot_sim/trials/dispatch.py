"""Handing trials to workers, and trying again those that fail."""

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from robot_sim.errors import InvalidValueError
from robot_sim.jobs.errors import WorkerDiedError
from robot_sim.jobs.runner import Runner, open_runner
from robot_sim.trials.config import MonteCarloConfig
from robot_sim.trials.folder import TrialStatus
from robot_sim.trials.trial import Plan, find_axes, run_trial, status_after_death

_MAX_PROBES = 8


@contextlib.contextmanager
def open_workers(config: MonteCarloConfig) -> Iterator[Runner | None]:
    """Give None if the trials run in this process."""
    if not config.n_proc:
        yield None
        return
    with open_runner(workers=config.n_proc, scheduler=config.scheduler, attempts=1) as runner:
        yield runner


def run_trials(
    workers: Runner | None, trials: Iterable[tuple[Plan, int]], retries: int
) -> Iterator[TrialStatus]:
    """Yield the status of each trial's last try, as they finish."""
    queue: deque[tuple[Any, ...]] = deque((plan, number, 1) for plan, number in trials)
    for (plan, number, attempt), result in _as_done(workers, queue):
        tries = 1 + retries
        try:
            status = result()
        except WorkerDiedError as error:
            status, left_traceback = status_after_death(plan, number, attempt, str(error))
            if not left_traceback:  # It was probably killed, so the trial may not be at fault.
                tries = max(tries, 2)
        if status.outcome == "failed" and attempt < tries:
            plan.folder.clear_trial(number)
            queue.appendleft((plan, number, attempt + 1))
        else:
            yield status


def sobol_axes(workers: Runner | None, plan: Plan) -> dict[str, int]:
    """Learn what the generator draws, since a Sobol point needs all its axes at once."""
    for number in range(1, 1 + _MAX_PROBES):
        try:
            found = (
                workers.submit(find_axes, plan, number).result()
                if workers
                else find_axes(plan, number)
            )
        except WorkerDiedError as error:
            found = str(error)
            plan.folder.clear_trial(number)
        if isinstance(found, dict):
            return found
    raise InvalidValueError(
        "Sobol sampling needs one run of the generator to learn what it draws, and it failed in "
        f"trials 1 to {_MAX_PROBES}. The last time:\n{found}"
    )


def _as_done(
    workers: Runner | None, queue: deque[tuple[Any, ...]]
) -> Iterator[tuple[tuple[Any, ...], Callable[[], TrialStatus]]]:
    if workers is None:
        while queue:
            args = queue.popleft()
            yield args, functools.partial(run_trial, *args)
    else:
        for args, future in workers.map_as_done(run_trial, queue):
            yield args, future.result
