"""The CPU backend of the sensors."""

import functools
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import UnavailableError
from robot_sim.render.cpu.layout import NO_IMAGES
from robot_sim.render.cpu.optics import prepare_lens
from robot_sim.render.cpu.pipeline import Pipeline, Shot
from robot_sim.render.lens import is_linear
from robot_sim.render.sensor_scene import SensorScene
from robot_sim.render.views import LENSES_KEPT, View, check_outputs

_Outputs = dict[str, tuple[View, NDArray[Any]]]


class CpuViewRenderer:
    """A `ViewRenderer` that needs no OpenGL."""

    name = "cpu"

    def __init__(self, model: mujoco.MjModel, *, shadows: bool, threads: int | None) -> None:
        self._model = model
        self._scene = SensorScene(model, shadows=shadows)
        self._pipeline = Pipeline(model, self._scene.scene, threads)
        self._lens = functools.lru_cache(LENSES_KEPT)(prepare_lens)
        self._is_closed = False

    def render(
        self, data: mujoco.MjData, views: Sequence[View], outputs: Sequence[NDArray[Any]]
    ) -> None:
        """Fill each output with its view of `data`."""
        if self._is_closed:
            raise UnavailableError("This renderer is closed. Open a new one to render again.")
        check_outputs(self._model, views, outputs)
        # Views that differ only in their kind are filled from one pass over the triangles.
        passes: dict[tuple[object, ...], _Outputs] = {}
        for index, (view, output) in enumerate(zip(views, outputs, strict=True)):
            key: tuple[object, ...] = (view.camera_id, view.intrinsics, view.near)
            if view.kind in passes.get(key, {}):
                key = (index,)
            passes.setdefault(key, {})[view.kind] = view, output
        self._pipeline.draw([self._capture(data, wanted) for wanted in passes.values()])

    def close(self) -> None:
        """End the threads."""
        self._pipeline.close()
        self._lens.cache_clear()
        self._is_closed = True

    def _capture(self, data: mujoco.MjData, wanted: _Outputs) -> Shot:
        view, _ = wanted.get("depth") or next(iter(wanted.values()))
        self._scene.update(data, view.camera_id)
        lens = self._lens(view.intrinsics)
        near, far = self._scene.clipping(view)
        if set(wanted) == {"depth"} and is_linear(view.intrinsics):
            far = min(far, 1.01 * view.max_depth)  # what lies beyond need not be drawn
        position, axes = self._scene.pose(data, view.camera_id)
        _, down, ahead = axes.tolist()
        camera = lens.camera(position, down, ahead, near, far)
        camera["max_depth"] = min(view.max_depth, np.finfo(np.float32).max)
        images = NO_IMAGES._replace(**{kind: output for kind, (_, output) in wanted.items()})
        return self._pipeline.capture(camera, lens.optics, images)
