"""Keys from the terminal on standard input."""

import contextlib
import os
import select
import signal
import subprocess
import termios
import time
from pathlib import Path
from typing import Any

from robot_sim.core.processes import spawn
from robot_sim.errors import UnavailableError
from robot_sim.teleop.devices import escapes
from robot_sim.teleop.devices.keyboard import Keyboard
from robot_sim.teleop.devices.status_line import StatusLine
from robot_sim.teleop.key_controls import Keys
from robot_sim.teleop.readout import Readout

_STDIN = 0
_INPUT_FLAGS, _LOCAL_FLAGS, _CHARACTERS = 0, 3, 6


class TerminalKeyboard(Keyboard):
    def __init__(self, line: StatusLine) -> None:
        if not os.isatty(_STDIN):
            raise UnavailableError(
                "Standard input is not a terminal, so there are no keys to read. Run this in a "
                "terminal; over SSH, with `ssh -t`."
            )
        self._line = line
        self._decoder = escapes.KeyDecoder()
        self._screen = next(fd for fd in (1, 2, _STDIN) if os.isatty(fd))
        self._before = termios.tcgetattr(_STDIN)
        mode = termios.tcgetattr(_STDIN)
        mode[_LOCAL_FLAGS] &= ~(termios.ECHO | termios.ICANON)
        mode[_INPUT_FLAGS] &= ~termios.IXON  # Ctrl-S, a slip of the finger, would freeze us
        characters = mode[_CHARACTERS]
        characters[termios.VMIN], characters[termios.VTIME] = 1, 0
        # Ctrl-Z would put us to sleep, and leave the robot moving.
        characters[termios.VSUSP] = os.fpathconf(_STDIN, "PC_VDISABLE")
        self._guard = _start_guard(self._screen, self._before, mode)
        termios.tcsetattr(_STDIN, termios.TCSAFLUSH, mode)
        os.write(self._screen, escapes.ENABLE)

    def read(self) -> Keys:
        data = b""
        if select.select([_STDIN], [], [], 0)[0]:
            with contextlib.suppress(OSError):
                data = os.read(_STDIN, 4096)
            if not data:
                return Keys(closed=True)
        keys = self._decoder.decode(data, time.monotonic())
        if self._decoder.was_interrupted:
            os.kill(os.getpid(), signal.SIGINT)
        return keys

    def show(self, readout: Readout) -> None:
        with contextlib.suppress(OSError):  # it has hung up, as the next `read` will find
            self._line.show(readout)

    def say(self, message: str) -> None:
        self._line.say(message)

    def close(self) -> None:
        with contextlib.suppress(OSError, termios.error):
            termios.tcsetattr(_STDIN, termios.TCSANOW, self._before)
            os.write(self._screen, escapes.DISABLE)
            self._line.clear()
            termios.tcflush(_STDIN, termios.TCIFLUSH)  # keeps driving keys from the shell
        self._guard.kill()
        self._guard.communicate()


def _start_guard(
    screen: int, before: list[object], during: list[object]
) -> "subprocess.Popen[bytes]":
    """Start a process that restores the terminal if this one is killed.

    A signal handler would take the host program's place, and could not catch SIGKILL.
    """
    script = Path(__file__).with_name("terminal_guard.py")
    settings = repr((before, during[_LOCAL_FLAGS], escapes.DISABLE))
    streams: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": screen,
        "stderr": subprocess.DEVNULL,
    }
    return spawn("-I", "-S", script, settings, start_new_session=True, **streams)[0]
