"""Driving robots by hand. Importing this loads no window or input library."""

from robot_sim.teleop.teleops import GamepadTeleop, KeyboardTeleop

__all__ = ["GamepadTeleop", "KeyboardTeleop"]
