"""Shapes, cut into clusters of sixteen triangles and laid out for the kernel."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from robot_sim.render.cpu.layout import Array, Shapes, aligned_zeros
from robot_sim.render.cpu.tessellate import Triangles

# Lines are thickened after culling, so their boxes must hold anything.
_EVERYWHERE = 1e12


class Shape(NamedTuple):
    """Where a shape is stored, and its box of (centre, half sides)."""

    first_cluster: int
    clusters: int
    box: Array
    has_texcoords: bool


class ShapeStore:
    """Holds shapes by key. Only those that are drawn are ever built."""

    def __init__(self) -> None:
        self.arrays = _allocate(1024)
        self._used = 0
        self._slots: dict[Hashable, tuple[int, int]] = {}

    def put(self, key: Hashable, triangles: Triangles, *, is_line: bool = False) -> Shape:
        """Store triangles, in place of those that had the key before if they fit."""
        count = len(triangles.positions)
        if count == 0:
            return Shape(0, 0, np.zeros((2, 3)), False)
        clusters = -(-count // 16)
        groups = -(-clusters // 16)
        first = self._reserve(key, 16 * groups)
        order = np.pad(_nearby_together(triangles.positions), (0, 16 * clusters - count), "edge")
        positions = triangles.positions[order]
        positions[count:] = positions[count:, :1]  # the padding has no area, so is never drawn

        _write(self.arrays.positions, first, positions)
        _write(self.arrays.normals, first, triangles.normals[order])
        if triangles.texcoords is not None:
            _write(self.arrays.texcoords, first, triangles.texcoords[order])

        stored = self.arrays.positions[first : first + clusters]
        low, high = stored.min(axis=1).min(axis=-1), stored.max(axis=1).max(axis=-1)
        boxes = np.zeros((16 * groups, 2, 3), np.float32)
        boxes[:clusters] = _box(low, high, is_line)
        lanes = boxes.reshape(groups, 16, 2, 3).transpose(0, 2, 3, 1)
        self.arrays.boxes[first // 16 : first // 16 + groups] = lanes
        whole = _box(low.min(axis=0), high.max(axis=0), is_line)
        return Shape(first, clusters, whole, triangles.texcoords is not None)

    def _reserve(self, key: Hashable, clusters: int) -> int:
        first, room = self._slots.get(key, (0, 0))
        if clusters <= room:
            return first
        first, room = self._used, max(clusters, 2 * room)
        self._slots[key] = first, room
        self._used += room
        if self._used > len(self.arrays.positions):
            grown = _allocate(2 * self._used)
            for new, old in zip(grown[:3], self.arrays, strict=False):
                new[:first] = old[:first]
            grown.boxes[: first // 16] = self.arrays.boxes[: first // 16]
            self.arrays = grown
        return first


def _allocate(clusters: int) -> Shapes:
    positions, normals, texcoords = (aligned_zeros((clusters, 3, 3, 16), "f4") for _ in range(3))
    return Shapes(positions, normals, texcoords, aligned_zeros((clusters // 16, 2, 3, 16), "f4"))


def _write(array: Array, first: int, corners: Array) -> None:
    """Store (triangles, corner, coordinate) from a cluster on, a triangle to a lane."""
    lanes = corners.reshape(-1, 16, *corners.shape[1:]).transpose(0, 2, 3, 1)
    array[first : first + len(lanes), :, : lanes.shape[2]] = lanes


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
    return np.argsort(cells[:, 0] | cells[:, 1] << 1 | cells[:, 2] << 2, kind="stable")
