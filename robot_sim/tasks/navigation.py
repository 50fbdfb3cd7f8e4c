"""A module path of the first release, kept for the programs and datasets that name it."""

from robot_sim.tasks.studio.navigate import Navigate as Navigate
