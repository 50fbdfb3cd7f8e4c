"""Furnished houses, each made from a seed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from robot_sim.houses.generation import make_house
    from robot_sim.houses.house import House

__all__ = ["House", "make_house"]


def __getattr__(name: str) -> object:
    """Every simulation looks into `scenes`, and most need none of the rest."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from robot_sim.houses import generation

    return getattr(generation, name)
