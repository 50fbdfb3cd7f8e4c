"""Making a thing of a category, with a random size and colour."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from robot_sim.errors import UnknownNameError
from robot_sim.houses.things import household, kitchen
from robot_sim.houses.things.design import COLORS, Rgb, Solid
from robot_sim.houses.things.surfaces import Floats, Surface
from robot_sim.houses.things.thing import Part, Thing
from robot_sim.loading.cache import Cache
from robot_sim.loading.meshes.msh import to_msh

if TYPE_CHECKING:
    from robot_sim.houses.assets import Assets

DESIGNS = kitchen.DESIGNS | household.DESIGNS
CATEGORIES = {name: tuple(design.rooms.split()) for name, design in DESIGNS.items()}
"""The categories of room where each built-in category of thing belongs."""

# MuJoCo scales a mesh, not a geom, so things can share meshes only if there are few sizes.
_SIZES = (0.86, 0.93, 1.0)


def categories(assets: "Assets | None" = None) -> dict[str, tuple[str, ...]]:
    """Return `CATEGORIES`, together with the categories of a user's folders."""
    own = assets.things if assets else {}
    return CATEGORIES | {
        name: tuple(dict.fromkeys(room for each in things for room in each.rooms))
        for name, things in own.items()
    }


def colors_of(category: str) -> list[str]:
    """Return the usual colours of a built-in category."""
    return DESIGNS[category].colors.split()


def make_thing(
    category: str,
    rng: np.random.Generator,
    color: str | None = None,
    assets: "Assets | None" = None,
    room: str | None = None,
) -> Thing:
    """Return a thing with a random size and shade.

    Args:
        category: One of `categories(assets)`.
        rng: The source of the random choices.
        color: One of `COLORS`. By default, one that suits the category is chosen.
        assets: A user's meshes, which take the place of a built-in category of the same name.
        room: A category of room. Of a user's meshes, only those that belong there are chosen.
    """
    choice, size, shade = rng.random(), _SIZES[rng.integers(len(_SIZES))], rng.uniform(0.9, 1.04)
    if assets and category in assets.things:
        suitable = [each for each in assets.things[category] if room in (None, *each.rooms)]
        if not (own := [each for each in suitable if color in (None, each.color)]):
            known = dict.fromkeys(each.color for each in suitable)
            raise UnknownNameError.among(f"{category} of the color", color, known)
        return own[int(choice * len(own))]
    if category not in DESIGNS:
        raise UnknownNameError.among("category of thing", category, categories(assets))
    if color is None:
        color = (usual := colors_of(category))[int(choice * len(usual))]
    if color not in COLORS:
        raise UnknownNameError.among("color", color, COLORS)
    design, cache = DESIGNS[category], Cache()
    meshes, solids, (low, high) = _built(category)
    specular = 0.5 if design.is_glossy else 0.05
    tint = tuple(round(min(shade * level, 1.0), 3) for level in COLORS[color])
    return Thing(
        category=category,
        color=color,
        size=(high - low) * size / 1000,
        mass=design.grams * size**3 / 1000,
        rooms=CATEGORIES[category],
        parts=[
            Part(cache.store(mesh, ".msh"), (*(rgb or tint), 1.0), specular=specular)
            for rgb, mesh in meshes.items()
        ],
        solids=solids,
        scale=round(size / 1000, 6),  # which MJCF then holds exactly
        origin=(low + high) / 2 * (1, 1, 0),
    )


@functools.cache
def _built(category: str) -> tuple[dict[Rgb | None, bytes], list[Solid], Floats]:
    """Return the mesh of each colour, the solids, and the (2, 3) bounds of the meshes."""
    main, details, solids = DESIGNS[category].shape()
    surfaces: dict[Rgb | None, Surface] = {None: main}
    surfaces.update(details.items())
    points = np.vstack([each.points for each in surfaces.values()])
    # Rounded, so that every machine writes the same file however it computes sines.
    meshes = {rgb: to_msh(s.points.round(3) + 0.0, s.faces) for rgb, s in surfaces.items()}
    return meshes, solids, np.array([points.min(axis=0) * (1, 1, 0), points.max(axis=0)])
