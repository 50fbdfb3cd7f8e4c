"""Keys from a window of our own, which shows the dashboard."""

import os
import threading
import time

from robot_sim.errors import UnavailableError, UnsupportedError
from robot_sim.teleop.bindings import Bindings
from robot_sim.teleop.dashboard import Dashboard
from robot_sim.teleop.devices.keyboard import Keyboard, key_name
from robot_sim.teleop.devices.sdl import pygame, settings
from robot_sim.teleop.feeds import Feeds, View
from robot_sim.teleop.key_controls import Keys
from robot_sim.teleop.readout import Readout

_TITLE = "robot_sim teleop"
_SIZE = (1188, 800)
_FRAME = 1 / 40  # s; under a tick at 30 Hz, so that none of those is skipped
_MESSAGE_SECONDS = 6.0
_INVISIBLE_DRIVERS = ("dummy", "offscreen")
_NAMES = {
    pygame.K_RETURN: "enter",
    pygame.K_KP_ENTER: "enter",
    pygame.K_BACKSPACE: "backspace",
    pygame.K_TAB: "tab",
    pygame.K_ESCAPE: "escape",
}
_only_window = threading.Lock()


class WindowKeyboard(Keyboard):
    def __init__(self) -> None:
        if pygame.display.get_surface() is not None or not _only_window.acquire(blocking=False):
            raise UnsupportedError(
                "pygame has one window per program, and it is open. Close it, or take the keys "
                "from the terminal."
            )
        self._display_was_on = pygame.display.get_init()
        try:
            _open_display()
            self._dashboard = Dashboard()
        except BaseException:
            self._close_display()
            raise
        self._feeds = Feeds()
        self._held: dict[int, str] = {}
        self._message, self._message_ends = "", 0.0
        self._frame_due = 0.0

    def read(self) -> Keys:
        keys = Keys()
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN and (name := _name_of(event)):
                self._held[event.scancode] = name
                keys.pressed.append(name)
            elif event.type == pygame.KEYUP:
                self._held.pop(event.scancode, None)
            elif event.type == pygame.WINDOWFOCUSLOST:
                self._held.clear()
                keys.lost_focus = True
            elif event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                keys.closed = True
        keys.held = set(self._held.values())
        return keys

    def present(self, view: View, bindings: Bindings) -> None:
        self._feeds.view = view

    def show(self, readout: Readout) -> None:
        now = time.monotonic()
        if now < self._frame_due:
            return
        self._frame_due = now + _FRAME
        message = self._message if now < self._message_ends else ""
        screen, has_focus = pygame.display.get_surface(), pygame.key.get_focused()
        self._dashboard.draw(screen, readout, self._feeds.latest(), message, has_focus)
        pygame.display.flip()

    def say(self, message: str) -> None:
        self._message, self._message_ends = message, time.monotonic() + _MESSAGE_SECONDS
        print(message, flush=True)

    def close(self) -> None:
        self._feeds.close()
        self._close_display()

    def _close_display(self) -> None:
        pygame.display.quit()
        if self._display_was_on:
            pygame.display.init()
        _only_window.release()


def _open_display() -> None:
    try:
        with settings():
            pygame.display.init()
        driver = pygame.display.get_driver()
        if driver in _INVISIBLE_DRIVERS:
            name = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
            raise UnavailableError(f"No window can open on the display {name}.")
        desktop = pygame.display.get_desktop_sizes()[0]
        size = min(_SIZE[0], desktop[0]), min(_SIZE[1], desktop[1] - 80)
        # X11 takes pixels directly. Through OpenGL they would cost a core where there is no GPU.
        with settings(**({"SDL_FRAMEBUFFER_ACCELERATION": "0"} if driver == "x11" else {})):
            pygame.display.set_caption(_TITLE)
            pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise UnavailableError(f"No window can open: {error}.") from None
    pygame.key.stop_text_input()  # or holding a letter would offer its accents


def _name_of(event: pygame.event.Event) -> str | None:
    if event.mod & (pygame.KMOD_ALT | pygame.KMOD_META):
        return None
    if event.key in _NAMES:
        return _NAMES[event.key]
    if 32 <= event.key < 127:
        character = chr(event.key)
    elif pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z:  # a layout without Latin letters
        character = chr(ord("a") + event.scancode - pygame.KSCAN_A)
    else:
        return None
    shift, ctrl = bool(event.mod & pygame.KMOD_SHIFT), bool(event.mod & pygame.KMOD_CTRL)
    return key_name(character, shift=shift, ctrl=ctrl)
