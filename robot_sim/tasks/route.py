"""Short routes in the plane around circular obstacles."""

import heapq
import itertools
import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_CORNERS = 16
_BEARINGS = np.linspace(0, math.tau, _CORNERS, endpoint=False)
# The sides of this polygon pass just outside the unit circle.
_POLYGON = np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)]) * 1.001
_POLYGON /= math.cos(math.pi / _CORNERS)


def plan_route(start: Floats, goal: Floats, centers: Floats, radii: Floats, step: float) -> Floats:
    """Return (m, 2) points at most `step` apart that lead from `start` to `goal`.

    They stay outside the circles of (n, 2) `centers` and (n,) `radii`. A circle that holds
    either end shrinks until it does not. If there is no way round, the route is straight.
    """
    for end in (start, goal):
        radii = np.minimum(radii, 0.97 * np.linalg.norm(centers - end, axis=1))
    corners = centers[:, None] + radii[:, None, None] * _POLYGON
    nodes = np.vstack([start, goal, corners.reshape(-1, 2)])
    stops = nodes[_shortest(_free_lengths(nodes, centers, radii))]
    legs = [
        np.linspace(here, there, math.ceil(math.dist(here, there) / step), endpoint=False)
        for here, there in itertools.pairwise(stops)
    ]
    return np.vstack([*legs, goal])


def _free_lengths(nodes: Floats, centers: Floats, radii: Floats) -> Floats:
    """Return the distance between each two nodes, or infinity where a circle is in the way."""
    legs = nodes[None] - nodes[:, None]
    lengths: Floats = np.linalg.norm(legs, axis=2)
    squares = np.maximum(lengths**2, 1e-12)
    for center, radius in zip(centers, radii, strict=True):
        to_center = (center - nodes)[:, None]
        along = np.clip((to_center * legs).sum(axis=2) / squares, 0, 1)
        lengths[np.linalg.norm(to_center - along[..., None] * legs, axis=2) < radius] = math.inf
    return lengths


def _shortest(lengths: Floats) -> list[int]:
    """Return the nodes from 0 to 1, by Dijkstra's method."""
    frontier, visited = [(0.0, [0])], set()
    while frontier:
        length, path = heapq.heappop(frontier)
        if (node := path[-1]) == 1:
            return path
        if node not in visited:
            visited.add(node)
            for onward in np.flatnonzero(np.isfinite(lengths[node])).tolist():
                heapq.heappush(frontier, (length + lengths[node, onward], [*path, onward]))
    return [0, 1]
