"""Procedural materials. A few dozen images serve every house, and each material tints one."""

from robot_sim.houses.textures.kinds import KINDS
from robot_sim.houses.textures.materials import add_material

__all__ = ["KINDS", "add_material"]
