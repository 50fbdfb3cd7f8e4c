"""Collision shapes as convex polyhedra, so that many lines can be cut with them at once."""

import math
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.bodies import subtree
from robot_sim.planning.geoms import (
    AXES,
    CYLINDER,
    MESH,
    PLANE,
    SDF,
    SPHERE,
    UP,
    Floats,
    Ids,
    hull_points,
    solid_geoms,
)

_MAX_FACES = 256


def _ring(count: int, height: float = 0.0) -> Floats:
    angles, radius = np.arange(count) * math.tau / count, math.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), [height] * count])


_AROUND = np.vstack([AXES[[2, 5]], _ring(32)])
_EVERY_WAY = np.vstack(
    [_AROUND, *(_ring(32 - 5 * abs(k), math.sin(k * math.pi / 12)) for k in range(-5, 6) if k)]
)


class Cuts(NamedTuple):
    """Where each of L lines passes through each of P parts. One that misses leaves at -inf."""

    enter: Floats
    leave: Floats
    """(L, P) metres along the line."""
    enter_cos: Floats
    leave_cos: Floats
    """(L, P) cosines between the line and the normals there, 1 where it crosses squarely."""


class Part(NamedTuple):
    points: Floats
    """(n, 3), whose hull it is."""
    normals: Floats
    offsets: Floats
    """Inside it, `normals @ point <= offsets`."""
    axes: Floats
    """The geom's own, as rows."""


class Shape:
    """Some geoms as they are posed, in the world. A mesh counts as its hull, as in MuJoCo."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, geoms: Ids) -> None:
        self.parts = [_part(model, data, geom) for geom in geoms]
        self.points = np.vstack([np.empty((0, 3)), *(part.points for part in self.parts)])

    @classmethod
    def of_body(cls, model: mujoco.MjModel, data: mujoco.MjData, body: int) -> "Shape":
        return cls(model, data, geoms_of(model, body))

    def heading(self) -> float:
        """Return the direction, seen from above, of a level axis of the widest part."""
        parts = [part for part in self.parts if len(part.points)]
        if not parts:
            return 0.0
        widest = max(parts, key=lambda part: np.ptp(part.points[:, :2], axis=0).prod())
        x, y, _ = min(widest.axes.tolist(), key=lambda axis: round(abs(axis[2]), 2))
        return math.atan2(y, x)

    def crosses(self, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
        """Tell which of the segments between (..., 3) points pass through it."""
        spans = (ends - starts).reshape(-1, 3)
        lengths = np.maximum(np.linalg.norm(spans, axis=1, keepdims=True), 1e-9)
        cuts = self.cut(starts.reshape(-1, 3), spans / lengths)
        hits = ((cuts.enter < lengths) & (cuts.leave > 0)).any(axis=1)
        return np.reshape(hits, starts.shape[:-1])

    def cut(self, origins: Floats, directions: Floats) -> Cuts:
        """Cut with the lines through (L, 3) points along (L, 3) unit vectors."""
        cuts, lines = np.empty((4, len(origins), len(self.parts))), np.arange(len(origins))
        for index, (_, normals, offsets, _) in enumerate(self.parts):
            slopes = directions @ normals.T
            slopes[np.abs(slopes) < 1e-9] = 1e-9
            crossings = (offsets - origins @ normals.T) / slopes
            entering = np.where(slopes < 0, crossings, -math.inf)
            leaving = np.where(slopes > 0, crossings, math.inf)
            first, last = (lines, entering.argmax(axis=1)), (lines, leaving.argmin(axis=1))
            cuts[:, :, index] = entering[first], leaving[last], -slopes[first], slopes[last]
        misses = (cuts[0] >= cuts[1]) | (cuts[1] < -1e3)
        cuts[0, misses], cuts[1, misses] = math.inf, -math.inf
        return Cuts(*cuts)


def geoms_of(model: mujoco.MjModel, body: int) -> Ids:
    """Return the colliding geoms of a body and of those below it."""
    return np.flatnonzero(solid_geoms(model) & subtree(model, body)[model.geom_bodyid])


def _part(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Part:
    kind, size = model.geom_type[geom], model.geom_size[geom]
    position, rotation = data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)
    if kind == PLANE:
        return Part(np.empty((0, 3)), rotation.T[2:], rotation.T[2:] @ position, rotation.T.copy())
    normals = ways = np.vstack([_EVERY_WAY, rotation[2], -rotation[2]])  # with up and down
    points = hull_points(model, geom, ways)
    if kind == CYLINDER:
        rim, half = size[0] * _ring(32), size[1] * UP
        points, normals = np.vstack([rim + half, rim - half]), _AROUND
    elif kind in (MESH, SDF):
        mesh = model.geom_dataid[geom]
        faces = model.mesh_polynormal[model.mesh_polyadr[mesh] :][: model.mesh_polynum[mesh]]
        if 4 <= len(faces) <= _MAX_FACES:
            normals = faces
        points = points[np.unique((points @ np.vstack([ways, normals]).T).argmax(axis=0))]
    elif not SPHERE <= kind <= CYLINDER:
        normals = AXES
    points, normals = position + points @ rotation.T, normals @ rotation.T
    return Part(points, normals, (points @ normals.T).max(axis=0), rotation.T.copy())
