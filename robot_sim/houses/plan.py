"""Where the rooms of a house lie, and the doorways between them.

Rooms stand in two rows, with the hall between the rows if there is one.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from robot_sim.houses.geometry import QUARTER, Box, Pose, Span, inset, length, ordered, without
from robot_sim.houses.style import Style

WALL = 0.06
"""The thickness of each room's own walls. Between two rooms there are two such."""
CLADDING = 0.055
JAMB = 0.07
MAX_ROOMS = 6

# The ranges of each room's width along its row, and of its depth.
_SIZES = {
    "kitchen": ((3.8, 4.8), (3.6, 4.3)),
    "living_room": ((4.3, 5.2), (3.9, 4.5)),
    "bedroom": ((3.8, 4.6), (3.6, 4.3)),
    "dining_room": ((3.9, 4.6), (3.8, 4.3)),
    "office": ((3.0, 3.7), (3.2, 4.0)),
    "bathroom": ((2.6, 3.0), (3.0, 3.5)),
    "hall": ((2.3, 2.8), (3.2, 4.0)),
}
ROOM_CATEGORIES = tuple(_SIZES)
_SHARED = ("hall", "living_room", "dining_room", "kitchen")
_TRIES_FOR_USUAL_PLAN = 40
_DOOR_WIDTH = 1.0
_BESIDE_DOORWAY = 0.3  # from a corner: an open door and its handle need 0.2 m
_LEAST_SHARED_WALL = _DOOR_WIDTH + 2 * _BESIDE_DOORWAY


class Wall(NamedTuple):
    """The inner face of one of a room's walls."""

    axis: int
    """The axis of its normal, 0 for x and 1 for y."""
    facing: int
    level: float
    span: Span
    outer: tuple[Span, ...]
    """The stretches that have no other room behind them."""

    def pose(self, along: float, away: float = 0.0) -> Pose:
        """Return a pose that faces into the room."""
        level = self.level + self.facing * away
        if self.axis == 0:
            return Pose(level, along, 0, QUARTER - self.facing * QUARTER)
        return Pose(along, level, 0, self.facing * QUARTER)

    def box(self, away: Span, along: Span, z: Span) -> Box:
        across = ordered(self.level + self.facing * away[0], self.level + self.facing * away[1])
        return Box(across, along, z) if self.axis == 0 else Box(along, across, z)


class RoomPlan(NamedTuple):
    name: str
    category: str
    inside: Box
    walls: tuple[Wall, ...]


class DoorwayPlan(NamedTuple):
    rooms: tuple[str, str]
    pose: Pose
    """On the face of the first room's wall, facing into that room."""
    width: float
    swing: int
    """The side along the pose's y on which its door is hinged, or 0 if it has none."""


class Plan(NamedTuple):
    rooms: list[RoomPlan]
    doorways: list[DoorwayPlan]


_Outline = tuple[Span, Span]


def choose_rooms(style: Style, count: int) -> list[str]:
    """Return the categories of a plausible home with so many rooms."""
    rooms = ["kitchen", "living_room", "bedroom"][:count]
    if count == 2 and style.chance(0.3):
        rooms[1] = "bedroom"
    if count == 6 or (count == 5 and style.chance(0.5)):
        rooms.append("hall")
    if count > len(rooms) and style.chance(0.75):
        rooms.append("bathroom")
    others = ["dining_room", "office", "bedroom"]
    while len(rooms) < count:
        rooms.append(others.pop(style.pick(range(len(others)))))
    return rooms


def sample_plan(style: Style, categories: Sequence[str], scale: float) -> Plan:
    """Return a plan in which every room has a way in. `scale` enlarges the rooms."""
    attempts = itertools.count()
    while True:
        rooms = _rooms(style, categories, scale)
        # Some lists of rooms, such as six bedrooms, have no usual plan.
        doorways = _doorways(style, rooms, allow_odd=next(attempts) >= _TRIES_FOR_USUAL_PLAN)
        if doorways is not None:
            return Plan(rooms, doorways)


def _rooms(style: Style, categories: Sequence[str], scale: float) -> list[RoomPlan]:
    outlines = _outlines(style, categories, scale)
    signs, axes = [style.pick((-1, 1)) for _ in "xy"], style.pick(((0, 1), (1, 0)))
    for index, outline in enumerate(outlines):
        x, y = (ordered(*(signs[axis] * end for end in outline[axis])) for axis in axes)
        outlines[index] = x, y
    rooms = []
    for index, (category, (x, y)) in enumerate(zip(categories, outlines, strict=True)):
        number = categories[: index + 1].count(category)
        name = category if number == 1 else f"{category}_{number}"
        inside = Box(inset(x, WALL), inset(y, WALL), (0.0, style.ceiling_height))
        rooms.append(RoomPlan(name, category, inside, _walls((x, y), outlines)))
    return rooms


