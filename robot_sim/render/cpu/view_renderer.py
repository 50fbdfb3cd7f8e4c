"""The CPU backend of the sensors."""

from collections.abc import Sequence
from typing import Any

import mujoco
from numpy.typing import NDArray

from robot_sim.errors import UnavailableError
from robot_sim.render.cpu.pipeline import Pipeline, Shot
from robot_sim.render.lens import is_linear
from robot_sim.render.sensor_scene import SensorScene
from robot_sim.render.views import Kind, View, check_outputs

_Outputs = dict[Kind, tuple[View, NDArray[Any]]]


class CpuViewRenderer:
    """A `ViewRenderer` that needs no OpenGL."""

    name = "cpu"

    def __init__(self, model: mujoco.MjModel, *, shadows: bool, threads: int | None) -> None:
        self._model = model
        self._scene = SensorScene(model, shadows=shadows)
        self._pipeline = Pipeline(model, self._scene.scene, threads)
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
            key: tuple[object, ...] = (view.camera_id, view.viewpoint, view.intrinsics, view.near)
            if view.kind in passes.get(key, {}):
                key = (index,)
            passes.setdefault(key, {})[view.kind] = view, output
        self._pipeline.draw([self._capture(data, wanted) for wanted in passes.values()])

    def refresh(self) -> None:
        """Take up edits to the model."""
        self._pipeline.refresh()

    def close(self) -> None:
        """End the threads."""
        self._pipeline.close()
        self._is_closed = True

    def _capture(self, data: mujoco.MjData, wanted: _Outputs) -> Shot:
        view, _ = wanted.get("depth") or next(iter(wanted.values()))
        eye = self._scene.update(data, view)
        if set(wanted) == {"depth"} and is_linear(view.intrinsics):
            eye = eye._replace(far=min(eye.far, 1.01 * view.max_depth))  # the rest would read 0
        outputs = {kind: output for kind, (_, output) in wanted.items()}
        return self._pipeline.capture(view.intrinsics, eye, outputs, max_depth=view.max_depth)
