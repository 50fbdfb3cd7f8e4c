"""Stage 0, once for each camera: take down an `MjvScene` and sort its geoms by how they are drawn.

It is a second, small entry point, because a frame leaves Python's own code and data out of
cache, and the same work in numpy would then take as long as drawing a small image.
"""

import math

import mujoco
import numpy as np

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.render.cpu.layout import MAX_LIGHTS, Array, Record

_PLANE, _DISC = int(mujoco.mjtGeom.mjGEOM_PLANE), int(mujoco.mjtGeom.mjGEOM_DISC)
_FLEX, _SKIN = int(mujoco.mjtGeom.mjGEOM_FLEX), int(mujoco.mjtGeom.mjGEOM_SKIN)
_DECOR = int(mujoco.mjtCatBit.mjCAT_DECOR)
_SPOT = int(mujoco.mjtLightType.mjLIGHT_SPOT)
_DIRECTIONAL = int(mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)

_OPAQUE = 0.995  # the least alpha that MuJoCo draws without blending
_ALPHA_FROM_BEHIND = 0.3  # of a plane
_AMBIENT_WITHOUT_LIGHTS = 0.3
_FLUSH = 1e-3  # metres by which a geom's centre may be behind a plane and still count as on it

DEFORMS = 0  # the make-up of a scene whose shapes change from frame to frame


@inline
def _along_normal(plane: Record, vector: Array) -> float:
    return float(plane.mat[2] * vector[0] + plane.mat[5] * vector[1] + plane.mat[8] * vector[2])


@inline
def _height(plane: Record, point: Array) -> float:
    return _along_normal(plane, point) - _along_normal(plane, plane.pos)


@inline
def _read_lights(sources: Array, shadows: bool, lights: Array) -> tuple[int, int]:
    """Fill in the lights that MuJoCo would use; return their number and how many cast shadows."""
    count = casting = 0
    for index in range(len(sources)):
        source = sources[index]
        if (source.type != _SPOT and source.type != _DIRECTIONAL) or count == MAX_LIGHTS:
            continue
        light = lights[count]
        length = math.sqrt(source.dir[0] ** 2 + source.dir[1] ** 2 + source.dir[2] ** 2)
        for axis in range(3):
            light.position[axis] = source.pos[axis]
            light.direction[axis] = source.dir[axis] / max(length, 1e-30)
            light.ambient[axis] = source.ambient[axis]
            light.diffuse[axis] = source.diffuse[axis]
            light.specular[axis] = source.specular[axis]
            light.attenuation[axis] = source.attenuation[axis]
        light.cos_cutoff, light.exponent = math.cos(math.radians(source.cutoff)), source.exponent
        light.is_directional = source.type == _DIRECTIONAL
        light.shadow = casting if shadows and source.castshadow else -1
        casting += light.shadow >= 0
        count += 1
    return count, casting


@inline
def _shades_anything(plane: Record, geoms: Array, lights: Array) -> bool:
    """Tell whether a plane comes between any light and any geom. A floor does not."""
    if plane.size[0] <= 0 or plane.size[1] <= 0:
        return False  # an endless one follows the camera, and cameras share their shadow maps
    for index in range(len(lights)):
        light = lights[index]
        above = -_along_normal(plane, light.direction)
        if (
            light.shadow >= 0
            and (above if light.is_directional else _height(plane, light.position)) < 0
        ):
            return True
    lowest = 0.0
    for index in range(len(geoms)):
        lowest = min(lowest, _height(plane, geoms[index].pos))
    return lowest < -_FLUSH


@inline
def _make_up(geoms: Array) -> int:
    """Return a hash of all that decides which shapes and textures the geoms need."""
    digest = len(geoms)
    for index in range(len(geoms)):
        geom = geoms[index]
        if geom.type == _FLEX or geom.type == _SKIN:
            return DEFORMS
        sized = geom.type == _PLANE or geom.type == _DISC
        for axis, number in enumerate((geom.type, geom.dataid, geom.texid)):
            size = np.float32(geom.size[axis]).view(np.int32) if sized else 0
            digest = (digest ^ (digest >> 29) ^ number ^ (int(size) << 32)) * 0x2545F4914F6CDD1D
    return digest | 1


@entry_point
def survey(
    geoms: Array,
    sources: Array,
    shadows: bool,
    cameras: Array,
    all_settings: Array,
    lights: Array,
    order: Array,
    distances: Array,
) -> tuple[int, int, int, int]:
    """Adjust a copy of a scene's geoms for a camera, and fill in the last four arrays.

    `order` lists the opaque geoms and then the transparent ones, whose `distances` are at the
    same places. Return the scene's make-up, and how many geoms are opaque, how many lights
    there are and how many of those cast shadows.
    """
    eye, settings = cameras[0].position, all_settings[0]
    count, casting = _read_lights(sources, shadows, lights)
    settings.ambient = 0.0 if count else _AMBIENT_WITHOUT_LIGHTS
    opaque, transparent, has_ground = 0, len(geoms), False
    for index in range(len(geoms)):
        geom = geoms[index]
        distance = math.inf
        if geom.category == _DECOR:
            geom.castshadow = False
        if geom.type == _PLANE:
            elevation = _height(geom, eye)
            if elevation < 0:
                geom.rgba[3] *= _ALPHA_FROM_BEHIND
            if casting and geom.castshadow:
                geom.castshadow = _shades_anything(geom, geoms, lights[:count])
            if geom.size[0] == 0 and geom.size[1] == 0 and not has_ground:
                has_ground, settings.elevation = True, elevation
                for axis in range(3):
                    settings.ground_normal[axis] = geom.mat[3 * axis + 2]
        else:
            x, y, z = geom.pos[0] - eye[0], geom.pos[1] - eye[1], geom.pos[2] - eye[2]
            distance = math.sqrt(x * x + y * y + z * z) - geom.modelrbound

        if geom.rgba[3] >= _OPAQUE:
            order[opaque] = index
            opaque += 1
        else:
            transparent -= 1
            order[transparent], distances[transparent] = index, distance
    return _make_up(geoms), opaque, count, casting
