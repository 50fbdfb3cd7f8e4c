"""Vectors as tuples, which compiled code keeps in registers."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types
from numba.extending import intrinsic

from robot_sim.kernels.compiler import inline

Vec = tuple[float, float, float]
Mat = tuple[Vec, Vec, Vec]
"""Rows."""

ZERO = (0.0, 0.0, 0.0)


class Quat(NamedTuple):
    scalar: float
    vector: Vec


def _multiply_add(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a b + c, rounded once. Unlike fast math, this gives every processor the same bits."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(types.float64, types.float64, types.float64), generate


fma: Callable[[float, float, float], float] = intrinsic(_multiply_add)


@inline
def read(values: Any, start: int) -> Vec:
    """Load a vector from a flat array, or from behind a pointer."""
    return values[start], values[start + 1], values[start + 2]


@inline
def write(values: Any, start: int, a: Vec) -> None:
    values[start], values[start + 1], values[start + 2] = a


@inline
def read_quat(values: Any, start: int) -> Quat:
    return Quat(values[start], read(values, start + 1))


@inline
def write_quat(values: Any, start: int, q: Quat) -> None:
    values[start] = q.scalar
    write(values, start + 1, q.vector)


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
    return fma(k, b[0], a[0]), fma(k, b[1], a[1]), fma(k, b[2], a[2])


@inline
def dot(a: Vec, b: Vec) -> float:
    return fma(a[2], b[2], fma(a[1], b[1], a[0] * b[0]))


@inline
def norm(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@inline
def cross(a: Vec, b: Vec) -> Vec:
    (x, y, z), (u, v, w) = a, b
    return fma(y, w, -(z * v)), fma(z, u, -(x * w)), fma(x, v, -(y * u))


@inline
def rotate(m: Mat, a: Vec) -> Vec:
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@inline
def unrotate(m: Mat, a: Vec) -> Vec:
    return add_scaled(add_scaled(scale(a[0], m[0]), a[1], m[1]), a[2], m[2])


@inline
def quat_product(p: Quat, q: Quat) -> Quat:
    vector = add(add_scaled(scale(p[0], q[1]), q[0], p[1]), cross(p[1], q[1]))
    return Quat(p[0] * q[0] - dot(p[1], q[1]), vector)


@inline
def quat_rotate(q: Quat, a: Vec) -> Vec:
    twice = scale(2.0, cross(q[1], a))
    return add(add_scaled(a, q[0], twice), cross(q[1], twice))


@inline
def solve(m: Mat, a: Vec) -> Vec:
    """Return the x for which `rotate(m, x)` is `a`."""
    adjugate = cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])
    return scale(1.0 / dot(m[0], adjugate[0]), unrotate(adjugate, a))


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
