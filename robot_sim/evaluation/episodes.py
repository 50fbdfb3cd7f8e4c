"""Playing a policy's episodes, on any number of workers, with the same result."""

import contextlib
import functools
import traceback
from collections import deque
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError, UnstablePhysicsError
from robot_sim.evaluation.conditions import Conditions
from robot_sim.evaluation.observer import Observer
from robot_sim.evaluation.policies import Policy, PolicySource, as_chunk, start_episode
from robot_sim.evaluation.video import EpisodeVideo
from robot_sim.jobs.errors import WorkerDiedError
from robot_sim.jobs.runner import open_runner
from robot_sim.tasks.seeds import EVALUATION_SEEDS


@dataclass(frozen=True)
class Evaluation:
    task: str
    policy: PolicySource
    conditions: Conditions
    videos: bool = False


@dataclass(frozen=True, kw_only=True)
class Outcome:
    seed: int
    success: bool = False
    seconds: float = 0.0
    """Simulated."""
    instruction: str = ""
    failure: str | None = None
    """A short reason, in the same words for episodes that failed alike."""
    error: str | None = None
    """The traceback, if the policy raised."""


def evaluation_seeds(first: int, episodes: int) -> range:
    """Return so many of the seeds that are kept for evaluation, from number `first` on."""
    seeds = EVALUATION_SEEDS[first : first + episodes]
    if first < 0 or len(seeds) != episodes:
        raise InvalidValueError(f"Evaluation has the seeds 0 to {len(EVALUATION_SEEDS) - 1:,}.")
    return seeds


def evaluate(
    evaluation: Evaluation, seeds: range, *, workers: int = 1, scheduler: str | None = None
) -> Generator[tuple[Outcome, bytes | None], None, None]:
    """Yield each seed's outcome, with its video if those are asked for, as they finish."""
    with open_runner(workers=workers, scheduler=scheduler, attempts=2) as runner:
        # A policy that cannot even be loaded is an error, and not a success rate of 0.
        runner.submit(_prepare, evaluation).result()
        jobs: deque[tuple[Any, ...]] = deque((evaluation, seed) for seed in seeds)
        for (_, seed), job in runner.map_as_done(_play, jobs):
            try:
                yield job.result()
            except WorkerDiedError as error:
                yield Outcome(seed=seed, failure="the worker died", error=str(error)), None


class _PolicyError(Exception):
    """Ends an episode, with this as its reason."""


@functools.lru_cache(maxsize=1)
def _worker_state(evaluation: Evaluation) -> tuple[Observer, Policy | None]:
    return Observer(evaluation.task, evaluation.conditions), evaluation.policy.load()


def _prepare(evaluation: Evaluation) -> None:
    _worker_state(evaluation)


def _play(evaluation: Evaluation, seed: int) -> tuple[Outcome, bytes | None]:
    observer, policy = _worker_state(evaluation)
    rollout, taken = observer.rollout, evaluation.policy.action_steps
    rollout.reset(seed)
    trace = None
    with contextlib.ExitStack() as cleanup:
        video = EpisodeVideo(observer, cleanup) if evaluation.videos else None
        steps = rollout.play() if policy is None else _steps(observer, policy, seed, taken)
        try:
            if video:
                video.add_frame()
            for _ in steps:
                if video:
                    video.add_frame()
            failure = rollout.failure
        except UnstablePhysicsError:
            failure = "the physics diverged"
        except _PolicyError as error:
            failure = str(error)
            trace = "".join(traceback.format_exception(c)) if (c := error.__cause__) else None
        outcome = Outcome(
            seed=seed,
            success=failure is None,
            seconds=rollout.frame / rollout.fps,
            instruction=rollout.instruction,
            failure=failure,
            error=trace,
        )
        return outcome, video.finish() if video else None


def _steps(
    observer: Observer, policy: Policy, seed: int, taken: int | None
) -> Generator[None, None, None]:
    """Let the policy finish the episode. It is asked, and cameras are drawn, once a chunk."""
    rollout = observer.rollout
    width = len(rollout.robot.action_space.names)
    chunk: deque[NDArray[Any]] = deque()
    while not (rollout.success or rollout.timed_out):
        if not chunk:
            context = {"task": rollout.instruction, "frame_index": rollout.frame, "seed": seed}
            observation = observer.observe() | context
            try:
                if not rollout.frame:
                    start_episode(policy, seed)
                output = policy(observation)
            except (Exception, SystemExit) as error:
                headline = traceback.format_exception_only(error)[0].splitlines()[0]
                raise _PolicyError(f"the policy raised {headline}") from error
            try:
                chunk.extend(as_chunk(output, width)[:taken])
            except InvalidValueError as error:
                raise _PolicyError(str(error)) from None
        observer.step(chunk.popleft())
        yield
