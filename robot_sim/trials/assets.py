"""The files that a job's models share, each stored once under the digest of its content."""

import hashlib
import time
from pathlib import Path

from robot_sim.core.paths import write_atomically
from robot_sim.errors import ModelError

# A file that is younger may change again without its timestamp showing it.
_SETTLED_SECONDS = 3.0

_names: dict[tuple[object, ...], str] = {}


def store(source: Path, folder: Path) -> Path:
    """Return the path in `folder` of a copy of `source`."""
    try:
        info = source.stat()
        version = (source, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
        if version in _names and _is_whole(folder / _names[version], info.st_size):
            return folder / _names[version]
        content = source.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {error.strerror}.") from None
    # MuJoCo tells a file's format by its suffix.
    target = folder / (hashlib.sha256(content).hexdigest()[:32] + source.suffix.lower())
    if not _is_whole(target, len(content)):
        folder.mkdir(exist_ok=True)
        write_atomically(target, content)
    if time.time() - info.st_ctime > _SETTLED_SECONDS:
        _names[version] = target.name
    return target


def _is_whole(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size
