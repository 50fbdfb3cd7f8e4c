"""Verifying stored episodes by simulating them again, and rendering them again."""

import contextlib
import copy
import functools
import json
import os
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import mujoco

from robot_sim.core.archive import content_name
from robot_sim.core.components import NEVER
from robot_sim.core.state import fields_of
from robot_sim.datasets.collect import Progress
from robot_sim.datasets.conventions import OWN_LAYOUT, fitted_to
from robot_sim.datasets.episode import FORMAT, Episode, Stored, Version
from robot_sim.datasets.labels import require_objects
from robot_sim.datasets.layout import Layout, Settings
from robot_sim.datasets.opening import open_writer
from robot_sim.datasets.rendering import (
    FrameRenderer,
    RenderedEpisode,
    render_episode,
    require_visible,
)
from robot_sim.datasets.scenes import read_checked, read_scene, scene_files
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.statistics import Arrays
from robot_sim.errors import DatasetError, RobotSimError, UnstablePhysicsError
from robot_sim.jobs.runner import open_runner
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots.catalog import robots_in
from robot_sim.simulation.composition import stored_model
from robot_sim.simulation.config import SCENE, Config
from robot_sim.simulation.engine import Engine
from robot_sim.simulation.variation.episode import Hindsight


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["same", "different", "unverifiable"]
    reason: str = ""


def verify(
    root: str | os.PathLike[str], *, workers: int = 1, scheduler: str | None = None
) -> Iterator[Verdict]:
    """Run each episode's commands from its first state, in other processes, and compare."""
    layout = Layout(root)
    robot = layout.read_settings().spec.robot
    layout.refuse_half_an_upgrade()
    jobs = ((layout, robot, index) for index in range(layout.read_info()["total_episodes"]))
    with open_runner(workers=workers, scheduler=scheduler) as runner:
        yield from runner.map_in_order(_verify_episode, jobs)


