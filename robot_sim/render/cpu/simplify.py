"""Simpler versions of a mesh, made by collapsing edges under Garland and Heckbert's quadric error.

A vertex only ever moves onto a neighbour. It carries the planes of all the triangles that it
stands for, and the root of its summed squared distances from them stays within a tolerance.
Since light is computed at vertices, a move also costs the area over which it turns the normal.
A level that still has far more triangles than its tolerance calls for is snapped to a grid.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.kernels.vectors import Vec, dot
from robot_sim.render.cpu.layout import Array
from robot_sim.render.cpu.mesh_cache import cached_on_disk
from robot_sim.render.cpu.tessellate import Triangles, unit

_TURN_COST = 1.5  # turning the normal by a radian over a square counts as moving by 1.5 sides
_LONGEST_STEP = 16  # tolerances, since light varies over flat parts too
_LEAST_COSINE = 0.3  # of the angle by which one collapse may turn a triangle
_SWEEPS = (0.8, 1.0, 1.0)  # shares of the tolerance, so that the cheapest collapses come first
_CROWDED = 1.5  # triangles, times the square of the mesh's diagonal in tolerances
_END = -1
_SLOW_TRIANGLES = 500  # from here on, reading a result is quicker than making it


def simplified(
    vertices: Array, faces: Array, normals: Array, tolerances: Sequence[float]
) -> Iterator[Triangles]:
    """Yield a mesh at each of some rising tolerances. `normals` are those of its (m, 3) corners."""
    normals = np.ascontiguousarray(normals, np.float32).reshape(-1, 3)
    inputs = vertices, faces, normals, np.array(tolerances)
    for corners in cached_on_disk(_collapse, *inputs, is_slow=len(faces) > _SLOW_TRIANGLES):
        yield Triangles(vertices.take(corners[0], 0), normals.take(corners[1], 0))


def _collapse(vertices: Array, faces: Array, normals: Array, tolerances: Array) -> Iterator[Array]:
    """Yield for each tolerance the (2, m, 3) indices of the corners' vertices and normals."""
    first, original = _welded(vertices, faces)
    points = vertices[first]
    faces, quadrics, means = original.copy(), np.zeros((len(points), 10)), np.zeros_like(points)
    heads, links = np.empty(len(points), np.int32), np.empty(faces.size, np.int32)
    sum_at_vertices(points, faces, normals, quadrics, means)
    means = unit(means)
    for tolerance in tolerances.tolist():
        for share in _SWEEPS:
            faces = faces[: sweep(points, means, faces, quadrics, heads, links, share * tolerance)]
        is_crowded = (
            len(faces) > _CROWDED * np.sum(np.ptp(points, axis=0) ** 2) / tolerance**2 + 256
        )
        level = _snapped(points, faces, tolerance) if is_crowded else faces
        chosen = np.empty_like(level)
        choose_normals(points, level, original, normals, heads, links, chosen)
        yield np.array([first[level], chosen], np.int32)


