"""Running stored episodes again to the same bits, and drawing them again."""

import copy
import functools
import os
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import mujoco

from robot_sim.core.archive import content_name, unpack_scene
from robot_sim.core.state import fields_of
from robot_sim.core.world import NEVER
from robot_sim.datasets.collect import Progress
from robot_sim.datasets.episode import FORMAT, Episode
from robot_sim.datasets.layout import Layout, Settings, read_scene
from robot_sim.datasets.rendering import EpisodeRenderer, RenderedEpisode, require_visible
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.writer import open_writer
from robot_sim.errors import DatasetError, RobotSimError, UnstablePhysicsError
from robot_sim.jobs.runner import open_runner
from robot_sim.robots.catalog import robots_in
from robot_sim.simulation.config import SCENE, Config
from robot_sim.simulation.engine import Engine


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
    jobs = ((layout, robot, index) for index in range(layout.read_info()["total_episodes"]))
    with open_runner(workers=workers, scheduler=scheduler) as runner:
        yield from runner.map_in_order(_verify_episode, jobs)


def redraw(
    root: str | os.PathLike[str],
    out: str | os.PathLike[str],
    spec: DatasetSpec,
    *,
    workers: int = 1,
    scheduler: str | None = None,
) -> Generator[Progress, None, None]:
    """Write the episodes of `root` to `out` with another spec, from their states alone."""
    source = Layout(root)
    if source.root.resolve() == Layout(out).root.resolve():
        raise DatasetError("A dataset cannot be drawn over itself. Give --out a new folder.")
    total = source.read_info()["total_episodes"]
    if not total:
        raise DatasetError(f"{source.root} has no episodes yet.")
    EpisodeRenderer(
        _model_of(source.scene(Episode.read(source.log(0)).scene)), spec
    )  # checks cameras
    origin = {"source": "replay", "first_episode": content_name(source.log(0).read_bytes())}
    with (
        open_runner(workers=workers, scheduler=scheduler) as runner,
        open_writer(out, Settings(origin, spec)) as writer,
    ):
        for scene in sorted((source.ours / "scenes").glob("[!.]*.zip")):
            writer.add_scene(read_scene(scene))
        yield Progress(writer.episodes, writer.frames)
        jobs = (
            (source, source.log(index), spec, writer.scratch)
            for index in range(writer.episodes, total)
        )
        for rendered in runner.map_in_order(render_stored, jobs):
            writer.add(rendered)
            yield Progress(writer.episodes, writer.frames)


def render_stored(layout: Layout, log: Path, spec: DatasetSpec, scratch: Path) -> RenderedEpisode:
    """Draw an episode whose scene is stored in `layout`."""
    require_visible(layout.root)
    episode = Episode.read(log)
    model, renderer = _renderer(layout.scene(episode.scene), spec)
    with episode.edits.applied(model, looks_only=episode.mujoco_version != mujoco.__version__):
        return renderer.render(episode, log.read_bytes(), scratch)


@functools.lru_cache(maxsize=1)
def _model_of(scene: Path) -> mujoco.MjModel:
    return unpack_scene(read_scene(scene))


@functools.lru_cache(maxsize=1)
def _renderer(scene: Path, spec: DatasetSpec) -> tuple[mujoco.MjModel, EpisodeRenderer]:
    model = copy.copy(_model_of(scene))
    return model, EpisodeRenderer(model, spec)


def _verify_episode(layout: Layout, robot: str, index: int) -> Verdict:
    require_visible(layout.root)
    episode = Episode.read(layout.log(index))
    if episode.mujoco_version != mujoco.__version__:
        versions = f"made with MuJoCo {episode.mujoco_version}, and this is {mujoco.__version__}"
        return Verdict("unverifiable", f"it was {versions}")
    if not episode.log.undisturbed:
        return Verdict("unverifiable", "a load, an orbit or a drag in the viewer acted in it")
    model = _model_of(layout.scene(episode.scene))
    if episode.format == FORMAT:
        difference = _difference(episode, model, robot)
        return Verdict("different", difference) if difference else Verdict("same")
    try:
        difference = _difference(episode, model, robot)
    except RobotSimError as error:
        difference = str(error).rstrip(".")
    if difference:  # which may be our doing, so it says nothing of the episode
        earlier = "it was made by an earlier robot_sim, whose physics and controllers have changed"
        return Verdict("unverifiable", f"{earlier} ({difference})")
    return Verdict("same")


def _difference(episode: Episode, model: mujoco.MjModel, robot: str) -> str | None:
    """Run an episode again, and say where it departs from its log."""
    with episode.edits.applied(model):
        robots = {} if robot == SCENE else robots_in(model)
        simulation = Engine(Config(scene=model, model=model, robots=robots), placed=False)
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
            if getattr(world.data, name).tobytes() != frames[name][frame].tobytes():
                return f"{name} differs from frame {frame} on"
    return None
