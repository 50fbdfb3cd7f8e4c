"""The cameras through which lights cast shadows, and the maps that they draw into."""

import functools
import math

import mujoco
import numpy as np

from robot_sim.render.cpu.layout import (
    CAMERA,
    LIGHT,
    MAX_LIGHTS,
    NO_IMAGES,
    SHADOW_CELL,
    Array,
    Images,
    Instances,
    Optics,
    Scene,
    Shadows,
)
from robot_sim.render.cpu.optics import prepare_lens
from robot_sim.render.lens import CameraIntrinsics

NO_SHADOWS = Shadows(np.zeros(0, CAMERA), np.zeros(0, np.float32), np.zeros((0, 0, 0), np.float32))

_LARGEST = 1024  # texels a side
_WIDEST = 80.0  # degrees from a spot light's axis


class ShadowMaps:
    """Keeps the maps from frame to frame, so that only the tiles that change are drawn again."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._maps = self._peaks = NO_SHADOWS.peaks
        self._signatures = NO_IMAGES.signatures
        self._drawn_with: object = None
        self._instances: Instances | None = None

    def prepare(self, scene: Scene) -> tuple[Shadows, list[tuple[Array, Optics, Images]]]:
        """Return the shadows of a scene, and the views that must be drawn to fill them."""
        visual, extent = self._model.vis, self._model.stat.extent
        cells = min(visual.quality.shadowsize, _LARGEST) // SHADOW_CELL
        if cells < 1:
            return NO_SHADOWS, []
        size, scales = cells * SHADOW_CELL, visual.map
        volume = scales.shadowclip * extent, scales.shadowscale
        clipping = scales.znear * extent, scales.zfar * extent
        views = [
            _view(light.tobytes(), size, *volume, *clipping)
            for light in scene.lights
            if light["shadow"] >= 0
        ]
        if self._maps.shape != (len(views), size, size):
            self._maps = np.zeros((len(views), size, size), np.float32)
            self._peaks = np.full((len(views), cells, cells), np.nan, np.float32)
        cameras = b"".join(camera.tobytes() for camera, _ in views)
        drawn_with = cameras, scene.settings["line_width"].item()
        if drawn_with != self._drawn_with or scene.instances is not self._instances:
            self._signatures = np.zeros((len(views), len(views[0][1].tiles)), np.int64)
            self._drawn_with, self._instances = drawn_with, scene.instances
        kept = zip(views, self._maps, self._peaks, self._signatures, strict=True)
        shadows = Shadows(
            np.frombuffer(bytearray(cameras), CAMERA), self._maps.ravel(), self._peaks
        )
        return shadows, [
            (*view, NO_IMAGES._replace(depth=depth, peaks=peaks, signatures=signatures))
            for view, depth, peaks, signatures in kept
        ]


@functools.lru_cache(maxsize=4 * MAX_LIGHTS)
def _view(
    light_bytes: bytes, size: int, half_box: float, cone_share: float, near: float, far: float
) -> tuple[Array, Optics]:
    """Return the CAMERA and optics that see the volume in which a light casts shadows."""
    (light,) = np.frombuffer(light_bytes, LIGHT)
    cutoff = math.degrees(math.acos(np.nan_to_num(light["cos_cutoff"])))
    half_cone = math.tan(math.radians(min(cutoff * cone_share, _WIDEST)))
    focal = size / 2 / max(half_box if light["is_directional"] else half_cone, 1e-6)
    lens = prepare_lens(
        CameraIntrinsics(
            width=size,
            height=size,
            fx=focal,
            fy=focal,
            cx=(size - 1) / 2,
            cy=(size - 1) / 2,
            model="orthographic" if light["is_directional"] else "pinhole",
        )
    )
    x, y, z = light["direction"].tolist()
    a, b, c = (0.0, z, -y) if y * y + z * z > 0.01 else (z, 0.0, -x)
    length = math.hypot(a, b, c) or 1.0
    camera = lens.camera(
        light["position"], (a / length, b / length, c / length), (x, y, z), near, far
    )
    camera["is_light"] = True
    return camera, lens.optics
