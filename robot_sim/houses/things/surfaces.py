"""Closed triangle meshes, made by turning, sweeping and extruding outlines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Points = Sequence[Sequence[float]] | Floats


@dataclass(frozen=True)
class Surface:
    points: Floats
    faces: NDArray[np.integer]

    def __add__(self, other: "Surface") -> "Surface":
        faces = np.vstack([self.faces, other.faces + len(self.points)])
        return Surface(np.vstack([self.points, other.points]), faces)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Surface":
        return Surface(self.points + np.array([x, y, z]), self.faces)

    def copies(self, places: Points) -> "Surface":
        first, *others = (self.at(*place) for place in places)
        return sum(others, first)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> "Surface":
        return Surface(self.points * (x, y, z), self.faces)

    def turned(self, axis: str, degrees: float) -> "Surface":
        a, b = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
        plane = (self.points[:, a] + 1j * self.points[:, b]) * np.exp(1j * np.radians(degrees))
        points = self.points.copy()
        points[:, a], points[:, b] = plane.real, plane.imag
        return Surface(points, self.faces)


def loft(rings: ArrayLike) -> Surface:
    """Join (m, n, 3) rings, each anticlockwise as seen from the next, and close both ends."""
    grid = np.asarray(rings, float)
    index = np.arange(grid[..., 0].size).reshape(grid.shape[:2])
    after = np.roll(index, -1, axis=1)
    start, end = (np.full_like(index[0], index.size + each) for each in (0, 1))
    triangles = (
        (index[:-1], after[:-1], after[1:]),
        (index[:-1], after[1:], index[1:]),
        (start, after[0], index[0]),
        (end, index[-1], after[-1]),
    )
    return Surface(
        np.vstack([grid.reshape(-1, 3), grid[0].mean(axis=0), grid[-1].mean(axis=0)]),
        np.vstack([np.stack(each, axis=-1).reshape(-1, 3) for each in triangles]),
    )


def _circle(sides: int) -> Floats:
    angles = 2 * np.pi * np.arange(sides) / sides
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides)])


def lathe(*profile: tuple[float, float], sides: int = 16) -> Surface:
    """Turn (radius, z) points about z. They run up the outside, and then down any inside."""
    return loft([radius * _circle(sides) + (0, 0, z) for radius, z in profile])


def disc(radius: float, low: float, high: float, sides: int = 16) -> Surface:
    """Return an upright cylinder. Its small chamfers keep the shading of its faces apart."""
    edge = 0.12 * min(radius, high - low)
    profile = (radius - edge, low), (radius, low + edge), (radius, high - edge)
    return lathe(*profile, (radius - edge, high), sides=sides)


def ball(x: float, y: float, z: float, sides: int = 12) -> Surface:
    """Return an ellipsoid with these radii."""
    angles = np.linspace(0.25, np.pi - 0.25, sides // 2 + 1)
    profile = zip(np.sin(angles), -np.cos(angles) / np.cos(0.25), strict=True)
    return lathe(*profile, sides=sides).scaled(x, y, z)


def sweep(path: Points, radii: ArrayLike, sides: int = 6) -> Surface:
    """Return a tube along (x, z) points in the plane y = 0."""
    centres = np.insert(np.asarray(path, float), 1, 0, axis=1)
    along = np.gradient(centres, axis=0)
    across = np.cross((0, 1, 0), along / np.linalg.norm(along, axis=1, keepdims=True))
    circle = _circle(sides)[:, :, None]
    rings = circle[:, 0] * across[:, None] + circle[:, 1] * (0, 1, 0)
    return loft(centres[:, None] + rings * np.reshape(radii, (-1, 1, 1)))


def arc(x: float, z: float, start: float, end: float, steps: int = 8) -> Floats:
    """Return (x, z) points of an ellipse with these radii, between angles in degrees."""
    angles = np.radians(np.linspace(start, end, steps))
    return np.column_stack([x * np.cos(angles), z * np.sin(angles)])


def stack(*levels: tuple[float, ...], corner: float = 1.0) -> Surface:
    """Join rectangles with rounded corners, each (length, width, z) or (length, width, z, x)."""
    steps = 2 if corner <= 2 else 4
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps)).ravel() * np.pi / 2
    signs = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], steps, axis=0)
    rings = []
    for length, width, z, *x in levels:
        radius = min(corner, 0.45 * length, 0.45 * width)
        outline = signs * (length / 2 - radius, width / 2 - radius)
        outline += radius * np.column_stack([np.cos(angles), np.sin(angles)])
        rings.append(np.column_stack([np.add(outline, (sum(x), 0)), np.full(len(outline), z)]))
    return loft(rings)


def slab(length: float, width: float, low: float, high: float, corner: float = 1.0) -> Surface:
    """Return a box about the z axis, with rounded upright edges and chamfered level ones."""
    edge = min(corner / 2, 0.15 * min(length, width, high - low))
    inner = length - 2 * edge, width - 2 * edge
    middle = (length, width, low + edge), (length, width, high - edge)
    return stack((*inner, low), *middle, (*inner, high), corner=corner)
