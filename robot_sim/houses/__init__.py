"""Furnished houses, each made from a seed."""

from typing import TYPE_CHECKING

from robot_sim.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from robot_sim.houses.generation import make_house
    from robot_sim.houses.house import House

__all__ = ["House", "make_house"]

# Every simulation imports `scenes`, and most need nothing else from this package.
__getattr__ = lazy_attributes(__name__, House="house", make_house="generation")
