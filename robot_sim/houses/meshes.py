"""The few meshes of which furniture is made. Each fills the cube from -1 to 1, and is scaled.

They are files, so that a dataset stores each once, and have at most 256 triangles, below which the
renderer does not make simpler versions.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FOLIAGE = ("bush", "fronds", "blades")


class _Sheet(NamedTuple):
    """A grid of (rows, columns, 3) points. It faces where columns cross rows."""

    points: Floats
    normals: Floats

    def flipped(self) -> "_Sheet":
        return _Sheet(self.points[::-1], -self.normals[::-1])


@functools.cache
def mesh_file(name: str) -> bytes:
    """Return the content of a mesh's OBJ file."""
    lines, first = [], 1
    for points, normals in _MESHES[name]():
        rows, columns, _ = points.shape
        normals = normals / np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-9)
        for row, column in np.ndindex(rows, columns):
            # Adding zero drops the sign of -0, which could differ between machines.
            lines.append("v {:.4f} {:.4f} {:.4f}".format(*points[row, column].round(4) + 0.0))
            lines.append("vn {:.3f} {:.3f} {:.3f}".format(*normals[row, column].round(3) + 0.0))
            lines.append(f"vt {column / (columns - 1):.3f} {row / (rows - 1):.3f}")
        flat = points.reshape(-1, 3)
        for row, column in np.ndindex(rows - 1, columns - 1):
            a, d = row * columns + column, (row + 1) * columns + column
            for corners in ((a, a + 1, d + 1), (a, d + 1, d)):
                if all(
                    math.dist(*flat[[i, j]]) > 1e-6 for i, j in itertools.combinations(corners, 2)
                ):
                    lines.append("f " + " ".join("{0}/{0}/{0}".format(first + i) for i in corners))
        first += rows * columns
    return "\n".join(lines).encode()


def _smooth(points: Floats) -> _Sheet:
    return _Sheet(points, np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)))


def _cube(steps: tuple[float, ...]) -> list[Floats]:
    u, v = np.meshgrid(steps, steps)
    top = np.stack([u, v, np.ones_like(u)], axis=-1)
    return [np.roll(each, turn, axis=-1) for each in (top, top * (1, -1, -1)) for turn in range(3)]


def _cushion() -> list[_Sheet]:
    flat, sheets = 0.84, []
    for face in _cube((-1, -flat, 0, flat, 1)):
        core = face.clip(-flat, flat)
        normals = (face - core) / np.linalg.norm(face - core, axis=-1, keepdims=True)
        sheets.append(_Sheet(core + (1 - flat) * normals, normals))
    return sheets


def _pillow(axis: int) -> list[_Sheet]:
    """Two bulging squares, sewn together at their edges. It is thin along `axis`."""
    u, v = np.meshgrid(*[np.sin(np.linspace(-math.pi / 2, math.pi / 2, 8))] * 2)
    bulge = np.sqrt((1 - u**4) * (1 - v**4)).clip(0, 1)
    top = np.stack([u * (0.92 + 0.08 * v**2), v * (0.92 + 0.08 * u**2), bulge], axis=-1)
    return [_smooth(np.roll(each, axis + 1, axis=-1)) for each in (top, top * (1, -1, -1))]


def _lathe(*outlines: list[tuple[float, float]], power: float = 2, sides: int = 16) -> list[_Sheet]:
    """Turn outlines of (radius, z) about z. Above a power of 2 the circle becomes squarer."""
    angles = np.linspace(0, math.tau, sides + 1)
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=-1).round(12)
    around, outward = (np.sign(ring) * np.abs(ring) ** e for e in (2 / power, 2 - 2 / power))
    sheets = []
    for outline in map(np.array, outlines):
        (radii, heights), (widening, rise) = outline.T, np.gradient(outline, axis=0).T
        pairs = ((around, radii, heights), (outward, rise, -widening))
        points, normals = (
            np.dstack([out[:, None, None] * flat, np.tile(up[:, None], sides + 1)])
            for flat, out, up in pairs
        )
        sheets.append(_Sheet(points, normals))
    return sheets


