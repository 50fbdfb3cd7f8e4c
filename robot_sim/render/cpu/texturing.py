"""A step of shading: look up textures, filtered between mip levels."""

import numpy as np

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.lanes import (
    Floats,
    Ints,
    Vec3,
    across,
    bits,
    down,
    either,
    floats,
    floor,
    ints,
    lane_numbers,
    lowest_bit,
    maximum,
    minimum,
    reinterpret,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import BATCH, Array, Record
from robot_sim.render.cpu.maths import dot, saturate
from robot_sim.render.cpu.memory import append, array_at, gather_squares, load, store, store_where


@inline
def footprint(texture: Record, texcoords: Vec3) -> Floats:
    """Return the square of how many texels a pixel spans, from its neighbours in the block."""
    if texture.is_cube:
        size = abs(texcoords)
        texels = texcoords * (0.5 * texture.width[0] / maximum(maximum(size.x, size.y), size.z))
    else:
        texels = texcoords * vec3(texture.width[0], texture.height[0], 0.0)
    sideways, downward = across(texels) - texels, down(texels) - texels
    return maximum(dot(sideways, sideways), dot(downward, downward))


@inline
def _on_cube(direction: Vec3) -> tuple[Floats, Floats, Ints]:
    """Return where a direction leaves a cube map, as OpenGL lays out its six faces."""
    x, y, z = direction.x, direction.y, direction.z
    on_x = (abs(x) >= abs(y)) & (abs(x) >= abs(z))
    on_y = ~on_x & (abs(y) >= abs(z))
    major = where(on_x, x, where(on_y, y, z))
    signed = 0.5 / major
    u = where(on_x, -z * signed, x * where(on_y, abs(signed), signed))
    v = where(on_y, z * signed, -y * abs(signed))
    return u + 0.5, v + 0.5, where(on_x, 0, where(on_y, 2, 4)) + where(major < 0.0, 1, 0)


@inline
def _list_lookups(canvas: Record, textures: Array, count: int) -> int:
    """List the mip levels that each fragment needs, as 256 * fragment + 16 * pixel + level.

    Neighbouring pixels need much the same levels, so a block reads each level once. The pixel
    is the first that has the texture. Texture coordinates become a place on a face.
    """
    listed = 0
    for index in range(count):
        fragment = canvas.fragments[index]
        remaining = bits(load(fragment.texture) >= 0)
        while remaining:
            pixel = lowest_bit(remaining)
            texture = textures[np.uint32(fragment.texture[pixel])]
            mine = load(fragment.texture) == fragment.texture[pixel]
            remaining &= ~bits(mine)

            given = load(fragment.texcoords)
            if texture.is_cube:
                u, v, face = _on_cube(given)
            else:
                u, v, face = given.x - floor(given.x), given.y - floor(given.y), ints(0)
            store_where(mine, vec3(saturate(u), saturate(v), face), fragment.texcoords)

            # Half the logarithm, from the bits of the number and as roughly as a GPU takes it.
            span = floats(reinterpret(maximum(load(fragment.span), 1.0)))
            detail = minimum(span * 2.0**-24 - 63.48, texture.levels - 1)
            # As on a GPU, two levels are mixed only over the middle half of the way between them.
            lower = floor(detail)
            detail = lower + saturate(2.0 * (detail - lower) - 0.5)
            store_where(mine, detail, fragment.detail)

            levels = where(detail > lower, 2, 0) | where(detail < lower + 1.0, 1, 0)
            needed = either(where(mine, levels << ints(lower), 0))
            lookups = lane_numbers() + (256 * index + 16 * pixel)
            listed = append(canvas.lookups, listed, lookups, (needed & (1 << lane_numbers())) > 0)
        store(vec3(0.0, 0.0, 0.0), fragment.texel)
    return listed


@inline
def _channels(texel: Ints) -> Vec3:
    """Separate a texel's bytes, leaving each at its own power of 256."""
    return vec3(texel & 0xFF, texel & 0xFF00, texel & 0xFF0000)


@inline
def _aim(tap: Record, canvas: Record, textures: Array, lookup: int) -> None:
    """Find the texels of one level that a fragment's pixels need, and their weights."""
    fragment, level = canvas.fragments[lookup >> 8], lookup & 15
    number = fragment.texture[(lookup >> 4) & 15]
    texture, mine = textures[np.uint32(number)], load(fragment.texture) == number
    width, height = floats(ints(texture.width[level])), floats(ints(texture.height[level]))
    place = where(mine, load(fragment.texcoords), 0.0)
    x, y = place.x * width + 0.5, place.y * height + 0.5  # the border shifts them by a texel
    row = ints(floor(y) + place.z * (height + 2.0))
    weight = where(mine, maximum(1.0 - abs(load(fragment.detail) - ints(level)), 0.0), 0.0)
    tap.target, tap.pitch, tap.texels = lookup >> 8, texture.width[level] + 2, texture.texels[level]
    store(row * tap.pitch + ints(x), tap.index)
    store(vec3(x - floor(x), y - floor(y), weight), tap.blend)


@inline
def _filtered(tap: Record) -> Vec3:
    a, b, c, d = gather_squares(array_at(tap.texels, np.int32, (0,)), tap.index, tap.pitch)
    blend = load(tap.blend)
    right, lower = blend.x, blend.y * blend.z
    left, upper = 1.0 - right, blend.z - lower
    above = _channels(a) * (left * upper) + _channels(b) * (right * upper)
    return above + _channels(c) * (left * lower) + _channels(d) * (right * lower)


@inline
def apply_textures(canvas: Record, textures: Array, count: int) -> None:
    """Look up the texel of each textured pixel of some fragments."""
    listed = _list_lookups(canvas, textures, count)
    for first in range(0, listed, BATCH):
        for item in range(min(listed - first, BATCH)):
            _aim(canvas.taps[item], canvas, textures, canvas.lookups[np.uint32(first + item)])
        for item in range(min(listed - first, BATCH)):
            texel = canvas.fragments[canvas.taps[item].target].texel
            store(load(texel) + _filtered(canvas.taps[item]), texel)


@inline
def texel_of(fragment: Record) -> Vec3:
    """Return the colours that were looked up, from 0 to 1, and white where there is no texture."""
    texel = load(fragment.texel) * vec3(1 / 0xFF, 1 / 0xFF00, 1 / 0xFF0000)
    return where(load(fragment.texture) >= 0, texel, 1.0)
