"""The name under which numba caches the compiled kernel, and whether it has done so."""

import functools
import hashlib
import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent


@functools.cache
def fingerprint() -> str:
    """Return a suffix for the names of entry points, which changes whenever any stage does.

    numba only watches the file of the function that it caches, not those of the functions it
    calls, but it does file each function under its name.
    """
    digest = hashlib.sha256()
    for source in sorted(_PACKAGE.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def is_compiled() -> bool:
    """Tell, without importing numba, whether the kernel is in one of numba's cache folders."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    pattern = f"kernel.draw_tiles_{fingerprint()}-*.{python}*.nbi"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return any(Path(chosen).glob(f"*/{pattern}"))
    if any((_PACKAGE / "__pycache__").glob(pattern)):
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
