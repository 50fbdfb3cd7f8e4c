"""Poses on the floor and upright boxes, from which houses are laid out."""

import math
from typing import NamedTuple

from robot_sim.houses.records import Vector

Span = tuple[float, float]

QUARTER = math.pi / 2
_TOUCHING = 1e-6


def centered(length: float, middle: float = 0.0) -> Span:
    return middle - length / 2, middle + length / 2


def inset(span: Span, by: float) -> Span:
    return span[0] + by, span[1] - by


def middle(span: Span) -> float:
    return (span[0] + span[1]) / 2


def length(span: Span) -> float:
    return span[1] - span[0]


def ordered(a: float, b: float) -> Span:
    return (a, b) if a <= b else (b, a)


def without(span: Span, gaps: list[Span]) -> list[Span]:
    """Return what is left of a span when these are cut out."""
    left, start = [], span[0]
    for low, high in sorted(gaps):
        left.append((start, min(low, span[1])))
        start = max(start, high)
    return [each for each in (*left, (start, span[1])) if length(each) > _TOUCHING]


class Box(NamedTuple):
    x: Span
    y: Span
    z: Span

    def overlaps(self, other: "Box") -> bool:
        """Tell whether two boxes overlap. Touching does not count."""
        (x0, x1), (y0, y1), (z0, z1) = self
        (a0, a1), (b0, b1), (c0, c1) = other
        return (
            x0 + _TOUCHING < a1 and a0 + _TOUCHING < x1
            and y0 + _TOUCHING < b1 and b0 + _TOUCHING < y1
            and z0 + _TOUCHING < c1 and c0 + _TOUCHING < z1
        )  # fmt: skip

    def holds(self, other: "Box", margin: float = 0.0) -> bool:
        """Tell whether another box lies within this one, seen from above."""
        edge = margin - _TOUCHING
        return (
            self.x[0] + edge <= other.x[0] and other.x[1] <= self.x[1] - edge
            and self.y[0] + edge <= other.y[0] and other.y[1] <= self.y[1] - edge
        )  # fmt: skip


class Pose(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    heading: float = 0.0

    def point(self, x: float, y: float, z: float = 0.0) -> Vector:
        """Transform a point from this frame to its parent."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return self.x + cos * x - sin * y, self.y + sin * x + cos * y, self.z + z

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0, turn: float = 0.0) -> "Pose":
        """Transform a pose from this frame to its parent."""
        return Pose(*self.point(x, y, z), math.remainder(self.heading + turn, math.tau))

    def side_of(self, x: float, y: float) -> int:
        """Return 1 if a point of the parent frame lies on this frame's +y side, or else -1."""
        offset = math.cos(self.heading) * (y - self.y) - math.sin(self.heading) * (x - self.x)
        return 1 if offset > 0 else -1

    def box(self, box: Box) -> Box:
        """Transform a box from this frame to its parent, and return its bounding box there."""
        cos, sin = abs(math.cos(self.heading)), abs(math.sin(self.heading))
        x, y, _ = self.point(middle(box.x), middle(box.y))
        depth, width = length(box.x), length(box.y)
        return Box(
            centered(cos * depth + sin * width, x),
            centered(sin * depth + cos * width, y),
            (self.z + box.z[0], self.z + box.z[1]),
        )
