"""Keeping compiled kernels on disk, such that a damaged file or a full disk only costs time.

numba's own files have no checksum: a cut one raises at every start, and a changed one is run.
"""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from robot_sim.kernels.cache import SUFFIX, read_sealed, write_sealed


def keep_on_disk(compiled: Any, function: Callable[..., Any]) -> None:
    """Give a cache to a numba function that is not compiled yet, in numba's usual folders."""
    try:
        cache = _KernelCache(function)
    except RuntimeError:
        return  # no folder is writable, so each process compiles for itself
    compiled._cache = cache


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _SealedFiles(Path(self.cache_path), self._impl.filename_base)

    def load_overload(self, signature: object, context: object) -> Any:
        """Load a kernel without first importing all that numba needs to compile one.

        Those imports take ten times as long as the loading. A kernel does not allocate, so it
        needs nothing of numba's runtime either.
        """
        return self._load_overload(signature, context)


class _SealedFiles:
    """One file for each signature and processor, so that rival writers share no index."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def load(self, key: object) -> Any:
        pickled = read_sealed(self._path(key))
        return None if pickled is None else pickle.loads(pickled)

    def save(self, key: object, kernel: object) -> None:
        write_sealed(self._path(key), dumps(kernel))

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return self._folder / f"{self._name}.{digest[:16]}{SUFFIX}"
