"""How kernels are compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from robot_sim.kernels.cache import fingerprint
from robot_sim.kernels.storage import keep_on_disk

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No kernel allocates, so reference counting, which is atomic and slow, can be left out.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def stage(function: _Function) -> _Function:
    """Compile a function that only other compiled functions call."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: _Function) -> _Function:
    """Compile a function into its callers, so that its vectors stay in registers."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(_Function, numba.njit(**options)(function))


def entry_point(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep it on disk with all that it calls.

    Those have to be in its own folder, which is what the cache watches.
    """
    folder = Path(function.__code__.co_filename).parent
    function.__qualname__ = f"{function.__name__}_{fingerprint(folder)}"
    compiled = numba.njit(**_OPTIONS)(function)
    keep_on_disk(compiled, function)
    return cast(_Function, compiled)
