"""A shape, cut into clusters of sixteen triangles and laid out for the kernel."""

from collections.abc import Sequence

import numpy as np

from robot_sim.render.cpu.detail import Level
from robot_sim.render.cpu.layout import SHAPE, Array, Clusters, aligned_zeros
from robot_sim.render.cpu.tessellate import Triangles, unit

# Lines are thickened after culling, so their boxes must hold anything.
_EVERYWHERE = 1e12


class Shape:
    """Owns the arrays to which its SHAPE `record` points, so hold it while that is read."""

    def __init__(self, levels: Sequence[Level], *, is_line: bool = False) -> None:
        # Each level starts a new group, as the boxes of sixteen clusters are tested together.
        rooms = [16 * -(-len(level.triangles.positions) // 256) for level in levels]
        room, has_texcoords = sum(rooms), levels[-1].triangles.texcoords is not None
        self._arrays = Clusters(
            positions=aligned_zeros((room, 3, 3, 16), np.float32),
            normals=aligned_zeros((room, 3, 16), np.int32),
            texcoords=aligned_zeros((room * has_texcoords, 3, 2, 16), np.float32),
            boxes=aligned_zeros((room // 16, 2, 3, 16), np.float32),
        )
        self.record = record = np.zeros(1, SHAPE)[0]
        record["clusters"], record["is_line"] = room, is_line
        record["has_texcoords"] = has_texcoords
        record["addresses"] = [array.ctypes.data for array in self._arrays]
        for index, level in enumerate(levels):
            first, clusters = sum(rooms[:index]), -(-len(level.triangles.positions) // 16)
            record["levels"][index] = (first, clusters, *level[1:])
            if clusters:
                record["box"] = self._fill(first, clusters, level.triangles, is_line)

    def _fill(self, first: int, clusters: int, triangles: Triangles, is_line: bool) -> Array:
        """Write triangles from a cluster on, and return the box around them all."""
        count, stored = len(triangles.positions), slice(first, first + clusters)
        order = _nearby_together(triangles.positions)
        order = np.concatenate([order, np.full(16 * clusters - count, order[-1])])
        positions = triangles.positions[order]
        positions[count:] = positions[count:, :1]  # the padding has no area, so is never drawn
        self._arrays.positions[stored] = _in_lanes(positions)
        self._arrays.normals[stored] = _in_lanes(_packed(triangles.normals)[order])
        if triangles.texcoords is not None:
            self._arrays.texcoords[stored] = _in_lanes(triangles.texcoords[order])

        corners = self._arrays.positions[stored]
        low, high = corners.min(axis=1).min(axis=-1), corners.max(axis=1).max(axis=-1)
        boxes = np.zeros((16 * -(-clusters // 16), 2, 3), np.float32)
        boxes[:clusters] = _box(low, high, is_line)
        self._arrays.boxes[first // 16 :][: len(boxes) // 16] = _in_lanes(boxes)
        return _box(low.min(axis=0), high.max(axis=0), is_line)


def _in_lanes(items: Array) -> Array:
    """Regroup (16 n, ...) as (n, ..., 16)."""
    return np.moveaxis(items.reshape(-1, 16, *items.shape[1:]), 1, -1)


def _packed(normals: Array) -> Array:
    """Round each normal to three signed numbers of ten bits, x highest, in one word."""
    levels = np.rint(511 * unit(np.nan_to_num(normals))).astype(np.int32) & 0x3FF
    return np.asarray(levels[..., 0] << 22 | levels[..., 1] << 12 | levels[..., 2] << 2)


def _box(low: Array, high: Array, is_line: bool) -> Array:
    half = (high - low) / 2 + (_EVERYWHERE if is_line else 0.0)
    return np.stack([(low + high) / 2, half], axis=-2)


def _nearby_together(positions: Array) -> Array:
    """Return an order of triangles along a Z-order curve, which keeps each cluster compact."""
    centres = np.nan_to_num(positions[:, 0] + positions[:, 1] + positions[:, 2], posinf=0, neginf=0)
    centres -= centres.min(axis=0)
    cells = (centres * (1023 / max(float(centres.max()), 1e-30))).astype(np.uint32)
    for shift, keep in ((16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249)):
        cells = (cells | cells << shift) & keep
    return np.argsort(cells[:, 0] | cells[:, 1] << 1 | cells[:, 2] << 2)