def redraw(
    root: str | os.PathLike[str],
    out: str | os.PathLike[str],
    spec: DatasetSpec,
    *,
    labels: bool | None = None,
    layout: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> Generator[Progress, None, None]:
    """Write the episodes of `root` to `out` with another spec, from their states alone.

    `labels` and `layout` are by default those of `spec`.
    """
    source = Layout(root)
    if source.root.resolve() == Layout(out).root.resolve():
        raise DatasetError("A dataset cannot be rendered over itself. Give --out a new folder.")
    total = source.read_info()["total_episodes"]
    source.refuse_half_an_upgrade()
    if not total:
        raise DatasetError(f"{source.root} has no episodes yet.")
    old, first = source.read_settings().spec, Episode.read(source.log(0))
    if labels is not None:
        spec = replace(spec, objects=require_objects(_models(source, total)) if labels else None)
    layout = layout or (spec.convention.name if spec.convention else OWN_LAYOUT)
    with contextlib.closing(_simulation(source, first, old.robot)) as simulation:
        spec = replace(spec, robot_name=old.robot_name, sensors=old.sensors)
        spec = fitted_to(layout, spec, simulation.call)
    # Today's robot may have more to its action than the one in the logs.
    spec = replace(spec, action_names=old.action_names)
    origin = {"source": "replay", "first_episode": content_name(source.log(0).read_bytes())}
    # Evaluation needs these. One that was begun without them resumes without them.
    is_begun = Layout(out).settings.exists() and Layout(out).has_episodes()
    known = (Layout(out) if is_begun else source).read_settings().source
    origin |= {name: known[name] for name in ("task", "robot", "tool") if name in known}
    with (
        open_runner(workers=workers, scheduler=scheduler) as runner,
        open_writer(out, Settings(origin, spec)) as writer,
    ):
        for path in scene_files(source.ours):
            writer.add_scene_files({str(path.relative_to(source.ours)): read_checked(path)})
        yield Progress(writer.episodes, writer.frames)
        jobs = (
            (source, source.log(index), spec, writer.scratch)
            for index in range(writer.episodes, total)
        )
        for rendered in runner.map_in_order(render_stored, jobs):
            writer.add(rendered)
            yield Progress(writer.episodes, writer.frames)


def render_stored(layout: Layout, log: Stored, spec: DatasetSpec, scratch: Path) -> RenderedEpisode:
    """Render an episode whose scene is stored in `layout`."""
    require_visible(layout.root)
    episode = Episode.read(log)
    with contextlib.closing(_frames(layout, episode, spec)) as frames:
        return render_episode(episode, log.read_bytes(), frames, spec, scratch)


def _frames(layout: Layout, episode: Episode, spec: DatasetSpec) -> Generator[Arrays, None, None]:
    with contextlib.closing(stored_frames(layout, episode, spec)) as frames:
        yield from (made for _, made in frames)


def first_model(layout: Layout, episode: Episode) -> mujoco.MjModel:
    """Return the episode's first model, without its edits. It is cached, so do not change it."""
    return _model_of(*_source_of(layout, episode.versions()[0]), None)


def stored_frames(
    layout: Layout, episode: Episode, spec: DatasetSpec
) -> Generator[tuple[FrameRenderer, Arrays], None, None]:
    """Yield each frame with its renderer, whose model has the episode's edits meanwhile."""
    hindsight = Hindsight()
    if spec.effects and spec.effects.distractors:
        with contextlib.closing(_spans(layout, episode, spec)) as spans:
            for renderer, span in spans:
                renderer.look_back(episode, span, hindsight)
    with contextlib.closing(_spans(layout, episode, spec)) as spans:
        for renderer, span in spans:
            with contextlib.closing(renderer.frames(episode, span, hindsight=hindsight)) as frames:
                yield from ((renderer, made) for made in frames)


def _spans(
    layout: Layout, episode: Episode, spec: DatasetSpec
) -> Generator[tuple[FrameRenderer, range], None, None]:
    """Yield the frames of each of an episode's models, while its renderer has their edits."""
    versions = episode.versions()
    ends = [*(each.frame for each in versions[1:]), len(episode)]
    for version, end in zip(versions, ends, strict=True):
        if span := range(version.frame, end):
            model, renderer = _renderer(*_source_of(layout, version), spec)
            with _edited(model, episode, version):
                yield renderer, span


def _models(layout: Layout, episodes: int) -> Iterator[mujoco.MjModel]:
    """Yield each model that any episode has, without its edits."""
    versions = (v for index in range(episodes) for v in Episode.read(layout.log(index)).versions())
    for source in dict.fromkeys(_source_of(layout, each) for each in versions):
        yield _model_of(*source, None)


def _source_of(layout: Layout, version: Version) -> tuple[Path, str]:
    """Return what a model is compiled from, in a form that a cache takes."""
    return layout.scene(version.scene), json.dumps(version.bodies)


def _edited(model: mujoco.MjModel, episode: Episode, version: Version) -> Any:
    if version.edits is None:
        return contextlib.nullcontext()
    return version.edits.applied(model, looks_only=episode.mujoco_version != mujoco.__version__)


@functools.lru_cache(maxsize=2)
def _model_of(scene: Path, bodies: str, effects: CameraEffects | None) -> mujoco.MjModel:
    return stored_model(read_scene(scene), json.loads(bodies), effects)


@functools.lru_cache(maxsize=1)
def _renderer(scene: Path, bodies: str, spec: DatasetSpec) -> tuple[mujoco.MjModel, FrameRenderer]:
    model = copy.copy(_model_of(scene, bodies, spec.effects))
    return model, FrameRenderer(model, spec)


def _simulation(layout: Layout, episode: Episode, kind: str) -> Engine:
    """Return an engine with the episode's models and robots, and the bodies of its first frame."""

    def build_model(bodies: object) -> mujoco.MjModel:
        version = next(each for each in episode.versions() if each.bodies == bodies)
        with _edited(model := _model_of(*_source_of(layout, version), None), episode, version):
            return copy.copy(model)

    model = build_model(None)
    robots = {} if kind == SCENE and not episode.log.robots else robots_in(model)
    if episode.log.robots is not None:
        robots = {n: replace(robots[n], home=home) for n, home in episode.log.robots.items()}
    simulation = Engine(Config(scene=model, model=model, robots=robots), placed=False)
    simulation.build_model = build_model
    if episode.log.bodies and episode.mujoco_version == mujoco.__version__:
        simulation.set_state(episode.log.first_state)
    return simulation


def _verify_episode(layout: Layout, robot: str, index: int) -> Verdict:
    require_visible(layout.root)
    episode = Episode.read(layout.log(index))
    if episode.mujoco_version != mujoco.__version__:
        versions = f"made with MuJoCo {episode.mujoco_version}, and this is {mujoco.__version__}"
        return Verdict("unverifiable", f"it was {versions}")
    if not episode.log.undisturbed:
        return Verdict("unverifiable", "a load or a drag in the viewer acted in it")
    if any(each.edits is None for each in episode.versions()):
        return Verdict("unverifiable", "its simulator ended before its added bodies were stored")
    read_scene(layout.scene(episode.scene))  # raises if it is damaged, which is not a verdict
    if episode.format == FORMAT:
        difference = _difference(episode, _simulation(layout, episode, robot))
        return Verdict("different", difference) if difference else Verdict("same")
    try:
        difference = _difference(episode, _simulation(layout, episode, robot))
    except RobotSimError as error:
        difference = str(error).rstrip(".")
    if difference:  # which our own changes may have caused
        earlier = "it was made by an earlier robot_sim, whose physics and controllers have changed"
        return Verdict("unverifiable", f"{earlier} ({difference})")
    return Verdict("same")


def _difference(episode: Episode, simulation: Engine) -> str | None:
    """Run an episode again, and say where it departs from its log."""
    world, frames = simulation.world, episode.log.frames
    if fields_of(episode.log.first_state)["format"] == 1:
        world.cancel_creep(NEVER)  # as it was when the episode was made
    simulation.set_state(episode.log.first_state)
    commands = deque(episode.log.commands)
    for frame, step in enumerate(frames["step"][:, 0].astype(int).tolist()):
        try:
            while commands and commands[0][0] < step:
                given_at, method, args = commands.popleft()
                world.step(given_at - world.step_count)
                simulation.call(method, *args)
            world.step(step - world.step_count)
        except UnstablePhysicsError:
            return f"it became unstable before frame {frame}"
        for name in ("qpos", "qvel"):
            now = getattr(world.data, name)
            if now.tobytes() != frames[name][frame, : now.size].tobytes():
                return f"{name} differs from frame {frame} on"
    return None
