"""MuJoCo's Filament renderer on Vulkan, with as much of `mujoco.Renderer` as the benchmark uses.

MuJoCo's own wrapper of these calls needs Python 3.12.
"""

import types

import mujoco
import numpy as np
from mujoco import mjrf
from mujoco.rendering.filament.model_scene import ModelScene

_CAMERA_FIELDS = ("pos", "forward", "up", "frustum_near", "frustum_far", "frustum_bottom")
_CAMERA_FIELDS += ("frustum_top", "frustum_center", "frustum_width")


class FilamentRenderer:
    def __init__(self, model: mujoco.MjModel, height: int, width: int) -> None:
        self.scene = types.SimpleNamespace(flags={})
        self._model, self._pixels = model, np.zeros((height, width, 3), np.uint8)
        config = mjrf.ContextConfig(graphics_api=mjrf.GraphicsApi.GRAPHICS_API_VULKAN)
        self._context = context = mjrf.Context(config)
        self._request = request = mjrf.RenderRequest()
        request.scene = scene = context.create_scene(mjrf.SceneParams())
        self._geoms = ModelScene(context, model, scene)
        self._target = context.create_render_target(
            mjrf.RenderTargetConfig(color_format=mjrf.PixelFormat.PIXEL_FORMAT_RGB8)
        )
        self._target.resize(width, height)
        request.target, request.viewport.width, request.viewport.height = (
            self._target,
            width,
            height,
        )
        self._read = mjrf.ReadRequest(target=self._target)
        self._read.set_buffer(self._pixels)

    def update_scene(self, data: mujoco.MjData, camera: mujoco.MjvCamera) -> None:
        self._geoms.update(data)
        eye = mujoco.mjv_camera2GLCamera(self._model, data, camera)
        self._request.camera = mjrf.Camera(**{name: getattr(eye, name) for name in _CAMERA_FIELDS})

    def render(self) -> np.ndarray:
        self._request.shadows = self.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW]
        self._request.reflections = self.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION]
        self._context.wait_for_frame(self._context.render([self._request], [self._read]))
        return self._pixels

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        del self._request, self._read, self._target, self._geoms  # before their context
