"""Locking an output folder, and recognising the files that an operating system leaves in it."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from robot_sim.errors import RobotSimError

_LITTER = {
    *("desktop.ini", "thumbs.db", "$recycle.bin", "system volume information"),
    *("__macosx", "icon\r", "lost+found", "@eadir"),
}

_held: set[IO[str]] = set()


def is_litter(path: Path) -> bool:
    """Tell whether this is a hidden file, or one that a file system or its browser leaves."""
    return path.name.startswith(".") or path.name.lower() in _LITTER


@contextlib.contextmanager
def folder_lock(path: Path, busy: RobotSimError) -> Iterator[None]:
    """Hold the lock file at `path`, or raise `busy`. It never outlives the process."""
    owner = os.getpid()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        _held.add(file)
        try:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise busy from None
            yield
        finally:
            _held.discard(file)
            if os.getpid() == owner:  # a child that was forked just now may still have the file
                fcntl.flock(file, fcntl.LOCK_UN)


def _close_inherited_locks() -> None:
    """A lock lasts while any copy of its file is open, so a forked child must close its copies."""
    while _held:
        _held.pop().close()


os.register_at_fork(after_in_child=_close_inherited_locks)
