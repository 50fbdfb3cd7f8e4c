"""Steps of shading: the skybox, the haze that joins it to an endless floor, and fog."""

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import point_on, to_world
from robot_sim.render.cpu.lanes import (
    Floats,
    Vec3,
    bits,
    floats,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import NOBODY, ORTHOGRAPHIC, Job, Record
from robot_sim.render.cpu.maths import dot, saturate
from robot_sim.render.cpu.memory import load, spread, store
from robot_sim.render.cpu.texturing import footprint

_SKY_DISTANCE = 0.7  # as a share of the far plane's


@inline
def before_the_sky(camera: Record) -> float:
    """Return a nearness above which nothing is behind the sky, in any sensible view."""
    distance = _SKY_DISTANCE * camera.far
    return float(-0.1 * distance if camera.projection == ORTHOGRAPHIC else 10.0 / distance)


@inline
def find_sky(canvas: Record, job: Job, fragment: Record, ray: Vec3) -> None:
    """Give the sky's texture to the pixels of a fragment that see nothing in front of it."""
    camera, sky = job.cameras[0], job.scene.settings[0].sky
    projection, distance = camera.projection, _SKY_DISTANCE * camera.far
    nearness, is_sky = load(fragment.nearness), load(fragment.owner) < 0
    point = to_world(camera, point_on(projection, ray, nearness))
    # The sky is a drum around the eye, as tall as it is wide.
    reach = maximum(sqrt(point.x * point.x + point.y * point.y), abs(point.z))
    is_sky |= reach > distance
    far = to_world(camera, point_on(projection, ray, floats(canvas.farthest)))
    direction = vec3(far.x, far.z, -far.y)
    store(direction, fragment.texcoords)
    store(footprint(job.textures[sky], direction), fragment.span)
    store(where(is_sky, sky, -1), fragment.texture)
    store(where(is_sky, NOBODY, load(fragment.owner)), fragment.owner)
    if projection != ORTHOGRAPHIC:
        store(where(is_sky, nearness * reach * (1.0 / distance), nearness), fragment.nearness)


@inline
def fogged(settings: Record, colour: Vec3, depth: Floats) -> Vec3:
    """Fade a colour into the fog with its depth."""
    fog = saturate((abs(depth) - settings.fog_start) * settings.fog_density)
    return saturate(colour) * (1.0 - fog) + spread(settings.fog_colour) * fog


@inline
def hazed(settings: Record, camera: Record, colour: Vec3, point: Vec3) -> Vec3:
    """Blend the haze over the colour of a point, which is given relative to the eye.

    The haze is a cone around the eye, from a circle on the ground up to the horizon on the sky.
    It is clear at both rims and opaque where the ground ends.
    """
    distance, haze = _SKY_DISTANCE * camera.far, settings.haze
    rise = dot(point, spread(settings.ground_normal))
    radius = sqrt(maximum(dot(point, point) - rise * rise, 0.0)) * (1.0 / distance)
    drop = rise * (-1.0 / settings.elevation)
    reach = radius + haze * drop  # 1 on the cone
    behind_it = (reach >= 1.0) & (drop > 0.0)
    if not bits(behind_it):
        return colour
    height = 1.0 - drop / reach
    opacity = saturate(minimum(height * (1.0 / haze), 1.0 - height) * (1.0 + haze))
    tint = fogged(settings, spread(settings.haze_colour), floats(distance))
    return where(behind_it, colour + (tint - colour) * opacity, colour)
