"""The OpenGL backend of the sensors."""

import functools
import importlib
import os
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import UnavailableError
from robot_sim.render.gl.facets import Mosaic
from robot_sim.render.lens import CameraIntrinsics, is_linear
from robot_sim.render.model_watch import SHAPES, TEXTURES, ModelWatch
from robot_sim.render.scene_arrays import geoms_of
from robot_sim.render.sensor_scene import SensorScene
from robot_sim.render.views import (
    LENSES_KEPT,
    Eye,
    Kind,
    View,
    aim_camera,
    check_outputs,
    image_dtype,
    image_shape,
)

# What MuJoCo copies into a context, besides textures, shapes and the sizes of planes.
_SETTINGS = (
    *("stat.extent", "vis.map.zfar", "vis.map.shadowclip", "vis.map.shadowscale", "vis.map.haze"),
    *("vis.map.fogstart", "vis.map.fogend", "vis.rgba.fog", "vis.global_.linewidth"),
    *("vis.quality.shadowsize", "mat_texid", "mat_texrepeat", "mat_texuniform"),
    *("skin_face", "skin_texcoord"),
)


class GlViewRenderer:
    """A `ViewRenderer` on MuJoCo's own OpenGL renderer."""

    name = "gl"

    def __init__(self, model: mujoco.MjModel, platform: str, *, shadows: bool) -> None:
        self._model = model
        self._scene = SensorScene(model, shadows=shadows)
        self._geoms = geoms_of(self._scene.scene)
        self._mosaic = functools.lru_cache(LENSES_KEPT)(Mosaic)
        self._edits = ModelWatch(model, *TEXTURES, *SHAPES, *_SETTINGS)
        self._planes = _plane_sizes(model)
        try:
            self._window = _context_type(platform)(1, 1)
            with self._window.as_current():
                self._context: mujoco.MjrContext | None = _offscreen_context(model)
        except Exception as error:  # each driver and binding has errors of its own
            raise UnavailableError(
                f"OpenGL did not start on {platform}: {error}. If this process already uses "
                'another platform, name that one in MUJOCO_GL, or use renderer="cpu".'
            ) from error

    def render(
        self, data: mujoco.MjData, views: Sequence[View], outputs: Sequence[NDArray[Any]]
    ) -> None:
        """Fill each output with its view of `data`."""
        if self._context is None:
            raise UnavailableError("This renderer is closed. Open a new one to render again.")
        check_outputs(self._model, views, outputs)
        with self._window.as_current():
            for view, output in zip(views, outputs, strict=True):
                self._render_view(data, view, output)

    def refresh(self) -> None:
        """Take up edits to the model."""
        planes, self._planes = self._planes, _plane_sizes(self._model)
        if (self._edits.has_changed() or planes != self._planes) and self._context is not None:
            with self._window.as_current():
                self._context.free()
                self._context = _offscreen_context(self._model)

    def close(self) -> None:
        """Free the OpenGL context."""
        if self._context is not None:
            with self._window.as_current():
                self._context.free()
            self._window.free()
        self._context = None

    def _render_view(self, data: mujoco.MjData, view: View, output: NDArray[Any]) -> None:
        eye = self._scene.update(data, view)
        if is_linear(view.intrinsics):
            output[:] = self._draw(view, view.intrinsics, eye)
        else:
            mosaic, images = self._mosaic(view.intrinsics), []
            for turn, lens in mosaic.facets:
                _, down, ahead = turn @ [np.cross(eye.down, eye.ahead), eye.down, eye.ahead]
                images.append(self._draw(view, lens, eye._replace(down=down, ahead=ahead)))
            mosaic.assemble(view.kind, images, output)
        if view.kind == "depth":
            output[output > view.max_depth] = 0

    def _draw(self, view: View, lens: CameraIntrinsics, eye: Eye) -> NDArray[Any]:
        """Return one pinhole or orthographic image, of the view's kind."""
        scene, context, near, far = self._scene.scene, self._context, eye.near, eye.far
        assert context is not None
        for camera in scene.camera:
            aim_camera(camera, lens, eye)
        if lens.width > context.offWidth or lens.height > context.offHeight:
            size = max(lens.width, context.offWidth), max(lens.height, context.offHeight)
            mujoco.mjr_resizeOffscreen(*size, context)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
        # Drawn by id, transparent geoms have depth too, and the sky has none.
        scene.flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = view.kind != "rgb"
        scene.flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = view.kind != "rgb"
        viewport = mujoco.MjrRect(0, 0, lens.width, lens.height)
        mujoco.mjr_render(viewport, scene, context)

        read: Kind = "depth" if view.kind == "depth" else "rgb"
        image = np.empty(image_shape(read, lens.height, lens.width), image_dtype(read))
        colour, depth = (None, image) if view.kind == "depth" else (image, None)
        mujoco.mjr_readPixels(colour, depth, viewport, context)
        image = image[::-1]
        if view.kind == "depth":
            span = image * (far - near)
            metres = far - span if lens.model == "orthographic" else near * far / (near + span)
            return np.where(image > 0, metres, 0)
        return image if view.kind == "rgb" else self._objects(image)

    def _objects(self, colours: NDArray[np.uint8]) -> NDArray[np.int32]:
        """Look up the object that each colour stands for."""
        geoms = self._geoms[: self._scene.scene.ngeom]
        shown = geoms["segid"] >= 0
        table = np.full((len(geoms) + 1, 2), -1, np.int32)
        objects = np.column_stack([geoms["objid"], geoms["objtype"]])
        table[geoms["segid"][shown] + 1] = objects[shown]
        red, green, blue = colours.astype(np.int32).transpose(2, 0, 1)
        return np.asarray(table.take(red | green << 8 | blue << 16, axis=0, mode="clip"))


def _plane_sizes(model: mujoco.MjModel) -> bytes:
    return bytes(model.geom_size[model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE].tobytes())


def _context_type(platform: str) -> Any:
    """Import MuJoCo's context for a platform, and leave the environment as it was."""
    before = os.environ.pop("PYOPENGL_PLATFORM", None)
    try:
        return importlib.import_module(f"mujoco.{platform}").GLContext
    finally:
        os.environ.pop("PYOPENGL_PLATFORM", None)
        if before is not None:
            os.environ["PYOPENGL_PLATFORM"] = before


def _offscreen_context(model: mujoco.MjModel) -> mujoco.MjrContext:
    # Multisampling would take depth off the pixel's centre, and blend ids at edges.
    quality, samples = model.vis.quality, model.vis.quality.offsamples
    quality.offsamples = 0
    try:
        context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
    finally:
        quality.offsamples = samples
    context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
    return context
