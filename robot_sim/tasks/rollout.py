"""Episodes of a task, stepped frame by frame in the caller's process."""

import copy
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.memory import return_freed_memory, trim_asset_cache
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.shared_model import SharedModel
from robot_sim.core.sleep import wake_all
from robot_sim.distributions import Draws
from robot_sim.distributions.overrides import Overrides, named_values
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.render.effects.config import CameraEffects, checked_effects
from robot_sim.robots.obstacles import SUNK, obstacle_in_the_way
from robot_sim.robots.robot import Robot
from robot_sim.simulation.variation.episode import EpisodeStart
from robot_sim.tasks.actions import checked_action
from robot_sim.tasks.building import build_stage, steps_per_frame
from robot_sim.tasks.cameras import TaskCameras, usual_cameras
from robot_sim.tasks.expert import Expert
from robot_sim.tasks.noise import PLANNED_SHARE, drifting_noise, spread_for
from robot_sim.tasks.registry import load_task
from robot_sim.tasks.task import DEFAULT_SIZE, Task, builds_scenes, owner_of

SEED_LIMIT = 2**63

_EPISODE = ("_episode", "instruction", "draws", "frame", "_good_frames", "_start")
_CACHED_MODELS = 3  # the room in MuJoCo's asset cache, in multiples of the model's size
_AT_REST = 2e-3  # m/s or rad/s
_SETTLE_ROUND, _MAX_SETTLE_ROUNDS = 0.1, 20  # s, and how many of them


