"""What a task defines."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.errors import InvalidTypeError, UnsupportedError
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage

if TYPE_CHECKING:  # `import robot_sim` comes through here, and need not wait for pydantic
    from robot_sim.distributions import Draws

DEFAULT_SIZE = (384, 240)
"""(width, height) of the raw frames of tasks and datasets."""


class Task(ABC):
    """A goal for a robot. Subclass it to define your own.

    A subclass sets `scene` or overrides `build_scene`, and defines `randomize` and `is_success`.
    Everything else is optional.

    Every episode works on a shallow copy of the task, so `build_scene` and `randomize` can store in
    attributes what the other methods need. Only `randomize` may change the stage.
    """

    scene: str | os.PathLike[str] | mujoco.MjSpec
    """The MJCF scene, usually without the robot. A relative path starts at the task's own file."""
    robot: object = None
    """The robot to use if the caller names none. "scene" stands for the scene's own actuators."""
    time_limit: float = 20.0
    """Simulated seconds after which an episode has failed."""
    hold_time: float = 0.3
    """Simulated seconds for which `is_success` must stay true."""

    def build_scene(self, draws: "Draws") -> str | os.PathLike[str] | mujoco.MjSpec:
        """Return the scene of one episode.

        Override this if your episodes differ in which bodies they contain. The scene is then
        compiled at each reset.

        Args:
            draws: The episode's named random values. Use no other randomness.
        """
        if not hasattr(self, "scene"):
            raise InvalidTypeError(
                f"{type(self).__name__} has no scene. Set `scene` to an MJCF file or a "
                "mujoco.MjSpec."
            )
        return self.scene

    @abstractmethod
    def randomize(self, stage: Stage, draws: "Draws") -> str:
        """Arrange an episode, and return its instruction in words.

        Args:
            stage: The simulation as the scene defines it, with the robot in its home pose at the
                origin.
            draws: The episode's named random values. Use no other randomness.
        """

    @abstractmethod
    def is_success(self, stage: Stage) -> bool:
        """Return whether the goal is met at this instant."""

    def check_robot(self, stage: Stage) -> None:  # noqa: B027
        """Raise `UnsupportedError` if the stage's robot cannot do the task."""

    def reward(self, stage: Stage) -> float:
        """Return the dense reward for being in this state. Success adds 1 to it.

        Keep it below zero. Success ends an episode, so a policy could otherwise earn more by
        delaying it.
        """
        raise UnsupportedError(
            f"{type(self).__name__} has no dense reward. Give it a method reward(stage), or use "
            'reward_mode="sparse".'
        )

    def observe(self, stage: Stage) -> ArrayLike:
        """Return the (n,) state of the surroundings, with the same n at all times.

        By default it is `stage.describe` of every named body that can move.
        """
        return stage.describe(*stage.movable_bodies)

    def state_names(self, stage: Stage) -> Sequence[str]:
        """Return a name for each number of `observe`, the same in every episode.

        If you override `observe` but not this, the names are "state_0", "state_1" and so on.
        """
        return stage.description_names(*stage.movable_bodies)

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        """Return the expert's action, computed from the present state alone.

        It is usually the result of `pilot.toward`. Since such an expert has no memory, it can label
        the states that another policy has reached.
        """
        raise UnsupportedError(
            f"{type(self).__name__} has no expert. Give it a method advise(stage, pilot) or "
            "expert(stage, pilot), or supply the actions from a policy."
        )

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        """Yield the expert's action for each frame, as in `yield from pilot.reach(point)`.

        Override this instead of `advise` to write the expert as a script. When the script ends, the
        base stops and the joints keep their last goals.
        """
        while True:
            yield np.asarray(self.advise(stage, pilot), np.float32)

    def after_step(self, stage: Stage) -> None:  # noqa: B027
        """Store in attributes whatever `failure` needs to know. It is called after each frame."""

    def failure(self, stage: Stage) -> str:
        """Say in a few words why an episode that ends in this state has failed."""
        return "out of time"


def builds_scenes(task: Task) -> bool:
    """Return whether each episode has a scene of its own."""
    return owner_of(task, "build_scene") is not Task


def owner_of(task: Task, member: str) -> type:
    """Return the class that defines a member of a task."""
    return next((each for each in type(task).__mro__ if member in vars(each)), type(task))
