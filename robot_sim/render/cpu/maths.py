"""Vector algebra and colour packing, sixteen lanes at a time."""

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.lanes import (
    Floats,
    Ints,
    Vec3,
    floats,
    floor,
    fma,
    ints,
    maximum,
    minimum,
    reinterpret,
    vec3,
)


@inline
def dot(a: Vec3, b: Vec3) -> Floats:
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z))


@inline
def cross(a: Vec3, b: Vec3) -> Vec3:
    return fma(vec3(a.y, a.z, a.x), vec3(b.z, b.x, b.y), -vec3(a.z, a.x, a.y) * vec3(b.y, b.z, b.x))


@inline
def inverse_sqrt(x: Floats) -> Floats:
    """Return one over the root of a positive number, to a millionth and without the divider."""
    y = reinterpret(0x5F375A86 - (reinterpret(x) >> 1))  # halves and negates the exponent
    y *= 1.5008909 - (0.5 * x * y) * y  # Newton's steps, raised to centre their errors
    return y * (1.5000006 - (0.5 * x * y) * y)


@inline
def normalize(a: Vec3) -> Vec3:
    return a * inverse_sqrt(maximum(dot(a, a), 1e-36))


@inline
def transform(frame: tuple[Vec3, Vec3, Vec3, Vec3], point: Vec3) -> Vec3:
    """Map a point out of a frame, which is given by its three axes and its origin."""
    return fma(frame[0], point.x, fma(frame[1], point.y, fma(frame[2], point.z, frame[3])))


@inline
def saturate(x: Floats) -> Floats:
    """Clamp to 0..1, and NaN to 0."""
    return minimum(maximum(x, 0.0), 1.0)


@inline
def log2(x: Floats) -> Floats:
    """Return the logarithm of a positive number to within 2e-5, and exactly 0 for 1."""
    word = reinterpret(x)
    m = reinterpret((word & 0x7FFFFF) | 0x3F800000) - 1.0
    series = 1.4419656 + m * (-0.7096632 + m * (0.4175969 + m * (-0.1962708 + m * 0.0463858)))
    return floats((word >> 23) - 127) + m * series


@inline
def power(x: Floats, exponent: float) -> Floats:
    """Raise numbers of about 0..1 to a power of up to 128, to within a level of 8-bit colour."""
    y = minimum(maximum(log2(maximum(x, 1e-30)) * exponent, -60.0), 0.0)
    whole = floor(y)
    f = y - whole
    return reinterpret((ints(whole) + 127) << 23) * (
        1.0 + f * (0.69543 + f * (0.22694 + f * 0.07738))
    )


@inline
def unpack_normal(packed: Ints) -> Vec3:
    """Return a normal that is stored as three signed numbers of ten bits."""
    return vec3(packed >> 22, (packed << 10) >> 22, (packed << 20) >> 22) * (1 / 511)


@inline
def pack_colour(colour: Vec3) -> Ints:
    """Round a colour of 0..1 to three bytes, red lowest."""
    level = minimum(maximum(colour * 255.0 + 0.5, 0.0), 255.0)
    return ints(level.x) | (ints(level.y) << 8) | (ints(level.z) << 16)


@inline
def unpack_colour(packed: Ints) -> Vec3:
    """Undo `pack_colour`."""
    return vec3(packed & 0xFF, (packed >> 8) & 0xFF, (packed >> 16) & 0xFF) * (1 / 255)
