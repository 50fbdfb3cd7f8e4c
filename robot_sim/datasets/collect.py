"""Collecting episodes of a task, on any number of workers, with the same result."""

import contextlib
import functools
import itertools
import os
from collections.abc import Callable, Generator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.archive import unpack_scene
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.objects import load_object
from robot_sim.core.parts import names_of
from robot_sim.datasets.conventions import OWN_LAYOUT, fitted_to
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.labels import require_objects
from robot_sim.datasets.layout import Layout, Settings, has_task_state
from robot_sim.datasets.mimic.source import FIRST_ATTEMPT, Mimic, Source
from robot_sim.datasets.opening import open_writer
from robot_sim.datasets.rendering import (
    FrameRenderer,
    RenderedEpisode,
    render_episode,
    require_visible,
)
from robot_sim.datasets.scenes import own_scene
from robot_sim.datasets.seen_pictures import SeenPictures
from robot_sim.datasets.spec import ENVIRONMENT, DatasetSpec, sensor_columns
from robot_sim.datasets.task_edits import refuse_an_edited_task
from robot_sim.errors import DatasetError, InvalidTypeError, InvalidValueError, UnstablePhysicsError
from robot_sim.jobs.runner import open_runner
from robot_sim.simulation.composition import scene_archive
from robot_sim.tasks.registry import load_task
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.seeds import collection_seed
from robot_sim.tasks.task import builds_scenes

MAX_FAILURES_IN_A_ROW = 100
_ARM_CAMERAS = ("front", "wrist")  # tasks add these to a robot without default cameras


@dataclass(frozen=True, kw_only=True)
class CollectConfig:
    """The settings that determine which episodes are collected."""

    task: str
    seed: int = 0
    policy: str | None = None
    """A "module:function" from observation to action; the task's expert if None."""
    robot: str | None = None
    """A name, a file or "module:name"; by default the task's."""
    tool: str | None = None
    keep_failures: bool = False
    action_noise: float | None = None
    """How much to disturb what the robot does; 1 is usual. The rows keep the clean action."""
    demonstrations: Source | None = None
    """Demonstrations to adapt to each new episode, instead of running the expert."""

    def __post_init__(self) -> None:
        checks.whole(self.seed, "seed")
        if self.policy and self.demonstrations:
            raise InvalidValueError("Give --policy or --from, not both.")
        noise = checks.non_negative(self.action_noise or 0, "action_noise")
        object.__setattr__(self, "action_noise", noise or None)


@dataclass(frozen=True)
class Progress:
    episodes: int
    frames: int
    failures: int = 0
    """Failed attempts, whether or not they were kept."""


def collect(
    config: CollectConfig,
    spec: DatasetSpec,
    out: str | os.PathLike[str],
    episodes: int,
    *,
    state: bool | None = None,
    labels: bool = False,
    layout: str = OWN_LAYOUT,
    workers: int = 1,
    scheduler: str | None = None,
) -> Generator[Progress, None, None]:
    """Bring the dataset at `out` up to `episodes`. Yield at the start and after each attempt.

    `state` adds the task's state. By default a new dataset has it if it has no cameras.
    """
    checks.whole(episodes, "episodes", 1)
    # Mistakes in the task, policy or cameras show here, before any folder is made.
    rollout = _EpisodeRunner(config, spec).rollout
    spec = _with_defaults(spec, rollout, Layout(out), state)
    if labels and builds_scenes(rollout.task):
        raise InvalidValueError(
            f"Each episode of {config.task} has other objects, and labels need to know them all. "
            "Collect without labels, and then run `robot-sim replay DIR --out NEW --labels`."
        )
    if labels:
        spec = replace(spec, objects=require_objects([rollout.simulation.model]))
    spec = fitted_to(layout, spec, rollout.simulation.call)
    if config.keep_failures and "next.success" not in spec.scalars:
        raise InvalidValueError(f"The layout {layout} cannot mark failures. Leave them out.")
    if config.action_noise and spec.actions == "measured":
        raise InvalidValueError(
            "Measured actions, as in a real robot's layout, would hold the noise and not the clean "
            "label. Leave the noise out, or store commands."
        )
    archive = None if builds_scenes(rollout.task) else scene_archive(rollout.simulation.config)
    source = {"source": "collect", **asdict(config), "tool": rollout.robot.tool_name}
    source["demonstrations"] = config.demonstrations and config.demonstrations.digest
    with (
        open_runner(workers=workers, scheduler=scheduler) as runner,
        open_writer(out, Settings(source, spec)) as writer,
    ):
        last = Episode.read(writer.layout.log(writer.episodes - 1)) if writer.episodes else None
        if last is not None:
            refuse_an_edited_task(rollout, archive, writer.layout, last)
        attempts = 0 if last is None or last.attempt is None else last.attempt + 1
        yield Progress(writer.episodes, writer.frames, attempts - writer.successes)
        if writer.episodes >= episodes:
            return
        scene = None if archive is None else writer.add_scene(archive)
        place = writer.layout, scene, writer.scratch
        jobs = ((config, spec, *place, attempt) for attempt in itertools.count(attempts))
        in_a_row = 0
        for rendered in runner.map_in_order(
            _attempt, jobs, lambda under_way: writer.episodes + under_way < episodes
        ):
            attempts, in_a_row = attempts + 1, 0 if rendered else in_a_row + 1
            if rendered:
                writer.add(rendered)
            yield Progress(writer.episodes, writer.frames, attempts - writer.successes)
            if writer.episodes == episodes:
                return
            if in_a_row == MAX_FAILURES_IN_A_ROW:
                raise DatasetError(
                    f"{in_a_row} attempts in a row failed. To see why, collect a few into another "
                    "folder with --keep-failures."
                )


