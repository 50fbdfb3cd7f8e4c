"""The records that describe a house's parts, in the world's frame, in metres and radians.

A heading is an angle about z, counted from +x.
"""

from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Vector = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class Room:
    """A rectangular room.

    Attributes:
        bounds: (x_min, y_min, x_max, y_max) of the floor between its walls.
        center: A point of bare floor near the middle, 0.7 m or more from walls and furniture.
    """

    category: str
    bounds: tuple[float, float, float, float]
    center: Point


@dataclass(frozen=True, kw_only=True)
class Surface:
    """A level rectangle on which things can stand, within a robot's reach.

    Attributes:
        size: Its depth along `heading`, and its width.
        heading: The direction from it to the floor where a robot can stand.
        headroom: The height of the free space above it.
    """

    center: Vector
    size: tuple[float, float]
    heading: float
    headroom: float


@dataclass(frozen=True, kw_only=True)
class Compartment:
    """A drawer, a cupboard or a fridge. It starts shut.

    Attributes:
        name: Also the name of its `joint` and of the `body` that moves.
        handle: A site in the middle of the bar, with x out of the front and z along the bar.
        travel: The joint is 0 when shut, and this when fully open.
        inside: Its floor or shelf while it is shut. That of a drawer moves with the drawer.
    """

    name: str
    kind: Literal["drawer", "cupboard", "fridge"]
    joint: str
    body: str
    handle: str
    travel: float
    inside: Surface


@dataclass(frozen=True, kw_only=True)
class Furniture:
    """Anything that is fixed in a room, such as a table, a rug, a lamp or a window.

    Attributes:
        position: The middle of the underside of its bounding box, and the origin of its body.
        heading: The direction that its front faces.
        size: The depth along `heading`, the width and the height of that box.
    """

    category: str
    room: str
    position: Vector
    heading: float
    size: Vector
    surfaces: tuple[Surface, ...]
    compartments: tuple[Compartment, ...]


@dataclass(frozen=True, kw_only=True)
class Doorway:
    """An opening between two rooms, with or without a door.

    Attributes:
        center: The middle of its threshold.
        heading: The direction from there into the first of its `rooms`.
    """

    rooms: tuple[str, str]
    center: Point
    heading: float
    width: float


@dataclass(frozen=True, kw_only=True)
class Door(Doorway):
    """A doorway with a hinged door, which swings into the first of its rooms. It starts open.

    Attributes:
        handles: A site for each of its `rooms`, on the side of the door that faces the room when
            shut. Each is in the middle of the bar, with x out of the door and z up.
        hinge: Where its axis meets the floor.
        travel: The joint is 0 when shut, and this when fully open.
    """

    joint: str
    body: str
    handles: tuple[str, str]
    hinge: Point
    travel: float


@dataclass(frozen=True, kw_only=True)
class LooseObject:
    """A small thing with a free joint, where it starts.

    Attributes:
        color: A word, such as "red".
        support: The furniture that it stands on or in.
        compartment: The name of the compartment that it is in, or None.
        position: The middle of its underside, and the origin of its body.
        size: Its extent along its own x, y and z.
    """

    category: str
    color: str
    room: str
    support: str
    compartment: str | None
    position: Vector
    heading: float
    size: Vector
