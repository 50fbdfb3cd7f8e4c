"""Facts about a model's collision geoms, which both navigation and manipulation need."""

import itertools

import mujoco
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ids = NDArray[np.intp]

PLANE, HFIELD, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH, SDF = range(9)
"""The values of `mjtGeom`, as the plain numbers that `geom_type` holds."""
AXES = np.vstack([np.eye(3), -np.eye(3)])
UP = np.array([0.0, 0.0, 1.0])
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_FAR = 1e6


def solid_geoms(model: mujoco.MjModel) -> NDArray[np.bool_]:
    """Return which geoms can collide with anything."""
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    solid[model.pair_geom1] = solid[model.pair_geom2] = True
    return np.asarray(solid)


def obstacle_geoms(model: mujoco.MjModel) -> NDArray[np.bool_]:
    """Return which geoms a robot collides with. Robots have the first bit of both masks."""
    solid: NDArray[np.bool_] = (model.geom_contype | model.geom_conaffinity) & 1 == 1
    return solid


def free_bodies(model: mujoco.MjModel) -> NDArray[np.bool_]:
    """Return which bodies have a free joint."""
    is_free = np.zeros(model.nbody, bool)
    is_free[model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]] = True
    return is_free


def bounds_at(boxes: Floats, positions: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    """Return the (..., n, 3) lowest and highest corners of axis-aligned boxes around n geoms.

    Args:
        boxes: Their (n, 6) rows of `geom_aabb`.
        positions: (..., n, 3), in the world.
        rotations: (..., n, 3, 3).
    """
    centers = positions + np.einsum("...gij,gj->...gi", rotations, boxes[:, :3])
    halves = np.einsum("...gij,gj->...gi", np.abs(rotations), boxes[:, 3:])
    return centers - halves, centers + halves


def bounding_boxes(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[Floats, Floats]:
    """Return `bounds_at` for all geoms as they are posed. The box of a plane holds everything."""
    lows, highs = bounds_at(model.geom_aabb, data.geom_xpos, data.geom_xmat.reshape(-1, 3, 3))
    is_plane = model.geom_type == PLANE
    lows[is_plane], highs[is_plane] = -_FAR, _FAR
    return lows, highs


def hull_points(model: mujoco.MjModel, geom: int, directions: Floats) -> Floats:
    """Return (n, 3) points, in a bounded geom's own frame, whose convex hull is about its shape.

    A mesh gives its vertices, and a round shape its farthest point along each of the unit
    `directions`. Any other geom gives the corners of its bounding box.
    """
    kind, size, mesh = model.geom_type[geom], model.geom_size[geom], model.geom_dataid[geom]
    if kind in (MESH, SDF):
        return np.asarray(model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]])
    if not SPHERE <= kind <= CYLINDER:
        return np.asarray(model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:])
    if kind == ELLIPSOID:
        scaled = directions * size
        return np.asarray(scaled * size / np.linalg.norm(scaled, axis=1, keepdims=True))
    points = directions * size[0]
    if kind == CYLINDER:
        points /= np.maximum(np.hypot(directions[:, :1], directions[:, 1:2]), 1e-9)
        points[:, 2] = 0
    if kind != SPHERE:
        points[:, 2] += np.sign(directions[:, 2]) * size[1]
    return np.asarray(points)
