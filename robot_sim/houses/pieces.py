"""A piece of a house as plain data: its shapes, its moving parts and the space that it needs.

A piece is anything fixed, such as a table, a window or a wall. It is described with its back at x =
0, its front towards +x, its middle at y = 0 and the floor at z = 0.
"""

import functools
import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from robot_sim.houses.geometry import Box, Pose, Span, centered, length, middle
from robot_sim.houses.records import Surface, Vector

ROBOT_HEIGHT = 1.7
RUG_HEIGHT = 0.005
HANDLE_OFFSET, HANDLE_RADIUS = 0.05, 0.009  # so a bar stands 41 mm clear of its front

_STANDING_DEPTH = 0.9
_OPEN_SKY = 0.45


class Finish(NamedTuple):
    """The look of a surface: a kind of texture or a plain look like "matte", and its colour."""

    kind: str
    color: Vector
    seed: int = 0
    """Picks one of the texture's patterns."""

    def shaded(self, factor: float) -> "Finish":
        r, g, b = (min(each * factor, 1.0) for each in self.color)
        return self._replace(color=(r, g, b))


class Part(NamedTuple):
    """One geom. Without a finish it is invisible, and only collides."""

    shape: str
    """"box", "plane", "ellipsoid", "cylinder", "capsule" or the name of a mesh."""
    center: Vector
    half: Vector
    """Along x, y and z before it is turned."""
    finish: Finish | None
    collides: bool
    axis: int = 2
    """Of a cylinder or capsule."""
    pitch: float = 0.0
    yaw: float = 0.0

    def reach(self) -> Vector:
        """Return the half sizes of its bounds."""
        x, y, z = self.half
        if self.pitch:
            cos, sin = abs(math.cos(self.pitch)), abs(math.sin(self.pitch))
            x, z = cos * x + sin * z, sin * x + cos * z
        if self.yaw:
            cos, sin = abs(math.cos(self.yaw)), abs(math.sin(self.yaw))
            x, y = cos * x + sin * y, sin * x + cos * y
        return x, y, z


@dataclass(kw_only=True)
class Shapes:
    """The geoms of one body. Each is given by the box that it fills."""

    parts: list[Part] = field(default_factory=list)

    def solid(self, x: Span, y: Span, z: Span, finish: Finish | None = None) -> None:
        """Add a box that collides."""
        self.add("box", x, y, z, finish, collides=True)

    def trim(self, x: Span, y: Span, z: Span, finish: Finish) -> None:
        """Add a box that is visible but does not collide."""
        self.add("box", x, y, z, finish)

    def cushion(self, x: Span, y: Span, z: Span, finish: Finish) -> None:
        """Add a box that collides, and is drawn with round edges."""
        self.solid(x, y, z)
        self.add("cushion", x, y, z, finish)

    def post(
        self, x: float, y: float, z: Span, radius: float, finish: Finish, shape: str = "cylinder"
    ) -> None:
        """Add an upright, round shape that is visible but does not collide."""
        self.add(shape, centered(2 * radius, x), centered(2 * radius, y), z, finish)

    def add(
        self,
        shape: str,
        x: Span,
        y: Span,
        z: Span,
        finish: Finish | None,
        *,
        collides: bool = False,
        axis: int = 2,
        pitch: float = 0.0,
        yaw: float = 0.0,
    ) -> None:
        center = middle(x), middle(y), middle(z)
        half = length(x) / 2, length(y) / 2, length(z) / 2
        self.parts.append(Part(shape, center, half, finish, collides, axis, pitch, yaw))


class Handle(NamedTuple):
    center: Vector
    is_upright: bool
    facing: int


@dataclass(kw_only=True)
class Mover(Shapes):
    """A moving part of a piece, which is a drawer or a door. It is described as shut."""

    kind: Literal["drawer", "cupboard", "fridge", "door"]
    origin: Vector
    travel: float
    swing: int = 0
    """The sign of the hinge's axis along z. A drawer slides along x."""
    start: float = 0.0
    inside: Surface | None = None
    handles: list[Handle] = field(default_factory=list)

    def add_handle(
        self, face: float, y: float, z: float, size: float, finish: Finish, facing: int = 1
    ) -> None:
        """Add a bar on two posts to the face at x = `face`."""
        x, is_upright = face + facing * HANDLE_OFFSET, self.kind != "drawer"
        thin = 2 * HANDLE_RADIUS
        spans = centered(thin if is_upright else size, y), centered(size if is_upright else thin, z)
        self.add("capsule", centered(thin, x), *spans, finish, collides=True, axis=1 + is_upright)
        for offset in centered(size - 0.04):
            ys, zs = (y, z + offset) if is_upright else (y + offset, z)
            stem = centered(HANDLE_OFFSET, (face + x) / 2)
            self.solid(stem, centered(0.01, ys), centered(0.01, zs), finish)
        self.handles.append(Handle((x, y, z), is_upright, facing))


@dataclass
class Piece(Shapes):
    category: str
    movers: list[Mover] = field(default_factory=list)
    surfaces: list[Surface] = field(default_factory=list)
    clear: list[Box] = field(default_factory=list)
    """Space that no other piece may enter."""
    stands: list[Box] = field(default_factory=list)
    """Places for a robot to stand. It must be able to drive to some point of each."""
    opening: Box | None = None
    """The hole that it needs in the wall behind it."""
    casts_shadow: bool = True

    @functools.cached_property
    def bounds(self) -> Box:
        """The bounding box. It is cached, so read it only when the piece is complete."""
        parts = [*self.parts, *(part for mover in self.movers for part in mover.parts)]
        reaches = [part.reach() for part in parts]
        x, y, z = (
            (
                min(p.center[axis] - r[axis] for p, r in zip(parts, reaches, strict=True)),
                max(p.center[axis] + r[axis] for p, r in zip(parts, reaches, strict=True)),
            )
            for axis in range(3)
        )
        return Box(x, y, z)

    def add_surface(self, edge: Pose, depth: float, width: float, headroom: float = 1.0) -> None:
        """Declare a top for things. `edge` is the middle of its front edge, and faces outwards."""
        rim = 0.03
        center = edge.point(-depth / 2, 0)
        size = depth - 2 * rim, width - 2 * rim
        self.surfaces.append(
            Surface(center=center, size=size, heading=edge.heading, headroom=headroom)
        )
        above = Box((rim - depth, 0), centered(size[1]), (0, min(headroom, _OPEN_SKY)))
        self.clear.append(edge.box(above))
        self.keep_free(edge._replace(z=0), width)

    def keep_free(self, edge: Pose, width: float) -> None:
        """Reserve floor in front of an edge, for a robot to stand on. A rug may lie there."""
        heights = (RUG_HEIGHT, ROBOT_HEIGHT)
        self.clear.append(edge.box(Box((0.07, _STANDING_DEPTH), centered(width - 0.14), heights)))
        self.stands.append(edge.box(Box((0.45, 0.62), centered(0.7), heights)))


class Placed(NamedTuple):
    """A piece and its pose."""

    piece: Piece
    pose: Pose = Pose()

    def within(self, frame: Pose) -> "Placed":
        return Placed(self.piece, frame.at(*self.pose))
