"""Furnished houses, each made from a seed."""

from robot_sim.houses.generation import make_house
from robot_sim.houses.house import House

__all__ = ["House", "make_house"]
