"""A step of shading: multiply colours by their textures, filtered between mip levels."""

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.lanes import (
    Floats,
    Ints,
    Vec3,
    across,
    bits,
    down,
    floats,
    floor,
    greatest,
    ints,
    lane_numbers,
    lowest_bit,
    maximum,
    minimum,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import Record, Textures
from robot_sim.render.cpu.maths import dot, log2, saturate
from robot_sim.render.cpu.memory import append, gather_squares, load, store, store_where

_SHARPEST_SPAN = 2**0.5  # up to this footprint, the first mip level is the only one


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
def _list_lookups(canvas: Record, textures: Textures, count: int) -> int:
    """List the mip levels that each fragment needs, as 256 * fragment + 16 * pixel + level.

    Neighbouring pixels need much the same levels, so a block reads each level once. The pixel
    is the first that has the texture.
    """
    listed = 0
    for index in range(count):
        fragment = canvas.fragments[index]
        remaining = bits(load(fragment.texture) >= 0)
        while remaining:
            pixel = lowest_bit(remaining)
            texture = textures.table[fragment.texture[pixel]]
            mine = load(fragment.texture) == fragment.texture[pixel]
            remaining &= ~bits(mine)

            given = load(fragment.texcoords)
            if texture.is_cube:
                u, v, face = _on_cube(given)
            else:
                u, v, face = given.x - floor(given.x), given.y - floor(given.y), ints(0)
            store_where(mine, vec3(saturate(u), saturate(v), face), fragment.place)
            if not bits(mine & (load(fragment.span) > _SHARPEST_SPAN)):
                store_where(mine, floats(0.0), fragment.detail)
                canvas.pending[listed] = 256 * index + 16 * pixel
                listed += 1
                continue

            detail = minimum(0.5 * log2(maximum(load(fragment.span), 1.0)), texture.levels - 1)
            # As on a GPU, two levels are mixed only over the middle half of the way between them.
            detail = floor(detail) + saturate(2.0 * (detail - floor(detail)) - 0.5)
            store_where(mine, detail, fragment.detail)

            lowest = -greatest(where(mine, -ints(detail), -16))
            highest = greatest(where(mine, ints(-floor(-detail)), 0))
            needed = (lane_numbers() >= lowest) & (lane_numbers() <= highest)
            lookups = lane_numbers() + (256 * index + 16 * pixel)
            listed = append(canvas.pending, listed, lookups, needed)
        store(vec3(0.0, 0.0, 0.0), fragment.texel)
    return listed


@inline
def _channels(texel: Ints) -> Vec3:
    """Separate a texel's bytes, leaving each at its own power of 256."""
    return vec3(texel & 0xFF, texel & 0xFF00, texel & 0xFF0000)


@inline
def _look_up(fragment: Record, textures: Textures, number: int, level: int) -> None:
    """Add the share of one level of a texture to the pixels of a fragment that have it."""
    texture, mine = textures.table[number], load(fragment.texture) == number
    width, height = texture.width[level], texture.height[level]
    place = where(mine, load(fragment.place), 0.0)
    x, y = place.x * width + 0.5, place.y * height + 0.5  # the border shifts them by a texel
    row = ints(floor(y) + place.z * (height + 2))
    index = row * (width + 2) + ints(x) + texture.start[level]
    a, b, c, d = gather_squares(textures.texels, index, width + 2)

    weight = where(mine, maximum(1.0 - abs(load(fragment.detail) - level), 0.0), 0.0)
    right, lower = x - floor(x), (y - floor(y)) * weight
    left, upper = 1.0 - right, weight - lower
    above = _channels(a) * (left * upper) + _channels(b) * (right * upper)
    below = _channels(c) * (left * lower) + _channels(d) * (right * lower)
    store(load(fragment.texel) + above + below, fragment.texel)


@inline
def apply_textures(canvas: Record, textures: Textures, count: int) -> None:
    """Multiply the colour of each textured pixel of some fragments by its texel."""
    listed = _list_lookups(canvas, textures, count)
    for item in range(listed):
        lookup = canvas.pending[item]
        fragment = canvas.fragments[lookup >> 8]
        _look_up(fragment, textures, fragment.texture[(lookup >> 4) & 15], lookup & 15)
    for index in range(count if listed else 0):
        fragment = canvas.fragments[index]
        texel = load(fragment.texel) * vec3(1 / 0xFF, 1 / 0xFF00, 1 / 0xFF0000)
        tint = where(load(fragment.texture) >= 0, texel, 1.0)
        store(load(fragment.colour) * tint, fragment.colour)