def _snapped(points: Array, faces: Array, side: float) -> Array:
    """Join the vertices in each cell of a grid, at the one nearest to their mean.

    This thins out what collapses cannot: a crowd of tiny parts, such as a wheel's rollers.
    """
    used = np.unique(faces)
    cells = ((points[used] - points.min(axis=0)) / side).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    means = np.transpose([np.bincount(cell, axis) / counts for axis in points[used].T])
    order = np.lexsort((((points[used] - means[cell]) ** 2).sum(axis=1), cell))
    onto = np.zeros(len(points), np.int32)
    onto[used] = used[order[np.cumsum(counts) - counts]][cell]
    faces = onto[faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    # Each starts at its lowest vertex, so that twins are the same row.
    faces = np.take_along_axis(faces, (faces.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    return np.unique(faces, axis=0)


def _welded(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Join the vertices that are in one place, as files often repeat them along seams.

    Return the indices of those that stay, and the faces by their places among these.
    """
    low = vertices.min(axis=0)
    x, y, z = ((vertices - low) * (2**20 / (vertices - low).max())).astype(np.int64).T
    _, first, joined = np.unique(x << 42 | y << 21 | z, return_index=True, return_inverse=True)
    return first, joined.astype(np.int32)[faces]


@inline
def _between(points: Array, a: int, b: int) -> Vec:
    return points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]


@inline
def _normal(points: Array, a: int, b: int, c: int) -> Vec:
    """Return a triangle's normal, twice as long as its area."""
    (x, y, z), (u, v, w) = _between(points, a, b), _between(points, a, c)
    return np.float64(y * w - z * v), np.float64(z * u - x * w), np.float64(x * v - y * u)


@entry_point
def sum_at_vertices(
    points: Array, faces: Array, normals: Array, quadrics: Array, sums: Array
) -> None:
    """Add up, for each vertex, the quadrics of its triangles and the normals of its corners."""
    for face in range(len(faces)):
        a = faces[face, 0]
        x, y, z = normal = _normal(points, a, faces[face, 1], faces[face, 2])
        d = -(x * points[a, 0] + y * points[a, 1] + z * points[a, 2])
        squares, mixed = (x * x, y * y, z * z), (2 * x * y, 2 * y * z, 2 * z * x)
        terms = (*squares, *mixed, 2 * d * x, 2 * d * y, 2 * d * z, d * d)
        weight = 1.0 / max(dot(normal, normal), 1e-60)
        for corner in range(3):
            for term in range(10):
                quadrics[faces[face, corner], term] += terms[term] * weight
            for axis in range(3):
                sums[faces[face, corner], axis] += normals[3 * face + corner, axis]


@inline
def _link_corners(faces: Array, heads: Array, links: Array) -> None:
    """Chain the corners at each vertex into a list. A corner is 3 * face + its place there."""
    for vertex in range(len(heads)):
        heads[vertex] = _END
    for face in range(len(faces)):
        for place in range(3):
            vertex = faces[face, place]
            links[3 * face + place], heads[vertex] = heads[vertex], 3 * face + place


@inline
def _others(faces: Array, corner: int) -> tuple[int, int]:
    """Return the two vertices that follow a corner around its triangle."""
    return faces[corner // 3, (corner + 1) % 3], faces[corner // 3, (corner + 2) % 3]


@inline
def _error(q: Array, point: Array) -> float:
    """Return the summed squared distances of a point from the planes of a quadric."""
    x, y, z = point[0], point[1], point[2]
    across = x * (q[0] * x + q[3] * y + q[6]) + y * (q[1] * y + q[4] * z + q[7])
    return float(across + z * (q[2] * z + q[5] * x + q[8]) + q[9])


@inline
def _folds(points: Array, faces: Array, links: Array, corner: int, target: int) -> bool:
    """Tell whether moving a list of corners to a target would turn any triangle too far."""
    vertex = faces[corner // 3, corner % 3]
    while corner != _END:
        b, c = _others(faces, corner)
        if (b != target) & (c != target):
            before, after = _normal(points, vertex, b, c), _normal(points, target, b, c)
            lengths = math.sqrt(dot(before, before) * dot(after, after))
            if dot(before, after) < _LEAST_COSINE * lengths:
                return True
        corner = links[corner]
    return False


@inline
def _area_around(points: Array, faces: Array, links: Array, corner: int, vertex: int) -> float:
    """Return the area of the triangles at a vertex, or infinity if it is on a rim and must stay."""
    area, unpaired = 0.0, 0
    while corner != _END:
        b, c = _others(faces, corner)
        normal = _normal(points, vertex, b, c)
        area += math.sqrt(dot(normal, normal)) / 2
        unpaired ^= b ^ c  # in a closed fan, each neighbour comes twice
        corner = links[corner]
    return math.inf if unpaired else area


@entry_point
def sweep(
    points: Array,
    normals: Array,
    faces: Array,
    quadrics: Array,
    heads: Array,
    links: Array,
    tolerance: float,
) -> int:
    """Move each vertex onto its best neighbour, if any will do. Return how many faces are left."""
    _link_corners(faces, heads, links)
    for vertex in range(len(points)):
        corner, target, least = heads[vertex], _END, tolerance**2
        area = _area_around(points, faces, links, corner, vertex)
        while corner != _END and area < math.inf:
            b, _ = _others(faces, corner)
            step, turn = _between(points, vertex, b), _between(normals, vertex, b)
            error = _TURN_COST**2 * area * dot(turn, turn)
            if b != vertex and error < least and dot(step, step) < (_LONGEST_STEP * tolerance) ** 2:
                error += _error(quadrics[vertex], points[b]) + _error(quadrics[b], points[b])
                if error < least and not _folds(points, faces, links, heads[vertex], b):
                    target, least = b, error
            corner = links[corner]
        if target == _END:
            continue
        corner = heads[vertex]
        while corner != _END:
            faces[corner // 3, corner % 3], corner = target, links[corner]
        heads[target] = _END  # its list is out of date, so it stays for the rest of this sweep
        for term in range(10):
            quadrics[target, term] += quadrics[vertex, term]

    count = 0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        faces[count, 0], faces[count, 1], faces[count, 2] = a, b, c
        count += (a != b) & (b != c) & (c != a)
    return count


@entry_point
def choose_normals(
    points: Array,
    faces: Array,
    original: Array,
    normals: Array,
    heads: Array,
    links: Array,
    chosen: Array,
) -> None:
    """Give each corner the normal, of those that its vertex had, that best fits its triangle."""
    _link_corners(original, heads, links)
    for face in range(len(faces)):
        x, y, z = _normal(points, faces[face, 0], faces[face, 1], faces[face, 2])
        for place in range(3):
            corner, best = heads[faces[face, place]], -math.inf
            chosen[face, place] = corner
            while corner != _END:
                fit = x * normals[corner, 0] + y * normals[corner, 1] + z * normals[corner, 2]
                if fit > best:
                    chosen[face, place], best = corner, fit
                corner = links[corner]
