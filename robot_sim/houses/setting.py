"""What surrounds the pieces of a house: the ground, the lights and the camera above."""

import math
from collections.abc import Collection

import mujoco
import numpy as np

from robot_sim.houses.records import Room
from robot_sim.houses.shell import GROUND_LEVEL
from robot_sim.loading.meshes.geoms import HIDDEN
from robot_sim.render.overview import OVERVIEW

_NEAR_CLIP = 0.009  # m
_ELEVATION = math.radians(70)
_FOVY, _ASPECT = 36.0, 4 / 3


def empty_site(name: str, rooms: Collection[Room], ceiling: float) -> mujoco.MjSpec:
    """Return a model with everything but the house itself."""
    bounds = np.array([room.bounds for room in rooms])
    low, high = bounds[:, :2].min(axis=0) - 0.2, bounds[:, 2:].max(axis=0) + 0.2
    center, half = (low + high) / 2, (high - low) / 2
    spec = mujoco.MjSpec()
    spec.modelname, spec.compiler.degree = name, False
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.stat.center, spec.stat.extent = (*center, 1.0), 2 * half.max()
    spec.visual.map.znear, spec.visual.map.shadowclip = _NEAR_CLIP / spec.stat.extent, 0.52
    view = spec.visual.global_
    view.azimuth, view.elevation, view.offwidth, view.offheight = 90, -75, 1280, 960
    spec.add_texture(
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_GRADIENT,
        rgb1=(0.93, 0.95, 0.98),
        rgb2=(0.7, 0.76, 0.84),
        width=32,
        height=192,
    )
    # One unseen plane bears everything, so that wheels meet no seams between the rooms' floors.
    plane = mujoco.mjtGeom.mjGEOM_PLANE
    spec.worldbody.add_geom(
        name="floor", type=plane, pos=(*center, 0), size=(*half, 1), group=HIDDEN
    )
    spec.worldbody.add_geom(
        name="ground",
        type=plane,
        pos=(*center, GROUND_LEVEL),
        size=(40, 40, 40),
        rgba=(0.58, 0.65, 0.54, 1),
        contype=0,
        conaffinity=0,
        castshadow=False,
    )
    _add_lights(spec, rooms, ceiling)
    _add_overview(spec, (center[0], center[1], ceiling / 2), (half[0], half[1]))
    return spec


def _add_lights(spec: mujoco.MjSpec, rooms: Collection[Room], ceiling: float) -> None:
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = (
        (0.54, 0.53, 0.51),
        [0.17] * 3,
        [0] * 3,
    )
    # The one light with shadows shines through the ceilings, and from overhead past the walls.
    spec.worldbody.add_light(
        name="sun",
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        pos=(*spec.stat.center[:2], 8.0),
        dir=(0.03, 0.035, -1),
        diffuse=(0.2, 0.2, 0.19),
        specular=(0.1, 0.1, 0.1),
    )
    for room in rooms:
        x0, y0, x1, y1 = room.bounds
        # Light is computed at vertices. From above the ceiling it varies little between them.
        spec.worldbody.add_light(
            pos=((x0 + x1) / 2, (y0 + y1) / 2, ceiling + 0.3),
            dir=(0, 0, -1),
            cutoff=90,
            exponent=0.3,
            attenuation=(1, 0, 0.2),
            diffuse=(0.56, 0.53, 0.47),
            specular=(0, 0, 0),
            castshadow=False,
        )


def _add_overview(
    spec: mujoco.MjSpec, center: tuple[float, float, float], half: tuple[float, float]
) -> None:
    """Look down at a slant, with the longer side of the house across the picture."""
    right = np.array([1.0, 0, 0] if half[0] >= half[1] else [0, 1.0, 0])
    ahead, z = np.cross((0, 0, 1), right), np.array([0, 0, 1])
    back = math.sin(_ELEVATION) * z - math.cos(_ELEVATION) * ahead
    up, slope = np.cross(back, right), math.tan(math.radians(_FOVY / 2))
    corners = np.array([(x, y, h) for x in (-1, 1) for y in (-1, 1) for h in (-1, 1)])
    corners = corners * (*half, center[2])
    sideways = np.maximum(np.abs(corners @ right) / _ASPECT, np.abs(corners @ up))
    distance = (corners @ back + sideways / slope).max()
    spec.worldbody.add_camera(
        name=OVERVIEW, pos=center + distance * back, xyaxes=(*right, *up), fovy=_FOVY
    )
