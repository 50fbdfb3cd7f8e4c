"""One whole episode in one call, which is how a Monte Carlo trial runs a task."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from robot_sim.errors import InvalidTypeError
from robot_sim.tasks.task import Task

if TYPE_CHECKING:  # `import robot_sim` comes through here, and need not wait for these
    from robot_sim.distributions import Draws
    from robot_sim.runtime import SignalManager
    from robot_sim.tasks.rollout import TaskRollout


@dataclass(frozen=True)
class Outcome:
    """How an episode ended."""

    success: bool
    seconds: float
    """Simulated, until success or the task's time limit."""
    instruction: str


# Building a simulation takes as long as an episode, so the last one is kept for the next call.
_idle: dict[object, "TaskRollout"] = {}


def run_episode(
    task: Task | type[Task] | str,
    draws: "Draws",
    *,
    policy: Callable[[dict[str, Any]], ArrayLike] | None = None,
    signal_manager: "SignalManager | None" = None,
    cameras: Iterable[str] = (),
    tool_name: str | None = None,
    robot: object = None,
) -> Outcome:
    """Play the episode that `draws` decide, at 30 actions a second.

    Args:
        draws: Such as a trial's `mojo_model.draws`. A name that is drawn already keeps its value,
            so a study can give any of the task's draws a distribution of its own.
        policy: Maps an observation, with "task", "frame_index" and "seed", to an action. By
            default the task's expert acts.
        signal_manager: Records what was requested from it, and is closed at the end.
        cameras: Those that the policy sees.
        robot: A name, a file, a `RobotSpec` or "module:name". By default the task's.
    """
    from robot_sim.distributions import Draws
    from robot_sim.runtime.load_set import LoadSet

    if not isinstance(draws, Draws):
        raise InvalidTypeError(f"draws must be mojo_model.draws or Draws(seed), got {draws!r}.")
    if policy is not None and not callable(policy):
        raise InvalidTypeError(f"policy must be a function, got {policy!r}.")
    with _borrowed(task, cameras, tool_name, robot) as rollout, contextlib.ExitStack() as cleanup:
        rollout.start(draws)
        if signal_manager is not None:
            world = rollout.simulation.world
            signal_manager.session.attach(world, LoadSet(world))
            cleanup.callback(signal_manager.close)
        for _ in rollout.play(policy):
            pass
        return Outcome(rollout.success, rollout.frame / rollout.fps, rollout.instruction)


@contextlib.contextmanager
def _borrowed(
    task: Task | type[Task] | str, cameras: Iterable[str], tool_name: str | None, robot: object
) -> Iterator["TaskRollout"]:
    from robot_sim.tasks.rollout import TaskRollout

    cameras = cameras if isinstance(cameras, str) else tuple(cameras)
    # An instance or a file may be edited between calls, so only a name or a class stands for one.
    is_named = robot is None or (isinstance(robot, str) and not os.path.exists(robot))
    is_fixed = is_named and isinstance(task, str | type)
    key = (task, cameras, tool_name, robot) if is_fixed else object()
    rollout = _idle.pop(key, None) or TaskRollout(
        task, robot=robot, tool_name=tool_name, cameras=cameras, renderer="cpu"
    )
    try:
        yield rollout
    finally:
        while _idle:
            _idle.popitem()[1].close()
        _idle[key] = rollout
