"""The pictures of a task's episodes: upright, and under short names."""

import warnings
from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple

from numpy.typing import NDArray

from robot_sim.core.parts import names_of
from robot_sim.errors import UnknownNameError
from robot_sim.render.views import Kind
from robot_sim.simulation.config import checked_cameras
from robot_sim.simulation.engine import Engine
from robot_sim.simulation.features import camera_feature
from robot_sim.simulation.variation.episode import EpisodeStart, episode_effects
from robot_sim.tasks.stage import Stage

_DEPTH = "_depth"


class Camera(NamedTuple):
    name: str
    """As a dataset has it."""
    full_name: str
    kind: Kind | None
    """None for the camera's own."""


def usual_cameras(stage: Stage) -> tuple[str, ...]:
    """Return one that sees the workplace and one on the hand, or without a hand the overview."""
    return stage.hand.cameras if stage.has_hand else ("overview",)


class TaskCameras:
    """The chosen cameras of a task. With "_depth" after its name, any camera measures depth."""

    def __init__(self, simulation: Engine, names: Iterable[Enum | str]) -> None:
        self._simulation, self._drawn = simulation, simulation.feeds.cameras
        self._chosen = {each.name: each for each in map(self.named, checked_cameras(names))}
        self._make_views()

    def named(self, name: str) -> Camera:
        simulation, drawn = self._simulation, self._drawn
        try:
            full = drawn.full_name(name, simulation.robot.name)
        except UnknownNameError:
            if name.endswith(_DEPTH):
                colour = self.named(name.removesuffix(_DEPTH))
                return Camera(colour.name + _DEPTH, colour.full_name, "depth")
            raise UnknownNameError.among("camera", name, self._known()) from None
        short = camera_feature(simulation.feeds, full, simulation.groups[""])["name"]
        return Camera(short, full, None)

    def refresh(self) -> None:
        """Apply any edits to the model to the cameras."""
        for problem in self._drawn.lens_edits.without_effect():
            warnings.warn(f"An edit to a lens has no effect: the camera {problem}.", stacklevel=2)
        self._drawn.refresh()
        self._make_views()

    def start_episode(self, start: EpisodeStart | None) -> None:
        """Sample the camera effects, if there are any, for an episode."""
        if start and (effects := self._simulation.config.effects):
            self._drawn.effects = episode_effects(self._simulation.model, effects, start)
            self._make_views()

    def shapes(self) -> dict[str, tuple[int, ...]]:
        views = zip(self._chosen.values(), self._views, strict=True)
        return {camera.name: self._upright(view.empty(), camera).shape for camera, view in views}

    def images(self) -> dict[str, NDArray[Any]]:
        frames = [view.empty() for view in self._views]
        if frames:
            self._drawn.draw(self._simulation.instant(), self._views, frames)
        pairs = zip(self._chosen.values(), frames, strict=True)
        return {camera.name: self._upright(frame, camera) for camera, frame in pairs}

    def image(self, name: Enum | str) -> NDArray[Any]:
        camera = self.named(*checked_cameras([name]))
        view = self._drawn.view(camera.full_name, camera.kind)
        return self._upright(self._drawn.image(self._simulation.instant(), view), camera)

    def _make_views(self) -> None:
        self._views = [self._drawn.view(c.full_name, c.kind) for c in self._chosen.values()]

    def _upright(self, raw: NDArray[Any], camera: Camera) -> NDArray[Any]:
        return self._drawn.upright(raw, camera.full_name)

    def _known(self) -> list[str]:
        drawn, prefix = self._drawn, f"{self._simulation.robot.name}/"
        mounted = {index for index, _ in drawn.rig.mounts.values()}
        own = [n for i, n in enumerate(names_of(drawn.model, "camera")) if i not in mounted]
        carried = (name.removeprefix(prefix) for name in drawn.rig.mounts)
        short = (drawn.rig.feature_names.get(name, name) for name in carried)
        return list(
            dict.fromkeys([*short, *(n.removeprefix(prefix) for n in own), *drawn.supplied])
        )
