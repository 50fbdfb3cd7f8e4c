"""A module path of the first release, kept for the programs and datasets that name it."""

from robot_sim.tasks.studio.pick_cube import PickCube as PickCube
from robot_sim.tasks.studio.place_in_bowl import PlaceInBowl as PlaceInBowl
