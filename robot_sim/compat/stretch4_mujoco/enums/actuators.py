"""What Stretch can move."""

from robot_sim.robots.stretch.actuators import Actuators

__all__ = ["Actuators"]
