"""Furnished houses, each made from a seed."""

from robot_sim.houses.house import House, make_house

__all__ = ["House", "make_house"]
