"""Real screens, terminals and programs to test with."""

import contextlib
import os
import pty
import select
import subprocess
import sys
import termios
import threading
import time

import numpy as np
from PIL import ImageGrab

from tests.support import eventually

ROBOT_SIM = (sys.executable, "-m", "robot_sim")
TELEOP = "robot_sim teleop"
STARTING = 120  # s; the renderer may have to compile first


def without_display():
    return {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}


class Program:
    """A process whose output is collected as it comes."""

    def __init__(self, *command, env, stdin=subprocess.DEVNULL):
        self.process = subprocess.Popen(
            command, env=env, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self._collect_from(self.process.stdout.fileno())

    def _collect_from(self, descriptor):
        self._bytes = bytearray()
        self._closing = False

        def collect():
            with contextlib.suppress(OSError):
                while not self._closing:
                    if select.select([descriptor], [], [], 0.05)[0]:
                        if not (chunk := os.read(descriptor, 65536)):
                            return
                        self._bytes += chunk

        self._collector = threading.Thread(target=collect, daemon=True)
        self._collector.start()

    @property
    def output(self):
        return bytes(self._bytes).decode(errors="replace")

    def says(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, STARTING)
        eventually(lambda: text in self.output, 5)

    def tell(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def exit_code(self):
        code = self.process.wait(STARTING)
        self._collector.join(5 if self.process.stdout else 0.2)
        return code

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.process.kill()
        self._closing = True
        self._collector.join()
        self.process.__exit__(None, None, None)
        print(self.output)  # pytest shows it if the test has failed


class Terminal(Program):
    """A program in the foreground of a pseudo-terminal, with no display, as over SSH."""

    _LOGIN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"

    def __init__(self, *command):
        self._keyboard, self._tty = pty.openpty()
        self.first_mode = self.mode()
        self.process = subprocess.Popen(
            [sys.executable, "-c", self._LOGIN, *command], env=without_display(), stdin=self._tty
        )
        self._collect_from(self._keyboard)

    def mode(self):
        return termios.tcgetattr(self._keyboard)

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def repeat(self, key, until):
        """Type a key over and over, as holding it does."""
        eventually(lambda: self.type(key) or until())

    def __exit__(self, *exc_info):
        super().__exit__(*exc_info)
        os.close(self._keyboard)
        os.close(self._tty)


class Screen:
    def __init__(self, environment):
        self.environment = environment

    def xdotool(self, *words):
        done = subprocess.run(
            ["xdotool", *words], env=self.environment, capture_output=True, text=True, timeout=30
        )
        return done.stdout.strip()

    def windows(self, title):
        # A search by name misses SDL's titles, and OpenCV's windows may have no class.
        search = ("--class", "robot-sim") if title == TELEOP else ("--name", f"^{title}$")
        return self.xdotool("search", "--onlyvisible", *search).split()

    def focus(self, title):
        window = eventually(lambda: self.windows(title), STARTING)[0]
        if title != TELEOP:
            # With no window manager, one in ten of OpenCV's windows stays blank until mapped anew.
            time.sleep(0.2)
            self.xdotool("windowunmap", "--sync", window, "windowmap", "--sync", window)
        self.xdotool("windowfocus", "--sync", window)
        return window

    def close(self, window):
        """Ask a window to close, as a window manager's button does."""
        from Xlib import display, protocol

        with contextlib.closing(display.Display(self.environment["DISPLAY"])) as server:
            target = server.create_resource_object("window", int(window))
            request = protocol.event.ClientMessage(
                window=target,
                client_type=server.intern_atom("WM_PROTOCOLS"),
                data=(32, [server.intern_atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]),
            )
            target.send_event(request)
            server.sync()

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.environment["DISPLAY"]), dtype=int)

    def count(self, color, tolerance=0):
        return int((np.abs(self.pixels() - color).max(axis=2) <= tolerance).sum())


def is_reversing(sim):
    return sim.pull_status().base.x_vel < -0.05


def comes_to_rest(sim):
    """Wait until nothing moves, and make sure that no wall or joint limit is the reason."""
    assert sim.wait_command(10)
    status = sim.pull_status()
    assert status.guarded_events == 0
    assert 0.01 < status.lift.pos < 1.19


def stays_at_rest(sim, seconds=0.4):
    before, end = sim.get_ee_pose(), sim.pull_status().time + seconds
    eventually(lambda: sim.pull_status().time > end)
    assert np.abs(sim.get_ee_pose() - before).max() < 0.003
