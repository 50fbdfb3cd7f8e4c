"""Short routes in the plane around circular obstacles."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_CORNERS = 32
_CUT = 0.98  # of a radius; so it heads for the next corner before it is at this one
_BEARINGS = np.linspace(0, math.tau, _CORNERS, endpoint=False)
# The sides of this polygon pass just outside the unit circle.
_POLYGON = np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)]) * 1.001
_POLYGON /= math.cos(math.pi / _CORNERS)


def way_to(here: Floats, goal: Floats, centers: Floats, radii: Floats) -> tuple[float, float]:
    """Return the direction in which the shortest route to `goal` starts, and its length.

    But for a cut corner, it stays outside the circles of (n, 2) `centers` and (n,) `radii`. One
    that holds either end shrinks until it does not. If there is no way round, it is straight.
    """
    radii = np.minimum(radii, 0.97 * np.linalg.norm(centers - goal, axis=1))
    # To the centimetre, so that the roadmap is made again only when something has been moved.
    circles = np.column_stack([centers, radii]).round(2)
    nodes, onward = _roadmap(tuple(goal.tolist()), tuple(circles.ravel().tolist()))
    centers, radii = circles[:, :2], circles[:, 2]
    radii = np.minimum(_CUT * radii, 0.9999 * np.linalg.norm(centers - here, axis=1))
    first_legs = _free_lengths(here, nodes, centers, radii)
    best = int((first_legs + onward).argmin())
    dx, dy = (nodes[best] - here).tolist()
    return math.atan2(dy, dx), math.hypot(dx, dy) + float(onward[best])


@functools.lru_cache(maxsize=64)
def _roadmap(goal: tuple[float, ...], circles: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Return the goal and the corners around the circles, and how far each is from the goal."""
    table = np.reshape(circles, (-1, 3))
    centers, radii = table[:, :2], table[:, 2]
    corners = centers[:, None] + radii[:, None, None] * _POLYGON
    nodes = np.vstack([goal, corners.reshape(-1, 2)])
    lengths = np.array([_free_lengths(node, nodes, centers, radii) for node in nodes])
    onward = lengths[0]
    while ((shorter := (lengths + onward).min(axis=1)) < onward).any():  # Bellman and Ford
        onward = np.minimum(onward, shorter)
    return nodes, onward


def _free_lengths(start: Floats, ends: Floats, centers: Floats, radii: Floats) -> Floats:
    """Return the distance to each of (m, 2) ends, or infinity where a circle is in the way."""
    legs, to_centers = ends - start, centers - start
    squares, ahead = (legs * legs).sum(axis=1), to_centers @ legs.T
    along = (ahead / np.maximum(squares, 1e-12)).clip(0, 1)
    misses = (to_centers * to_centers).sum(axis=1)[:, None] - along * (2 * ahead - along * squares)
    return np.where((misses < radii[:, None] ** 2).any(axis=0), math.inf, np.sqrt(squares))
