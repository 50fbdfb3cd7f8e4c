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
    Optics,
    Scene,
    Shadows,
)
from robot_sim.render.cpu.optics import aim, prepare_lens
from robot_sim.render.lens import CameraIntrinsics

NO_SHADOWS = Shadows(np.zeros(0, CAMERA), NO_IMAGES.depth, NO_IMAGES.peaks)

_WIDEST = 80.0  # degrees from a spot light's axis
_SMALL_IMAGE = 160 * 120  # pixels


def largest_map(intrinsics: CameraIntrinsics) -> int:
    """Return the most texels a side that are worth drawing for an image."""
    return 512 if intrinsics.width * intrinsics.height <= _SMALL_IMAGE else 1024


class ShadowMaps:
    """Keeps the maps from frame to frame, so that only the tiles that change are drawn again."""

    def __init__(self, model: mujoco.MjModel, largest: int) -> None:
        self._model, self._largest = model, largest
        self.shadows = NO_SHADOWS
        self.views: list[tuple[Array, Optics, Images]] = []
        """What must be drawn to fill the shadows."""

    def start(self, scene: Scene) -> None:
        """Take the lights of a scene and the model's settings, and forget what has been drawn."""
        visual, extent = self._model.vis, self._model.stat.extent
        cells = min(visual.quality.shadowsize, self._largest) // SHADOW_CELL
        if cells < 1:
            self.shadows, self.views = NO_SHADOWS, []
            return
        size, scales = cells * SHADOW_CELL, visual.map
        volume = scales.shadowclip * extent, scales.shadowscale
        clipping = scales.znear * extent, scales.zfar * extent
        views = [
            _view(light.tobytes(), size, *volume, *clipping)
            for light in scene.lights[: scene.settings["lights"][0]]
            if light["shadow"] >= 0
        ]
        _, maps, peaks = self.shadows
        # The kernel reads sixteen at a time, so a little past the end.
        if maps.shape != (len(views) * size + 1, size):
            maps = np.zeros((len(views) * size + 1, size), np.float32)
            peaks = np.full((len(views) * cells + 16, cells), np.inf, np.float32)
        cameras = bytearray().join(camera.tobytes() for camera, _ in views)
        self.shadows, self.views = Shadows(np.frombuffer(cameras, CAMERA), maps, peaks), []
        for index, (camera, optics) in enumerate(views):
            images = NO_IMAGES._replace(
                depth=maps[index * size :][:size],
                peaks=peaks[index * cells :][:cells],
                signatures=np.zeros(len(optics.tiles), np.int64),
            )
            self.views.append((camera, optics, images))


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
    camera, down = lens.template.copy(), (a / length, b / length, c / length)
    aim(camera.view(np.float32), light["position"].tolist(), down, (x, y, z), near, far)
    camera["is_light"] = True
    return camera, lens.optics
