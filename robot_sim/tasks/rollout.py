"""Episodes of a task, stepped frame by frame in the caller's process."""

import copy
import math
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.parts import names_of
from robot_sim.distributions import Draws
from robot_sim.distributions.overrides import Overrides, named_values
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch.enums import StretchCameras
from robot_sim.robots.stretch.features import FEATURES
from robot_sim.robots.stretch.kinematics import Kinematics
from robot_sim.robots.stretch.placement import SUNK, obstacle_in_the_way
from robot_sim.robots.stretch.robot import Stretch
from robot_sim.simulation.config import Config, checked_cameras
from robot_sim.simulation.engine import Engine
from robot_sim.simulation.features import camera_feature
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.registry import load_task
from robot_sim.tasks.stage import ROOT_BODY, Stage
from robot_sim.tasks.task import DEFAULT_SIZE, Task

SEED_LIMIT = 2**63

_AT_REST = 2e-3  # m/s or rad/s
_SETTLE_ROUND, _MOST_SETTLE_ROUNDS = 0.1, 20  # s, and how many of them


class TaskRollout:
    """One simulation of a task's scene. Between resets only actions and time change it."""

    def __init__(
        self,
        task: Task | type[Task] | str,
        *,
        fps: int = 30,
        tool_name: str | None = None,
        cameras: Iterable[StretchCameras | str] = (),
        camera_size: tuple[int, int] | None = None,
        renderer: str = "auto",
        shadows: bool = True,
    ) -> None:
        """`camera_size` is the (width, height) of raw frames, before they are turned upright."""
        self.task = task = load_task(task)
        self.fps = checks.whole(fps, "fps", 1)
        self._most_frames = _frames(checks.positive(task.time_limit, "time_limit"), fps)
        self._hold_frames = _frames(checks.non_negative(task.hold_time, "hold_time"), fps)
        if isinstance(cameras, str) or not isinstance(cameras, Iterable):
            raise InvalidTypeError(f"cameras must be a list, such as [{cameras!r}].")
        config = Config.checked(
            scene_xml_path=_scene_of(task),
            camera_hz=fps,
            camera_size=DEFAULT_SIZE if camera_size is None else camera_size,
            robots={ROOT_BODY: RobotSpec(ROOT_BODY, tool=tool_name)},
            renderer=renderer,
            shadows=shadows,
        )
        self.simulation = Engine(config)
        self.robot: Stretch = self.simulation.robot
        model, self._drawn = self.simulation.model, self.simulation.feeds.cameras
        self._cameras = dict(map(self._named, checked_cameras(cameras)))
        self.steps_per_frame = _steps_per_frame(model.opt.timestep, fps)
        self.stage = Stage(self.simulation)
        self._pristine, self._scratch = copy.copy(model), mujoco.MjData(model)
        self._kinematics = Kinematics(model)
        self._episode: Task | None = None
        self._views = [self._drawn.view(camera) for camera in self._cameras.values()]
        self.instruction = ""
        self.draws = Draws()
        """Those of the present episode."""
        self.frame = 0
        """Steps since the last reset."""
        self._good_frames = 0
        self._script: Actions | None = None
        self._advice: tuple[int, NDArray[np.float32]] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def success(self) -> bool:
        """Whether the goal has been met for the task's `hold_time`, up to now."""
        return self._good_frames >= max(self._hold_frames, 1)

    @property
    def timed_out(self) -> bool:
        return self.frame >= self._most_frames

    @property
    def image_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each of `images`."""
        view = self._drawn.view
        return {
            name: self._upright(view(own).empty(), own).shape for name, own in self._cameras.items()
        }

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
        self._episode, self._script, self._advice = None, None, None
        model, data = self.simulation.model, self.simulation.world.data
        ModelEdits.between(model, self._pristine).apply(model)
        self.simulation.reset()
        episode = copy.copy(self.task)
        instruction = episode.randomize(self.stage, draws)
        if not isinstance(instruction, str) or not instruction.strip():
            raise InvalidTypeError(
                f"{type(episode).__name__}.randomize must return the instruction as text, "
                f"got {instruction!r}."
            )
        mujoco.mj_resetData(model, self._scratch)
        mujoco.mj_setConst(model, self._scratch)
        if obstacle := obstacle_in_the_way(model, data, self.robot.root, SUNK, loose=True):
            raise InvalidValueError(
                f"{type(episode).__name__}.randomize left the robot inside {obstacle!r}, with the "
                f"seed {draws.seed}. Narrow the ranges that place them."
            )
        for problem in self._drawn.lens_edits.without_effect():
            warnings.warn(f"An edit to a lens has no effect: the camera {problem}.", stacklevel=2)
        self._drawn.refresh()
        self._views = [self._drawn.view(camera) for camera in self._cameras.values()]
        self._settle()
        self._episode, self.instruction, self.draws = episode, instruction, draws
        self.frame = self._good_frames = 0

    def step(self, action: ArrayLike) -> None:
        """Give the robot a (9,) action, as float32, and let one frame pass."""
        episode, world = self._running(), self.simulation.world
        self.robot.act(values := _as_action(action, "action").tolist())
        self.simulation.logbooks.note("act", [values])
        world.step(self.steps_per_frame)
        mujoco.mj_kinematics(world.model, world.data)  # a step leaves the poses of its start
        self.frame += 1
        self._good_frames = self._good_frames + 1 if episode.is_success(self.stage) else 0

    def play(
        self, policy: Callable[[dict[str, Any]], Any] | None = None
    ) -> Iterator[NDArray[np.float32]]:
        """Let a policy, or else the expert, finish the episode. Yield each action once taken."""
        while not (self.success or self.timed_out):
            self.step(
                action := self.expert_action() if policy is None else self.policy_action(policy)
            )
            yield action

    def expert_action(self) -> NDArray[np.float32]:
        """Return the (9,) action of the task's expert. Asking again in a frame changes nothing."""
        episode = self._running()
        if self._script is None:
            pilot = Pilot(self.simulation, self._kinematics, self.fps)
            script: object = episode.expert(self.stage, pilot)
            if not isinstance(script, Iterable):
                raise InvalidTypeError(
                    f"{type(episode).__name__}.expert must yield actions, as in "
                    "`yield from pilot.reach(point)`."
                )
            self._script = _endless(script, self.robot.measured())
        if self._advice is None or self._advice[0] != self.frame:
            try:
                self._advice = self.frame, next(self._script)
            except BaseException:
                self._script = None  # a generator that has raised is spent
                raise
        return self._advice[1].copy()

    def policy_action(self, policy: Callable[[dict[str, Any]], Any]) -> NDArray[np.float32]:
        """Return the (9,) action that a user's policy takes now, rounded as a dataset holds it."""
        context = {"task": self.instruction, "frame_index": self.frame, "seed": self.draws.seed}
        action = policy({**self.observation(), **context})
        if len(shape := getattr(action, "shape", ())) > 1:
            raise InvalidValueError(f"The policy's action must have the shape (9,), not {shape}.")
        plain = action.tolist() if hasattr(action, "tolist") else action
        return _as_action(plain, "The policy's action")

    def require_camera(self, camera: str) -> None:
        self._named(camera)

    def states(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the robot's (9,) state and the task's (n,) state of the surroundings."""
        episode = self._running()
        observed = episode.observe(self.stage)
        try:
            surroundings = np.array(observed, np.float32)
        except (TypeError, ValueError):
            surroundings = np.empty(0, np.float32)
        if surroundings.ndim != 1 or not surroundings.size or not np.isfinite(surroundings).all():
            raise InvalidValueError(
                f"{type(episode).__name__}.observe must return a flat list of finite numbers, "
                f"got {observed!r}."
            )
        return self.robot.measured(), surroundings

    def images(self) -> dict[str, NDArray[Any]]:
        """Draw the cameras, upright: RGB (H, W, 3) uint8, or depth (H, W) float32 in metres."""
        frames = [view.empty() for view in self._views]
        if frames:
            self._drawn.draw(self.simulation.instant(), self._views, frames)
        return {
            name: np.ascontiguousarray(self._upright(frame, camera))
            for (name, camera), frame in zip(self._cameras.items(), frames, strict=True)
        }

    def image(self, camera: StretchCameras | str) -> NDArray[Any]:
        """Draw any one camera as `images` would, whether or not it is among `cameras`."""
        (_, name), cameras = self._named(*checked_cameras([camera])), self._drawn
        raw = cameras.image(self.simulation.instant(), cameras.view(name))
        return np.ascontiguousarray(self._upright(raw, name))

    def observation(self) -> dict[str, NDArray[Any]]:
        """Return new arrays of the present instant, under LeRobot's names."""
        state, surroundings = self.states()
        images = {f"observation.images.{name}": image for name, image in self.images().items()}
        return {"observation.state": state, "observation.environment_state": surroundings} | images

    def close(self) -> None:
        self.simulation.close()

    def _running(self) -> Task:
        if self._episode is None:
            raise InvalidValueError("No episode is running. Call reset first.")
        return self._episode

    def _named(self, camera: str) -> tuple[str, str]:
        """Return a camera's short name and its full one. A scene's camera has only one."""
        rig = self._drawn.rig
        try:
            full = self._drawn.full_name(camera, ROOT_BODY)
        except UnknownNameError:
            mounted = {index for index, _ in rig.mounts.values()}
            own = [
                n for i, n in enumerate(names_of(self._drawn.model, "camera")) if i not in mounted
            ]
            short = dict.fromkeys(rig.feature_names.values())
            raise UnknownNameError.among(
                "camera", camera, [*short, *own, *self._drawn.supplied]
            ) from None
        return camera_feature(self.simulation.feeds, full, self.simulation.groups[""])["name"], full

    def _upright(self, raw: NDArray[Any], camera: str) -> NDArray[Any]:
        return np.rot90(raw, self._drawn.upright_turns(camera))

    def _settle(self) -> None:
        world, period = self.simulation.world, self.simulation.control_period
        steps = period * max(round(_SETTLE_ROUND / period / world.model.opt.timestep), 1)
        for _ in range(_MOST_SETTLE_ROUNDS):
            world.step(steps)
            if np.abs(world.data.qvel).max() < _AT_REST:
                break
        world.data.time, world.step_count = 0.0, 0
        # Whoever restores this state later must find all that MuJoCo derives from it the same.
        world.set_state(world.get_state())


def _scene_of(task: Task) -> object:
    scene = getattr(task, "scene", None)
    if scene is None:
        raise InvalidTypeError(
            f"{type(task).__name__} has no scene. Set `scene` to an MJCF file or a mujoco.MjSpec."
        )
    if not isinstance(scene, str | os.PathLike):
        return scene
    owner = next((each for each in type(task).__mro__ if "scene" in vars(each)), type(task))
    source = getattr(sys.modules.get(owner.__module__), "__file__", None)
    return Path(source or ".").parent / Path(scene).expanduser()


def _frames(seconds: float, fps: int) -> int:
    return math.ceil(seconds * fps - 1e-9)


def _steps_per_frame(timestep: float, fps: int) -> int:
    def divides(rate: int) -> bool:
        steps = 1 / (timestep * rate)
        return abs(steps - round(steps)) < 1e-6 * steps

    if not divides(fps):
        rates = ", ".join(str(rate) for rate in range(1, round(1 / timestep) + 1) if divides(rate))
        raise InvalidValueError(
            f"fps must divide the physics rate of {1 / timestep:g} Hz, got {fps}. "
            + (f"Choose from: {rates}." if rates else "Give the scene a timestep such as 1/600 s.")
        )
    return round(1 / (timestep * fps))


def _as_action(action: object, name: str) -> NDArray[np.float32]:
    limit = np.finfo(np.float32).max
    return checks.vector(action, name, len(FEATURES)).clip(-limit, limit).astype(np.float32)


def _endless(script: Iterable[Any], last: NDArray[np.float32]) -> Actions:
    """Yield an expert's actions, and after them its last with the base at rest."""
    for action in script:
        if isinstance(action, Iterable) and iter(action) is action:
            raise InvalidTypeError("An expert passes on a motion with `yield from`, not `yield`.")
        yield (last := _as_action(action, "The expert's action"))
    while True:
        yield np.concatenate([np.zeros(3, np.float32), last[3:]])
