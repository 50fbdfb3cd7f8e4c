"""Ambient occlusion from a depth image, worked out at every other row and column."""

import math

import numpy as np

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.render.effects.kernels.randomness import Array

RADIUS = 0.3
"""Metres beyond which one surface does not shade another."""

_SAMPLES, _PATTERN = 8, 3
_TURNS = np.arange(_SAMPLES * _PATTERN**2)
# A spiral that is densest at its centre. Each pixel of a 3 x 3 square takes every ninth point.
_SPIRAL = ((_TURNS + 0.5) / len(_TURNS)) ** 2 * np.exp(1j * _TURNS * math.pi * (3 - 5**0.5))
OFFSETS = np.array([_SPIRAL.real, _SPIRAL.imag], np.float32).T.reshape(_SAMPLES, -1, 2).round(4)

_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-30)
_FLAT = np.float32(0.1)  # the sine of the angle above a surface within which a point is part of it
_GAIN = 3.5  # with which the inside of a right angle comes to about a half
_SAME_SURFACE = 0.06  # the share by which neighbours on one surface may differ in depth

Vector = tuple[float, float, float]


@inline
def _between(points: Array, y: int, x: int, v: int, u: int) -> Vector:
    start, end = points[np.uint64(y), np.uint64(x)], points[np.uint64(v), np.uint64(u)]
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


@inline
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _tangent(points: Array, y: int, x: int, down: int, right: int) -> Vector:
    """Take the step to the nearer neighbour, since the other may lie across an outline."""
    height, width, _ = points.shape
    before = _between(points, max(y - down, 0), max(x - right, 0), y, x)
    after = _between(points, y, x, min(y + down, height - 1), min(x + right, width - 1))
    is_nearer = 0 < _dot(before, before) < _dot(after, after)
    return before if is_nearer or _dot(after, after) == 0 else after


@entry_point
def occlusion(points: Array, depth: Array, spans: Array, offsets: Array, found: Array) -> None:
    """Fill `found` with about the share of the sky that each of the (h, w, 3) points cannot see.

    `spans` holds the pixels that `RADIUS` covers at each. A point without depth must be far away.
    """
    height, width = depth.shape
    for y in range(height):
        for x in range(width):
            found[y, x] = 0
            if depth[y, x] <= 0:
                continue
            (a, b, c), (p, q, r) = _tangent(points, y, x, 1, 0), _tangent(points, y, x, 0, 1)
            i, j, k = b * r - c * q, c * p - a * r, a * q - b * p
            scale = _ONE / np.sqrt(i * i + j * j + k * k + _TINY)
            normal, total = (i * scale, j * scale, k * scale), _ZERO
            pattern, span = y % _PATTERN * _PATTERN + x % _PATTERN, spans[y, x]
            # It has no branches, since no processor could foresee them.
            for sample in range(_SAMPLES):
                u = min(max(x + int(np.rint(span * offsets[sample, pattern, 0])), 0), width - 1)
                v = min(max(y + int(np.rint(span * offsets[sample, pattern, 1])), 0), height - 1)
                step = _between(points, y, x, v, u)
                square = _dot(step, step) + _TINY
                rise = max(_dot(normal, step) / np.sqrt(square) - _FLAT, _ZERO)
                total += rise * max(_ONE - square * np.float32(RADIUS**-2), _ZERO)
            found[y, x] = total * np.float32(_GAIN / _SAMPLES)


@entry_point
def smooth(found: Array, depth: Array, result: Array) -> None:
    """Average the pattern of samples away, within each surface."""
    height, width = depth.shape
    for y in range(height):
        for x in range(width):
            own, total, count = depth[y, x], np.float32(0), 0
            for v in range(max(y - 1, 0), min(y + 2, height)):
                for u in range(max(x - 1, 0), min(x + 2, width)):
                    if abs(depth[v, u] - own) <= _SAME_SURFACE * own:
                        total, count = total + found[v, u], count + 1
            result[y, x] = total / count


@entry_point
def darken(image: Array, depth: Array, gains: Array) -> None:
    """Multiply an (H, W, 3) image by the gains, of half its size, of each pixel's own surface."""
    height, width = depth.shape
    for y in range(height):
        rows = y >> 1, min((y + 1) >> 1, len(gains) - 1)
        for x in range(width):
            own, total, weight = depth[y, x], np.float32(1e-4), np.float32(1e-4)
            for v in rows:
                for u in (x >> 1, min((x + 1) >> 1, gains.shape[1] - 1)):
                    if abs(depth[np.uint64(2 * v), np.uint64(2 * u)] - own) <= _SAME_SURFACE * own:
                        total += gains[np.uint64(v), np.uint64(u)]
                        weight += np.float32(1)
            for channel in range(3):
                image[y, x, channel] *= total / weight
