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
from robot_sim.render.effects.config import CameraEffects
from robot_sim.tasks.cameras import usual_cameras
from robot_sim.tasks.control import CONTROLS
from robot_sim.tasks.rollout import SEED_LIMIT, TaskRollout
from robot_sim.tasks.task import Task

Info = dict[str, Any]


class TaskEnv(gymnasium.Env[Any, NDArray[np.float32]]):
    """A task as a Gymnasium environment, which `gym.make` returns for our IDs.

    An episode terminates on success, and is truncated at the task's time limit. The environment can
    be pickled at any step.

    Args:
        task: A built-in task's name, "module:Class", or a `Task`.
        robot: A name, a file, a `RobotSpec` or "module:name". By default it is the task's own.
        control_mode: "joint" is the robot's own action. "joint_delta" and "ee_delta" change the
            goals of its joints or of its gripper, by numbers from -1 to 1.
        reward_mode: "sparse" gives 1 on success. "dense" adds `Task.reward` at every step.
        obs_type: "state" is the robot's state followed by the task's. "pixels" is `{"agent_pos":
            robot's state, "pixels": {camera: upright RGB}}`, and "dict" adds the task's state as
            "environment_state". Depth images are under "depth", as (H, W, 1) in metres.
        cameras: The cameras in a "pixels" or "dict" observation, by default the robot's usual two.
            `render` shows the first colour camera, or without one the overview.
        camera_size: The (width, height) of the raw frames, by default (384, 240). Those of the head
            cameras are then turned upright.
        fps: Steps per simulated second. A step must be a whole number of physics steps.
        tool_name: Stretch 4's gripper, "sg4" or "pg4".
        renderer: "auto", "cpu" or "gl".
        shadows: Whether the cameras draw shadows.
        effects: Camera effects, or a preset such as "realistic". They are sampled again for each
            episode.
        render_mode: None or "rgb_array".

    Raises:
        UnsupportedError: The robot cannot do the task, or the task has no dense reward.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        task: Task | type[Task] | str | None = None,
        *,
        robot: object = None,
        control_mode: str = "joint",
        reward_mode: str = "sparse",
        obs_type: str = "state",
        cameras: Iterable[Enum | str] | None = None,
        camera_size: tuple[int, int] | None = None,
        fps: int = 30,
        tool_name: str | None = None,
        renderer: str = "auto",
        shadows: bool = True,
        effects: CameraEffects | str | None = None,
        render_mode: str | None = None,
    ) -> None:
        if task is None:
            raise InvalidValueError('Name the task, as in task="my_file:MyTask".')
        self._obs_type = checks.one_of(obs_type, "obs_type", ("state", "pixels", "dict"))
        self._is_dense = checks.one_of(reward_mode, "reward_mode", ("sparse", "dense")) == "dense"
        control = CONTROLS[checks.one_of(control_mode, "control_mode", CONTROLS)]
        self.render_mode = checks.one_of(render_mode, "render_mode", (None, "rgb_array"))
        self.rollout = rollout = TaskRollout(
            task,
            robot=robot,
            fps=fps,
            tool_name=tool_name,
            cameras=() if cameras is None and obs_type == "state" else cameras,
            camera_size=camera_size,
            renderer=renderer,
            shadows=shadows,
            effects=effects,
        )
        self.metadata = self.metadata | {"render_fps": fps}
        shapes = rollout.image_shapes
        if obs_type == "pixels" and not shapes:
            raise InvalidValueError('obs_type="pixels" needs cameras, such as ["gripper"].')
        colour = [name for name, shape in shapes.items() if len(shape) == 3]
        if obs_type == "state" and len(colour) < len(shapes):
            raise InvalidValueError('Choose colour cameras, or for depth obs_type="dict".')
        has_overview = "overview" in names_of(rollout.simulation.model, "camera")
        others = ["overview"] if has_overview else usual_cameras(rollout.stage)
        self._shown = [*colour, *others][0]
        self._images: dict[str, NDArray[Any]] = {}
        self._seed: int | None = None

        rollout.reset(0)  # only an episode tells how long the task's state is
        if self._is_dense:
            rollout.reward()  # which refuses if there is none
        self._control = control(rollout)
        self.action_space = spaces.Box(*self._control.bounds())
        blank = {name: np.empty(shape) for name, shape in shapes.items()}
        self.observation_space = _space_of(self._packed(blank))

    @property
    def task_description(self) -> str:
        """The instruction of the present episode."""
        return self.rollout.instruction

    @property
    def draws(self) -> dict[str, NamedValue]:
        """The random values of the present episode, by name."""
        return dict(self._started().draws.named)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start an episode.

        Args:
            seed: Decides the whole episode. By default one is sampled.
            options: `{"overrides": {name: value}}` replaces some of the episode's random values.

        Returns:
            The observation, and an info with "is_success", "task" (the instruction) and "seed".
        """
        seed = None if seed is None else checks.whole(seed, "seed")
        for name in (options or {}).keys() - {"overrides"}:
            raise UnknownNameError.among("option", name, ["overrides"])
        super().reset(seed=seed)
        self._seed = int(self.np_random.integers(SEED_LIMIT)) if seed is None else seed
        self.rollout.reset(self._seed, (options or {}).get("overrides"))
        self._control.reset()
        return self._observe(), self._info()

    def step(self, action: NDArray[np.float32]) -> tuple[Any, float, bool, bool, Info]:
        """Apply an action for one frame, and return Gymnasium's five results."""
        self.begin_step(action)
        self.rollout.simulation.world.step(self.rollout.steps_per_frame)
        return self.end_step()

    def begin_step(self, action: NDArray[np.float32]) -> None:
        """Do the part of `step` that comes before the physics."""
        self._started().begin_step(self._control.to_robot(action))

    def end_step(self) -> tuple[Any, float, bool, bool, Info]:
        """Do the part of `step` that comes after the physics, and return its results."""
        rollout = self.rollout
        rollout.end_step()
        success = rollout.success
        truncated = rollout.timed_out and not success
        reward = rollout.reward() + success if self._is_dense else float(success)
        return self._observe(), reward, success, truncated, self._info()

    def expert_action(self) -> NDArray[np.float32]:
        """Return the action that the task's expert takes now, in the `control_mode`."""
        self._started()
        return self._control.expert_action()

    def render(self) -> Any:
        """Return an (H, W, 3) RGB image. One that was just observed is not rendered again."""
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
        images = {} if self._obs_type == "state" else self.rollout.images()
        # The caller may write into an observation before it asks for the picture.
        is_wanted = self.render_mode and self._shown in images
        self._images = {self._shown: images[self._shown].copy()} if is_wanted else {}
        return self._packed(images)

    def _packed(self, images: dict[str, NDArray[Any]]) -> Any:
        if self._obs_type == "state":
            return np.concatenate(self.rollout.states())
        if self._obs_type == "dict":
            seen: Info = dict(
                zip(("agent_pos", "environment_state"), self.rollout.states(), strict=True)
            )
        else:
            seen = {"agent_pos": np.asarray(self.rollout.robot.measured(), np.float32)}
        for name, image in images.items():
            if image.ndim == 3:
                seen.setdefault("pixels", {})[name] = image
            else:
                seen.setdefault("depth", {})[name] = image[..., None]
        return seen

    def _info(self) -> Info:
        rollout = self.rollout
        return {"is_success": rollout.success, "task": rollout.instruction, "seed": self._seed}


def _space_of(observation: Any, key: str = "") -> spaces.Space[Any]:
    if isinstance(observation, dict):
        return spaces.Dict(
            [(name, _space_of(each, key or name)) for name, each in observation.items()]
        )
    if key == "pixels":
        return spaces.Box(0, 255, observation.shape, np.uint8)
    return spaces.Box(0 if key == "depth" else -np.inf, np.inf, observation.shape, np.float32)