def _curtain() -> list[_Sheet]:
    y, z = np.meshgrid(np.linspace(-1, 1, 21), (-1.0, 1.0))
    wave = 5 * math.pi * y
    # Scaling flattens the pleats, so the normals are tilted more than the surface is.
    normals = np.dstack([np.ones_like(y), -5 * np.cos(wave), 0 * y])
    front = _Sheet(np.dstack([np.sin(wave), y, z]), normals)
    return [front, front.flipped()]


def _foliage(leaves: int, rise: tuple[float, float], width: float, stem: float) -> list[_Sheet]:
    """Leaves that spiral out from the bottom middle. `stem` is the share that has no blade."""
    along, across = np.meshgrid((stem, (stem + 1) / 2, 1.0), (-1.0, 1.0), indexing="ij")
    sheets = []
    for index, tilt in enumerate(np.linspace(*rise, leaves)):
        turn, size = 2.4 * index, 1 - 0.3 * (index * 0.618 % 1)
        out = np.array([math.cos(turn), math.sin(turn), 0])
        side, up = np.array([-out[1], out[0], 0]), np.array([0, 0, 1])
        t, blade = along[..., None], (across * [[0.15], [1], [0]])[..., None]
        arch = math.sin(tilt) * t + math.cos(tilt) * (t - 1.0 * t**2)
        sheets.append(size * (out * math.cos(tilt) * t + up * arch) - side * width * blade)
    points = np.array(sheets)
    points /= np.abs(points).max(axis=(0, 1, 2))
    fronts = [_smooth(each * (1, 1, 2) - (0, 0, 1)) for each in points]
    return [*fronts, *(each.flipped() for each in fronts)]


def _ceiling() -> list[_Sheet]:
    """It has no upper side, so a camera above sees through it. MuJoCo refuses a flat mesh."""
    x, y = np.meshgrid((-1.0, 0.0, 1.0), (1.0, 0.0, -1.0))
    points = np.dstack([x, y, np.where((x == 0) & (y == 0), 1.0, -1.0)])
    return [_Sheet(points, np.broadcast_to((0.0, 0.0, -1.0), points.shape))]


_MESHES: dict[str, Callable[[], list[_Sheet]]] = {
    "cushion": _cushion,
    "pillow": lambda: _pillow(2),
    "upright_pillow": lambda: _pillow(0),
    "shade": lambda: _lathe([(0, -1), (1, -1)], [(1, -1), (0.65, 1)], [(0.65, 1), (0, 1)]),
    "dome": lambda: _lathe([(0, -1), (1, -1)], [(1, -1), (0.9, -0.2), (0.55, 0.6), (0, 1)]),
    "lamp_glass": lambda: _lathe([(0, -1), (0.55, -0.6), (0.9, 0.2), (1, 1)]),  # unseen from above
    "pot": lambda: _lathe([(0.7, -1), (1, 1)], [(1, 1), (0.88, 1)], [(0.88, 1), (0.7, 0), (0, 0)]),
    "vase": lambda: _lathe([(0.5, -1), (0.95, -0.5), (1, -0.1), (0.4, 0.6), (0.5, 1), (0, 0.9)]),
    "bowl": lambda: _lathe(
        [(0.5, -1), (0.85, -0.2), (1, 1)],
        [(1, 1), (0.85, 1)],
        [(0.85, 1), (0.6, -0.1), (0, -0.5)],
        power=2.5,
    ),
    "tub": lambda: _lathe(
        [(0.93, -1), (1, 1)],
        [(1, 1), (0.87, 1)],
        [(0.87, 1), (0.75, -0.4), (0, -0.6)],
        power=6,
        sides=24,
    ),
    "curtain": _curtain,
    "bush": lambda: _foliage(40, (0.35, 1.5), 0.13, 0.45),
    "fronds": lambda: _foliage(22, (0.55, 1.45), 0.1, 0.0),
    "blades": lambda: _foliage(16, (1.2, 1.55), 0.04, 0.0),
    "ceiling": _ceiling,
}
