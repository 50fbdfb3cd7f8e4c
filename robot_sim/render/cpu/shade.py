"""Stage 5: colour each pixel from the triangle that owns it, with its shadows and texture."""

from robot_sim.render.cpu.compiler import inline, stage
from robot_sim.render.cpu.frames import block_rays, point_on, to_world
from robot_sim.render.cpu.lanes import (
    Floats,
    Ints,
    Vec3,
    bits,
    floats,
    ints,
    lane,
    lowest_bit,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import (
    NOBODY,
    SURFACE_SLOTS,
    Array,
    Job,
    Record,
    Textures,
)
from robot_sim.render.cpu.maths import dot, pack_colour, saturate, unpack_colour
from robot_sim.render.cpu.memory import load, pick, spread, store
from robot_sim.render.cpu.raster import hit
from robot_sim.render.cpu.sampling import footprint, light_reaching, sample
from robot_sim.render.cpu.surfaces import prepare_surface


@inline
def _between(values: Array, triangle: int, weights: tuple[Floats, Floats]) -> Vec3:
    """Interpolate over a triangle, given the weights of its second and third corners."""
    first = pick(triangle, values, 0)
    return first + pick(triangle, values, 1) * weights[0] + pick(triangle, values, 2) * weights[1]


@inline
def _textured(
    colour: Vec3, textures: Textures, texture_of: Ints, texcoords: Vec3, span: Floats
) -> Vec3:
    """Multiply a block's colours by each of the textures that its pixels have."""
    remaining = bits(texture_of >= 0)
    while remaining:
        texture = lane(texture_of, lowest_bit(remaining))
        wanted = texture_of == texture
        remaining &= ~bits(wanted)
        texel = sample(textures.table[texture], textures.texels, texcoords, span, wanted)
        colour = where(wanted, colour * texel, colour)
    return colour


@inline
def fogged(settings: Record, colour: Vec3, distance: Floats) -> Vec3:
    """Fade a colour into the background with its distance."""
    fog = saturate((distance - settings.fog_start) * settings.fog_density)
    return colour + (spread(settings.background) - colour) * fog


@stage
def shade(canvas: Record, job: Job, count: int, transparent_packet: int) -> None:
    """Colour the first `count` blocks of the work list.

    With a transparent packet, its triangles are blended over what is there. With NOBODY, each
    pixel takes the colour of its owner.
    """
    camera, settings = job.cameras[0], job.scene.settings[0]
    projection, rays, textures, lighting = (
        camera.projection,
        job.optics.rays,
        job.textures,
        job.lighting,
    )
    blending = transparent_packet != NOBODY
    shadows = 0 if blending else len(lighting.cameras)
    for item in range(count):
        block, triangle = canvas.work[item] >> 4, canvas.work[item] & 15
        ray = block_rays(projection, canvas, rays, block)
        if blending:
            covered, nearness = hit(canvas, triangle, block, ray)
            owner = where(covered, 16 * transparent_packet + triangle, NOBODY)
        else:
            owner, nearness = load(canvas.owner, block), load(canvas.nearness, block)
        covered = owner >= 0
        remaining = bits(covered)
        if blending and not remaining:
            continue

        if shadows and remaining:
            point = to_world(camera, point_on(projection, ray, nearness)) + spread(camera.position)
            for shadow in range(shadows):
                light = lighting.cameras[shadow]
                lit = light_reaching(light, lighting.maps, shadow, point, covered)
                store(lit, canvas.lit, shadow)

        # Most blocks show one or two triangles, so visiting each beats gathering by pixel.
        colour, alpha = spread(settings.background), 1.0
        texture_of, texcoords, span = ints(-1), vec3(0.0, 0.0, 0.0), floats(0.0)
        while remaining:
            chosen = lane(owner, lowest_bit(remaining))
            mine = owner == chosen
            remaining &= ~bits(mine)
            packet, triangle = chosen >> 4, chosen & 15
            surface = canvas.surfaces[packet % SURFACE_SLOTS]
            if surface.packet != packet:
                prepare_surface(surface, job, packet, shadows)

            scale = 1.0 / dot(pick(triangle, surface.edges, 0), ray)
            second = dot(pick(triangle, surface.edges, 1), ray) * scale
            third = dot(pick(triangle, surface.edges, 2), ray) * scale
            # Rounding can put a pixel well outside a sliver of a triangle.
            weights = saturate(second), saturate(third)
            shaded = _between(surface.colours[0], triangle, weights)
            for shadow in range(surface.shadows):
                added = _between(surface.colours[1 + shadow], triangle, weights)
                shaded += added * load(canvas.lit, shadow)
            colour, alpha = where(mine, shaded, colour), surface.alpha

            if surface.texture >= 0:
                mapped = _between(surface.texcoords, triangle, (second, third))
                texture_of = where(mine, surface.texture, texture_of)
                texcoords = where(mine, mapped, texcoords)
                span = where(mine, footprint(textures.table[surface.texture], mapped), span)

        colour = _textured(colour, textures, texture_of, texcoords, span)
        if settings.fog_density > 0:
            colour = fogged(settings, colour, abs(point_on(projection, ray, nearness).z))
        if blending:
            behind = unpack_colour(load(canvas.colour, block))
            kept = 1.0 if settings.additive else 1.0 - alpha
            colour = where(covered, colour * alpha + behind * kept, behind)
        store(pack_colour(colour), canvas.colour, block)
