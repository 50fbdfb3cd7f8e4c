"""Three-vectors as tuples, which stay in registers, read from MuJoCo's flattened arrays."""

import math
from typing import TypeAlias

from robot_sim.kernels.compiler import stage
from robot_sim.runtime.kernels.layout import Array

Vec3: TypeAlias = tuple[float, float, float]


@stage
def read(array: Array, start: int) -> Vec3:
    return array[start], array[start + 1], array[start + 2]


@stage
def write(array: Array, start: int, v: Vec3) -> None:
    array[start], array[start + 1], array[start + 2] = v


@stage
def add(a: Vec3, b: Vec3) -> Vec3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@stage
def subtract(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@stage
def scale(v: Vec3, factor: float) -> Vec3:
    return v[0] * factor, v[1] * factor, v[2] * factor


@stage
def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@stage
def norm(v: Vec3) -> float:
    return math.sqrt(dot(v, v))


@stage
def cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@stage
def to_world(matrices: Array, index: int, v: Vec3) -> Vec3:
    """Turn `v` from the axes of one of the row-major `matrices` into those of the world."""
    x, y, z = (
        read(matrices, 9 * index),
        read(matrices, 9 * index + 3),
        read(matrices, 9 * index + 6),
    )
    return dot(x, v), dot(y, v), dot(z, v)


@stage
def to_local(matrices: Array, index: int, v: Vec3) -> Vec3:
    """Undo `to_world`."""
    x, y, z = (
        read(matrices, 9 * index),
        read(matrices, 9 * index + 3),
        read(matrices, 9 * index + 6),
    )
    return add(add(scale(x, v[0]), scale(y, v[1])), scale(z, v[2]))


@stage
def motion_at(motions: Array, subtree_com: Array, roots: Array, body: int, point: Vec3) -> Vec3:
    """Return the linear part of a body's `cvel` or `cacc` at a point.

    MuJoCo gives them at the centre of mass of the body's whole tree.
    """
    arm = subtract(point, read(subtree_com, 3 * roots[body]))
    return add(read(motions, 6 * body + 3), cross(read(motions, 6 * body), arm))
