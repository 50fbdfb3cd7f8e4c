"""Calling MuJoCo's C functions from compiled code, off the GIL.

MuJoCo's bindings turn a fatal error into an exception only for calls made through them. Raised
under a call from here, it ends the process.
"""

import ctypes
import functools
from pathlib import Path
from typing import Any

import llvmlite.binding
import mujoco
from numba import types


def address_of(structure: mujoco.MjModel | mujoco.MjData) -> int:
    """Return the pointer that an `engine_function` takes. The caller keeps `structure` alive."""
    return int(structure._address)


def engine_function(name: str, *more: Any, returns: Any = types.void) -> Any:
    """Return `name(model, data, *more)` for use in kernels; `more` are numba types.

    It is linked by name, so kernels that call it can be cached.
    """
    pointer = ctypes.cast(getattr(_library(), name), ctypes.c_void_p).value
    llvmlite.binding.add_symbol(name, pointer)
    return types.ExternalFunction(name, returns(types.intp, types.intp, *more))


@functools.cache
def _library() -> ctypes.CDLL:
    folder = Path(mujoco.__file__).parent
    (file,) = (*folder.glob("libmujoco.*"), *folder.glob("mujoco.dll"))
    return ctypes.CDLL(str(file))
