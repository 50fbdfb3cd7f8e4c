"""Stopping on Ctrl-C, as Hello Robot's simulators do. Scripts with a bare `except:` need it."""

import signal
import threading
import weakref
from collections.abc import Callable
from types import FrameType

_watching: "weakref.WeakSet[threading.Event]" = weakref.WeakSet()


def watch(interrupted: threading.Event) -> None:
    """Have Ctrl-C set an event before it raises as usual, unless the program handles it itself."""
    interrupted.clear()
    _watching.add(interrupted)
    _swap(signal.default_int_handler, _on_interrupt)


def unwatch(interrupted: threading.Event) -> None:
    _watching.discard(interrupted)
    if not _watching:
        _swap(_on_interrupt, signal.default_int_handler)


def _on_interrupt(number: int, frame: FrameType | None) -> None:
    for interrupted in list(_watching):
        interrupted.set()
    signal.default_int_handler(number, frame)


def _swap(old: Callable[..., object], new: Callable[..., object]) -> None:
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGINT) is old:
        signal.signal(signal.SIGINT, new)
