"""Messages on standard output, above one line that is kept up to date."""

import shutil
import sys
import time

from robot_sim.teleop.readout import Readout, status_line

_CLEAR = "\r\x1b[K"
_REFRESH = 0.1  # s; gentle on a slow link


class StatusLine:
    def __init__(self, *, is_live: bool) -> None:
        """Unless `is_live`, the line holds only a prompt, and leaves other output undisturbed."""
        self._is_live = is_live
        self._text = ""
        self._due = 0.0

    def show(self, readout: Readout) -> None:
        if time.monotonic() < self._due or not sys.stdout.isatty():
            return
        self._due = time.monotonic() + _REFRESH
        live = "; ".join(readout.robot.alerts) or status_line(readout.robot)
        live = f"{readout.name}: {live}" if readout.name else live
        room = shutil.get_terminal_size().columns - 1
        self._replace(readout.prompt[-room:] if readout.prompt else live[:room] * self._is_live)

    def say(self, message: str) -> None:
        self.clear()
        print(message, flush=True)

    def clear(self) -> None:
        self._replace("")

    def _replace(self, text: str) -> None:
        if text != self._text:
            self._text = text
            print(_CLEAR + text, end="", flush=True)
