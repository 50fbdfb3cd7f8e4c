"""Making a house from a seed: a plan, then each room's furniture, then the loose things."""

from collections.abc import Iterable, Sequence

import numpy as np

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.houses.assets import Folder, read_assets
from robot_sim.houses.clutter import scatter
from robot_sim.houses.furniture import openings
from robot_sim.houses.geometry import Pose
from robot_sim.houses.house import House, Parts
from robot_sim.houses.interiors import furnish
from robot_sim.houses.layout import Layout
from robot_sim.houses.naming import Body, Names, named
from robot_sim.houses.pieces import Placed
from robot_sim.houses.plan import MAX_ROOMS, ROOM_CATEGORIES, Plan, choose_rooms, sample_plan
from robot_sim.houses.records import Door, Room
from robot_sim.houses.shell import room_shell
from robot_sim.houses.style import Style

_ROOM_COUNTS = (2, 3, 3, 4, 4, 4, 5, 5, 6, 6)
_THINGS_PER_ROOM = 5
_GROWTH = 0.01  # each new try has rooms that are larger by this share, so that one succeeds


def make_house(
    seed: int,
    rooms: int | Sequence[str] | None = None,
    objects: int | None = None,
    assets: Folder | Iterable[Folder] = (),
) -> House:
    """Make a furnished house. The same arguments always give the same one.

    Args:
        seed: A whole number from 0.
        rooms: The number of rooms, from 1 to 6, or a list of their categories: "kitchen",
            "living_room", "bedroom", "dining_room", "office", "bathroom" and "hall". By default
            there are 2 to 6. Unless you list the rooms, one is a kitchen.
        objects: The number of loose things, by default 5 for each room. The rest of the house does
            not depend on it.
        assets: Folders of your own, with meshes in `things/CATEGORY/` and images in
            `textures/KIND/`.

    Raises:
        InvalidValueError: There are too many rooms, or the house has no space for that many loose
            things.
        UnknownNameError: A category of room is unknown.
        ModelError: One of the assets cannot be read.
    """
    seed = checks.whole(seed, "seed")
    style = Style(np.random.default_rng([seed, 0]))
    categories = _room_categories(rooms, style)
    count = checks.whole(
        _THINGS_PER_ROOM * len(categories) if objects is None else objects, "objects"
    )
    own = read_assets(assets)

    plan, layouts = _lay_out(style, categories)
    x, y = style.pick(layouts).center()
    frame, names = Pose(-x, -y), Names()
    room_records = {layout.room.name: _room(layout, frame) for layout in layouts}
    placed = [
        (way.rooms[0], Placed(openings.doorway(style, way.width, way.swing), way.pose))
        for way in plan.doorways
    ]
    placed += [(layout.room.name, each) for layout in layouts for each in layout.placed]
    bodies = [named(*each.within(frame), names) for _, each in placed]
    furniture = {b.name: b.furniture(room) for b, (room, _) in zip(bodies, placed, strict=True)}
    doorways = tuple(map(Body.doorway, bodies, plan.doorways))
    holes = [pose.box(piece.opening) for _, (piece, pose) in placed if piece.opening]
    for room in plan.rooms:
        shell = room_shell(room, holes, style)
        bodies += [Body(f"{room.name}_{each.category}", each, frame) for each in shell]

    found = scatter(count, room_records, furniture, own, np.random.default_rng([seed, 1]))
    if objects is not None and len(found) < count:
        raise InvalidValueError(
            f"This house has room for {len(found)} loose things, not {count}. Ask for fewer "
            "objects or more rooms."
        )
    loose = {names.next(thing.category): (thing, record) for thing, record in found}
    every_name = {name: category for body in bodies for name, category in body.categories()}
    return House(
        seed=seed,
        rooms=room_records,
        doorways=doorways,
        doors={way.body: way for way in doorways if isinstance(way, Door)},
        furniture=furniture,
        objects={name: record for name, (_, record) in loose.items()},
        categories=every_name | {name: thing.category for name, (thing, _) in loose.items()},
        ceiling_height=style.ceiling_height,
        _parts=Parts(bodies, {name: thing for name, (thing, _) in loose.items()}, own),
    )


def _room_categories(rooms: object, style: Style) -> list[str]:
    usual = style.pick(_ROOM_COUNTS)
    if isinstance(rooms, str):
        raise InvalidTypeError(f"rooms is a number or a list, such as [{rooms!r}].")
    if not isinstance(rooms, list | tuple):
        return choose_rooms(style, usual if rooms is None else _count(checks.whole(rooms, "rooms")))
    _count(len(rooms))
    listed = [checks.text(each, "A room's category") for each in rooms]
    for each in listed:
        if each not in ROOM_CATEGORIES:
            raise UnknownNameError.among("category of room", each, ROOM_CATEGORIES)
    return listed


def _count(rooms: int) -> int:
    if not 1 <= rooms <= MAX_ROOMS:
        raise InvalidValueError(f"A house has 1 to {MAX_ROOMS} rooms, not {rooms}.")
    return rooms


def _lay_out(style: Style, categories: list[str]) -> tuple[Plan, list[Layout]]:
    """Sample floor plans until every room of one can be furnished."""
    entrance = next((each for each in ("hall", "living_room") if each in categories), categories[0])
    scale = 1.0
    while True:
        plan, layouts = sample_plan(style, categories, scale), []
        for room in plan.rooms:
            layout = furnish(room, plan.doorways, style, has_entrance=room.name == entrance)
            if layout is None:
                break
            layouts.append(layout)
        else:
            return plan, layouts
        scale += _GROWTH


def _room(layout: Layout, frame: Pose) -> Room:
    (x0, x1), (y0, y1), _ = frame.box(layout.room.inside)
    center = frame.point(*layout.center())[:2]
    return Room(category=layout.room.category, bounds=(x0, y0, x1, y1), center=center)
