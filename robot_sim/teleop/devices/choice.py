"""Choosing a source of keys that works here."""

import os
import sys
import threading
from typing import Literal

from robot_sim.errors import UnavailableError
from robot_sim.teleop.devices.keyboard import Keyboard
from robot_sim.teleop.devices.status_line import StatusLine
from robot_sim.teleop.devices.terminal import TerminalKeyboard
from robot_sim.viewer.config import has_display

KeySource = Literal["auto", "window", "terminal", "pynput"]


def open_keyboard(source: KeySource, owns_terminal: bool) -> Keyboard:
    if source in ("auto", "window"):
        try:
            return _open_window()
        except UnavailableError as error:
            if source == "window":
                raise UnavailableError(f"{error} Take the keys from the terminal.") from None
            if not os.isatty(0):
                raise UnavailableError(
                    f"{error} Standard input is no terminal either, so there are no keys to read. "
                    "Run this in a terminal; over SSH, with `ssh -t`."
                ) from None
    line = StatusLine(is_live=owns_terminal)
    if source == "pynput":
        from robot_sim.teleop.devices.global_keys import GlobalKeyboard

        return GlobalKeyboard(line)
    return TerminalKeyboard(line)


def _open_window() -> Keyboard:
    if sys.platform == "darwin":
        if "SSH_CONNECTION" in os.environ:
            raise UnavailableError("A window would open on the Mac's own screen.")
        if threading.current_thread() is not threading.main_thread():
            raise UnavailableError("On macOS a window needs run(), called on the main thread.")
    elif not has_display():
        raise UnavailableError("There is no display to open a window on.")
    from robot_sim.teleop.devices.window import WindowKeyboard

    return WindowKeyboard()
