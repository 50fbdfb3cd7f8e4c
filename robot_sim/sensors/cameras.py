"""The cameras of a model, drawn by one renderer."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import full_name, names_of
from robot_sim.errors import UnknownNameError
from robot_sim.render.backends import Choice, open_renderer
from robot_sim.render.lens import intrinsics_of
from robot_sim.render.overview import OVERVIEW, Overview, overview_lens
from robot_sim.render.views import Kind, View, ViewRenderer
from robot_sim.sensors.calibration import CameraRig
from robot_sim.sensors.effects import EpisodeEffects
from robot_sim.sensors.feed import Arrays, Instant, Poser
from robot_sim.sensors.frames import Image
from robot_sim.sensors.lens_edits import LensEdits

Size = tuple[int, int]
Floats = NDArray[np.float64]

_SUPPLIED = -1  # the camera id of a view that gets its pose when it is drawn


class Cameras:
    """Use and close it on a single thread. A robot's camera has the full name "robot/camera"."""

    def __init__(
        self,
        model: mujoco.MjModel,
        rig: CameraRig,
        *,
        size: Size | None,
        renderer: Choice,
        sizes: Mapping[str, Size] | None = None,
        robot: str = "",
        depth_noise: float = 0.0,
        shadows: bool = True,
        threads: int | None = None,
    ) -> None:
        """The names in `sizes` mean what they do to `matches` with this `robot`."""
        self.model, self.rig, self._depth_noise = model, rig, depth_noise
        self._in_model, self._poser = names_of(model, "camera"), Poser(model)
        self.supplied = {OVERVIEW} - set(self._in_model)
        """The cameras that there are without being in the model."""
        self._overview = functools.cache(functools.partial(Overview, model))
        self._size, self.lens_edits = size, LensEdits(model)
        self._sizes = {
            full: each for name, each in (sizes or {}).items() for full in self.matches(name, robot)
        }
        self._open = functools.partial(open_renderer, model, renderer, shadows=shadows)
        self.threads = threads
        """Of the CPU renderer, which is opened for the first picture."""
        self._renderer: ViewRenderer | None = None
        self.effects: EpisodeEffects | None = None
        """Those of the present episode. They may change the lenses, so make new views."""

    def matches(self, name: object, robot: str = "") -> list[str]:
        """Return the full name of the scene's camera of that name, or of each robot's.

        A camera of the given `robot` comes before the scene's, which is then "scene/name".
        """
        known = [*self.rig.mounts, *filter(None, self._in_model), *self.supplied]
        if isinstance(name, str):
            if name.startswith("scene/") and (own := name.removeprefix("scene/")) in known:
                return [own]
            owner, _, own = name.rpartition("/")
            for spelling in (name, full_name(owner, self.rig.aliases.get(own, own))):
                for full in (f"{robot}/{spelling}", spelling):
                    if full in known:
                        return [full]
                if found := [each for each in known if each.partition("/")[2] == spelling]:
                    return found
                if spelling in self.rig.missing:
                    raise UnknownNameError(self.rig.missing[spelling])
        raise UnknownNameError.among("camera", name, (n.removeprefix(f"{robot}/") for n in known))

    def full_name(self, name: object, robot: str = "") -> str:
        first, *others = self.matches(name, robot)
        if others:
            raise UnknownNameError(f"Several robots have a {name}. Say {first} or {others[0]}.")
        return first

    def view(self, name: object, kind: Kind | None = None, robot: str = "") -> View:
        """Return how a camera is drawn, by default as its own kind of image."""
        view = self._nominal_view(self.full_name(name, robot), kind)
        return self.effects.with_lens_jitter(view) if self.effects else view

    def posed(self, instant: Instant) -> mujoco.MjData:
        """Return private data in which the cameras are where they draw from, with any jitter."""
        data = self._poser.at(instant)
        if self.effects:
            self.effects.jitter_poses(data)
        return data

    def upright_turns(self, full_name: str) -> int:
        """Return the quarter turns counter-clockwise that make a raw frame upright."""
        return self.rig.mounts[full_name][1].upright_turns if full_name in self.rig.mounts else 0

    def upright(self, raw: Image, full_name: str) -> Image:
        """Return a camera's frame turned upright, in C order."""
        from robot_sim.render.cpu.conversions import turned  # loads numba

        return turned(raw, self.upright_turns(full_name))

    def image(self, instant: Instant, view: View) -> Image:
        self.draw(instant, [view], [image := view.empty()])
        return image

    def point_cloud(self, instant: Instant, view: View, body: int | None) -> Floats:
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
        data = self.posed(instant)
        position, optical = self.optical_frame(data, view)
        relative = points @ optical.T + position - data.xpos[body]
        return np.asarray(relative @ data.xmat[body].reshape(3, 3))

    def refresh(self) -> None:
        """Take up edits to the model's textures and shapes. For its lenses, make new views."""
        self._overview.cache_clear()
        if self._renderer is not None:
            self._renderer.refresh()

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
            self._renderer = None

    def draw(self, instant: Instant, views: Sequence[View], out: Arrays) -> None:
        if not views:
            return
        if self._renderer is None:
            self._renderer = self._open(threads=self.threads)
        data, pairs = self.posed(instant), list(zip(views, out, strict=True))
        render: Callable[..., None] = self._renderer.render
        if self.effects:
            render = functools.partial(self.effects.render, self._renderer, step=instant.step_count)
        if own := [(view, image) for view, image in pairs if view.camera_id != _SUPPLIED]:
            render(data, *zip(*own, strict=True))
        for view, image in pairs:
            # Drawn apart, since views that are drawn together share their shadows.
            if view.camera_id == _SUPPLIED:
                with self._overview().cut_away(data) as viewpoint:
                    render(data, [replace(view, viewpoint=viewpoint)], [image])
            if view.kind == "depth" and self._depth_noise:
                error = instant.noise(f"depth {view.camera_id}", image.shape) * self._depth_noise
                np.maximum(image + error * image * image, 0, out=image)

    def optical_frame(self, data: mujoco.MjData, view: View) -> tuple[Floats, Floats]:
        """Return a view's position in the world, and as columns its right, down and ahead."""
        if view.camera_id == _SUPPLIED:
            position, down, ahead, _, _ = self._overview().viewpoint(data).eye()
            return position, np.column_stack([np.cross(down, ahead), down, ahead])
        rotation = data.cam_xmat[view.camera_id].reshape(3, 3)
        return data.cam_xpos[view.camera_id], rotation * (1, -1, -1)

    def _nominal_view(self, name: str, kind: Kind | None) -> View:
        size, mount = self._sizes.get(name, self._size), self.rig.mounts.get(name)
        if name in self.supplied:
            return View(_SUPPLIED, overview_lens(size), kind or "rgb")
        if mount is None:
            camera = self._in_model.index(name)
            mount = next((each for each in self.rig.mounts.values() if each[0] == camera), None)
        if mount is None:
            is_depth = self.model.cam_output[camera] == int(mujoco.mjtCamOutBit.mjCAMOUT_DEPTH)
            own_kind: Kind = "depth" if is_depth else "rgb"
            return View(camera, intrinsics_of(self.model, camera, size), kind or own_kind)
        camera, known = mount
        lens = known.intrinsics.scaled(*size) if size else known.default_intrinsics()
        lens = self.lens_edits.applied_to(lens, camera)
        return View(camera, lens, kind or known.kind, known.max_depth, known.near)
