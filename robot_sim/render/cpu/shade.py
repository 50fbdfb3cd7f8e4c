"""Stage 5: colour each pixel from the triangle that owns it, with its shadows and texture.

Shading one block is a long chain of steps that each wait for the last. So blocks go through in
batches, a step at a time: each step is then a short loop whose turns the CPU can overlap. A block
that needs only light leaves after that step, and the others go on as fragments.
"""

import math

from robot_sim.kernels.compiler import inline, stage
from robot_sim.render.cpu.frames import block_rays, point_on, to_world
from robot_sim.render.cpu.lanes import (
    Floats,
    Vec3,
    bits,
    floats,
    ints,
    lane_numbers,
    lowest_bit,
    seldom,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import (
    BATCH,
    CURVED,
    NOBODY,
    SURFACE_SLOTS,
    TILE_COLUMNS,
    TILE_PATCHES,
    Array,
    Job,
    Mode,
    Record,
)
from robot_sim.render.cpu.maths import dot, pack_colour, saturate, unpack_colour
from robot_sim.render.cpu.memory import append, load, pick, store, store_where
from robot_sim.render.cpu.raster import hit
from robot_sim.render.cpu.shadowing import find_shadows
from robot_sim.render.cpu.sky import before_the_sky, find_sky, fogged, hazed
from robot_sim.render.cpu.surfaces import prepare_surface
from robot_sim.render.cpu.texturing import apply_textures, footprint, texel_of


@inline
def _list_patch(canvas: Record, job: Job, patch: int) -> int:
    """Make a work list of the blocks of a patch that get any light, and return its length."""
    x, y = (lane_numbers() & 3) + 4 * (patch & 7), (lane_numbers() >> 2) + 4 * (patch >> 3)
    lit = (x < canvas.columns) & (y < canvas.rows)
    if job.cameras[0].projection == CURVED:
        lit &= load(job.optics.cones, canvas.tile, patch, 1, 0) >= 0.0
    return int(append(canvas.work, 0, (y * TILE_COLUMNS + x) * 16, lit))


@inline
def _between(values: Array, triangle: int, second: Floats, third: Floats) -> Vec3:
    """Interpolate over a triangle, given the weights of its second and third corners."""
    first = pick(triangle, values, 0)
    return first + pick(triangle, values, 1) * second + pick(triangle, values, 2) * third


@inline
def _interpolate(
    canvas: Record, job: Job, fragment: Record, ray: Vec3, slot: int, shadows: int
) -> tuple[Vec3, bool]:
    """Return a fragment's light, and whether it has been given any texture coordinates.

    Most blocks show one or two triangles, so visiting each beats gathering pixel by pixel.
    """
    owners, is_textured = load(fragment.owner), False
    colour = where(load(fragment.texture) >= 0, vec3(1.0, 1.0, 1.0), 0.0)  # the sky's, or none
    remaining = bits(owners >= 0)
    while remaining:
        owner = fragment.owner[lowest_bit(remaining)]
        packet, triangle, mine = owner >> 4, owner & 15, owners == owner
        remaining &= ~bits(mine)
        surface = canvas.surfaces[packet & (SURFACE_SLOTS - 1)]
        if seldom(surface.packet != packet):
            prepare_surface(surface, job, packet, shadows)

        scale = 1.0 / dot(pick(triangle, surface.edges, 0), ray)
        second = dot(pick(triangle, surface.edges, 1), ray) * scale
        third = dot(pick(triangle, surface.edges, 2), ray) * scale
        if surface.texture >= 0:
            texcoords, is_textured = _between(surface.texcoords, triangle, second, third), True
            store_where(mine, ints(surface.texture), fragment.texture)
            store_where(mine, texcoords, fragment.texcoords)
            store_where(mine, footprint(job.textures[surface.texture], texcoords), fragment.span)

        # Rounding can put a pixel well outside a sliver of a triangle.
        second, third = saturate(second), saturate(third)
        light, shading = _between(surface.colours[0], triangle, second, third), canvas.shadows[slot]
        while shading:
            shadow = lowest_bit(shading)
            shading &= shading - 1
            lost = _between(surface.colours[1 + shadow], triangle, second, third)
            light -= lost * load(canvas.blocked, shadow, slot)
        colour = where(mine, light, colour)
        fragment.alpha = surface.alpha
    return colour, is_textured


@inline
def _light(canvas: Record, job: Job, first: int, count: int, mode: Mode, is_plain: bool) -> int:
    """Light a batch of the work list, and return how many fragments are left to paint."""
    camera, fragments = job.cameras[0], 0
    projection, shadows = camera.projection, len(job.shadows.cameras) if mode == Mode.SOLID else 0
    has_sky = mode == Mode.SOLID and job.scene.settings[0].sky >= 0
    horizon = floats(before_the_sky(camera) if has_sky else -math.inf)
    for slot in range(count):
        item, fragment = canvas.work[first + slot], canvas.fragments[fragments & (BATCH - 1)]
        block, triangle = item >> 4, item & 15
        ray = block_rays(projection, canvas, block)
        owner, nearness = load(canvas.owner, block), load(canvas.nearness, block)
        if seldom(mode == Mode.BLEND):
            glass = hit(canvas, triangle, ray)
            owner, nearness = where(glass >= nearness, 16 * canvas.packet + triangle, NOBODY), glass
            if not bits(owner >= 0):
                continue
        store(owner, fragment.owner)
        store(nearness, fragment.nearness)
        store(ints(-1), fragment.texture)
        shows_sky = bits(nearness < horizon) != 0
        if seldom(shows_sky):
            find_sky(canvas, job, fragment, ray)
        colour, is_textured = _interpolate(canvas, job, fragment, ray, slot, shadows)
        if is_plain and not (is_textured or shows_sky):
            store(pack_colour(colour), canvas.colour, block)
        else:
            fragment.block = block
            store(colour, fragment.colour)
            fragments += 1
    return fragments


@inline
def _paint(canvas: Record, job: Job, count: int, mode: Mode, has_haze: bool) -> None:
    """Put finished fragments on the canvas, through any fog and haze."""
    camera, settings = job.cameras[0], job.scene.settings[0]
    for index in range(count):
        fragment = canvas.fragments[index]
        colour = load(fragment.colour) * texel_of(fragment)
        if has_haze or settings.fog_density > 0:
            ray = block_rays(camera.projection, canvas, fragment.block)
            point = point_on(camera.projection, ray, load(fragment.nearness))
            is_empty = (load(fragment.owner) & load(fragment.texture)) < 0
            colour = where(is_empty, colour, fogged(settings, colour, point.z))
            if has_haze:
                colour = hazed(settings, camera, colour, to_world(camera, point))
        if mode == Mode.BLEND:
            behind = unpack_colour(load(canvas.colour, fragment.block))
            kept = 1.0 if settings.additive else 1.0 - fragment.alpha
            blended = saturate(colour) * fragment.alpha + behind * kept
            colour = where(load(fragment.owner) >= 0, blended, behind)
        store(pack_colour(colour), canvas.colour, fragment.block)


@stage
def shade(canvas: Record, job: Job, items: int, mode: Mode) -> None:
    """Colour the whole tile from its owners, or blend the current packet's items of work."""
    settings, is_solid = job.scene.settings[0], mode == Mode.SOLID
    has_haze = is_solid and settings.sky >= 0 and settings.haze * settings.elevation > 0
    is_plain = is_solid and not (has_haze or settings.fog_density > 0)
    for batch in range(TILE_PATCHES if is_solid else (items + BATCH - 1) // BATCH):
        first = 0 if is_solid else BATCH * batch
        count = _list_patch(canvas, job, batch) if is_solid else min(items - first, BATCH)
        store(ints(0), canvas.shadows)
        if is_solid and count:
            find_shadows(canvas, job, count)
        fragments = _light(canvas, job, first, count, mode, is_plain)
        apply_textures(canvas, job.textures, fragments)
        _paint(canvas, job, fragments, mode, has_haze)
