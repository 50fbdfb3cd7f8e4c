"""What the tasks share in which things are carried from one piece of furniture to another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from robot_sim.houses import House, things
from robot_sim.tasks.grasping import nearness
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage

_TOPS = ("table", "coffee_table", "desk", "counter", "dresser", "sideboard", "console_table")
_NARROWEST = 0.5  # m
# The first three roll away, and a bowl is too wide for a parallel gripper.
_AWKWARD = ("carrot", "flashlight", "pear", "bowl")
_ATTEMPTS = 3


class Destination(NamedTuple):
    """A kind of furniture in one room. Any piece of that kind there will do."""

    body: str
    pieces: tuple[str, ...]
    category: str
    room: str
    top: Sequence[float]
    """The middle of the surface of `body`."""

    @classmethod
    def of(cls, house: House, body: str) -> "Destination":
        one = house.furniture[body]
        # A worktop runs on over the dishwasher and around the sink.
        kinds = ("counter", "dishwasher", "sink") if one.category == "counter" else (one.category,)
        alike = (
            n for n, f in house.furniture.items() if f.room == one.room and f.category in kinds
        )
        return cls(body, tuple(alike), one.category, one.room, one.surfaces[0].center)

    def has(self, stage: Stage, thing: str) -> bool:
        """Return whether a thing rests on top, and has been let go of."""
        if stage.position(thing)[2] < self.top[2] - 0.03 or stage.speed(thing) > 0.02:
            return False
        is_on = any(stage.touches(thing, piece) for piece in self.pieces)
        return is_on and not stage.touches(thing, stage.robot)

    def progress(self, stage: Stage, thing: str) -> float:
        """Return from 0 to 1 how far a thing is on its way here."""
        if self.has(stage, thing):
            return 1.0
        if stage.is_held(thing):
            return 0.4 + 0.5 * nearness(math.dist(stage.position(thing), self.top), 1.0)
        return 0.3 * nearness(math.dist(stage.hand.position(), stage.position(thing)), 1.0)

    def bring(self, stage: Stage, pilot: Pilot, thing: str) -> Actions:
        """Carry a thing here, and go back for it if it is dropped."""
        for attempt in range(_ATTEMPTS):
            if self.has(stage, thing):
                return
            if (yield from pilot.pick(thing)):
                first = self.pieces.index(self.body)
                yield from pilot.place(self.pieces[(first + attempt) % len(self.pieces)])
                yield from pilot.wait(0.5)


def tops_in(house: House, room: str) -> list[str]:
    """Return the furniture of a room that has a wide, open top."""
    return [
        name
        for name, piece in house.furniture.items()
        if piece.room == room and piece.category in _TOPS and piece.surfaces
        if piece.surfaces[0].size[1] >= _NARROWEST
    ]


def things_for(house: House, room: str) -> list[str]:
    """Return the categories of thing that are at home in a room."""
    kind = house.rooms[room].category
    return [
        name for name, rooms in things.CATEGORIES.items() if kind in rooms and name not in _AWKWARD
    ]


def is_named_by_category(house: House, room: str) -> bool:
    """Return whether "the bedroom" can mean only this room."""
    return [each.category for each in house.rooms.values()].count(house.rooms[room].category) == 1


def has_fallen(stage: Stage, thing: str) -> bool:
    return bool(stage.position(thing)[2] < 0.2 and not stage.is_held(thing))
