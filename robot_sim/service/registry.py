"""Where shared simulators are found by name: one private file each, holding address and key.

The serving process keeps its file locked, so a file that nobody has locked is stale.
"""

import fcntl
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from robot_sim.core.paths import private_temporary_folder
from robot_sim.errors import InvalidValueError, NotRunningError, SimulatorTimeoutError
from robot_sim.service.sockets import Endpoint, parse_host_port

_NAME = re.compile(r"\w[\w.-]{0,63}")
_MAX_START = 180.0  # seconds; it may have to compile the renderer


def entry_path(name: str) -> Path:
    """Return the file of the simulator called `name`."""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidValueError(
            f"A simulator's name is up to 64 letters, digits, '_', '.' or '-'; got {name!r}."
        )
    return private_temporary_folder() / f"{name}.json"


@contextmanager
def claim(name: str) -> Iterator[Callable[[Endpoint], None]]:
    """Reserve a name, and yield the function that publishes an endpoint under it."""
    path = entry_path(name)
    with _folder_locked():
        file = open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "w")  # noqa: SIM115
        if not _try_lock(file):
            file.close()
            raise InvalidValueError(
                f"A simulator called {name!r} is running. Connect to it, or choose another name."
            )
        file.truncate()

    def publish(endpoint: Endpoint) -> None:
        with _folder_locked():
            json.dump({"address": endpoint.address, "key": endpoint.key.hex()}, file)
            file.flush()

    with file:
        try:
            yield publish
        finally:
            path.unlink(missing_ok=True)


def look_up(name: str, key_file: str | os.PathLike[str] | None = None) -> Endpoint:
    """Return the endpoint of a name, or of "host:port" with a copy of the simulator's file."""
    if isinstance(name, str) and ":" in name:
        if key_file is None:
            raise InvalidValueError(
                f"Connecting to {name} needs a key file: a copy of the file that "
                "`robot-sim serve` names when it starts."
            )
        return Endpoint(parse_host_port(name), _read(Path(key_file).expanduser()).key)
    path = entry_path(name)
    give_up = time.monotonic() + _MAX_START
    while (endpoint := _published(name, path)) is None:
        if time.monotonic() > give_up:
            raise SimulatorTimeoutError(f"The simulator {name!r} is stuck starting. Restart it.")
        time.sleep(0.05)  # it is starting, and its entry goes if it fails or dies
    return endpoint


def _published(name: str, path: Path) -> Endpoint | None:
    with _folder_locked():
        running = [each.stem for each in sorted(path.parent.glob("*.json")) if _keep_if_live(each)]
        if name not in running:
            others = f" Running: {', '.join(running)}." if running else ""
            raise NotRunningError(
                f"No simulator is called {name!r}. Run `robot-sim serve --name {name}`.{others}"
            )
        return _read(path) if path.stat().st_size else None


def _read(path: Path) -> Endpoint:
    try:
        with path.open("rb") as file:
            entry = json.loads(file.read(65536))  # from bytes, it detects BOMs and UTF-16
        return Endpoint(entry["address"], bytes.fromhex(entry["key"]))
    except OSError as error:
        raise InvalidValueError(f"Cannot read the key file {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InvalidValueError(
            f"{path} is not a key file. Copy the one that `robot-sim serve` names, whole."
        ) from None


def _keep_if_live(path: Path) -> bool:
    try:
        with path.open() as file:
            if not _try_lock(file):
                return True
            path.unlink()
    except FileNotFoundError:
        pass
    return False


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _folder_locked() -> Iterator[None]:
    """Keep a clean-up from taking a file that is just being claimed."""
    descriptor = os.open(private_temporary_folder(), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
