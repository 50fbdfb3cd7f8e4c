"""Stage 5: colour each pixel from the triangle that owns it, with its shadows and texture.

Shading one block is a long chain of steps that each wait for the last. So blocks go through in
batches, a step at a time: each step is then a short loop whose turns the CPU can overlap.
"""

from robot_sim.kernels.compiler import inline, stage
from robot_sim.render.cpu.frames import block_rays, point_on, to_world
from robot_sim.render.cpu.lanes import Floats, Vec3, bits, ints, lowest_bit, vec3, where
from robot_sim.render.cpu.layout import BATCH, NOBODY, SURFACE_SLOTS, Array, Job, Mode, Record
from robot_sim.render.cpu.maths import dot, pack_colour, saturate, unpack_colour
from robot_sim.render.cpu.memory import load, pick, store, store_where
from robot_sim.render.cpu.raster import hit
from robot_sim.render.cpu.shadowing import find_shadows
from robot_sim.render.cpu.sky import find_sky, fogged, hazed
from robot_sim.render.cpu.surfaces import prepare_surface
from robot_sim.render.cpu.texturing import apply_textures, footprint


@inline
def _take_batch(canvas: Record, job: Job, first: int, end: int, mode: Mode) -> tuple[int, int]:
    """Start fragments from the work list; return how many, and the first item not yet taken."""
    projection = job.cameras[0].projection
    count, item = 0, first
    while count < BATCH and item < end:
        block, triangle = canvas.work[item] >> 4, canvas.work[item] & 15
        owner, nearness = load(canvas.owner, block), load(canvas.nearness, block)
        if mode == Mode.BLEND:
            glass = hit(canvas, triangle, block_rays(projection, canvas, job.optics.rays, block))
            owner, nearness = where(glass >= nearness, 16 * canvas.packet + triangle, NOBODY), glass
        fragment = canvas.fragments[count]
        fragment.block = block
        store(owner, fragment.owner)
        store(nearness, fragment.nearness)
        store(vec3(0.0, 0.0, 0.0), fragment.colour)
        store(ints(-1), fragment.texture)
        count += mode == Mode.SOLID or bits(owner >= 0) != 0
        item += 1
    return count, item


@inline
def _list_owners(canvas: Record, count: int) -> int:
    """List each triangle of each fragment, as 16 * fragment + its first pixel there."""
    listed = 0
    for index in range(count):
        fragment = canvas.fragments[index]
        owner = load(fragment.owner)
        remaining = bits(owner >= 0)
        while remaining:
            pixel = lowest_bit(remaining)
            remaining &= ~bits(owner == fragment.owner[pixel])
            canvas.pending[listed] = 16 * index + pixel
            listed += 1
    return listed


@inline
def _between(values: Array, triangle: int, second: Floats, third: Floats) -> Vec3:
    """Interpolate over a triangle, given the weights of its second and third corners."""
    first = pick(triangle, values, 0)
    return first + pick(triangle, values, 1) * second + pick(triangle, values, 2) * third


@inline
def _interpolate(canvas: Record, job: Job, listed: int, shadows: int) -> None:
    """Give pixels the light and texture coordinates of their triangles.

    Most blocks show one or two triangles, so visiting each beats gathering pixel by pixel.
    """
    projection = job.cameras[0].projection
    for item in range(listed):
        fragment = canvas.fragments[canvas.pending[item] >> 4]
        owner = fragment.owner[canvas.pending[item] & 15]
        packet, triangle, mine = owner >> 4, owner & 15, load(fragment.owner) == owner
        surface = canvas.surfaces[packet & (SURFACE_SLOTS - 1)]
        if surface.packet != packet:
            prepare_surface(surface, job, packet, shadows)

        ray = block_rays(projection, canvas, job.optics.rays, fragment.block)
        scale = 1.0 / dot(pick(triangle, surface.edges, 0), ray)
        second = dot(pick(triangle, surface.edges, 1), ray) * scale
        third = dot(pick(triangle, surface.edges, 2), ray) * scale
        if surface.texture >= 0:
            texcoords = _between(surface.texcoords, triangle, second, third)
            span = footprint(job.textures.table[surface.texture], texcoords)
            store_where(mine, ints(surface.texture), fragment.texture)
            store_where(mine, texcoords, fragment.texcoords)
            store_where(mine, span, fragment.span)

        # Rounding can put a pixel well outside a sliver of a triangle.
        second, third = saturate(second), saturate(third)
        colour = _between(surface.colours[0], triangle, second, third)
        for shadow in range(shadows):
            added = _between(surface.colours[1 + shadow], triangle, second, third)
            colour += added * load(fragment.lit, shadow)
        store_where(mine, colour, fragment.colour)
        fragment.alpha = surface.alpha


@inline
def _paint(canvas: Record, job: Job, count: int, mode: Mode) -> None:
    """Put finished fragments on the canvas, through any fog and haze."""
    camera, settings = job.cameras[0], job.scene.settings[0]
    has_haze = mode == Mode.SOLID and settings.sky >= 0 and settings.haze * settings.elevation > 0
    for index in range(count):
        fragment = canvas.fragments[index]
        colour = load(fragment.colour)
        if has_haze or settings.fog_density > 0:
            ray = block_rays(camera.projection, canvas, job.optics.rays, fragment.block)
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
    """Colour the blocks of the work list, from their owners or by blending the current packet."""
    shadows = len(job.shadows.cameras) if mode == Mode.SOLID else 0
    taken = 0
    while taken < items:
        count, taken = _take_batch(canvas, job, taken, items, mode)
        if mode == Mode.SOLID and job.scene.settings[0].sky >= 0:
            find_sky(canvas, job, count)
        if shadows:
            find_shadows(canvas, job, count)
        _interpolate(canvas, job, _list_owners(canvas, count), shadows)
        apply_textures(canvas, job.textures, count)
        _paint(canvas, job, count, mode)