class TaskRollout:
    """A simulation of a task's scene. Between resets only actions and time change it.

    If the task builds its scenes, each reset replaces `simulation`, `stage` and `robot`.
    """

    def __init__(
        self,
        task: Task | type[Task] | str,
        *,
        robot: object = None,
        fps: int = 30,
        tool_name: str | None = None,
        cameras: Iterable[Enum | str] | None = (),
        camera_size: tuple[int, int] | None = None,
        renderer: str = "auto",
        shadows: bool = True,
        effects: CameraEffects | str | None = None,
        model: SharedModel | None = None,
        draws: Draws | None = None,
    ) -> None:
        """Build the scene with its robot. Most arguments are those of `TaskEnv`.

        `model` is the model that these arguments compile to, if the caller has it already. `draws`
        decide the first scene of a task that builds its scenes.
        """
        self.task = task = load_task(task)
        self.fps = checks.whole(fps, "fps", 1)
        self.max_frames = _frames(checks.positive(task.time_limit, "time_limit"), fps)
        self._hold_frames = _frames(checks.non_negative(task.hold_time, "hold_time"), fps)
        if isinstance(cameras, str) or not isinstance(cameras, Iterable | None):
            raise InvalidTypeError(f"cameras must be a list, such as [{cameras!r}].")
        self._arguments: dict[str, Any] = {
            "robot": robot,
            "fps": fps,
            "tool_name": tool_name,
            "cameras": None if cameras is None else tuple(cameras),
            "camera_size": camera_size,
            "renderer": renderer,
            "shadows": shadows,
            "effects": checked_effects(effects),
        }
        self._build(copy.copy(task) if builds_scenes(task) else task, draws or Draws(0), model)
        self._first_columns = self._columns()
        self._action_size = len(self.robot.action_space.names)
        self._episode: Task | None = None
        self.instruction = ""
        self.draws = Draws()
        """Those of the present episode."""
        self.frame = 0
        """Steps since the last reset."""
        self._good_frames = 0
        self._start: EpisodeStart | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        model, robots = self.simulation.model, self.simulation.config.robots.values()
        # As text, which is how it pickles, an `MjSpec` loses digits.
        is_exact = not any(isinstance(spec.source, mujoco.MjSpec) for spec in robots)
        return {
            "task": self.task,
            "arguments": self._arguments | {"model": None if is_exact else self._pristine},
            "scene_draws": self._scene_draws,
            "edits": ModelEdits.between(self._pristine.copy(), model),
            "world": self.simulation.get_state(),
            "episode": {name: getattr(self, name) for name in _EPISODE},
        }

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copies([memo])[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        TaskRollout.__init__(
            self, state["task"], draws=state.get("scene_draws"), **state["arguments"]
        )
        state["edits"].apply(self.simulation.model)
        self.simulation.set_state(state["world"])
        self.cameras.refresh()
        vars(self).update(state["episode"])
        self.cameras.start_episode(self._start)

    @property
    def success(self) -> bool:
        """Whether the goal has been met for the task's `hold_time`, up to now."""
        return self._good_frames >= max(self._hold_frames, 1)

    @property
    def timed_out(self) -> bool:
        return self.frame >= self.max_frames

    @property
    def failure(self) -> str | None:
        """In a few words, why the episode has failed. None unless it has."""
        if self.success or not self.timed_out:
            return None
        return checks.text(self._running().failure(self.stage), "What Task.failure returns")

    @functools.cached_property
    def environment_names(self) -> tuple[str, ...]:
        """A name for each number of the task's state."""
        if is_idle := self._episode is None:
            self.reset(0)  # only an episode tells how long the state is
        episode, count = self._running(), len(self.states()[1])
        if is_idle:
            self._episode = None
        if not issubclass(owner_of(episode, "state_names"), owner_of(episode, "observe")):
            return tuple(f"state_{index}" for index in range(count))
        names = tuple(episode.state_names(self.stage))
        if len({each for each in names if isinstance(each, str)}) != count or len(names) != count:
            raise InvalidValueError(
                f"{type(episode).__name__}.state_names must return {count} different names, one "
                f"for each number of observe; got {names!r}."
            )
        return names

    @property
    def image_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each of `images`."""
        return self.cameras.shapes()

    def reset(self, seed: int, overrides: Overrides = None) -> None:
        """Start the episode of this seed. `overrides` replace the draws that they name."""
        if checks.whole(seed, "seed") >= SEED_LIMIT:
            raise InvalidValueError(f"seed must be below 2**63, got {seed}.")
        self.start(draws := Draws(seed, named=named_values(overrides)))
        for name in draws.named:
            if name not in draws.dists:
                self._episode = None
                raise UnknownNameError.among("draw", name, sorted(draws.dists))

    def start(self, draws: Draws) -> None:
        """Start the episode of these draws, at rest and at time 0. Nothing else decides it."""
        self._episode = None
        episode = copy.copy(self.task)
        if builds_scenes(episode):
            self._rebuild(episode, draws)
        else:
            self.expert.restart()
            self._pristine.restore(self.simulation.model)
            self.simulation.reset()
        model, data = self.simulation.model, self.simulation.world.data
        wake_all(model, data)  # so that edits to fixed bodies count
        instruction = episode.randomize(self.stage, draws)
        if not isinstance(instruction, str) or not instruction.strip():
            raise InvalidTypeError(
                f"{type(episode).__name__}.randomize must return the instruction as text, "
                f"got {instruction!r}."
            )
        mujoco.mj_resetData(model, self._scratch)
        mujoco.mj_setConst(model, self._scratch)
        root = self.robot.root
        if root and (obstacle := obstacle_in_the_way(model, data, root, SUNK, loose=True)):
            raise InvalidValueError(
                f"{type(episode).__name__}.randomize left the robot inside {obstacle!r}, with the "
                f"seed {draws.seed}. Narrow the ranges that place them."
            )
        self.cameras.refresh()
        self._settle()
        self._episode, self.instruction, self.draws = episode, instruction, draws
        self.frame = self._good_frames = 0
        if self._arguments["effects"]:
            self._start = EpisodeStart(draws.seed or 0, self.simulation.instant(), instruction)
            self.cameras.start_episode(self._start)

    def step(self, action: ArrayLike) -> None:
        """Give the robot an action, as float32, and let one frame pass."""
        self.begin_step(action)
        self.simulation.world.step(self.steps_per_frame)
        self.end_step()

    def begin_step(self, action: ArrayLike) -> None:
        """Do what comes before the `steps_per_frame` physics steps of a frame."""
        self._running()
        self.robot.act(values := checked_action(action, "action", self._action_size).tolist())
        self.simulation.logbooks.note("act", [values])

    def end_step(self) -> None:
        """Do what comes after those physics steps."""
        episode, stage = self._running(), self.stage
        mujoco.mj_kinematics(stage.model, stage.data)  # a step leaves the poses of its start
        self.frame += 1
        episode.after_step(stage)
        self._good_frames = self._good_frames + 1 if episode.is_success(stage) else 0

    def play(
        self, policy: Callable[[dict[str, Any]], Any] | None = None, action_noise: float = 0.0
    ) -> Iterator[NDArray[np.float32]]:
        """Let a policy, or else the expert, finish the episode. Yield each action after its step.

        With `action_noise`, of which 1 is the usual amount, the robot and the log get the action
        with noise. The clean action is yielded.
        """
        noise = None
        if amount := checks.non_negative(action_noise, "action_noise"):
            noise = drifting_noise(
                amount * spread_for(self.stage, self.robot, self.fps), self.draws, self.fps
            )
        _, _, low, high = self.robot.action_space
        while not (self.success or self.timed_out):
            action = self.expert_action() if policy is None else self.policy_action(policy)
            share = PLANNED_SHARE if self.expert.pilot.is_on_planned_path else 1.0
            self.step(action if noise is None else (action + share * next(noise)).clip(low, high))
            yield action

    def expert_action(self) -> NDArray[np.float32]:
        """Return the action of the task's expert. Asking again changes nothing."""
        return self.expert.action(self._running(), self.frame)

    def reward(self) -> float:
        """Return the task's dense reward for the present state."""
        return checks.finite(self._running().reward(self.stage), "What Task.reward returns")

    def policy_action(self, policy: Callable[[dict[str, Any]], Any]) -> NDArray[np.float32]:
        """Return the action that a user's policy takes now, rounded as a dataset holds it."""
        context = {"task": self.instruction, "frame_index": self.frame, "seed": self.draws.seed}
        action = policy({**self.observation(), **context})
        if len(shape := getattr(action, "shape", ())) > 1:
            raise InvalidValueError(
                f"The policy's action must have the shape ({self._action_size},), not {shape}."
            )
        plain = action.tolist() if hasattr(action, "tolist") else action
        return checked_action(plain, "The policy's action", self._action_size)

    def require_camera(self, camera: str) -> None:
        self.cameras.named(camera)

    def states(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the robot's state and the task's (n,) state of the surroundings."""
        episode = self._running()
        observed = episode.observe(self.stage)
        try:
            surroundings = np.array(observed, np.float32)
        except (TypeError, ValueError):
            surroundings = np.empty(0, np.float32)
        if (
            surroundings.ndim != 1
            or not surroundings.size
            or not math.isfinite(sum(surroundings.tolist()))
        ):
            raise InvalidValueError(
                f"{type(episode).__name__}.observe must return a flat list of finite numbers, "
                f"got {observed!r}."
            )
        return np.asarray(self.robot.measured(), np.float32), surroundings

    def images(self) -> dict[str, NDArray[Any]]:
        """Draw the cameras, upright: RGB (H, W, 3) uint8, or depth (H, W) float32 in metres."""
        return self.cameras.images()

    def image(self, camera: Enum | str) -> NDArray[Any]:
        """Draw any one camera as `images` would, whether or not it is among `cameras`."""
        return self.cameras.image(camera)

    def observation(self) -> dict[str, NDArray[Any]]:
        """Return new arrays of the present instant, under LeRobot's names."""
        state, surroundings = self.states()
        images = {f"observation.images.{name}": image for name, image in self.images().items()}
        return {"observation.state": state, "observation.environment_state": surroundings} | images

    def copies(self, memos: Sequence[dict[int, Any]]) -> list[Self]:
        """Return a deep copy for each memo of `copy.deepcopy`, and enter the copy in its memo.

        The copies share the memory of those parts of the model that they do not edit.
        """
        state = self.__getstate__()  # once for all, since it compares two whole models
        arguments = state.pop("arguments") | {"model": self._pristine}
        shared = {"arguments": arguments, "edits": state.pop("edits")}
        for memo in memos:
            memo[id(self)] = twin = object.__new__(type(self))
            twin.__setstate__(copy.deepcopy(state, memo) | shared)
        return [memo[id(self)] for memo in memos]

    def close(self) -> None:
        self.simulation.close()

    def _build(self, episode: Task, draws: Draws, model: SharedModel | None) -> None:
        options = dict(self._arguments)
        robot, tool, cameras = (options.pop(name) for name in ("robot", "tool_name", "cameras"))
        if options["camera_size"] is None:
            options["camera_size"] = DEFAULT_SIZE
        simulation, stage = build_stage(episode, draws, robot, tool, model=model, **options)
        episode.check_robot(stage)
        own, names = simulation.model, usual_cameras(stage) if cameras is None else cameras
        self.steps_per_frame = steps_per_frame(own.opt.timestep, self.fps)
        self.cameras = TaskCameras(simulation, names)
        self.simulation, self.stage, self._scene_draws = simulation, stage, draws
        self.robot: Robot = simulation.robot
        self._pristine, self._scratch = model or SharedModel(own), mujoco.MjData(own)
        self.expert = Expert(simulation, stage, self.fps)

    def _rebuild(self, episode: Task, draws: Draws) -> None:
        earlier = self.simulation
        self._build(episode, draws, None)
        self.simulation.feeds.cameras.threads = earlier.feeds.cameras.threads
        earlier.close()
        del earlier
        trim_asset_cache(_CACHED_MODELS * self.simulation.model.nbuffer)
        return_freed_memory()
        if self._columns() != self._first_columns:
            raise InvalidValueError(
                f"{type(episode).__name__}.build_scene must leave the robot's state and action the "
                "same in every episode. A robot that is the scene's own has all the scene's "
                "joints, so keep it out of the scene, and name it in the task's `robot`."
            )

    def _columns(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.robot.state_names, self.robot.action_space.names

    def _running(self) -> Task:
        if self._episode is None:
            raise InvalidValueError("No episode is running. Call reset first.")
        return self._episode

    def _settle(self) -> None:
        world, period = self.simulation.world, self.simulation.control_period
        steps = period * max(round(_SETTLE_ROUND / period / world.model.opt.timestep), 1)
        for _ in range(_MAX_SETTLE_ROUNDS):
            world.step(steps)
            if np.abs(world.data.qvel).max() < _AT_REST:
                break
        world.data.time, world.step_count = 0.0, 0
        # Whoever restores this state later must find all that MuJoCo derives from it the same.
        world.set_state(world.get_state())


def _frames(seconds: float, fps: int) -> int:
    return math.ceil(seconds * fps - 1e-9)
