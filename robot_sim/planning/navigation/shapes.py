"""Coarse convex shapes of geoms, for maps. A mesh counts as its convex hull, as in MuJoCo."""

import mujoco
import numpy as np

from robot_sim.planning.geoms import AXES, CYLINDER, MESH, PLANE, SPHERE, Floats, hull_points

_AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)


def _directions(*elevations: float) -> Floats:
    rings = [
        np.column_stack([np.cos(_AROUND), np.sin(_AROUND), np.full(16, np.tan(up))]) * np.cos(up)
        for up in elevations
    ]
    return np.vstack([*rings, (0, 0, 1), (0, 0, -1)])


_PRISM, _BALL = _directions(0), _directions(-1.05, -0.52, 0, 0.52, 1.05)


def faces_of(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> tuple[Floats, Floats]:
    """Return (n, 3) normals and (n,) offsets: the geom is where `normals @ point <= offsets`.

    A round shape gets faces that touch it from outside.
    """
    kind, mesh = model.geom_type[geom], model.geom_dataid[geom]
    if kind == PLANE:
        normals, offsets = AXES[2:3], np.zeros(1)
    elif kind == MESH and model.mesh_polynum[mesh]:
        faces = slice(first := model.mesh_polyadr[mesh], first + model.mesh_polynum[mesh])
        normals = model.mesh_polynormal[faces]
        corners = model.mesh_polyvert[model.mesh_polyvertadr[faces]] + model.mesh_vertadr[mesh]
        offsets = (normals * model.mesh_vert[corners]).sum(axis=1)
    elif SPHERE <= kind <= CYLINDER:
        normals = _PRISM if kind == CYLINDER else _BALL
        offsets = (normals * hull_points(model, geom, normals)).sum(axis=1)
    else:
        center, half = model.geom_aabb[geom, :3], model.geom_aabb[geom, 3:]
        normals, offsets = AXES, np.concatenate([half + center, half - center])
    normals = normals @ data.geom_xmat[geom].reshape(3, 3).T
    return normals, offsets + normals @ data.geom_xpos[geom]


def points_of(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Floats:
    """Return (n, 3) points in the world whose hull is a bounded geom's, within 2% if round."""
    points = hull_points(model, geom, _BALL)
    return np.asarray(data.geom_xpos[geom] + points @ data.geom_xmat[geom].reshape(3, 3).T)