def _with_defaults(
    spec: DatasetSpec, rollout: TaskRollout, layout: Layout, state: bool | None
) -> DatasetSpec:
    for camera in spec.cameras or ():
        if not camera.endswith("_depth"):
            rollout.require_camera(camera)  # whose refusal lists the short names
    usual = rollout.simulation.call("get_features", None, None)
    spec = replace(spec, sensors=sensor_columns(usual))
    if spec.cameras is None and not usual["cameras"]:
        known = {name.rpartition("/")[2] for name in names_of(rollout.simulation.model, "camera")}
        spec = replace(spec, cameras=tuple(each for each in _ARM_CAMERAS if each in known))
    state = has_task_state(layout, spec.cameras) if state is None else state
    return replace(spec, environment_names=rollout.environment_names if state else ())


class _EpisodeRunner:
    """Runs attempts at a task. Only those that are kept get rendered."""

    def __init__(self, config: CollectConfig, spec: DatasetSpec) -> None:
        self._config, self._spec = config, spec
        self._policy: Callable[[dict[str, object]], object] | None = None
        if config.policy is not None:
            self._policy = load_object(config.policy, "policy")
            if not callable(self._policy):
                raise InvalidTypeError(f"The policy {config.policy} must be a function.")
        self.rollout = TaskRollout(
            load_task(config.task),
            robot=config.robot,
            fps=spec.fps,
            tool_name=config.tool,
            cameras=[each.camera for each in spec.videos] if self._policy else (),
            camera_size=spec.size,
            renderer="cpu",
            shadows=spec.shadows,
            effects=spec.effects,
        )
        self._renderer: FrameRenderer | None = None
        self._mimic = config.demonstrations and Mimic(config.demonstrations, self.rollout)

    def play(
        self, attempt: int, scene: Path | None, seen: SeenPictures
    ) -> tuple[Episode, dict[str, bytes]] | None:
        """Run an attempt. Return its episode and its own scene's files, or None if it is not kept.

        `scene` is the stored scene, or None if the task builds one for each episode.
        """
        rollout, first = self.rollout, FIRST_ATTEMPT if self._mimic else 0
        rollout.reset(seed := collection_seed(self._config.seed, first + attempt))
        simulation = rollout.simulation
        simulation.logbooks.open_log(self._spec.fps, "", None if self._spec.sensors else ())
        actions, task_states = [], [self._task_state()]
        policy = self._policy and seen.shown_to(self._policy)
        policy = self._mimic.policy() if self._mimic else policy
        try:
            for action in rollout.play(policy, self._config.action_noise or 0):
                actions.append(action)
                task_states.append(self._task_state())
            success = rollout.success
        except UnstablePhysicsError:
            success = False
        log = simulation.logbooks.close_log()
        if not actions or not (success or self._config.keep_failures):
            return None
        if self._spec.environment_names:
            log.frames[ENVIRONMENT] = np.array(task_states)
        if scene is None:
            name, files, edits = own_scene(simulation)
        else:
            name, files = scene.stem, {}
            edits = ModelEdits.between(_stored_model(scene), simulation.model)
        episode = Episode(
            scene=name,
            edits=edits,
            log=log,
            actions=np.array(actions, np.float32),
            instruction=rollout.instruction,
            success=success,
            attempt=attempt,
            seed=seed,
        )
        return episode, files

    def renderer(self) -> FrameRenderer:
        """Return the renderer for the model of the last attempt."""
        if self._renderer is None or builds_scenes(self.rollout.task):
            self._renderer = FrameRenderer(self.rollout.simulation.model, self._spec)
        return self._renderer

    def _task_state(self) -> NDArray[np.float32] | None:
        if not (names := self._spec.environment_names):
            return None
        _, values = self.rollout.states()
        if len(values) != len(names):
            raise InvalidValueError(
                f"{type(self.rollout.task).__name__}.observe must always return as many numbers, "
                f"but gave {len(names)} and then {len(values)}."
            )
        return values


@functools.lru_cache(maxsize=1)
def _stored_model(scene: Path) -> object:
    require_visible(scene)
    return unpack_scene(scene.read_bytes())


@functools.lru_cache(maxsize=1)
def _episode_runner(config: CollectConfig, spec: DatasetSpec, run: Path) -> _EpisodeRunner:
    """A worker keeps its model and renderer for the length of a `run`."""
    return _EpisodeRunner(config, spec)


def _attempt(
    config: CollectConfig,
    spec: DatasetSpec,
    layout: Layout,
    scene: str | None,
    scratch: Path,
    attempt: int,
) -> RenderedEpisode | None:
    runner = _episode_runner(config, spec, scratch)
    require_visible(scratch)
    with contextlib.closing(SeenPictures(spec, scratch)) as seen:
        if not (kept := runner.play(attempt, layout.scene(scene) if scene else None, seen)):
            return None
        episode, scene_files = kept
        drawing = runner.renderer().frames(episode, range(len(episode)), seen)
        with contextlib.closing(drawing) as frames:
            rendered = render_episode(episode, episode.to_bytes(), frames, spec, scratch)
    for path, content in scene_files.items():
        if not (layout.ours / path).exists():
            (rendered.folder / path).parent.mkdir(exist_ok=True)
            (rendered.folder / path).write_bytes(content)
    return rendered
