"""Standing loose things on the surfaces and in the compartments of a house."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from robot_sim.houses import things
from robot_sim.houses.assets import Assets
from robot_sim.houses.geometry import Pose
from robot_sim.houses.records import Furniture, LooseObject, Room, Surface, Vector
from robot_sim.houses.things import Thing

# Metres between things, tried in turn. The first leaves room for a gripper's fingers.
_GAPS = (0.1, 0.06, 0.03, *[0.01] * 5)
_TRIES = 12  # things and places, with each gap
_IN_SIGHT = 3
_CHILLED = ("apple", "orange", "lemon", "pear", "carrot", "can", "bottle", "milk_carton", "jar")


class _Place(NamedTuple):
    support: str
    room: str
    room_category: str
    compartment: str | None
    surface: Surface
    suits: list[str]
    """The categories of thing that belong there."""
    weight: float


def free_spot(
    surface: Surface,
    size: Sequence[float],
    others: Collection[LooseObject],
    gap: float,
    rng: np.random.Generator,
) -> tuple[Vector, float] | None:
    """Sample a position and a heading for a thing. Return None if it does not fit there."""
    turn, x, y = rng.uniform(-math.pi, math.pi), rng.uniform(-1, 1), rng.uniform(-1, 1)
    cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
    depth = surface.size[0] - cos * size[0] - sin * size[1]
    width = surface.size[1] - sin * size[0] - cos * size[1]
    if min(depth, width, surface.headroom - size[2] - 0.01) < 0:
        return None
    pose = Pose(*surface.center, surface.heading).at(x * depth / 2, y * width / 2, 0, turn)
    for other in others:
        apart = (math.hypot(*size[:2]) + math.hypot(*other.size[:2])) / 2 + gap
        if abs(other.position[2] - pose.z) < 0.05 and math.dist(other.position, pose[:3]) < apart:
            return None
    return (pose.x, pose.y, pose.z), pose.heading


def scatter(
    count: int,
    rooms: Mapping[str, Room],
    furniture: Mapping[str, Furniture],
    assets: Assets,
    rng: np.random.Generator,
) -> list[tuple[Thing, LooseObject]]:
    """Place up to `count` things that suit their rooms, repeating categories only if need be."""
    places = _places(rooms, furniture, things.categories(assets))
    placed: list[tuple[Thing, LooseObject]] = []
    for index in range(count):
        # Each room in turn gets its first few, in plain sight.
        room = list(rooms)[index % len(rooms)]
        tops = [each for each in places if each.room == room and not each.compartment]
        found = _sample(tops, placed, assets, rng) if index < _IN_SIGHT * len(rooms) else None
        if not (found := found or _sample(places, placed, assets, rng)):
            break
        placed.append(found)
    return placed


def _places(
    rooms: Mapping[str, Room],
    furniture: Mapping[str, Furniture],
    categories: Mapping[str, tuple[str, ...]],
) -> list[_Place]:
    places = []
    for name, piece in furniture.items():
        room = piece.room, rooms[piece.room].category
        suits = [each for each in categories if room[1] in categories[each]]
        for surface in piece.surfaces:
            weight = math.sqrt(math.prod(surface.size)) * (0.3 if piece.category == "bed" else 1)
            places.append(_Place(name, *room, None, surface, suits, weight))
        for each in piece.compartments:
            held = [c for c in suits if c in _CHILLED] if each.kind == "fridge" else suits
            weight = {"fridge": 0.3, "cupboard": 0.1, "drawer": 0.04}[each.kind]
            places.append(_Place(name, *room, each.name, each.inside, held, weight))
    return [each for each in places if each.suits]


def _sample(
    places: list[_Place],
    placed: list[tuple[Thing, LooseObject]],
    assets: Assets,
    rng: np.random.Generator,
) -> tuple[Thing, LooseObject] | None:
    others = [record for _, record in placed]
    used, weights = [each.category for each in others], np.cumsum([p.weight for p in places])
    for gap in _GAPS if places else ():
        for _ in range(_TRIES):
            place = places[int(np.searchsorted(weights, weights[-1] * rng.random()))]
            category = min(place.suits, key=lambda each: used.count(each) + 1.3 * rng.random())
            thing = things.make_thing(category, rng, assets=assets, room=place.room_category)
            x, y, z = thing.size.tolist()
            near = [each for each in others if each.room == place.room]
            spots = (free_spot(place.surface, (x, y, z), near, gap, rng) for _ in range(10))
            if spot := next(filter(None, spots), None):
                return thing, LooseObject(
                    category=category,
                    color=thing.color,
                    room=place.room,
                    support=place.support,
                    compartment=place.compartment,
                    position=spot[0],
                    heading=spot[1],
                    size=(x, y, z),
                )
    return None
