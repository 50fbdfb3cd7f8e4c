"""What a body's geoms say about how it may be approached."""

import math

import mujoco
import numpy as np

from robot_sim.core.bodies import subtree
from robot_sim.tasks.stage import Floats, Stage

_BEARINGS = np.linspace(-math.pi, math.pi, 72, endpoint=False)
_ALIKE = 0.06  # of the body's radius, which lets a bowl of twelve staves count as round
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def size_of(stage: Stage, body: str) -> tuple[float, float]:
    """Return how far a body reaches from its origin, in metres: along its own axes, and upwards."""
    offsets = _corners(stage, body) - stage.position(body)
    return float(np.abs(offsets @ stage.rotation(body)).max()), float(offsets[:, 2].max())


def symmetries(stage: Stage, body: str) -> Floats:
    """Return the turns about the vertical, 0 among them, after which a body looks the same."""
    origin, corners = stage.position(body), _corners(stage, body)
    far = float(np.linalg.norm(corners - origin, axis=1).max()) + 0.01
    geoms = _solid_geoms(stage, body)
    heights = np.linspace(corners[:, 2].min(), corners[:, 2].max(), 7)[1:-1]
    outline = np.zeros((len(_BEARINGS), len(heights)))
    for row, bearing in enumerate(_BEARINGS):
        inward = -np.array([math.cos(bearing), math.sin(bearing), 0])
        for column, height in enumerate(heights):
            start = np.append(origin[:2], height) - far * inward
            hits = (_ray(stage, geom, start, inward) for geom in geoms)
            outline[row, column] = far - min((each for each in hits if each >= 0), default=far)
    shifts = np.arange(len(_BEARINGS)) - len(_BEARINGS) // 2
    unlike = np.array([np.abs(np.roll(outline, each, 0) - outline).max() for each in shifts])
    return np.asarray(_BEARINGS[unlike <= _ALIKE * outline.max()] if outline.any() else [0.0])


def _solid_geoms(stage: Stage, body: str) -> list[int]:
    """Return those that collide, or of a mere marker all."""
    model = stage.model
    own = subtree(model, model.body(body).id)[model.geom_bodyid]
    solid = own & ((model.geom_contype | model.geom_conaffinity) > 0)
    return np.flatnonzero(solid if solid.any() else own).tolist()


def _corners(stage: Stage, body: str) -> Floats:
    """Return the (n, 3) corners, in the world, of the boxes around a body's geoms."""
    model, data, found = stage.model, stage.data, [stage.position(body)[None]]
    for geom in _solid_geoms(stage, body):
        if model.geom_type[geom] != mujoco.mjtGeom.mjGEOM_PLANE:
            middle, half = model.geom_aabb[geom].reshape(2, 3)
            axes = data.geom_xmat[geom].reshape(3, 3)
            found.append(data.geom_xpos[geom] + (middle + _CORNERS * half) @ axes.T)
    return np.concatenate(found)


def _ray(stage: Stage, geom: int, start: Floats, direction: Floats) -> float:
    model, data, kind = stage.model, stage.data, int(stage.model.geom_type[geom])
    if kind == mujoco.mjtGeom.mjGEOM_MESH:
        return float(mujoco.mj_rayMesh(model, data, geom, start, direction))
    if kind in (mujoco.mjtGeom.mjGEOM_HFIELD, mujoco.mjtGeom.mjGEOM_SDF):
        return -1.0
    shape = data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom]
    return float(mujoco.mju_rayGeom(*shape, start, direction, kind))
