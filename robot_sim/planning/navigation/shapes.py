"""The shapes with which geoms collide. MuJoCo takes a mesh's convex hull, and so do we."""

import itertools

import mujoco
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

PLANE, HFIELD, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH = range(8)
_FAR = 1e6
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)


def _directions(*elevations: float) -> Floats:
    rings = [
        np.column_stack([np.cos(_AROUND), np.sin(_AROUND), np.full(16, np.tan(up))]) * np.cos(up)
        for up in elevations
    ]
    return np.vstack([*rings, (0, 0, 1), (0, 0, -1)])


_PRISM, _BALL = _directions(0), _directions(-1.05, -0.52, 0, 0.52, 1.05)


def obstacle_geoms(model: mujoco.MjModel) -> NDArray[np.bool_]:
    """Return which geoms a robot collides with. Robots have the first bit of both masks."""
    solid: NDArray[np.bool_] = (model.geom_contype | model.geom_conaffinity) & 1 == 1
    return solid


def bounding_boxes(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[Floats, Floats]:
    """Return the (ngeom, 3) lowest and highest corners of boxes along the world's axes."""
    axes = data.geom_xmat.reshape(-1, 3, 3)
    centers = data.geom_xpos + np.einsum("gij,gj->gi", axes, model.geom_aabb[:, :3])
    halves = np.einsum("gij,gj->gi", np.abs(axes), model.geom_aabb[:, 3:])
    is_plane = model.geom_type == PLANE
    centers[is_plane], halves[is_plane] = 0, _FAR
    return centers - halves, centers + halves


def faces_of(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> tuple[Floats, Floats]:
    """Return (n, 3) normals and (n,) offsets: the geom is where `normals @ point <= offsets`.

    A round shape gets faces that touch it from outside.
    """
    kind, mesh = model.geom_type[geom], model.geom_dataid[geom]
    if kind == PLANE:
        normals, offsets = _AXES[2:3], np.zeros(1)
    elif kind == MESH and model.mesh_polynum[mesh]:
        faces = slice(first := model.mesh_polyadr[mesh], first + model.mesh_polynum[mesh])
        normals = model.mesh_polynormal[faces]
        corners = model.mesh_polyvert[model.mesh_polyvertadr[faces]] + model.mesh_vertadr[mesh]
        offsets = (normals * model.mesh_vert[corners]).sum(axis=1)
    elif SPHERE <= kind <= CYLINDER:
        normals = _PRISM if kind == CYLINDER else _BALL
        offsets = (normals * _farthest(kind, model.geom_size[geom], normals)).sum(axis=1)
    else:
        center, half = model.geom_aabb[geom, :3], model.geom_aabb[geom, 3:]
        normals, offsets = _AXES, np.concatenate([half + center, half - center])
    normals = normals @ data.geom_xmat[geom].reshape(3, 3).T
    return normals, offsets + normals @ data.geom_xpos[geom]


def points_of(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Floats:
    """Return (n, 3) points in the world whose hull is a bounded geom's, within 2% if round."""
    kind, mesh = model.geom_type[geom], model.geom_dataid[geom]
    if kind == MESH:
        points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    elif SPHERE <= kind <= CYLINDER:
        points = _farthest(kind, model.geom_size[geom], _BALL)
    else:
        points = model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:]
    return np.asarray(data.geom_xpos[geom] + points @ data.geom_xmat[geom].reshape(3, 3).T)


def _farthest(kind: int, size: Floats, directions: Floats) -> Floats:
    """Return the point of a round shape that lies farthest along each unit direction."""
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
