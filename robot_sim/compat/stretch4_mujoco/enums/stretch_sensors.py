"""Stretch's sensors other than cameras."""

from robot_sim.robots.stretch.enums import StretchSensors

__all__ = ["StretchSensors"]
