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
    """How an episode ended.

    Attributes:
        success: Whether the goal was met in time.
        seconds: The simulated time until success, or else the task's time limit.
        instruction: The episode's instruction in words.
    """

    success: bool
    seconds: float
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
    """Play one episode of a task, at 30 actions a second.

    Args:
        task: A built-in task's name, "module:Class", or a `Task`.
        draws: The random values that decide the episode, such as `Draws(seed)` or a trial's
            `mojo_model.draws`. A name that is already drawn keeps its value, so a study can give
            any of the task's values a distribution of its own.
        policy: A function from an observation to an action. The observation is a dictionary with
            LeRobot's keys, and "task", "frame_index" and "seed". By default the task's expert acts.
        signal_manager: Records the signals that were requested from it. It is closed at the end.
        cameras: The cameras whose images the policy gets.
        tool_name: Stretch 4's gripper, "sg4" or "pg4".
        robot: A name, a file, a `RobotSpec` or "module:name". By default it is the task's own.

    Raises:
        UnsupportedError: The robot cannot do the task, or there is neither a policy nor an expert.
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
