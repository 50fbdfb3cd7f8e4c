"""Naming the pieces of a house, and describing them in the world's frame."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from robot_sim.houses.geometry import Pose, length, middle
from robot_sim.houses.pieces import Mover, Piece
from robot_sim.houses.plan import WALL, DoorwayPlan
from robot_sim.houses.records import Compartment, Door, Doorway, Furniture, Surface, Vector


class Names:
    """Gives out "table_1", "table_2" and so on."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def next(self, category: str) -> str:
        self._counts[category] += 1
        return f"{category}_{self._counts[category]}"


class Body(NamedTuple):
    """A piece in its place, with the names of its body and of its drawers and doors."""

    name: str
    piece: Piece
    pose: Pose
    movers: tuple[str, ...] = ()

    def origin(self) -> Vector:
        """Return the middle of the underside of its bounds, in the piece's frame."""
        x, y, z = self.piece.bounds
        return middle(x), middle(y), z[0]

    def furniture(self, room: str) -> Furniture:
        x, y, z = self.piece.bounds
        return Furniture(
            category=self.piece.category,
            room=room,
            position=self.pose.point(*self.origin()),
            heading=self.pose.heading,
            size=(length(x), length(y), length(z)),
            surfaces=tuple(map(self._in_world, self.piece.surfaces)),
            compartments=tuple(
                Compartment(
                    name=name,
                    kind=mover.kind,
                    joint=name,
                    body=name,
                    handle=handle_names(name, 1)[0],
                    travel=mover.travel,
                    inside=self._in_world(mover.inside),
                )
                for name, mover in zip(self.movers, self.piece.movers, strict=True)
                if mover.inside and mover.kind != "door"
            ),
        )

    def doorway(self, plan: DoorwayPlan) -> Doorway:
        center, heading = self.pose.point(-WALL, 0)[:2], self.pose.heading
        if not plan.swing:
            return Doorway(rooms=plan.rooms, center=center, heading=heading, width=plan.width)
        (name,), (mover,) = self.movers, self.piece.movers
        front, back = handle_names(name, 2)
        return Door(
            rooms=plan.rooms,
            center=center,
            heading=heading,
            width=plan.width,
            joint=name,
            body=name,
            handles=(front, back),
            hinge=self.pose.point(*mover.origin)[:2],
            travel=mover.travel,
        )

    def categories(self) -> list[tuple[str, str]]:
        """Return the name and the category of its body and of each that moves on it."""
        moving = zip(self.movers, map(_category, self.piece.movers), strict=True)
        return [(self.name, self.piece.category), *moving]

    def _in_world(self, surface: Surface) -> Surface:
        x, y, z, heading = self.pose.at(*surface.center, surface.heading)
        return replace(surface, center=(x, y, z), heading=heading)


def named(piece: Piece, pose: Pose, names: Names) -> Body:
    movers = tuple(names.next(_category(mover)) for mover in piece.movers)
    return Body(names.next(piece.category), piece, pose, movers)


def _category(mover: Mover) -> str:
    return f"{mover.kind}_door" if mover.kind in ("cupboard", "fridge") else mover.kind


def handle_names(mover: str, count: int) -> list[str]:
    return [f"{mover}_handle", f"{mover}_back_handle"][:count]
