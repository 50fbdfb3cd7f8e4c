"""Any task as a Gymnasium environment."""

from collections.abc import Iterable
from enum import Enum
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.parts import names_of
from robot_sim.distributions import NamedValue
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.tasks.rollout import SEED_LIMIT, TaskRollout
from robot_sim.tasks.task import Task

Info = dict[str, Any]

_DEFAULT_CAMERAS = ("head_center", "gripper")


class TaskEnv(gymnasium.Env[Any, NDArray[np.float32]]):
    """An action is the robot's nine numbers. The reward is 1 on success, which ends the episode.

    Args:
        task: A built-in name, "module:Class", or a `Task`.
        obs_type: "state" is the robot's nine numbers followed by the task's state. "pixels" is
            `{"agent_pos": (9,), "pixels": {camera: upright RGB}}`.
        cameras: Those of a pixel observation. `render` shows the first.
        camera_size: (width, height) of the raw frames. The head's are then turned upright.
        fps: Steps in a simulated second.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        task: Task | type[Task] | str | None = None,
        *,
        obs_type: str = "state",
        cameras: Iterable[Enum | str] | None = None,
        camera_size: tuple[int, int] | None = None,
        fps: int = 30,
        tool_name: str | None = None,
        renderer: str = "auto",
        shadows: bool = True,
        render_mode: str | None = None,
    ) -> None:
        if task is None:
            raise InvalidValueError('Name the task, as in task="my_file:MyTask".')
        self._has_pixels = checks.one_of(obs_type, "obs_type", ("state", "pixels")) == "pixels"
        self.render_mode = checks.one_of(render_mode, "render_mode", (None, "rgb_array"))
        if cameras is None:
            cameras = _DEFAULT_CAMERAS if self._has_pixels else ()
        self.rollout = rollout = TaskRollout(
            task,
            fps=fps,
            tool_name=tool_name,
            cameras=cameras,
            camera_size=camera_size,
            renderer=renderer,
            shadows=shadows,
        )
        self.metadata = self.metadata | {"render_fps": fps}
        shapes = rollout.image_shapes
        if self._has_pixels and not shapes:
            raise InvalidValueError('obs_type="pixels" needs cameras, such as ["gripper"].')
        if depth := [name for name, shape in shapes.items() if len(shape) == 2]:
            raise InvalidValueError(f"{depth[0]} measures depth. Choose colour cameras.")
        has_overview = "overview" in names_of(rollout.simulation.model, "camera")
        self._shown = next(iter(shapes), "overview" if has_overview else "head_center")
        self._images: dict[str, NDArray[Any]] = {}
        self._seed: int | None = None

        rollout.reset(0)  # only an episode tells how long the task's state is
        robot, surroundings = rollout.states()
        self.action_space = spaces.Box(*rollout.robot.action_space[2:])
        if self._has_pixels:
            images = {name: spaces.Box(0, 255, shape, np.uint8) for name, shape in shapes.items()}
            self.observation_space = spaces.Dict(
                agent_pos=_unbounded(len(robot)), pixels=spaces.Dict(list(images.items()))
            )
        else:
            self.observation_space = _unbounded(len(robot) + len(surroundings))

    @property
    def task_description(self) -> str:
        """The instruction of the present episode."""
        return self.rollout.instruction

    @property
    def draws(self) -> dict[str, NamedValue]:
        """What was drawn for the present episode, by name."""
        return dict(self._started().draws.named)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start the episode that `seed` stands for, or else draw a seed.

        `options={"overrides": {name: value}}` replaces draws in this episode.
        """
        seed = None if seed is None else checks.whole(seed, "seed")
        for name in (options or {}).keys() - {"overrides"}:
            raise UnknownNameError.among("option", name, ["overrides"])
        super().reset(seed=seed)
        self._seed = int(self.np_random.integers(SEED_LIMIT)) if seed is None else seed
        self.rollout.reset(self._seed, (options or {}).get("overrides"))
        return self._observe(), self._info()

    def step(self, action: NDArray[np.float32]) -> tuple[Any, float, bool, bool, Info]:
        self.begin_step(action)
        self.rollout.simulation.world.step(self.rollout.steps_per_frame)
        return self.end_step()

    def begin_step(self, action: NDArray[np.float32]) -> None:
        """Do the part of `step` that comes before the physics."""
        self._started().begin_step(action)

    def end_step(self) -> tuple[Any, float, bool, bool, Info]:
        """Do the part of `step` that comes after the physics, and return its results."""
        rollout = self.rollout
        rollout.end_step()
        success = rollout.success
        truncated = rollout.timed_out and not success
        return self._observe(), float(success), success, truncated, self._info()

    def expert_action(self) -> NDArray[np.float32]:
        """Return the (9,) action that the task's scripted expert takes now."""
        return self._started().expert_action()

    def render(self) -> Any:
        """Return an (H, W, 3) picture. No camera is drawn twice in one step."""
        if self.render_mode is None:
            return None
        if self._shown not in self._images:
            self._images[self._shown] = self._started().image(self._shown)
        return self._images[self._shown].copy()

    def close(self) -> None:
        self.rollout.close()

    def _started(self) -> TaskRollout:
        if self._seed is None:
            raise InvalidValueError("No episode is running. Call reset first.")
        return self.rollout

    def _observe(self) -> Any:
        if not self._has_pixels:
            self._images = {}
            return np.concatenate(self.rollout.states())
        images = self.rollout.images()
        # The caller may write into an observation before it asks for the picture.
        self._images = {self._shown: images[self._shown].copy()} if self.render_mode else {}
        return {"agent_pos": self.rollout.robot.measured(), "pixels": images}

    def _info(self) -> Info:
        rollout = self.rollout
        return {"is_success": rollout.success, "task": rollout.instruction, "seed": self._seed}


def _unbounded(length: int) -> spaces.Box:
    return spaces.Box(-np.inf, np.inf, (length,), np.float32)
