"""A house, and making one from a seed."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.houses.assembly import Assembler
from robot_sim.houses.assets import Assets, Folder, read_assets
from robot_sim.houses.clutter import scatter
from robot_sim.houses.floor_plan import draw_floor_plan
from robot_sim.houses.furniture import openings
from robot_sim.houses.geometry import Pose
from robot_sim.houses.interiors import furnish
from robot_sim.houses.layout import Layout
from robot_sim.houses.naming import Body, Names, handle_names, named
from robot_sim.houses.pieces import Placed
from robot_sim.houses.plan import (
    MAX_ROOMS,
    ROOM_CATEGORIES,
    WALL,
    DoorwayPlan,
    Plan,
    choose_rooms,
    draw_plan,
)
from robot_sim.houses.records import Door, Doorway, Furniture, LooseObject, Room
from robot_sim.houses.setting import empty_site
from robot_sim.houses.shell import room_shell
from robot_sim.houses.style import Style
from robot_sim.houses.things import Thing
from robot_sim.loading.reader import compile_spec
from robot_sim.planning import OccupancyMap

_ROOM_COUNTS = (2, 3, 3, 4, 4, 4, 5, 5, 6, 6)
_THINGS_PER_ROOM = 5
_GROWTH = 0.01  # of the rooms' sizes at each new try, so that the tries come to an end


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class House:
    """A furnished house, which is a scene for any client or task. `make_house` makes one.

    Attributes:
        rooms: By name. The origin is the `center` of one of them.
        doorways: All of them, with or without a door.
        doors: By the name of the body that swings.
        furniture: Everything that is fixed in a room, by the name of its body.
        objects: The loose things, by the names of their bodies.
        categories: The category of every body of the model, by its name.
    """

    seed: int
    rooms: Mapping[str, Room]
    doorways: tuple[Doorway, ...]
    doors: Mapping[str, Door]
    furniture: Mapping[str, Furniture]
    objects: Mapping[str, LooseObject]
    categories: Mapping[str, str]
    ceiling_height: float
    _bodies: Sequence[Body] = field()
    _things: Sequence[Thing] = field()
    _assets: Assets = field()

    def __repr__(self) -> str:
        return f"<House {self.seed}: {', '.join(self.rooms)}; {len(self.objects)} objects>"

    def spec(self) -> mujoco.MjSpec:
        """Return a new model of the house, without a robot."""
        spec = empty_site(f"house_{self.seed}", self.rooms.values(), self.ceiling_height)
        assembler = Assembler(spec, self._assets)
        for body in self._bodies:
            assembler.add(body)
        for thing, (name, record) in zip(self._things, self.objects.items(), strict=True):
            thing.add_to(spec, name, record.position, record.heading)
        return spec

    def to_mj_spec(self) -> mujoco.MjSpec:
        """The same as `spec`, under the name by which every scene that is not a file has it."""
        return self.spec()

    def floor_plan(self, resolution: float = 0.01) -> NDArray[np.uint8]:
        """Return a labelled drawing as (rows, columns, 3) RGB, with +x to the right and +y up.

        Args:
            resolution: Metres for each pixel. The drawing reaches 0.5 m beyond the rooms.
        """
        resolution = checks.positive(resolution, "resolution")
        return draw_floor_plan(self.rooms, self.doors, self._bodies, self.objects, resolution)

    def occupancy_map(self, resolution: float = 0.025) -> OccupancyMap:
        """Return where a robot of Stretch's height would meet something, with the doors open.

        Args:
            resolution: The side of a cell in metres.
        """
        model = compile_spec(self.spec(), self)
        return OccupancyMap.from_model(model, resolution=resolution)


def make_house(
    seed: int,
    rooms: int | Sequence[str] | None = None,
    objects: int | None = None,
    assets: Folder | Iterable[Folder] = (),
) -> House:
    """Make a furnished house. The same arguments always give the same one.

    Args:
        seed: A whole number from 0.
        rooms: How many, from 1 to 6, or a list of their categories: "kitchen", "living_room",
            "bedroom", "dining_room", "office", "bathroom" and "hall". By default there are 2 to 6.
            Unless you list the rooms, one is a kitchen.
        objects: How many loose things. By default 5 for each room. The rest of the house does not
            depend on it.
        assets: Folders of your own meshes and textures.
    """
    seed = checks.whole(seed, "seed")
    style = Style(np.random.default_rng([seed, 0]))
    categories = _room_categories(rooms, style)
    count = (
        _THINGS_PER_ROOM * len(categories) if objects is None else checks.whole(objects, "objects")
    )
    own = read_assets(assets)
    plan, layouts = _lay_out(style, categories)

    centers = {name: layout.center() for name, layout in layouts.items()}
    x, y = style.pick(list(centers.values()))
    frame = Pose(-x, -y)
    room_records = {
        name: Room(
            category=layout.room.category,
            bounds=_shifted(layout, frame),
            center=frame.point(*centers[name])[:2],
        )
        for name, layout in layouts.items()
    }
    names = Names()
    frames = [
        Placed(openings.doorway(style, way.width, way.swing), way.pose) for way in plan.doorways
    ]
    placed = [(way.rooms[0], each) for way, each in zip(plan.doorways, frames, strict=True)]
    placed += [(name, each) for name, layout in layouts.items() for each in layout.placed]
    bodies = [named(*each.within(frame), names) for _, each in placed]
    furniture = {b.name: b.furniture(room) for b, (room, _) in zip(bodies, placed, strict=True)}
    doorways = tuple(map(_doorway, plan.doorways, bodies))
    holes = [pose.box(piece.opening) for _, (piece, pose) in placed if piece.opening]
    for room in plan.rooms:
        shell = room_shell(room, holes, style)
        bodies += [Body(f"{room.name}_{each.category}", each, frame) for each in shell]

    loose = scatter(count, room_records, furniture, own, np.random.default_rng([seed, 1]))
    if objects is not None and len(loose) < count:
        raise InvalidValueError(
            f"This house has room for {len(loose)} loose things, not {count}. Ask for fewer "
            "objects or more rooms."
        )
    records = {names.next(record.category): record for _, record in loose}
    kinds = {body.name: body.piece.category for body in bodies}
    kinds |= {name: name.rpartition("_")[0] for body in bodies for name in body.movers}
    return House(
        seed=seed,
        rooms=room_records,
        doorways=doorways,
        doors={way.body: way for way in doorways if isinstance(way, Door)},
        furniture=furniture,
        objects=records,
        categories=kinds | {name: record.category for name, record in records.items()},
        ceiling_height=style.ceiling_height,
        _bodies=bodies,
        _things=[thing for thing, _ in loose],
        _assets=own,
    )


def _room_categories(rooms: object, style: Style) -> list[str]:
    usual = style.pick(_ROOM_COUNTS)
    if isinstance(rooms, str):
        raise InvalidTypeError(f"rooms is a number or a list, such as [{rooms!r}].")
    listed = list(rooms) if isinstance(rooms, list | tuple) else None
    count = (
        usual if rooms is None else checks.whole(rooms, "rooms") if listed is None else len(listed)
    )
    if not 1 <= count <= MAX_ROOMS:
        raise InvalidValueError(f"A house has 1 to {MAX_ROOMS} rooms, not {count}.")
    for each in listed or ():
        if checks.text(each, "A room's category") not in ROOM_CATEGORIES:
            raise UnknownNameError.among("category of room", each, ROOM_CATEGORIES)
    return [str(each) for each in listed] if listed else choose_rooms(style, count)


def _lay_out(style: Style, categories: list[str]) -> tuple[Plan, dict[str, Layout]]:
    entrance = next((each for each in ("hall", "living_room") if each in categories), categories[0])
    scale = 1.0
    while True:
        plan = draw_plan(style, categories, scale)
        found = (
            furnish(r, plan.doorways, style, has_entrance=r.name == entrance) for r in plan.rooms
        )
        layouts = {each.room.name: each for each in itertools.takewhile(bool, found) if each}
        if len(layouts) == len(categories):
            return plan, layouts
        scale += _GROWTH


def _shifted(layout: Layout, frame: Pose) -> tuple[float, float, float, float]:
    (x0, x1), (y0, y1), _ = frame.box(layout.room.inside)
    return x0, y0, x1, y1


def _doorway(way: DoorwayPlan, body: Body) -> Doorway:
    center, heading = body.pose.point(-WALL, 0)[:2], math.remainder(body.pose.heading, math.tau)
    if not way.swing:
        return Doorway(rooms=way.rooms, center=center, heading=heading, width=way.width)
    (name,), (mover,) = body.movers, body.piece.movers
    front, back = handle_names(name, 2)
    return Door(
        rooms=way.rooms,
        center=center,
        heading=heading,
        width=way.width,
        joint=name,
        body=name,
        handles=(front, back),
        hinge=body.pose.point(*mover.origin)[:2],
        travel=mover.travel,
    )
