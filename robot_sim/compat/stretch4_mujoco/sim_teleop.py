"""Driving a running simulator by hand."""

from robot_sim.teleop import GamepadTeleop, KeyboardTeleop

__all__ = ["GamepadTeleop", "KeyboardTeleop"]
