"""Stage 0, once for each camera or light: copy an `MjvScene`, and list what may be in view.

It is a second, small entry point, because a frame leaves Python's own code and data out of
cache, and the same work in numpy would then take as long as drawing a small image.
"""

import math

import mujoco
import numpy as np

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.render.cpu.layout import MAX_LIGHTS, THIN, Array, Record, Scene
from robot_sim.render.cpu.sightings import locate, mixed, sort_nearest_first

_PLANE, _DISC = int(mujoco.mjtGeom.mjGEOM_PLANE), int(mujoco.mjtGeom.mjGEOM_DISC)
_FLEX, _SKIN = int(mujoco.mjtGeom.mjGEOM_FLEX), int(mujoco.mjtGeom.mjGEOM_SKIN)
_BOX = int(mujoco.mjtGeom.mjGEOM_BOX)
_DECOR = int(mujoco.mjtCatBit.mjCAT_DECOR)
_SPOT = int(mujoco.mjtLightType.mjLIGHT_SPOT)
_DIRECTIONAL = int(mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)

_OPAQUE = 0.995  # the least alpha that MuJoCo draws without blending
_ALPHA_FROM_BEHIND = 0.3  # of a plane
_AMBIENT_WITHOUT_LIGHTS = 0.3
_FLUSH = 1e-3  # metres by which a geom's centre may be behind a plane and still count as on it

DEFORMS = 2  # a bit of the composition, set if the shapes change from frame to frame
UNKNOWN = 0  # no scene's composition


@inline
def _along_normal(plane: Record, vector: Array) -> float:
    return float(plane.mat[2] * vector[0] + plane.mat[5] * vector[1] + plane.mat[8] * vector[2])


@inline
def _height(plane: Record, point: Array) -> float:
    return _along_normal(plane, point) - _along_normal(plane, plane.pos)


@inline
def _read_lights(sources: Array, shadows: bool, lights: Array) -> tuple[int, int]:
    """Fill in the lights that MuJoCo would use; return their number, and a hash of the shadows'."""
    count = casting = digest = 0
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
        if light.shadow >= 0:
            digest = mixed(digest ^ source.type ^ int(source.cutoff * 2.0**32), light.position)
            digest, casting = mixed(digest, light.direction) | 1, casting + 1
        count += 1
    return count, digest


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
def _composition(geoms: Array) -> int:
    """Return a hash of all that decides which shapes and textures the geoms need."""
    digest, deforms = len(geoms), False
    for index in range(len(geoms)):
        geom = geoms[index]
        deforms |= geom.type == _FLEX or geom.type == _SKIN
        sized = geom.type == _PLANE or geom.type == _DISC
        longest = max(geom.size[0], geom.size[1], geom.size[2])
        for axis, number in enumerate((geom.type, geom.dataid, geom.texid)):
            size = np.float32(geom.size[axis]).view(np.int32) if sized else 0
            size |= geom.type == _BOX and THIN * geom.size[axis] < longest
            digest = (digest ^ (digest >> 29) ^ number ^ (int(size) << 32)) * 0x2545F4914F6CDD1D
    return digest << 2 | DEFORMS * deforms | 1


@inline
def _adjust(scene: Scene, camera: Record, casts_shadows: bool) -> None:
    """Make the geoms look and cast shadows as they do in MuJoCo, and find any endless floor."""
    settings = scene.settings[0]
    geoms, lights = scene.geoms[: settings.geoms], scene.lights[: settings.lights]
    settings.elevation, has_ground = 0.0, False
    for index in range(len(geoms)):
        geom = geoms[index]
        if geom.category == _DECOR:
            geom.castshadow = False
        if geom.type == _PLANE:
            elevation = _height(geom, camera.position)
            if elevation < 0:
                geom.rgba[3] *= _ALPHA_FROM_BEHIND
            if casts_shadows and geom.castshadow:
                geom.castshadow = _shades_anything(geom, geoms, lights)
            if geom.size[0] == 0 and geom.size[1] == 0 and not has_ground:
                has_ground, settings.elevation = True, elevation
                for axis in range(3):
                    settings.ground_normal[axis] = geom.mat[3 * axis + 2]


@inline
def _distance(geom: Record, eye: Array) -> float:
    """Return that by which MuJoCo orders transparent geoms."""
    x, y, z = geom.pos[0] - eye[0], geom.pos[1] - eye[1], geom.pos[2] - eye[2]
    return math.inf if geom.type == _PLANE else math.sqrt(x * x + y * y + z * z) - geom.modelrbound


@inline
def _list_parts(found: Array, listed: int, of_geom: Array, geom: int) -> int:
    for part in range(of_geom[geom], of_geom[geom + 1]):
        found[listed].instance = part
        listed += 1
    return listed


@inline
def _list_sightings(scene: Scene, camera: Record, queue: Array) -> None:
    """Fill in the three runs of sightings. `queue` has room for a SIGHTING of each geom and one."""
    settings, geoms, (table, of_geom, _) = scene.settings[0], scene.geoms, scene.instances
    end = transparent = 0
    for run in range(3):
        found, listed = scene.sightings[end:], 0
        if run == 0:
            for index in range(settings.geoms):
                if geoms[index].castshadow if camera.is_light else geoms[index].rgba[3] >= _OPAQUE:
                    listed = _list_parts(found, listed, of_geom, index)
                elif not camera.is_light:
                    queue[transparent].instance = index
                    queue[transparent].nearness = -_distance(geoms[index], camera.position)
                    transparent += 1
        elif run == 1:
            for turn in range(transparent * settings.is_measured):
                listed = _list_parts(found, listed, of_geom, queue[transparent - 1 - turn].instance)
            sort_nearest_first(queue, transparent)
        else:
            # MuJoCo paints these from near to far and, unless it only adds them, back again.
            for turn in range(transparent * settings.is_coloured * (2 - settings.additive)):
                geom = queue[min(turn, 2 * transparent - 1 - turn)].instance
                listed = _list_parts(found, listed, of_geom, geom)
        count = locate(geoms, table, camera, found, listed)
        sort_nearest_first(found, count * (run == 0))  # so that the earlier hide the later
        settings.ends[run] = end = end + count


@entry_point
def survey(
    originals: Array, sources: Array, composition: int, cameras: Array, scene: Scene, queue: Array
) -> tuple[int, int]:
    """Fill in a scene for a camera from the geoms and lights of an `MjvScene`.

    For a light, the geoms are those of a camera's scene. Return their composition, and a hash of
    the lights that cast shadows or else 0. If the composition is not that of the scene's instances,
    nothing is filled in.
    """
    camera, settings, lighting = cameras[0], scene.settings[0], 0
    found = composition if camera.is_light else _composition(originals)
    if found != composition:
        return found, lighting
    settings.geoms = len(originals)
    for index in range(len(originals)):
        scene.geoms[index] = originals[index]
    if not camera.is_light:
        settings.lights, lighting = _read_lights(sources, settings.has_shadows, scene.lights)
        settings.ambient = 0.0 if settings.lights else _AMBIENT_WITHOUT_LIGHTS
        _adjust(scene, camera, lighting != 0)
    _list_sightings(scene, camera, queue)
    return composition, lighting
