"""Keys from pynput, whichever window has the focus."""

import importlib
import os
import queue
import signal
import sys
from typing import Any

from robot_sim.errors import UnavailableError
from robot_sim.teleop.devices.keyboard import SHIFTED_DIGITS, Keyboard, key_name
from robot_sim.teleop.devices.status_line import StatusLine
from robot_sim.teleop.key_controls import Keys
from robot_sim.teleop.readout import Readout

_NAMES = {name: name for name in ("space", "tab", "enter", "backspace")} | {"esc": "escape"}


class GlobalKeyboard(Keyboard):
    """While the keys are on, no window gets them: MuJoCo's viewer has a shortcut on each letter."""

    def __init__(self, line: StatusLine) -> None:
        self._pynput = _import_pynput()
        self._line = line
        self._held: set[str] = set()
        self._modifiers: set[str] = set()
        self._listen(exclusively=True)
        line.say("Keys go to the robot alone. Ctrl+( gives them back, and Ctrl+) takes them again.")

    def read(self) -> Keys:
        keys = Keys(closed=not self._listener.is_alive())
        while not self._events.empty():
            key, is_press = self._events.get()
            special, character = getattr(key, "name", ""), getattr(key, "char", None)
            if special.startswith(("ctrl", "alt", "cmd")):
                (self._modifiers.add if is_press else self._modifiers.discard)(special)
            elif name := _NAMES.get(special) or character:
                self._note(name.lower(), is_press, keys)
        keys.held = set(self._held)
        return keys

    def show(self, readout: Readout) -> None:
        if readout.keys_are_on != self._is_exclusive:
            self._stop_listening()
            self._listen(exclusively=readout.keys_are_on)
        self._line.show(readout)

    def say(self, message: str) -> None:
        self._line.say(message)

    def close(self) -> None:
        self._stop_listening()
        self._line.clear()

    def _note(self, key: str, is_press: bool, keys: Keys) -> None:
        ctrl = any(name.startswith("ctrl") for name in self._modifiers)
        if not is_press:
            self._held.discard(key)
        elif ctrl and key == "c" and self._is_exclusive:
            os.kill(os.getpid(), signal.SIGINT)  # the terminal cannot hear it
        elif ctrl:
            keys.pressed.extend(filter(None, [key_name(key, shift=False, ctrl=True)]))
        # Without Ctrl, a bracket typed into another program would turn the keys on.
        elif not (self._modifiers or key in SHIFTED_DIGITS.values() or key in self._held):
            self._held.add(key)
            keys.pressed.append(key)

    def _listen(self, *, exclusively: bool) -> None:
        events: queue.SimpleQueue[tuple[Any, bool]] = queue.SimpleQueue()
        self._events, self._is_exclusive = events, exclusively
        self._held.clear()
        self._modifiers.clear()  # their releases may fall between two listeners
        self._listener = self._pynput.Listener(
            on_press=lambda key: events.put((key, True)),
            on_release=lambda key: events.put((key, False)),
            suppress=exclusively,
        )
        self._listener.start()
        self._listener.wait()

    def _stop_listening(self) -> None:
        if not self._listener.is_alive():
            return
        self._listener.stop()
        if sys.platform == "linux":
            # On X11 it keeps hold of the keyboard until one more key comes.
            self._pynput.Controller().tap(self._pynput.Key.shift_r)
        self._listener.join(1)


def _import_pynput() -> Any:
    if os.environ.get("WAYLAND_DISPLAY"):
        raise UnavailableError(
            "Wayland hides the keyboard from pynput. Take the keys from the window or terminal."
        )
    try:
        return importlib.import_module("pynput.keyboard")
    except ModuleNotFoundError:
        raise UnavailableError(
            "pynput is not installed. It is in an extra: pip install 'robot_sim[teleop]'."
        ) from None
    except ImportError:
        raise UnavailableError(
            "pynput cannot reach a display. Take the keys from the terminal."
        ) from None
