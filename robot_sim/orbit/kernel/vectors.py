"""Vectors as tuples, which compiled code keeps in registers."""

from robot_sim.kernels.compiler import inline

Vec = tuple[float, float, float]
Mat = tuple[Vec, Vec, Vec]
"""Rows."""

ZERO = (0.0, 0.0, 0.0)


@inline
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(k: float, a: Vec) -> Vec:
    return k * a[0], k * a[1], k * a[2]


@inline
def add_scaled(a: Vec, k: float, b: Vec) -> Vec:
    return a[0] + k * b[0], a[1] + k * b[1], a[2] + k * b[2]


@inline
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def rotate(m: Mat, a: Vec) -> Vec:
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@inline
def unrotate(m: Mat, a: Vec) -> Vec:
    return add_scaled(add_scaled(scale(a[0], m[0]), a[1], m[1]), a[2], m[2])


@inline
def solve_symmetric(m: Mat, a: Vec) -> Vec:
    adjugate = cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])
    return scale(1.0 / dot(m[0], adjugate[0]), rotate(adjugate, a))


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
