"""Splitting concave meshes into convex parts, since MuJoCo collides only a mesh's hull."""

import hashlib
from collections.abc import Collection

import mujoco
import numpy as np

from robot_sim.errors import UnavailableError, UnknownNameError
from robot_sim.loading.cache import Cache, code_version
from robot_sim.loading.meshes.geoms import collide_as, mesh_geoms
from robot_sim.loading.meshes.msh import Floats, Ints, to_msh, welded

_CONCAVITY = 0.03  # CoACD's measure, in halves of the mesh's length
_NEARLY_CONVEX = 0.02  # the share by which its volume differs from that of its hull


def split_concave(
    spec: mujoco.MjSpec, model: mujoco.MjModel, bodies: Collection[str] | None
) -> None:
    """Split the colliding meshes of these bodies, or of all. `model` is the compiled `spec`."""
    names = [body.name for body in spec.bodies]
    for name in bodies or ():
        if name not in names:
            raise UnknownNameError.among("body", name, filter(None, names))
    cache, plain = Cache(), mujoco.MjSpec().add_mesh()
    for geom, asset in mesh_geoms(spec):
        if (geom.contype or geom.conaffinity) and (bodies is None or geom.parent.name in bodies):
            vertices, faces = _in_geom_frame(model, model.mesh(asset.name).id)
            if len(files := _parts(vertices, faces, cache)) > 1:
                plain.name = asset.name
                collide_as(spec, geom, plain, files)


def _in_geom_frame(model: mujoco.MjModel, mesh: int) -> tuple[Floats, Ints]:
    """Undo the compiler's centring. The mesh's scale stays in."""
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    mujoco.mju_quat2Mat(rotation := np.empty(9), model.mesh_quat[mesh])
    return vertices @ rotation.reshape(3, 3).T + model.mesh_pos[mesh], faces


def _parts(vertices: Floats, faces: Ints, cache: Cache) -> list[str]:
    def split() -> list[str]:
        from scipy.spatial import ConvexHull

        corners = (vertices - vertices.mean(axis=0))[faces]
        if abs(np.linalg.det(corners).sum() / 6 / ConvexHull(vertices).volume - 1) < _NEARLY_CONVEX:
            return []
        try:
            import coacd
        except ImportError:
            raise UnavailableError(
                "convex_parts needs the 'convex' extra. Install it: pip install 'robot_sim[convex]'"
            ) from None
        coacd.set_log_level("off")
        parts = coacd.run_coacd(
            coacd.Mesh(*welded(vertices, faces)),
            threshold=_CONCAVITY,
            mcts_nodes=8,
            mcts_iterations=30,
            mcts_max_depth=2,
            resolution=1000,
            seed=0,
        )
        return [cache.store(to_msh(*part), ".msh") for part in parts]

    digest = hashlib.sha256(to_msh(vertices, faces)).hexdigest()
    return cache.remembered(["convex", code_version(__file__), digest], split)
