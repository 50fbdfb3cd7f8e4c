"""Eyes and hands on a virtual screen."""

import ctypes
import ctypes.util
import re
import subprocess
import time

import numpy as np
from PIL import ImageGrab

from tests.support import eventually

PATIENCE = 60  # seconds; windows are drawn in software, at a low priority
COLOURS = {"red": (1, 0, 0), "green": (0, 1, 0), "blue": (0, 0, 1), "magenta": (1, 0, 1)}
GREEN_BOX = '<geom type="box" size=".05 .05 .05" rgba="0 1 0 1"/>'


def centre_of(image, colour):
    """Return the mean (x, y) of the pixels of a vivid colour, or None if there are hardly any."""
    lit = np.array(COLOURS[colour], bool)
    pixels = image.astype(np.int16)
    weakest, strongest_other = pixels[..., lit].min(-1), pixels[..., ~lit].max(-1)
    rows, columns = np.nonzero((weakest > 60) & (weakest > 2 * strongest_other))
    return (columns.mean(), rows.mean()) if len(rows) > 10 else None


def is_paused(sim):
    """Tell by trying a step, which a simulator in real time allows only while it is paused."""
    try:
        sim.step(0.01)
    except NotImplementedError:
        return False
    return True


class Window:
    """The window whose title matches a pattern, once it has appeared."""

    def __init__(self, display, title="^MuJoCo : "):
        self._display, self._title = display, title
        self.id = eventually(self._search, PATIENCE)

    def exists(self):
        return bool(self._search())

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._display, capture_output=True, text=True).stdout

    def image(self):
        shape = self.xdotool("getwindowgeometry", "--shell", self.id)
        box = {name: int(value) for name, value in (line.split("=") for line in shape.split())}
        corners = box["X"], box["Y"], box["X"] + box["WIDTH"], box["Y"] + box["HEIGHT"]
        return np.asarray(ImageGrab.grab(corners, xdisplay=self._display["DISPLAY"]))

    def shrink(self, width=400, height=300):
        """Make the window cheap to draw."""
        self.xdotool("windowsize", "--sync", self.id, width, height)
        return self

    def find(self, colour):
        """Wait for something of that colour, and return where it is."""
        return eventually(lambda: centre_of(self.image(), colour), PATIENCE)

    def press(self, key):
        self.xdotool("windowfocus", "--sync", self.id, "key", key)

    def point(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def drag_right(self, colour, until):
        """Select the body of that colour, and pull it to the right until `until()` is true."""

        def attempt():
            # A slow window can take a double click for two single ones, hence the attempts.
            x, y = self.find(colour)
            self.point(x, y)
            self.xdotool("windowfocus", self.id, "click", "--repeat", 2, "--delay", 1, 1)
            time.sleep(0.3)
            self.xdotool("keydown", "ctrl", "mousedown", 3)
            try:
                for step in range(1, 20):
                    time.sleep(0.1)
                    self.point(x + 5 * step, y)
                    if until():
                        return True
                return False
            finally:
                self.xdotool("mouseup", 3, "keyup", "ctrl")

        eventually(attempt, PATIENCE)

    def close(self):
        """Ask it to close, as a window manager does for a click on the cross."""
        x11 = ctypes.CDLL(ctypes.util.find_library("X11"))
        x11.XOpenDisplay.restype, x11.XInternAtom.restype = ctypes.c_void_p, ctypes.c_ulong
        server = ctypes.c_void_p(x11.XOpenDisplay(self._display["DISPLAY"].encode()))
        # An XClientMessageEvent, whose fields are each padded to a long.
        event = (ctypes.c_ulong * 24)()
        event[0], event[4], event[6] = 33, self.id, 32
        event[5] = x11.XInternAtom(server, b"WM_PROTOCOLS", False)
        event[7] = x11.XInternAtom(server, b"WM_DELETE_WINDOW", False)
        x11.XSendEvent(server, ctypes.c_ulong(self.id), False, ctypes.c_long(0), event)
        x11.XCloseDisplay(server)

    def _search(self):
        # xdotool's own search by name misses SDL's titles.
        for window in self.xdotool("search", "--onlyvisible", "--class", ".").split():
            if re.search(self._title, self.xdotool("getwindowname", window)):
                return int(window)
        return None
