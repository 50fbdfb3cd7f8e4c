"""The folders of our models, of the cache and of temporary files."""

import os
import stat
import sys
import tempfile
from pathlib import Path
from typing import IO

from robot_sim.errors import UnavailableError

# `import robot_sim` comes here first, before any module that needs fcntl or Unix sockets.
if sys.platform == "win32":
    raise UnavailableError(
        "robot_sim runs on Linux and macOS, since it needs Unix sockets and file locks. "
        "On Windows, install it inside WSL 2: run `wsl --install`."
    )

_PACKAGE = Path(__file__).resolve().parents[1]

# The wheel carries the folder inside the package; a checkout has it alongside.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
DEFAULT_SCENE = MODELS / "room.xml"


def private_temporary_folder() -> Path:
    """Return a temporary folder that all of this user's processes share, and nobody else."""
    # Not XDG_RUNTIME_DIR: it is unset under cron and sudo, and removed at the last logout.
    try:
        folder = Path(tempfile.gettempdir()) / f"robot_sim-{os.geteuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise UnavailableError(
            f"robot_sim needs a temporary folder ({error}). Set TMPDIR to one that is writable."
        ) from None
    info = folder.lstat()
    if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.geteuid() or info.st_mode & 0o077:
        raise UnavailableError(
            f"{folder} holds simulators' keys, but is not a private folder of yours. "
            "Remove it, or set TMPDIR to another place."
        )
    return folder


def cache_folder() -> Path:
    """Return the user's cache folder, or a temporary one if that cannot be written."""
    try:
        usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        folder = Path(os.environ.get("XDG_CACHE_HOME") or usual).expanduser() / "robot_sim"
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        pass
    # Not one for each process: a simulator ends without the clean-up that would remove it.
    (folder := private_temporary_folder() / "cache").mkdir(exist_ok=True)
    return folder


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a reader or a concurrent writer sees all of it or none."""
    handle, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        os.chmod(scratch, 0o644)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def nameless_file() -> IO[bytes]:
    """Return a new file to map, which disappears with the last process that uses it."""
    # Unlike /dev/shm, a memfd is not held to a container's 64 MB.
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("robot_sim"), "r+b")
    return tempfile.TemporaryFile()
