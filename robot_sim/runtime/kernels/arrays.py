"""Vectors and matrices in MuJoCo's flattened arrays."""

from robot_sim.kernels.compiler import stage
from robot_sim.kernels.vectors import Mat, Vec, add, cross, read, sub
from robot_sim.runtime.kernels.layout import Array


@stage
def read_matrix(matrices: Array, index: int) -> Mat:
    return read(matrices, 9 * index), read(matrices, 9 * index + 3), read(matrices, 9 * index + 6)


@stage
def motion_at(motions: Array, subtree_com: Array, roots: Array, body: int, point: Vec) -> Vec:
    """Return the linear part of a body's `cvel` or `cacc` at a point.

    MuJoCo gives them at the centre of mass of the body's whole tree.
    """
    arm = sub(point, read(subtree_com, 3 * roots[body]))
    return add(read(motions, 6 * body + 3), cross(read(motions, 6 * body), arm))
