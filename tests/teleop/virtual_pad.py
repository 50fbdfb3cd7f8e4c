"""A gamepad that exists only inside SDL.

As a script, it runs another script with one plugged in, and takes lines such as "lefty -1".
"""

import ctypes
import runpy
import sys
import threading

from robot_sim.teleop.devices.sdl import pygame, settings

AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")
BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "leftstick", "rightstick"),
    *("leftshoulder", "rightshoulder", "dpup", "dpdown", "dpleft", "dpright"),
)
# SDL remembers a mapping by the kind of device.
GAME_CONTROLLER, ARCADE_STICK, FLIGHT_STICK = 1, 3, 4

# A library's symbols include those of the SDL that it is linked to. This way of calling keeps the
# GIL, as pygame's own calls do.
sdl = ctypes.PyDLL(pygame.joystick.__file__)
sdl.SDL_JoystickOpen.restype = ctypes.c_void_p


class VirtualPad:
    def __init__(self, axes=AXES, buttons=BUTTONS, kind=GAME_CONTROLLER, **pushed):
        with settings():
            pygame.joystick.init()
        self._axes, self._buttons = axes, buttons
        self._index = sdl.SDL_JoystickAttachVirtual(kind, len(axes), len(buttons), 0)
        self._handle = ctypes.c_void_p(sdl.SDL_JoystickOpen(self._index))
        self.set(**dict.fromkeys(axes, 0) | pushed)

    def set(self, **values):
        """Sticks run from -1 to 1, rightwards and downwards; triggers and buttons from 0 to 1."""
        for name, value in values.items():
            if name in self._buttons:
                sdl.SDL_JoystickSetVirtualButton(self._handle, self._buttons.index(name), value)
            else:
                raw = round(32767 * (2 * value - 1 if "trigger" in name else value))
                sdl.SDL_JoystickSetVirtualAxis(self._handle, self._axes.index(name), raw)

    def map(self, mapping):
        guid = pygame.joystick.Joystick(self._index).get_guid()
        assert sdl.SDL_GameControllerAddMapping(f"{guid},Other brand,{mapping}".encode()) >= 0

    def unplug(self):
        if self._handle is not None:
            sdl.SDL_JoystickDetachVirtual(self._index)
            sdl.SDL_JoystickClose(self._handle)
            self._handle = None

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.unplug()


def _obey(pad):
    for line in sys.stdin:
        name, value = line.split()
        pad.set(**{name: int(value)})


if __name__ == "__main__":
    threading.Thread(target=_obey, args=(VirtualPad(),), daemon=True).start()
    del sys.argv[0]
    if sys.argv[0] == "-m":
        del sys.argv[0]
        runpy.run_module(sys.argv[0], run_name="__main__")
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")
