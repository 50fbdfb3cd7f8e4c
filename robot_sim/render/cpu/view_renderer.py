"""The CPU backend of the sensors."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mujoco
from numpy.typing import NDArray

from robot_sim.errors import UnavailableError
from robot_sim.render.cpu.layout import NO_IMAGES, Images
from robot_sim.render.cpu.optics import prepare_lens
from robot_sim.render.cpu.pipeline import Pipeline, Shot
from robot_sim.render.lens import is_linear
from robot_sim.render.sensor_scene import SensorScene
from robot_sim.render.views import LENSES_KEPT, Kind, View, check_outputs


class _Pass(NamedTuple):
    """Views that differ only in their kind, which are filled from one pass over the triangles."""

    view: View
    far: float
    outputs: Callable[[list[NDArray[Any]]], tuple[NDArray[Any], ...]]
    """Picks its `Images` out of `NO_IMAGES` followed by those of all the views."""


class CpuViewRenderer:
    """A `ViewRenderer` that needs no OpenGL."""

    name = "cpu"

    def __init__(self, model: mujoco.MjModel, *, shadows: bool, threads: int | None) -> None:
        self._model = model
        self._scene = SensorScene(model, shadows=shadows)
        self._pipeline = Pipeline(model, self._scene.scene, threads)
        self._hold_lens = functools.lru_cache(LENSES_KEPT)(prepare_lens)
        self._views: tuple[View, ...] = ()
        self._passes: list[_Pass] = []
        self._shots: list[Shot] = []
        self._is_closed = False

    def render(
        self, data: mujoco.MjData, views: Sequence[View], outputs: Sequence[NDArray[Any]]
    ) -> None:
        """Fill each output with its view of `data`."""
        if self._is_closed:
            raise UnavailableError("This renderer is closed. Open a new one to render again.")
        check_outputs(self._model, views, outputs)
        if (views := tuple(views)) != self._views:
            self._plan(views)
        self._pipeline.begin()
        images, choice = [], [*NO_IMAGES, *outputs]
        for shot, (view, far, pick) in zip(self._shots, self._passes, strict=True):
            eye = self._scene.update(data, view)
            self._pipeline.capture(shot, eye._replace(far=far) if far < eye.far else eye)
            images.append(Images(*pick(choice)))
        self._pipeline.draw(self._shots, images)

    def refresh(self) -> None:
        """Take up edits to the model."""
        self._pipeline.refresh()

    def close(self) -> None:
        """End the threads."""
        self._pipeline.close()
        self._hold_lens.cache_clear()
        self._shots, self._is_closed = [], True

    def _plan(self, views: tuple[View, ...]) -> None:
        groups: dict[tuple[object, ...], dict[Kind, int]] = {}
        for index, view in enumerate(views):
            key: tuple[object, ...] = (view.camera_id, view.viewpoint, view.intrinsics, view.near)
            if view.kind in groups.get(key, {}):
                key = (index,)
            groups.setdefault(key, {})[view.kind] = index
        passes, shots = [], []
        for places in groups.values():
            view = views[places.get("depth", min(places.values()))]
            # Past its range, depth reads 0 whatever is there.
            is_bounded = set(places) == {"depth"} and is_linear(view.intrinsics)
            far = 1.01 * view.max_depth if is_bounded else math.inf
            own = {str(kind): len(NO_IMAGES) + place for kind, place in places.items()}
            pick = operator.itemgetter(*(own.get(n, at) for at, n in enumerate(Images._fields)))
            passes.append(_Pass(view, far, pick))
            self._hold_lens(view.intrinsics)
            shots.append(Shot(view.intrinsics, places, max_depth=view.max_depth))
        self._views, self._passes, self._shots = views, passes, shots
