"""Vectors and matrices in MuJoCo's flattened arrays, or behind pointers to them."""

from typing import Any

from robot_sim.kernels.compiler import stage
from robot_sim.kernels.vectors import Mat, Vec, add, cross, read, sub


@stage
def read_matrix(matrices: Any, index: int) -> Mat:
    return read(matrices, 9 * index), read(matrices, 9 * index + 3), read(matrices, 9 * index + 6)


@stage
def motion_at(motions: Any, subtree_com: Any, roots: Any, body: int, point: Vec) -> Vec:
    """Return the linear part of a body's `cvel` or `cacc` at a point.

    MuJoCo gives them at the centre of mass of the body's whole tree.
    """
    arm = sub(point, read(subtree_com, 3 * roots[body]))
    return add(read(motions, 6 * body + 3), cross(read(motions, 6 * body), arm))
