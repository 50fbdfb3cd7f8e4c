"""What all sources of keys have in common."""

from abc import ABC, abstractmethod

from robot_sim.teleop.bindings import Bindings
from robot_sim.teleop.feeds import View
from robot_sim.teleop.key_controls import Keys
from robot_sim.teleop.readout import Readout, key_map

SHIFTED_DIGITS = {"0": ")", "9": "(", "2": "@", "1": "!"}


class Keyboard(ABC):
    """A source of keys, and the place where the person who presses them is looking."""

    @abstractmethod
    def read(self) -> Keys:
        """Return what has happened since the last call, without waiting."""

    def present(self, view: View, bindings: Bindings) -> None:
        """Show which robot the keys now drive, and how."""
        self.say(key_map(bindings))

    @abstractmethod
    def show(self, readout: Readout) -> None: ...

    @abstractmethod
    def say(self, message: str) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


def key_name(key: str, *, shift: bool, ctrl: bool) -> str | None:
    """Return the name in the bindings of a key pressed with modifiers; None for a shortcut."""
    if key in SHIFTED_DIGITS and (shift or ctrl):
        return SHIFTED_DIGITS[key]
    if key in SHIFTED_DIGITS.values():
        return key
    return None if ctrl else {" ": "space"}.get(key, key.lower())
