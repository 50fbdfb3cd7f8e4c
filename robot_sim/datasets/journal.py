"""The journal file of the episode that is being recorded, which survives a crash."""

import contextlib
import secrets
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robot_sim.datasets.episode import FORMAT, UNREADABLE, damaged, require_known_format
from robot_sim.errors import DatasetError, RobotSimError, SimulatorTimeoutError
from robot_sim.simulation.connection import Connection
from robot_sim.simulation.journal import entries_in, pack_entry
from robot_sim.simulation.logbook import Log, log_from

_POLL_SECONDS = 0.2


class Journal:
    """The simulator appends to the file if it can access it. Otherwise we fetch and append."""

    def __init__(self, connection: Connection, path: Path, header: dict[str, Any]) -> None:
        self.connection, self.path, self._name = connection, path, secrets.token_hex(16)
        self._head = pack_entry({"log": self._name, "format": FORMAT, **header})
        self._fetched, self._written = bytearray(), 0
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._is_shared = False
        self.has_ended = False
        """Whether the simulator has handed over all of it."""

    def begin(self, fps: int, robot: str, sensors: Sequence[str]) -> None:
        try:
            self.path.write_bytes(self._head)
        except OSError as error:
            raise DatasetError(
                f"Cannot write {self.path}: {error.strerror}. Fix that, and start again."
            ) from None
        try:
            arguments = fps, robot, sensors, self._name, str(self.path)
            self._is_shared = self.connection.call("open_log", *arguments)
        except BaseException:
            self.path.unlink()
            raise
        if not self._is_shared:
            ours = weakref.ref(self), self._stopped
            threading.Thread(None, _poll, "robot_sim journal", ours, daemon=True).start()

    def end(self) -> tuple[Log | None, RobotSimError | None]:
        """Return what was logged, and why its end may be missing, if so. It may be repeated."""
        try:
            self.fetch(end=True)
        except RobotSimError as error:
            if self._is_shared:
                return read_journal(self.path)[1], None
            return log_from(entries_in(bytes(self._fetched))), error
        return log_from(entries_in(bytes(self._fetched))), None

    def leave(self) -> None:
        """Stop following the simulator, and leave the journal for the next recorder."""
        self._stopped.set()

    def forget(self, *, tell_simulator: bool = True) -> None:
        self.leave()
        self.path.unlink(missing_ok=True)
        if tell_simulator:
            with contextlib.suppress(RobotSimError):
                self.connection.call("drop_log", self._name)

    def fetch(self, *, end: bool = False) -> None:
        with self._lock:
            if not self.has_ended:
                self._fetched += self.connection.call(
                    "read_log", self._name, len(self._fetched), end
                )
                self.has_ended = end
            if self._is_shared or self._stopped.is_set():
                return
            # After a full disk, the next round writes the same again. `keep` needs no journal.
            with contextlib.suppress(OSError):
                with self.path.open("r+b") as file:
                    file.seek(len(self._head) + self._written)
                    file.write(self._fetched[self._written :])
                self._written = len(self._fetched)


def _poll(journal: "weakref.ref[Journal]", stopped: threading.Event) -> None:
    """Fetch regularly. The weak reference lets this end with a recorder that was never closed."""
    with contextlib.suppress(RobotSimError):
        while not stopped.wait(_POLL_SECONDS) and (alive := journal()):
            with contextlib.suppress(SimulatorTimeoutError):
                alive.fetch()
            del alive


def read_journal(path: Path) -> tuple[dict[str, Any], Log | None]:
    """Return the recorder's header, and as much of the log as is complete."""
    try:
        entries = entries_in(path.read_bytes())
        if not isinstance(header := next(entries, None), dict):
            return {}, None
        require_known_format(header, path)
        return header, log_from(entries)
    except DatasetError:
        raise
    except UNREADABLE as error:
        raise damaged(path, error) from None