def _outlines(style: Style, categories: Sequence[str], scale: float) -> list[_Outline]:
    """Return each room's rectangle, its walls included."""
    sizes = [[scale * style.between(*each) for each in _SIZES[name]] for name in categories]
    left = [int(each) for each in style.rng.permutation(len(categories))]
    outlines: dict[int, _Outline] = {}
    hall = end = None
    if "hall" in categories and len(categories) >= 4:
        left.remove(hall := categories.index("hall"))
        if "living_room" in categories and len(left) % 2:
            left.remove(end := categories.index("living_room"))
    gap = 0.0 if hall is None else scale * style.between(1.95, 2.2)
    rows = [row for row in (left[::2], left[1::2]) if row]
    widths = [sum(sizes[room][0] for room in row) for row in rows]
    reach, depths = 0.0, []
    for row, width, side in zip(rows, widths, (1, -1), strict=False):
        # Rows of nearly one length are made equal, which spares the house a small notch.
        stretch = max(widths) / width if max(widths) < 1.25 * width else 1.0
        depths.append(depth := max(sizes[room][1] for room in row))
        start = 0.0
        for room in row:
            own = sizes[room][1] if sizes[room][1] < depth - 0.5 else depth
            reach = max(reach, start + _LEAST_SHARED_WALL + 0.3)
            along = start, (start := start + stretch * sizes[room][0])
            outlines[room] = along, ordered(side * gap / 2, side * (gap / 2 + own))
    if hall is not None:
        shorter = min(outlines[row[-1]][0][1] for row in rows)
        outlines[hall] = (0.0, max(reach, shorter)), (-gap / 2, gap / 2)
    if end is not None:
        outlines[end] = (-sizes[end][1], 0.0), (-gap / 2, gap / 2 + depths[0])
    return [outlines[room] for room in range(len(categories))]


def _walls(outline: _Outline, outlines: list[_Outline]) -> tuple[Wall, ...]:
    walls = []
    for axis, (end, facing) in itertools.product((0, 1), enumerate((1, -1))):
        edge, along = outline[axis][end], outline[1 - axis]
        behind = [each[1 - axis] for each in outlines if abs(each[axis][1 - end] - edge) < 1e-6]
        outer = tuple(without(along, behind))
        walls.append(Wall(axis, facing, edge + facing * WALL, inset(along, WALL), outer))
    return tuple(walls)


class _Border(NamedTuple):
    rooms: tuple[RoomPlan, RoomPlan]
    wall: Wall
    span: Span


def _doorways(style: Style, rooms: list[RoomPlan], *, allow_odd: bool) -> list[DoorwayPlan] | None:
    """Join the rooms with the most usual doorways, and perhaps add a loop among the shared rooms.

    Return None if they cannot be joined, or only in an odd way, such as to a kitchen through a
    bedroom.
    """
    # A door swings into the more private room.
    ranked = sorted(rooms, key=lambda room: -_privacy(room))
    borders = [border for a, b in itertools.combinations(ranked, 2) if (border := _border(a, b))]
    borders.sort(key=lambda border: _oddness(*border.rooms) + 0.9 * style.rng.random())
    groups = {room.name: room.name for room in rooms}
    doorways: list[DoorwayPlan] = []
    shared = [room for room in rooms if room.category in _SHARED]
    for border in borders:
        a, b = (groups[room.name] for room in border.rooms)
        is_shared = all(room.category in _SHARED for room in border.rooms)
        if a == b and not (is_shared and style.chance(0.35)):
            continue
        is_odd = _oddness(*border.rooms) > 4
        is_odd |= not is_shared and len({groups[each.name] for each in shared}) > 1
        is_odd |= any(_is_bathroom_with_door(room, doorways) for room in border.rooms)
        if a != b and is_odd and not allow_odd:
            return None
        groups = {name: a if group == b else group for name, group in groups.items()}
        has_another_door = any(each.swing for each in doorways) or len(shared) < len(rooms)
        doorways.append(_doorway(style, border, is_shared and has_another_door))
    return doorways if len(set(groups.values())) == 1 else None


def _is_bathroom_with_door(room: RoomPlan, doorways: list[DoorwayPlan]) -> bool:
    return room.category == "bathroom" and any(room.name in each.rooms for each in doorways)


def _privacy(room: RoomPlan) -> int:
    return (*_SHARED, "office", "bedroom", "bathroom").index(room.category)


def _oddness(private: RoomPlan, other: RoomPlan) -> int:
    """Return how unusual a doorway between these rooms is."""
    if private.category in _SHARED:
        return 0 if other.category == "hall" else 1
    if other.category == "hall":
        return 2
    if other.category in _SHARED:
        return 3 if other.category != "kitchen" else 6 if private.category == "bathroom" else 4
    return 4 if (private.category, other.category) == ("bathroom", "bedroom") else 7


def _border(a: RoomPlan, b: RoomPlan) -> _Border | None:
    for ours, theirs in itertools.product(a.walls, b.walls):
        span = max(ours.span[0], theirs.span[0]), min(ours.span[1], theirs.span[1])
        is_behind = abs(ours.level - 2 * WALL * ours.facing - theirs.level) < 1e-6
        if ours.axis == theirs.axis and is_behind and length(span) >= _LEAST_SHARED_WALL:
            return _Border((a, b), ours, span)
    return None


def _doorway(style: Style, border: _Border, may_be_open: bool) -> DoorwayPlan:
    (a, b), wall, span = border
    room = length(span) - 2 * _BESIDE_DOORWAY
    is_open = may_be_open and style.chance(0.7)
    width = min(style.between(1.1, 1.5), room) if is_open else _DOOR_WIDTH
    # Near one end, it leaves a long wall for furniture.
    offset = _BESIDE_DOORWAY + width / 2 + min(style.between(0, 0.35), room - width)
    along = style.pick((span[0] + offset, span[1] - offset))
    pose = wall.pose(along)
    corner = wall.pose(min(wall.span, key=lambda end: abs(end - along)))
    swing = pose.side_of(corner.x, corner.y)
    return DoorwayPlan((a.name, b.name), pose, width, 0 if is_open else swing)
