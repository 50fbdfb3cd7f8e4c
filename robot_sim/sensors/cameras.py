"""A set of cameras that are drawn together."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import Parts, names_of
from robot_sim.errors import UnknownNameError
from robot_sim.render.backends import Choice, open_renderer
from robot_sim.render.lens import intrinsics_of
from robot_sim.render.views import Kind, View, ViewRenderer
from robot_sim.sensors.frames import Image, named_frames
from robot_sim.sensors.lens_edits import LensEdits
from robot_sim.sensors.readings import cameras_from_frames
from robot_sim.sensors.rigs import rig_in
from robot_sim.sensors.sensor import Arrays, Feed, Instant, Sensor, SensorNoise

Size = tuple[int, int]


class Cameras(Sensor):
    """Streams the cameras in `names`, and draws any other camera of the model on request."""

    def __init__(
        self,
        model: mujoco.MjModel,
        names: Sequence[str],
        *,
        size: Size | None,
        renderer: Choice,
        rate_hz: float = 30,
        sizes: Mapping[str, Size] | None = None,
        noise: SensorNoise | None = None,
        shadows: bool = True,
        threads: int | None = None,
    ) -> None:
        super().__init__(model)
        self.names, self._rig = tuple(names), rig_in(model)
        self._lens_edits = LensEdits(model)
        self._size, self._sizes = size, sizes or {}
        self._noise = noise or SensorNoise()
        self._open = functools.partial(
            open_renderer, model, renderer, shadows=shadows, threads=threads
        )
        self._renderer: ViewRenderer | None = None
        for name in self._sizes:
            self.view(name)
        self._stream([self.view(name) for name in names], rate_hz)

    def refresh(self) -> None:
        """Take up edits to the model's lenses, textures and shapes. Images keep their layout."""
        views = []
        for name, old in zip(self.names, self._views, strict=True):
            new = self.view(name, old.kind)
            lens = new.intrinsics
            if new.shape != old.shape:
                lens = lens.scaled(old.intrinsics.width, old.intrinsics.height)
            views.append(replace(new, intrinsics=lens))
        self._stream(views, self.feed.rate_hz)
        if self._renderer is not None:
            self._renderer.refresh()

    def _stream(self, views: list[View], rate_hz: float) -> None:
        self._views = views
        lenses = {name: view.intrinsics for name, view in zip(self.names, views, strict=True)}
        self.feed = Feed(
            layout=tuple((view.shape, view.dtype.str) for view in self._views),
            pack=functools.partial(cameras_from_frames, lenses)
            if self._rig.cameras
            else functools.partial(named_frames, self.names),
            rate_hz=rate_hz,
        )

    def view(self, name: str, kind: Kind | None = None) -> View:
        """Return how the camera called `name` is drawn, by default as its own kind of image."""
        in_model, rig = names_of(self.model, "camera"), self._rig
        if isinstance(name, str) and name not in in_model:
            rig.require_camera(name)
        if not isinstance(name, str) or not name or name not in {*rig.cameras, *in_model}:
            raise UnknownNameError.among("camera", name, [*rig.cameras, *in_model])
        parts, size = Parts(self.model, rig.robot), self._sizes.get(name, self._size)
        own = {parts.id("camera", each.mjcf_name): each for each in rig.cameras.values()}
        known = rig.cameras.get(name) or own.get(in_model.index(name))
        if known is None:
            camera = in_model.index(name)
            is_depth = self.model.cam_output[camera] == int(mujoco.mjtCamOutBit.mjCAMOUT_DEPTH)
            own_kind: Kind = "depth" if is_depth else "rgb"
            return View(camera, intrinsics_of(self.model, camera, size), kind or own_kind)
        lens = known.intrinsics.scaled(*size) if size else known.default_intrinsics()
        camera = parts.id("camera", known.mjcf_name)
        lens = self._lens_edits.applied_to(lens, camera)
        return View(camera, lens, kind or known.kind, known.max_depth, known.near)

    def measure(self, instant: Instant, out: Arrays) -> None:
        self._draw(instant, self._views, out)

    def image(self, instant: Instant, view: View) -> Image:
        image = view.empty()
        self._draw(instant, [view], [image])
        return image

    def point_cloud(self, instant: Instant, view: View, body: int | None) -> NDArray[np.float64]:
        """Return the (N, 3) points of a depth view in a body's frame, or else the optical frame."""
        depth = self.image(instant, view)
        lens, hit = view.intrinsics, depth > 0
        if lens.model == "orthographic":
            rows, columns = np.nonzero(hit)
            across, down = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy
            points = np.column_stack([across, down, depth[hit]])
        else:
            rays = lens.rays()[hit]
            points = rays * depth[hit, None] / (rays[:, 2:] if lens.model == "pinhole" else 1)
        if body is None:
            return points
        data = self._posed(instant)
        optical = data.cam_xmat[view.camera_id].reshape(3, 3) * (1, -1, -1)
        relative = points @ optical.T + data.cam_xpos[view.camera_id] - data.xpos[body]
        return np.asarray(relative @ data.xmat[body].reshape(3, 3))

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()

    def _draw(self, instant: Instant, views: Sequence[View], out: Arrays) -> None:
        if not views:
            return
        if self._renderer is None:
            self._renderer = self._open()
        self._renderer.render(self._posed(instant), views, out)
        for view, image in zip(views, out, strict=True):
            if view.kind == "depth" and self._noise.depth:
                error = instant.noise(f"depth {view.camera_id}", image.shape) * self._noise.depth
                np.maximum(image + error * image * image, 0, out=image)
