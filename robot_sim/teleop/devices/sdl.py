"""pygame, loaded so that it leaves the host program's output, signals and environment alone."""

import contextlib
import os
import threading
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

_SETTINGS = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1",  # the person may be looking at the viewer
    "SDL_VIDEO_ALLOW_SCREENSAVER": "1",
    "SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR": "0",
    "SDL_VIDEO_X11_WMCLASS": "robot-sim",
}
_lock = threading.RLock()


@contextlib.contextmanager
def settings(**more: str) -> Iterator[None]:
    """Have SDL see our settings while a part of it starts. The user's own take precedence."""
    with _lock:
        added = {name: v for name, v in (_SETTINGS | more).items() if name not in os.environ}
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]


with settings(), warnings.catch_warnings():
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    import pygame

    if not TYPE_CHECKING and getattr(pygame, "IS_CE", False):
        # pygame-ce's newer module cannot poll a pad without a window's event loop.
        from pygame._sdl2 import controller_old as controller
    else:
        from pygame._sdl2 import controller

__all__ = ["controller", "pygame", "settings"]
