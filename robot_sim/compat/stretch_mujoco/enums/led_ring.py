"""How Stretch 4's LED ring can shine."""

from robot_sim.robots.stretch.led_ring import LedRingAnimation

__all__ = ["LedRingAnimation"]
