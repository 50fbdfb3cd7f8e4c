"""Keeping simplified meshes on disk, since making them would delay each program's first frame."""

import contextlib
import hashlib
import io
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from robot_sim.core.paths import cache_folder, write_atomically
from robot_sim.errors import UnavailableError
from robot_sim.kernels.cache import fingerprint
from robot_sim.render.cpu.layout import Array

MAX_BYTES = 256 * 2**20


def cached_on_disk(
    make: Callable[..., Iterable[Array]], *inputs: Array, is_slow: bool
) -> list[Array]:
    """Return what `make`, a function of this folder, yields for these arrays."""
    if not is_slow:
        return list(make(*inputs))
    digest = hashlib.sha256(fingerprint(Path(__file__).parent).encode())
    for array in inputs:
        digest.update(repr(array.shape).encode() + array.tobytes())
    name = f"meshes/{digest.hexdigest()[:32]}.npz"
    with (
        contextlib.suppress(OSError, EOFError, ValueError, UnavailableError, zipfile.BadZipFile),
        np.load(io.BytesIO((cache_folder() / name).read_bytes())) as stored,
    ):
        results = list(stored.values())
        with contextlib.suppress(OSError):
            (cache_folder() / name).touch()
        return results
    results = list(make(*inputs))
    np.savez(buffer := io.BytesIO(), *results)
    with contextlib.suppress(OSError, UnavailableError):  # having no room only costs time
        (path := cache_folder() / name).parent.mkdir(exist_ok=True)
        write_atomically(path, buffer.getvalue())
        _prune(path.parent)
    return results


def _prune(folder: Path) -> None:
    """Remove the files that were used longest ago, until the others fit."""
    files = [(path.stat(), path) for path in folder.glob("*.npz")]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        if (total := total + status.st_size) > MAX_BYTES:
            path.unlink(missing_ok=True)
