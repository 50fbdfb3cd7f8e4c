"""Triangles for each kind of geom.

Light is computed at vertices, so a shape looks as it does in MuJoCo only if it is divided as
finely. The primitives therefore follow the model's `visual/quality` settings.
"""

import itertools
from typing import NamedTuple, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.render.cpu.layout import Array

_ARROW_HEAD = 1.75  # radius, as a multiple of the shaft's


class Triangles(NamedTuple):
    """Counter-clockwise triangles. Every array has the shape (triangles, corner, coordinate)."""

    positions: Array
    normals: Array
    texcoords: Array | None = None

    def moved(self, scale: ArrayLike = 1.0, z: float = 0.0) -> Self:
        """Return them scaled by positive factors, or an even number of negative, and raised."""
        factors = np.asarray(scale)
        return self._replace(
            positions=self.positions * factors + (0, 0, z), normals=self.normals / factors
        )


def joined(*parts: Triangles) -> Triangles:
    """Return the union of several sets of triangles, all with texture coordinates."""
    return Triangles(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def face_normals(positions: Array) -> Array:
    """Return each triangle's own unit normal at each of its corners."""
    normals = np.cross(positions[:, 1] - positions[:, 0], positions[:, 2] - positions[:, 0])
    return np.repeat(unit(normals)[:, None], 3, axis=1)


def unit(vectors: Array) -> Array:
    """Return vectors scaled to length 1, or left at 0."""
    lengths = np.sqrt(np.einsum("...x,...x->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-30))


def _cells(grid: Array) -> Array:
    """Cut each cell of a (rows, columns, n) grid in two. Columns cross rows to face outward."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, d, b, c, d], axis=2).reshape(-1, 3, grid.shape[-1])


def _grid(x: Array, y: Array, z: ArrayLike) -> Array:
    return np.stack(np.broadcast_arrays(x[None, :], y[:, None], z), axis=-1)


def _flat(positions: Array) -> Triangles:
    return Triangles(positions, face_normals(positions))


def _revolved(radius: ArrayLike, z: ArrayLike, out: ArrayLike, up: ArrayLike, n: int) -> Triangles:
    """Turn a profile about z in `n` slices. Its normals point `out` from the axis and `up`."""
    angles = 2 * np.pi * (np.arange(n + 1) % n) / n
    ring = np.stack([np.cos(angles), np.sin(angles), np.zeros(n + 1)], axis=-1)
    r, h, n_r, n_h = (each[:, None, None] for each in np.broadcast_arrays(radius, z, out, up))
    positions, normals = _cells(ring * r + h * (0, 0, 1)), _cells(ring * n_r + n_h * (0, 0, 1))
    texcoords = _cells(_grid(np.linspace(0, 1, n + 1), np.linspace(1, 0, len(r)), 0.0))[..., :2]
    # At a pole all the slices meet, and each takes its texture from its own middle.
    at_pole = ~positions[..., :2].any(axis=-1)
    middle = (texcoords[..., :1].min(axis=1) + 0.5 / n).repeat(3, axis=1)
    texcoords[at_pole, 0] = middle[at_pole]
    has_area = at_pole.sum(axis=1) < 2
    return Triangles(positions[has_area], normals[has_area], texcoords[has_area])


def sphere(slices: int, stacks: int, latitudes: tuple[float, float] = (-90, 90)) -> Triangles:
    """Return the part of the unit sphere between two latitudes, in degrees."""
    angles = np.radians(np.linspace(*latitudes, max(stacks, 1) + 1))
    radius, z = np.cos(angles).round(12), np.sin(angles)
    return _revolved(radius, z, radius, z, slices)


def tube(slices: int, stacks: int) -> Triangles:
    """Return an open cylinder of radius 1 from z = -1 to 1."""
    return _revolved(1.0, np.linspace(-1, 1, stacks + 1), 1.0, 0.0, slices)


def disc(slices: int, rings: int, hole: float = 0.0, facing: float = 1.0) -> Triangles:
    """Return a disc of radius 1 that faces +z, or -z if `facing` is -1."""
    radii = np.linspace(1, hole, max(rings, 1) + 1)[:: int(facing)]
    flat = _revolved(radii, 0.0, 0.0, facing, slices)
    return flat._replace(texcoords=(flat.positions[..., :2] + 1) / 2)


def washer(slices: int, hole: float) -> Triangles:
    """Return both sides of a disc of radius 1 with a hole in it."""
    return joined(disc(slices, 1, hole), disc(slices, 1, hole, facing=-1))


def cylinder(slices: int, stacks: int) -> Triangles:
    """Return a closed cylinder of radius 1 from z = -1 to 1."""
    caps = [disc(slices, stacks // 2, facing=z).moved(z=z) for z in (-1.0, 1.0)]
    return joined(tube(slices, stacks), *caps)


def arrow(slices: int, stacks: int, *, barbed: bool, double: bool = False) -> Triangles:
    """Return an arrow of radius 1 whose tip is at z = 0.5; a double one points both ways."""
    rise = np.linspace(0, 1, stacks + 1)
    base = disc(slices, stacks // 2, facing=-1)
    radius = _ARROW_HEAD if barbed else 1.0
    head = joined(base, _revolved(1 - rise, rise, 1.0, 1.0, slices))
    head = head.moved((radius, radius, 1 / 6), 1 / 3)
    if double:
        return joined(cylinder(slices, stacks).moved((1, 1, 1 / 3)), head, head.moved((1, -1, -1)))
    return joined(cylinder(slices, stacks).moved((1, 1, 1 / 6), 1 / 6), head)


def box(thin: int, quads: int) -> Triangles:
    """Return the cube from -1 to 1, undivided along the axes whose bits are set in `thin`."""
    steps = [np.linspace(-1, 1, 2 if thin >> axis & 1 else quads + 1) for axis in range(3)]
    sides = []
    for axes, outward in (([2, 0, 1], 1), ([0, 2, 1], -1), ([0, 1, 2], 1)):
        for side in (1.0, -1.0):
            grid = _grid(steps[axes.index(0)], steps[axes.index(1)], side)
            square = _cells(grid)[:, :: int(side * outward)]
            texcoords = (square[..., :2] * (1, -1) + 1) / 2
            sides.append(_flat(square[..., axes])._replace(texcoords=texcoords))
    return joined(*sides)


def triangle() -> Triangles:
    """Return the right triangle on the unit x and y axes."""
    return _flat(np.array([[[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]]))


def plane(size: Array, far: float) -> Triangles:
    """Return a plane in metres. A side of size 0 is endless, and so reaches past `far`."""
    most = mujoco.mjMAXPLANEGRID

    def lines(half: float) -> Array:
        if not half > 0:
            return np.linspace(-1.05 * far, 1.05 * far, most - 1)
        step = max(2 * float(size[2]), half / (most // 2 - 1))
        inner = step * np.arange(1, np.ceil(half / step - 1e-4))
        return np.concatenate([[-half], -inner[::-1], [0.0], inner, [half]])

    positions = _cells(_grid(lines(float(size[0])), lines(float(size[1])), 0.0))
    half = np.maximum(size[:2], 0)
    texcoords = (positions[..., :2] * (1, -1) + half) / np.where(half > 0, 2 * half, 2)
    return Triangles(positions, np.broadcast_to((0.0, 0.0, 1.0), positions.shape), texcoords)


def rods(starts: Array, ends: Array, radius: float, slices: int = 8) -> Triangles:
    """Return open tubes between pairs of points. Lines are rods of no radius."""
    along = unit(ends - starts)
    side = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    model = tube(slices, 1)
    normals = np.einsum(
        "tck,rkx->rtcx", model.normals[..., :2], np.stack([side, np.cross(along, side)], 1)
    )
    centres = np.where(model.positions[..., 2:] > 0, ends[:, None, None], starts[:, None, None])
    return Triangles((centres + radius * normals).reshape(-1, 3, 3), normals.reshape(-1, 3, 3))


def beads(centres: Array, radius: float) -> Triangles:
    """Return small spheres around points."""
    model = sphere(12, 6)
    positions = (centres[:, None, None] + radius * model.positions).reshape(-1, 3, 3)
    return Triangles(positions, np.tile(model.normals, (len(centres), 1, 1)))


def line_box() -> Triangles:
    """Return the twelve edges of the cube from -1 to 1, as lines."""
    corners = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
    edges = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])
    return rods(corners[edges[:, 0]], corners[edges[:, 1]], 0.0)


def height_field(model: mujoco.MjModel, index: int) -> Triangles:
    """Return a height field of the model, with its walls and base, in metres."""
    rows, columns, start = (
        model.hfield_nrow[index],
        model.hfield_ncol[index],
        model.hfield_adr[index],
    )
    half_x, half_y, top, base = model.hfield_size[index]
    heights = model.hfield_data[start : start + rows * columns].reshape(rows, columns) * top
    x, y = np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows)
    grid = _grid(x, y, heights)
    # Mirrored twice, so that each cell is cut along the diagonal that collisions use.
    surface = _cells(grid[:, ::-1])[:, ::-1]
    rim = np.concatenate([grid[0], grid[1:, -1], grid[-1, -2::-1], grid[-2::-1, 0]])
    walls = _cells(np.stack([rim * (1, 1, 0) - (0, 0, base), rim]))
    floor = _cells(_grid(x[[0, -1]], y[[0, -1]], -base))[:, ::-1]
    return _flat(np.concatenate([surface, walls, floor]))


def mesh_geometry(model: mujoco.MjModel, index: int) -> tuple[Array, Array]:
    """Return the (n, 3) vertices and (m, 3) faces of a mesh of the model."""
    vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
    return vertices, model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]


def mesh(model: mujoco.MjModel, index: int) -> Triangles:
    """Return a mesh of the model, in metres."""
    vertices, faces = mesh_geometry(model, index)
    rows = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + len(faces))
    normals = model.mesh_normal[model.mesh_normaladr[index] :].take(model.mesh_facenormal[rows], 0)
    texcoords = None
    if (first := model.mesh_texcoordadr[index]) >= 0:
        texcoords = model.mesh_texcoord[first:].take(model.mesh_facetexcoord[rows], 0)
    return Triangles(vertices.take(faces, 0), normals, texcoords)


def convex_hull(model: mujoco.MjModel, index: int) -> Triangles:
    """Return the convex hull of a mesh of the model, if it has one, in metres."""
    if model.mesh_graphadr[index] < 0:
        return _flat(np.empty((0, 3, 3)))
    graph = model.mesh_graph[model.mesh_graphadr[index] :]
    vertices, faces = graph[:2]
    corners = graph[2 + 3 * vertices + 3 * faces :][: 3 * faces].reshape(-1, 3)
    hull = _flat(model.mesh_vert[model.mesh_vertadr[index] :][corners])
    if model.mesh_texcoordnum[index] != model.mesh_vertnum[index]:
        return hull
    return hull._replace(texcoords=model.mesh_texcoord[model.mesh_texcoordadr[index] :][corners])
