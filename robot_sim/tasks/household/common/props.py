"""Adding the things that an episode is about to a house."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.houses import House, things
from robot_sim.houses.clutter import free_spot
from robot_sim.houses.records import LooseObject, Surface

_GAPS = (0.12, 0.08, 0.05)  # m between things, the widest for which there is room
_TRIES = 40

Kind = tuple[str, str | None]
"""A category of thing, and its colour or None for any."""


class Prop(NamedTuple):
    body: str
    words: str
    """Such as "red mug"."""


def words_for(color: str, category: str) -> str:
    """Return what people call a thing: "red toy block", but not "orange orange"."""
    return " ".join(dict.fromkeys((color, category))).replace("_", " ")


def worktops(house: House) -> list[str]:
    """Return the tables, desks and counters: furniture with a large top and room above it."""
    return [
        name
        for name, piece in house.furniture.items()
        for top in piece.surfaces[:1]
        if top.size[0] > 0.25 and top.size[1] > 0.5 and top.headroom > 0.45
        if 0.3 < top.center[2] < 1 and piece.category not in ("bed", "sofa")
    ]


def clear_away(scene: mujoco.MjSpec, house: House, *supports: str) -> None:
    """Take out the house's own things that stand on or in these pieces of furniture."""
    for name, record in house.objects.items():
        if record.support in supports and scene.body(name):
            scene.delete(scene.body(name))


def stand_things(
    scene: mujoco.MjSpec,
    house: House,
    surface: Surface,
    categories: Sequence[str],
    count: int,
    rng: np.random.Generator,
) -> list[Prop]:
    """Stand up to `count` things of different `categories` on an empty surface.

    No other thing in the house has the same colour and category as one of them.
    """
    kinds = [(category, None) for category in rng.permutation(categories).tolist()]
    return stand_kinds(scene, house, surface, kinds, count, rng)


def stand_kinds(
    scene: mujoco.MjSpec,
    house: House,
    surface: Surface,
    kinds: Sequence[Kind],
    count: int,
    rng: np.random.Generator,
    gaps: Sequence[float] = _GAPS,
) -> list[Prop]:
    """Stand the first `count` of `kinds` that fit, each with the first of `gaps` that works."""
    taken = {(each.color, each.category) for each in house.objects.values()}
    props: list[Prop] = []
    standing: list[LooseObject] = []
    for category, color in kinds:
        thing = things.make_thing(category, rng, color)
        x, y, z = thing.size.tolist()
        tries = (gap for gap in gaps for _ in range(_TRIES))
        spots = (free_spot(surface, (x, y, z), standing, gap, rng) for gap in tries)
        if (thing.color, category) in taken or not (spot := next(filter(None, spots), None)):
            continue
        thing.add_to(scene, name := _unused_name(scene, house, category), *spot)
        props.append(Prop(name, words_for(thing.color, category)))
        if len(props) == count:
            break
        facts = {"category": category, "color": thing.color, "room": "", "support": ""}
        standing.append(
            LooseObject(**facts, compartment=None, position=spot[0], heading=0, size=(x, y, z))
        )
    return props


def _unused_name(scene: mujoco.MjSpec, house: House, category: str) -> str:
    """Return a name like "mug_2", as the house's own things have. Datasets' labels show it."""
    names = (f"{category}_{number}" for number in itertools.count(1))
    return next(name for name in names if name not in house.categories and not scene.body(name))
