"""Levels of detail, chosen by how many pixels a shape's radius spans.

For a camera, only flat or straight stretches are divided less finely. That moves no surface, so
depth and outlines stay exact; only the light between vertices changes, and only slightly. For a
shadow map, surfaces may also move, by about a texel.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.render.cpu import tessellate
from robot_sim.render.cpu.layout import Array
from robot_sim.render.cpu.tessellate import Triangles

_CELLS_PER_RADIUS = (72, 24, 8)
_TEXELS_PER_CELL = 1.25
_FEW_TRIANGLES = 256
_WORTHWHILE = 0.7  # the largest share of its triangles that a coarser level may keep


class Level(NamedTuple):
    """Triangles that serve below some radius in pixels. Levels are listed coarsest first."""

    triangles: Triangles
    seen_below: float = math.inf
    casts_below: float = math.inf
    error: float = 0.0  # how far its surface may lie outside the true one, in metres


def straight(make: Callable[[int], Triangles], divisions: int) -> list[Level]:
    """Return the levels of a shape that is the same however many divisions it is made with."""
    return [Level(make(1), 12), Level(make(max(divisions // 4, 2)), 96), Level(make(divisions))]


def rounded(make: Callable[[int, int], Triangles], slices: int, stacks: int) -> list[Level]:
    """Return the levels of part of a sphere. The coarse one lies inside the fine one."""
    coarse = make(max(slices // 2, min(slices, 12)), max(stacks // 2, min(stacks, 4)))
    return [Level(coarse, 0, 32), Level(make(slices, stacks))]


def plane(size: Array, far: float) -> list[Level]:
    """Return the levels of a plane, which casts its shadow with a few triangles."""
    levels = [Level(tessellate.plane(size, far))]
    if min(size[:2]) > 0:
        levels.insert(0, Level(tessellate.plane(np.append(size[:2], size.max()), far), 0))
    return levels


def mesh(model: mujoco.MjModel, index: int) -> list[Level]:
    """Return a mesh, after simpler ones in which the vertices of each cell of a grid are one."""
    vertices, faces = tessellate.mesh_geometry(model, index)
    levels = [Level(tessellate.mesh(model, index))]
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    radius = float(np.linalg.norm(high - low)) / 2
    for cells in _CELLS_PER_RADIUS:
        kept = len(levels[0].triangles.positions)
        if kept <= _FEW_TRIANGLES or not radius > 0:
            break
        x, y, z = ((vertices - low) * (cells / radius)).astype(np.int32).T
        _, cell, members = np.unique(x << 20 | y << 10 | z, return_inverse=True, return_counts=True)
        a, b, c = (merged := cell[faces]).T
        merged = merged[(a != b) & (b != c) & (c != a)]
        if 0 < len(merged) < _WORTHWHILE * kept:
            means = np.column_stack([np.bincount(cell, each) / members for each in vertices.T])
            corners = means.astype(np.float32)[merged]
            simple = Triangles(corners, normals=np.empty(0))  # shadows need none
            levels.insert(0, Level(simple, 0, _TEXELS_PER_CELL * cells, radius / cells / 2))
    return levels


def is_closed(faces: Array) -> bool:
    """Tell whether each edge of a mesh is run along once in each direction."""
    # Sum a hash of each edge that changes sign with its direction; only then does all cancel.
    start = (faces.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    start ^= start >> np.uint64(29)
    end = np.roll(start, 1, axis=1)
    return bool((start * end * (start - end)).sum() == 0)
