"""A place to drive from that has more than keys, such as a page in a browser."""

from abc import abstractmethod

from robot_sim.teleop.devices.keyboard import Keyboard
from robot_sim.teleop.pad_controls import Pad
from robot_sim.teleop.request import Request


class Remote(Keyboard):
    """It stands in for the keyboard and the gamepad of this machine."""

    @abstractmethod
    def read_pad(self) -> Pad | None:
        """Return its gamepad as it was at the last `read`, or None if it has none."""

    @abstractmethod
    def read_pointer(self) -> Request:
        """Return what had been clicked by the last `read`: buttons, and points in pictures."""
