"""Where our models are, and where things that are slow to make are kept."""

import functools
import os
import sys
import tempfile
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# The wheel carries the folder inside the package; a checkout has it alongside.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


@functools.cache
def _throwaway_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="robot_sim-")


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
    return Path(_throwaway_folder().name)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file such that a reader, or a rival writer, sees all of it or none."""
    handle, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        os.chmod(scratch, 0o644)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)
