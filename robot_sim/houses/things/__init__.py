"""Small things that a robot can pick up."""

from robot_sim.houses.things.catalog import CATEGORIES, categories, colors_of, make_thing
from robot_sim.houses.things.design import COLORS
from robot_sim.houses.things.thing import Thing

__all__ = ["CATEGORIES", "COLORS", "Thing", "categories", "colors_of", "make_thing"]
