"""The scene name "house:SEED"."""

import os
from typing import TYPE_CHECKING, TypeVar

from robot_sim.errors import InvalidValueError

if TYPE_CHECKING:
    from robot_sim.houses.house import House

T = TypeVar("T")

_PREFIX = "house:"


def resolve_house(scene: T) -> "T | House":
    """Return the house for a name like "house:7". Any other scene, or such a file, is unchanged."""
    if not isinstance(scene, str | os.PathLike):
        return scene
    name = os.fsdecode(scene)
    if not name.startswith(_PREFIX) or os.path.lexists(name):
        return scene
    seed = name.removeprefix(_PREFIX)
    if not (seed.isascii() and seed.isdigit() and len(seed) < 100):
        raise InvalidValueError(
            f"A house is named by a whole number from 0, as in 'house:7'; got {name!r}."
        )
    from robot_sim.houses.generation import make_house

    return make_house(int(seed))
