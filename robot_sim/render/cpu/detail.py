"""Levels of detail, chosen by how many pixels a shape's radius spans.

For depth and segmentation, only flat or straight stretches are divided less finely, which moves
no surface. For colour, surfaces may also move by part of a pixel, and in a shadow map by about a
texel.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.render.cpu import tessellate
from robot_sim.render.cpu.layout import Array
from robot_sim.render.cpu.simplify import simplified
from robot_sim.render.cpu.tessellate import Triangles

_TOLERANCES_PER_RADIUS = (72, 44, 26, 16, 10, 6, 3.5)
# A tolerance bounds a sum over many planes, so a surface usually moves by a fraction of it.
_PIXELS_PER_TOLERANCE, _TEXELS_PER_TOLERANCE = 1.0, 2.5
_FEW_TRIANGLES = 256
_WORTHWHILE = 0.8  # the largest share of its triangles that a coarser level may keep


class Level(NamedTuple):
    """Triangles that serve below some radius in pixels. Levels are listed coarsest first."""

    triangles: Triangles
    seen_below: float = math.inf
    casts_below: float = math.inf
    error: float = 0.0  # how far its surface may lie outside the true one, in metres
    is_exact: bool = True


def straight(make: Callable[[int], Triangles], divisions: int) -> list[Level]:
    """Return the levels of a shape that is the same however many divisions it is made with."""
    return [Level(make(1), 12), Level(make(max(divisions // 4, 2)), 96), Level(make(divisions))]


def rounded(make: Callable[[int, int], Triangles], slices: int, stacks: int) -> list[Level]:
    """Return the levels of part of a sphere. The coarse ones lie inside the true sphere."""
    coarse = make(max(slices // 2, min(slices, 12)), max(stacks // 2, min(stacks, 4)))
    tiny = make(min(slices, 8), min(stacks, max(stacks // 4, 2)))
    levels = [Level(tiny, 3, 8, is_exact=False), Level(coarse, 12, 32, is_exact=False)]
    return [*levels, Level(make(slices, stacks))]


def plane(size: Array, far: float) -> list[Level]:
    """Return the levels of a plane, which casts its shadow with a few triangles."""
    levels = [Level(tessellate.plane(size, far))]
    if min(size[:2]) > 0:
        levels.insert(0, Level(tessellate.plane(np.append(size[:2], size.max()), far), 0))
    return levels


def mesh(model: mujoco.MjModel, index: int) -> list[Level]:
    """Return a mesh, after simpler ones."""
    vertices, faces = tessellate.mesh_geometry(model, index)
    levels = [Level(tessellate.mesh(model, index))]
    radius = float(np.linalg.norm(np.ptp(vertices, axis=0))) / 2
    if len(faces) <= _FEW_TRIANGLES or not 0 < radius < math.inf:
        return levels
    tolerances = [radius / count for count in _TOLERANCES_PER_RADIUS]
    simpler = simplified(vertices, faces, levels[0].triangles.normals, tolerances)
    for count, triangles in zip(_TOLERANCES_PER_RADIUS, simpler, strict=True):
        if 0 < len(triangles.positions) < _WORTHWHILE * len(levels[0].triangles.positions):
            limits = _PIXELS_PER_TOLERANCE * count, _TEXELS_PER_TOLERANCE * count
            levels.insert(0, Level(triangles, *limits, radius / count / 4, is_exact=False))
    return levels


def is_closed(faces: Array) -> bool:
    """Tell whether each edge of a mesh is run along once in each direction."""
    # Sum a hash of each edge that changes sign with its direction; only then does all cancel.
    start = (faces.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    start ^= start >> np.uint64(29)
    end = np.roll(start, 1, axis=1)
    return bool((start * end * (start - end)).sum() == 0)
