"""Reading textures, with trilinear filtering, and shadow maps, with a soft edge."""

from robot_sim.render.cpu.compiler import inline
from robot_sim.render.cpu.frames import to_camera
from robot_sim.render.cpu.lanes import (
    Floats,
    Ints,
    Mask,
    Vec3,
    across,
    bits,
    down,
    floats,
    floor,
    ints,
    least,
    maximum,
    minimum,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import ORTHOGRAPHIC, Array, Record
from robot_sim.render.cpu.maths import dot, log2, saturate
from robot_sim.render.cpu.memory import gather_pairs, spread


@inline
def _square(
    image: Array, start: int, pitch: int, x: Ints, y: Ints, wanted: Mask
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the 2 x 2 values from column `x` and row `y` on, of an image within a flat array."""
    index = y * pitch + x + start
    (a, b), (c, d) = gather_pairs(image, index), gather_pairs(image, index + pitch)
    return a, b, c, d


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
def _channels(texel: Ints) -> Vec3:
    """Separate a texel's bytes, leaving each at its own power of 256."""
    return vec3(texel & 0xFF, texel & 0xFF00, texel & 0xFF0000)


@inline
def sample(texture: Record, texels: Array, texcoords: Vec3, span: Floats, wanted: Mask) -> Vec3:
    """Return a texture's colour in the wanted lanes, given each one's `footprint`."""
    if texture.is_cube:
        u, v, face = _on_cube(texcoords)
    else:
        u, v, face = texcoords.x - floor(texcoords.x), texcoords.y - floor(texcoords.y), ints(0)
    u, v = saturate(u), saturate(v)
    detail = minimum(0.5 * log2(maximum(span, 1.0)), texture.levels - 1)

    # Neighbouring pixels need much the same levels, so the block visits each level once.
    colour = vec3(0.0, 0.0, 0.0)
    level = least(where(wanted, ints(detail), texture.levels - 1))
    while True:
        width, height = texture.width[level], texture.height[level]
        x, y = u * width + 0.5, v * height + 0.5  # the border shifts them by a whole texel
        row = ints(y) + face * (height + 2)
        a, b, c, d = _square(texels, texture.start[level], width + 2, ints(x), row, wanted)
        weight = maximum(1.0 - abs(detail - level), 0.0)
        right, lower = x - floor(x), (y - floor(y)) * weight
        left, upper = 1.0 - right, weight - lower
        colour += _channels(a) * (left * upper) + _channels(b) * (right * upper)
        colour += _channels(c) * (left * lower) + _channels(d) * (right * lower)
        if not bits(wanted & (detail > level)):
            return colour * vec3(1 / 0xFF, 1 / 0xFF00, 1 / 0xFF0000)
        level += 1


@inline
def light_reaching(light: Record, maps: Array, index: int, point: Vec3, wanted: Mask) -> Floats:
    """Return how much of a light, 0 to 1, gets past the casters in its map to a world point."""
    seen = to_camera(light, point - spread(light.position))
    scale, nearness = floats(1.0), -seen.z
    if light.projection != ORTHOGRAPHIC:
        scale = nearness = 1.0 / seen.z
    x, y = seen.x * scale * light.fx + light.cx, seen.y * scale * light.fy + light.cy
    size = light.width
    wanted &= (minimum(x, y) >= 0.0) & (maximum(x, y) < size - 1) & (seen.z > 0.0)
    if not bits(wanted):
        return floats(1.0)

    x, y = where(wanted, x, 0.0), where(wanted, y, 0.0)
    a, b, c, d = _square(maps, index * size * size, size, ints(x), ints(y), wanted)
    right, lower = x - floor(x), y - floor(y)
    above = where(a > nearness, 1.0 - right, 0.0) + where(b > nearness, right, 0.0)
    below = where(c > nearness, 1.0 - right, 0.0) + where(d > nearness, right, 0.0)
    return where(wanted, 1.0 - above - (below - above) * lower, 1.0)
