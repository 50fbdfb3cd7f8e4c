"""The lights of a scene, and the cameras through which they cast shadows."""

import functools
import math

import mujoco
import numpy as np

from robot_sim.render.cpu.layout import LIGHT, MAX_LIGHTS, Array
from robot_sim.render.cpu.optics import Lens, prepare_lens
from robot_sim.render.lens import CameraIntrinsics

_DIRECTIONAL = int(mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
_SPOT = int(mujoco.mjtLightType.mjLIGHT_SPOT)
_WIDEST_SHADOW = 80.0  # degrees from a spot light's axis


def read_lights(scene: mujoco.MjvScene, *, shadows: bool) -> Array:
    """Return the LIGHTs that MuJoCo would use, numbering those that cast shadows."""
    rows: list[tuple[object, ...]] = []
    lights, casting = scene.lights, 0
    for index in range(scene.nlight):
        light = lights[index]
        if light.type not in (_DIRECTIONAL, _SPOT) or len(rows) == MAX_LIGHTS:
            continue
        casts = bool(shadows and light.castshadow)
        x, y, z = light.dir.tolist()
        length = math.hypot(x, y, z) or 1.0
        pose = light.pos, (x / length, y / length, z / length)
        colours = light.ambient, light.diffuse, light.specular
        cone = light.attenuation, math.cos(math.radians(light.cutoff)), light.exponent
        rows.append((*pose, *colours, *cone, light.type == _DIRECTIONAL, casting if casts else -1))
        casting += casts
    return np.array(rows, LIGHT)


def shadow_view(model: mujoco.MjModel, light: np.void, size: int) -> tuple[Lens, Array]:
    """Return the lens and CAMERA that see the volume in which a LIGHT casts shadows."""
    settings, extent = model.vis.map, model.stat.extent
    if light["is_directional"]:
        half_width = settings.shadowclip * extent
    else:
        cutoff = math.degrees(math.acos(light["cos_cutoff"]))
        half_width = math.tan(math.radians(min(cutoff * settings.shadowscale, _WIDEST_SHADOW)))
    lens = _shadow_lens(size, max(half_width, 1e-6), bool(light["is_directional"]))

    x, y, z = light["direction"].tolist()
    a, b, c = (0.0, z, -y) if y * y + z * z > 0.01 else (z, 0.0, -x)
    length = math.hypot(a, b, c) or 1.0
    a, b, c = a / length, b / length, c / length
    axes = np.array([(b * z - c * y, c * x - a * z, a * y - b * x), (a, b, c), (x, y, z)])
    camera = lens.camera(light["position"], axes, settings.znear * extent, settings.zfar * extent)
    camera["is_light"] = True
    return lens, camera


@functools.lru_cache(maxsize=MAX_LIGHTS)
def _shadow_lens(size: int, half_width: float, directional: bool) -> Lens:
    focal, centre = size / 2 / half_width, (size - 1) / 2
    return prepare_lens(
        CameraIntrinsics(
            width=size,
            height=size,
            fx=focal,
            fy=focal,
            cx=centre,
            cy=centre,
            model="orthographic" if directional else "pinhole",
        )
    )
