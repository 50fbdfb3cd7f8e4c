"""Where compiled kernels are kept, under which names, and whether one is there."""

import contextlib
import functools
import hashlib
import os
import secrets
import sys
from pathlib import Path

import mujoco

SUFFIX = ".kernel"
_SEAL_BYTES = 32


@functools.cache
def fingerprint(folder: Path) -> str:
    """Return a suffix for the names of a folder's entry points, which changes with any file in it.

    numba only watches the file of the function that it caches, not those of the functions it
    calls, but it does file each function under its name. The suffix also changes with the version
    of numba, and with that of MuJoCo, whose enums and layouts are frozen into a kernel.
    """
    import importlib.metadata  # which is slow, and which routines do without

    versions = mujoco.__version__, importlib.metadata.version("numba")
    digest = hashlib.sha256(repr(versions).encode())
    shared = [Path(__file__).with_name(name) for name in ("compiler.py", "vectors.py")]
    for source in [*sorted(folder.glob("*.py")), *shared]:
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


def folders_for(source: Path) -> list[Path]:
    """Return where a file's routines may be kept. These are numba's places, in its order."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen) / "robot_sim"]
    return [source.parent / "__pycache__", _user_cache() / "robot_sim"]


def read_sealed(path: Path) -> bytes | None:
    """Return what `write_sealed` wrote, unless it is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    seal, content = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
    return content if hashlib.sha256(content).digest() == seal else None


def write_sealed(path: Path, content: bytes) -> bool:
    """Store `content` with its checksum, whole or not at all. Return whether that worked."""
    scratch = path.with_name(f"{secrets.token_hex(8)}.tmp")
    with contextlib.suppress(OSError):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(hashlib.sha256(content).digest() + content)
            scratch.replace(path)
            return True
        finally:
            scratch.unlink(missing_ok=True)
    return False


def _user_cache() -> Path:
    """Return the folder that numba falls back on when the package is read-only."""
    if sys.platform == "darwin":
        folder = "~/Library/Caches/numba"
    elif sys.platform == "win32":
        folder = "~/AppData/Local/numba/Cache"
    else:
        folder = os.environ.get("XDG_CACHE_HOME", "~/.cache") + "/numba"
    return Path(os.path.expanduser(folder))
