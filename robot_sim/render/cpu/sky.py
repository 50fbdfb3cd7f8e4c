"""Stage 6: the skybox, and the haze that joins it to an endless floor."""

from robot_sim.render.cpu.compiler import inline, stage
from robot_sim.render.cpu.frames import block_rays, point_on, to_world
from robot_sim.render.cpu.lanes import Floats, Vec3, bits, floats, maximum, sqrt, vec3, where
from robot_sim.render.cpu.layout import ORTHOGRAPHIC, TILE_COLUMNS, Array, Record, Textures
from robot_sim.render.cpu.maths import dot, pack_colour, saturate, unpack_colour
from robot_sim.render.cpu.memory import load, spread, store
from robot_sim.render.cpu.sampling import footprint, sample
from robot_sim.render.cpu.shade import fogged


@inline
def _haze(settings: Record, point: Vec3) -> Floats:
    """Return the opacity of the haze in front of a point, which is relative to the eye.

    The haze is a cone around the eye, from a circle on the ground up to the horizon on the sky.
    It is clear at both rims and opaque where the ground ends.
    """
    normal = spread(settings.ground_normal)
    rise = dot(point, normal)
    radius = sqrt(maximum(dot(point, point) - rise * rise, 0.0)) * (1.0 / settings.sky_distance)
    drop = rise * (-1.0 / settings.elevation)
    reach = radius + settings.haze * drop  # 1 on the cone
    height = 1.0 - drop / reach
    thickest = settings.haze / (1.0 + settings.haze)
    opacity = where(
        height < thickest, height * (1 / thickest), (1.0 - height) * (1 + settings.haze)
    )
    return where((reach >= 1.0) & (drop > 0.0), saturate(opacity), 0.0)


@stage
def draw_sky(
    canvas: Record, camera: Record, settings: Record, textures: Textures, rays: Array
) -> None:
    """Paint the sky wherever nothing lies within its distance, and the haze over it."""
    sky, projection = textures.table[settings.sky], camera.projection
    # Nothing within this depth can be hidden, in any corner of any sensible field of view.
    clear = 0.1 * settings.sky_distance * (1.0 - settings.haze)
    clear_nearness = -clear if projection == ORTHOGRAPHIC else 1.0 / clear
    for row in range(canvas.rows):
        for block in range(row * TILE_COLUMNS, row * TILE_COLUMNS + canvas.columns):
            nearness = load(canvas.nearness, block)
            empty = load(canvas.owner, block) < 0
            if not bits(empty | (nearness < clear_nearness)):
                continue
            ray = block_rays(projection, canvas, rays, block)
            point = to_world(camera, point_on(projection, ray, nearness))
            # The sky is a drum around the eye, as tall as it is wide.
            reach = maximum(sqrt(point.x * point.x + point.y * point.y), abs(point.z))
            is_sky = empty | (reach > settings.sky_distance)
            colour = unpack_colour(load(canvas.colour, block))
            if bits(is_sky):
                far = to_world(camera, point_on(projection, ray, floats(canvas.farthest)))
                direction = vec3(far.x, far.z, -far.y)
                texel = sample(sky, textures.texels, direction, footprint(sky, direction), is_sky)
                if settings.fog_density > 0:
                    texel = fogged(settings, texel, floats(settings.sky_distance))
                colour = where(is_sky, texel, colour)
            if settings.haze > 0:
                tint = spread(settings.haze_colour)
                if settings.fog_density > 0:
                    tint = fogged(settings, tint, floats(settings.sky_distance))
                colour += (tint - colour) * _haze(settings, point)
            store(pack_colour(colour), canvas.colour, block)
