"""The disk cache of converted meshes and translated models, keyed by their sources' content."""

import contextlib
import functools
import hashlib
import json
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from robot_sim.core.paths import cache_folder, write_atomically
from robot_sim.errors import ModelError, UnavailableError

T = TypeVar("T")
Probe = Callable[[str], Any]

_SETTLED_NS = 2_000_000_000  # a younger file may change again without its dates showing it


def until_changed(read: Callable[[str], T]) -> Callable[[str | Path], T]:
    """Cache the result of a function that reads a file, until that file changes."""
    known = functools.lru_cache(4096)(lambda file, *_: read(file))

    def recall(file: str | Path) -> T:
        info = os.stat(file)
        if time.time_ns() - info.st_ctime_ns < _SETTLED_NS:
            return read(str(file))
        return known(str(file), info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)

    return recall


@until_changed
def _sha256(file: str) -> str:
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(file: str | Path | None) -> str | None:
    """Return a hash of a file's content, or None if there is no such file."""
    try:
        return _sha256(file) if file and os.path.isfile(file) else None
    except OSError as error:
        raise ModelError(f"Cannot read {file}: {error.strerror}.") from None


@functools.cache
def code_version(module_file: str) -> list[str | None]:
    """Return the hashes of the source files in a module's folder, for use in a cache key."""
    return [digest_of(file) for file in sorted(Path(module_file).parent.glob("*.py"))]


class Cache:
    """The folder of the cache. Making a value may `store` files there and `observe` others."""

    def __init__(self) -> None:
        self.folder = cache_folder() / "models"
        self._observed: list[tuple[str, str]] = []

    def remembered(self, key: object, make: Callable[[], T], **probes: Probe) -> T:
        """Return the cached result of `make` for this key, unless a dependency has changed.

        The key and the value have JSON's types. Each of `probes` reads one kind of dependency.
        """
        text = json.dumps([str(self.folder), key])
        record = f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.json"
        look: Mapping[str, Probe] = probes | {"stored": _size_of}
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):  # none, or damaged
            value: T
            value, observations = json.loads((self.folder / record).read_bytes())
            if all(look[kind](name) == result for kind, name, result in observations):
                return value
        outer, self._observed = self._observed, []
        try:
            value = make()
            observations = [(*each, look[each[0]](each[1])) for each in set(self._observed)]
        finally:
            self._observed = outer
        self._write(record, json.dumps([value, observations]).encode())
        return value

    def observe(self, kind: str, name: str) -> None:
        """Note that the value being made depends on what the probe `kind` gives for `name`."""
        self._observed.append((kind, name))

    def store(self, content: bytes, suffix: str) -> str:
        """Return the path of a file with this content."""
        name = hashlib.sha256(content).hexdigest()[:32] + suffix
        if _size_of(path := str(self.folder / name)) != len(content):
            self._write(name, content)
        self.observe("stored", path)
        return path

    def _write(self, name: str, content: bytes) -> None:
        try:
            self.folder.mkdir(exist_ok=True)
            write_atomically(self.folder / name, content)
        except OSError as error:
            raise UnavailableError(
                f"Converted models cannot be kept in {self.folder}: {error.strerror}. Make room "
                "there, or set XDG_CACHE_HOME."
            ) from None


def _size_of(file: str) -> int | None:
    try:
        return os.path.getsize(file)
    except OSError:
        return None
