"""What a bin of Stretch 4's line sensors can say."""

from robot_sim.robots.stretch.enums import LineSensorCode

__all__ = ["LineSensorCode"]
