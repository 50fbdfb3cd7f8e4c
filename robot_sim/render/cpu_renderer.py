"""A stand-in for `mujoco.Renderer` that needs no OpenGL."""

import functools
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import Parts, names_of
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    UnavailableError,
    UnknownNameError,
)
from robot_sim.render.cpu.layout import NO_IMAGES
from robot_sim.render.cpu.pipeline import Pipeline, Shot
from robot_sim.render.lens import CameraIntrinsics, check_image_size
from robot_sim.render.views import Eye, Kind, image_dtype, image_shape


class _UnknownCameraError(UnknownNameError, InvalidValueError):
    """Also a ValueError, which is what `mujoco.Renderer` raises."""


class CpuRenderer:
    """Renders MuJoCo scenes on the CPU, with the interface of `mujoco.Renderer`.

    Use a renderer from one thread at a time. Separate renderers run in parallel, without the GIL.

    Args:
        model: The model to draw. Its offscreen buffer size does not limit the image.
        height: The height of the images, in pixels.
        width: The width of the images, in pixels.
        max_geom: The largest number of geoms that the scene can hold.
        font_scale: Accepted and ignored, as no text is drawn.
        antialias: Average 2 x 2 samples in each pixel of a colour image.
        threads: How many threads draw; by default one for each core, up to 8. The images do not
            depend on it.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        height: int = 240,
        width: int = 320,
        max_geom: int = 10000,
        font_scale: mujoco.mjtFontScale = mujoco.mjtFontScale.mjFONTSCALE_150,
        *,
        antialias: bool = False,
        threads: int | None = None,
    ) -> None:
        if not isinstance(model, mujoco.MjModel):
            raise InvalidTypeError(f"model must be a mujoco.MjModel, got {type(model).__name__}.")
        check_image_size(width, height)
        if antialias:
            try:
                check_image_size(2 * width, 2 * height)
            except InvalidValueError as error:
                raise InvalidValueError(f"Antialiasing draws at twice the size. {error}") from None
        if not isinstance(max_geom, int | np.integer) or max_geom < 1:
            raise InvalidValueError(f"max_geom must be a positive integer, got {max_geom!r}.")
        self._model, self._height, self._width = model, int(height), int(width)
        self._antialias = antialias
        self._kind: Kind = "rgb"
        self._scene = mujoco.MjvScene(model, maxgeom=max_geom)
        self._option = mujoco.MjvOption()
        self._shot = functools.lru_cache(maxsize=4)(_shot)
        self._pipeline: Pipeline | None = Pipeline(model, self._scene, threads)

    @property
    def model(self) -> mujoco.MjModel:
        """The model that is drawn."""
        return self._model

    @property
    def scene(self) -> mujoco.MjvScene:
        """The scene. Its flags, geoms and lights may be changed before `render`."""
        return self._scene

    @property
    def height(self) -> int:
        """The height of the images, in pixels."""
        return self._height

    @property
    def width(self) -> int:
        """The width of the images, in pixels."""
        return self._width

    def enable_depth_rendering(self) -> None:
        """Make `render` return depth."""
        self._kind = "depth"

    def disable_depth_rendering(self) -> None:
        """Go back from depth to colour."""
        if self._kind == "depth":
            self._kind = "rgb"

    def enable_segmentation_rendering(self) -> None:
        """Make `render` return the object at each pixel."""
        self._kind = "segmentation"

    def disable_segmentation_rendering(self) -> None:
        """Go back from segmentation to colour."""
        if self._kind == "segmentation":
            self._kind = "rgb"

    def update_scene(
        self,
        data: mujoco.MjData,
        camera: int | str | mujoco.MjvCamera = -1,
        scene_option: mujoco.MjvOption | None = None,
    ) -> None:
        """Update the scene from the poses in `data`, as a camera sees it.

        Args:
            data: The state to draw, after `mj_forward` or `mj_step`.
            camera: A camera's name or id, -1 for the model's free camera, or an `MjvCamera`.
            scene_option: What to show, such as groups of geoms. By default, MuJoCo's defaults.

        Raises:
            ValueError: If the model has no such camera.
        """
        if not isinstance(data, mujoco.MjData):
            raise InvalidTypeError(f"data must be a mujoco.MjData, got {type(data).__name__}.")
        if not isinstance(camera, mujoco.MjvCamera):
            camera = self._camera_for(camera)
        option, everything = scene_option or self._option, mujoco.mjtCatBit.mjCAT_ALL.value
        mujoco.mjv_updateScene(self._model, data, option, None, camera, everything, self._scene)

    def render(self, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Draw the scene, into `out` if it is given, casting to its type.

        Returns:
            Colour as (H, W, 3) uint8 RGB; depth as (H, W) float32 metres along the optical axis,
            the far plane's where nothing is hit; or segmentation as (H, W, 2) int32 of object id
            and object type, -1 where nothing is hit.
        """
        if self._pipeline is None:
            raise UnavailableError("This renderer is closed. Make a new one to render again.")
        shape, dtype = image_shape(self._kind, self._height, self._width), image_dtype(self._kind)
        if out is not None and (out.shape != shape or not out.flags.writeable):
            raise InvalidValueError(
                f"For {self._kind} images `out` must be writable and have shape {shape}, "
                f"got {out.shape}."
            )
        direct = out is not None and out.dtype == dtype and out.flags.carray
        image = out if out is not None and direct else np.empty(shape, dtype)
        self._draw(self._pipeline, image)
        if out is None or direct:
            return image
        np.copyto(out, image, casting="unsafe")
        return out

    def close(self) -> None:
        """Free the renderer's threads and memory. It may be called again."""
        if self._pipeline is not None:
            self._pipeline.close()
        self._pipeline = None
        self._shot.cache_clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _camera_for(self, name_or_id: int | str) -> mujoco.MjvCamera:
        model, index = self._model, name_or_id
        if isinstance(index, str):
            if (found := Parts(model, "").get("camera", index)) is None:
                raise _UnknownCameraError.among("camera", index, names_of(model, "camera"))
            index = found
        if not isinstance(index, int | np.integer):
            raise InvalidTypeError(f"camera must be a name, an id or an MjvCamera, got {index!r}.")
        if not -1 <= index < model.ncam:
            raise InvalidValueError(f"The camera id {index} is out of range [-1, {model.ncam}).")
        camera = mujoco.MjvCamera()
        if index == -1:
            mujoco.mjv_defaultFreeCamera(model, camera)
        else:
            camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, index
        return camera

    def _draw(self, pipeline: Pipeline, image: NDArray[Any]) -> None:
        gl = mujoco.mjv_averageCamera(*self._scene.camera)
        if not gl.frustum_top > gl.frustum_bottom:  # the scene has never been updated
            image[:] = -1 if self._kind == "segmentation" else 0
            return
        samples = 2 if self._antialias and self._kind == "rgb" else 1
        near, far = gl.frustum_near, gl.frustum_far
        frustum = gl.frustum_center, gl.frustum_width, gl.frustum_bottom, gl.frustum_top
        size = samples * self._width, samples * self._height
        shot = self._shot(
            *size, *frustum, None if gl.orthographic else near, far, self._kind, samples
        )
        pipeline.begin()
        pipeline.capture(shot, Eye(gl.pos, -gl.up, gl.forward, near, far))
        pipeline.draw([shot], [NO_IMAGES._replace(**{self._kind: image})])


def _shot(
    width: int,
    height: int,
    centre: float,
    half_width: float,
    bottom: float,
    top: float,
    distance: float | None,
    far: float,
    kind: Kind,
    samples: int,
) -> Shot:
    """Look through a window at some distance from the eye; with none, it is orthographic."""
    tall = top - bottom
    wide = 2 * half_width or tall * width / height
    lens = CameraIntrinsics(
        width=width,
        height=height,
        fx=width * (distance or 1.0) / wide,
        fy=height * (distance or 1.0) / tall,
        cx=width * (0.5 - centre / wide) - 0.5,
        cy=height * top / tall - 0.5,
        model="orthographic" if distance is None else "pinhole",
    )
    return Shot(lens, [kind], supersampled=samples == 2, no_depth=far)
