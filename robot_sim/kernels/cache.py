"""The names under which numba caches kernels, and whether it has done so."""

import functools
import hashlib
import importlib.metadata
import os
import sys
from pathlib import Path

import mujoco

SUFFIX = ".kernel"


@functools.cache
def fingerprint(folder: Path) -> str:
    """Return a suffix for the names of a folder's entry points, which changes with any file in it.

    numba only watches the file of the function that it caches, not those of the functions it
    calls, but it does file each function under its name. The suffix also changes with the version
    of numba, and with that of MuJoCo, whose enums and layouts are frozen into a kernel.
    """
    versions = mujoco.__version__, importlib.metadata.version("numba")
    digest = hashlib.sha256(repr(versions).encode())
    for source in sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def is_cached(source: Path, name: str) -> bool:
    """Tell, without importing numba, whether the entry point `name` of a file is compiled."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    pattern = f"{source.stem}.{name}_{fingerprint(source.parent)}-*.{python}*{SUFFIX}"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return any(Path(chosen).glob(f"*/{pattern}"))
    if any((source.parent / "__pycache__").glob(pattern)):
        return True
    return any(_user_cache().glob(f"*/{pattern}"))


def _user_cache() -> Path:
    """Return the folder that numba falls back on when the package is read-only."""
    if sys.platform == "darwin":
        folder = "~/Library/Caches/numba"
    elif sys.platform == "win32":
        folder = "~/AppData/Local/numba/Cache"
    else:
        folder = os.environ.get("XDG_CACHE_HOME", "~/.cache") + "/numba"
    return Path(os.path.expanduser(folder))
