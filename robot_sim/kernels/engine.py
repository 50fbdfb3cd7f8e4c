"""Calling MuJoCo's C functions from compiled code, off the GIL.

MuJoCo's bindings turn a fatal error into an exception only for calls made through them. Raised
under any other call, it ends the process, unless a `Guard` made that call.
"""

import ctypes
import functools
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, Protocol, TypeVar, get_args, get_origin

import llvmlite.binding
import llvmlite.ir
import mujoco
import numpy as np
from numba import types
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from robot_sim.callbacks import empty_model
from robot_sim.kernels.cache import fingerprint, is_cached
from robot_sim.kernels.storage import keep_on_disk

_Item = TypeVar("_Item")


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


class Pointer(Protocol[_Item]):
    """The address of a run of items, as a kernel sees it. Nothing checks the index."""

    def __getitem__(self, index: int) -> _Item: ...
    def __setitem__(self, index: int, value: _Item) -> None: ...


@functools.cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    """Return the memory layout of a named tuple of ints, floats, tuples and pointers."""
    if hasattr(kind, "_fields"):
        return np.dtype([(name, dtype_of(of)) for name, of in kind.__annotations__.items()])
    if get_origin(kind) is tuple:
        return np.dtype((dtype_of(get_args(kind)[0]), len(get_args(kind))))
    return np.dtype(np.float64 if kind is float else np.int64)


def _compiled_type(kind: Any) -> Any:
    if hasattr(kind, "_fields"):
        members = [_compiled_type(each) for each in kind.__annotations__.values()]
        return types.BaseTuple.from_types(members, kind)
    if get_origin(kind) is tuple:
        return types.UniTuple(_compiled_type(get_args(kind)[0]), len(get_args(kind)))
    if get_origin(kind) is Pointer:
        return types.CPointer(_compiled_type(get_args(kind)[0]))
    return {float: types.float64, int: types.int64, np.int32: types.int32}[kind]


class Block:
    """A named tuple in memory, for a routine to read. It keeps what it points to alive."""

    def __init__(self, kind: type, **values: Any) -> None:
        memory = np.zeros(1, dtype_of(kind))
        self.address: int = memory.ctypes.data
        self.fields: Any = memory[0]
        """The numbers, by name."""
        self._targets: dict[str, Any] = {}
        self.update(**values)

    def update(self, **values: Any) -> None:
        """Set fields to numbers, or point them at C-ordered arrays, blocks, models or data."""
        for name, value in values.items():
            self._targets[name] = value
            if isinstance(value, np.ndarray):
                value = value.ctypes.data
            elif isinstance(value, Block):
                value = value.address
            elif isinstance(value, mujoco.MjModel | mujoco.MjData):
                value = address_of(value)
            self.fields[name] = value

    def __reduce__(self) -> NoReturn:
        raise TypeError("A block holds addresses in memory, so it cannot be copied or pickled.")


class Routine:
    """`function(_, _, _, block: Pointer[...])` as a C function, compiled on first use and cached.

    The unused arguments are those that MuJoCo gives a batch's function. As with an entry point,
    whatever it calls has to be in its own folder.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function
        self._source = Path(function.__code__.co_filename)
        self._compiled: Any = None
        function.__qualname__ = f"{function.__name__}_{fingerprint(self._source.parent)}"

    def prepare(self, title: str) -> int:
        """Return the function's address. If it must be compiled first, say so on screen."""
        with global_compiler_lock:
            if self._compiled is None:
                if not is_cached(self._source, self._function.__name__):
                    message = f"robot_sim: compiling {title}. This happens once."
                    print(message, file=sys.stderr, flush=True)
                self._compiled = self._compile()
        return int(self._compiled.address)

    def _compile(self) -> Any:
        block = _compiled_type(self._function.__annotations__["block"])
        signature = types.void(types.intp, types.intp, types.intc, block)
        options = {"error_model": "numpy", "_nrt": False}
        compiled = CFunc(self._function, (signature.args, signature.return_type), {}, options)
        keep_on_disk(compiled, self._function)
        compiled.compile()
        return compiled


def _call_routine(_typing: Any, address: Any, block: Any) -> Any:
    """In a kernel, run the routine at an address on the block at another."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        word, number = arguments[0].type, llvmlite.ir.IntType(32)
        kind = llvmlite.ir.FunctionType(llvmlite.ir.VoidType(), [word, word, number, word])
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        builder.call(function, [word(0), word(0), number(0), arguments[1]])

    return types.void(types.int64, types.int64), generate


def _offset(_typing: Any, pointer: Any, count: Any) -> Any:
    """In a kernel, return a pointer that is `count` items further on."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return pointer(pointer, types.int64), generate


call_routine: Any = intrinsic(_call_routine)
offset: Any = intrinsic(_offset)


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

    def run(self, address: int, block: Block) -> str | None:
        """Run a routine. Return MuJoCo's message if it was cut short by a fatal error."""
        try:
            failed = self._apply(self._batch, None, 0, address, block.address, 0)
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
