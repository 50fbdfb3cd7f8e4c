"""Calling MuJoCo's C functions from compiled code, off the GIL.

MuJoCo's bindings turn a fatal error into an exception only for calls made through them. Raised
under any other call, it ends the process, unless a `Guard` made that call.
"""

import ctypes
import functools
import weakref
from pathlib import Path

import mujoco

from robot_sim.callbacks import empty_model


def address_of(structure: mujoco.MjModel | mujoco.MjData) -> int:
    """Return the pointer that compiled code takes. The caller keeps `structure` alive."""
    return int(structure._address)


def allocate(size: int) -> int:
    """Return the address of new memory that MuJoCo may free."""
    malloc = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(address_of_symbol("mju_malloc"))
    return int(malloc(size))


def model_at(address: int) -> mujoco.MjModel:
    """Return the owner of the `mjModel` at an address from `allocate`."""
    return mujoco.MjModel._from_model_ptr(address)


def address_of_symbol(name: str) -> int:
    """Return where a function of MuJoCo's, or of the C library's, is in this process."""
    return int(ctypes.cast(getattr(_library(), name), ctypes.c_void_p).value or 0)


class Guard:
    """Runs routines off the GIL, and survives MuJoCo's fatal errors. One thread uses it at a time.

    A batch is MuJoCo's one public way to catch those, so this is a batch of one empty simulation
    whose function works on something else.
    """

    def __init__(self) -> None:
        library = _batch_library()
        one_thread = (ctypes.c_int * 16)(1)  # an mjBatchConfig, with room to grow
        empty = _empty_model()
        self._batch = library.mjb_makeBatch(address_of(empty), 1, one_thread, None, 0)
        if not self._batch:
            raise MemoryError("MuJoCo could not allocate a batch.")
        self._apply, self._error = library.mjb_apply, library.mjb_error
        weakref.finalize(self, library.mjb_deleteBatch, self._batch).atexit = False

    def run(self, address: int, block: int) -> str | None:
        """Run a routine on a block. Return MuJoCo's message if a fatal error cut it short."""
        try:
            failed = self._apply(self._batch, None, 0, address, block, 0)
        except SystemError as error:
            # One of MuJoCo's callbacks was a Python function, and raised.
            raise error.__cause__ or error from None
        return self._error(self._batch, 0).decode(errors="replace").strip() if failed else None


_empty_model = functools.cache(empty_model)


@functools.cache
def _batch_library() -> ctypes.CDLL:
    library, pointer, number = _library(), ctypes.c_void_p, ctypes.c_int
    library.mjb_makeBatch.argtypes = (pointer, number, pointer, pointer, number)
    library.mjb_makeBatch.restype = pointer
    library.mjb_deleteBatch.argtypes = (pointer,)
    library.mjb_apply.argtypes = (pointer, pointer, number, pointer, pointer, number)
    library.mjb_error.argtypes = (pointer, number)
    library.mjb_error.restype = ctypes.c_char_p
    return library


@functools.cache
def _library() -> ctypes.CDLL:
    folder = Path(mujoco.__file__).parent
    (file,) = (*folder.glob("libmujoco.*"), *folder.glob("mujoco.dll"))
    return ctypes.CDLL(str(file))
