"""Routines: C functions that are compiled once and then load in milliseconds, without numba."""

import ctypes
import functools
import hashlib
import inspect
import os
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from robot_sim.kernels.cache import SUFFIX, folders_for, read_sealed, write_sealed
from robot_sim.kernels.engine import address_of_symbol
from robot_sim.kernels.structs import Struct

_WORD = ctypes.c_void_p
_HoldingTheGil = ctypes.PYFUNCTYPE(None, _WORD, _WORD, ctypes.c_int, _WORD)
_ENTRY = "routine"
_TOOLS = ("structs.py", "lowering.py", "mujoco_types.py")
_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


class Routine:
    """`function(_, _, _, block)` as a C function. It may neither allocate nor raise.

    `block` is annotated as a `Struct`, or as a `Pointer` to a named tuple. The unused arguments
    are those that MuJoCo gives a batch's function.
    """

    def __init__(self, function: Callable[..., None], title: str) -> None:
        self._function, self._title, self._address = function, title, 0

    @property
    def address(self) -> int:
        """If the routine must be compiled first, that is said on screen."""
        if not self._address:
            with _lock:
                self._address = self._address or self._load()
        return self._address

    def bound(self, block: Struct) -> Callable[[], None]:
        """Return a call for short work in which MuJoCo cannot fail. The rest needs a `Guard`."""
        return functools.partial(_HoldingTheGil(self.address), 0, 0, 0, ctypes.addressof(block))

    def _load(self) -> int:
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        target = llvm.Target.from_triple(llvm.get_process_triple())
        machine = target.create_target_machine(*processor, opt=3, jit=True)
        needs, code = pickle.loads(self._stored(processor, machine))
        for name in needs:
            llvm.add_symbol(name, address_of_symbol(name))
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        address: int = engine.get_function_address(_ENTRY)
        engine.detach()  # so that the code stays, also for threads that run during the exit
        return address

    def _stored(self, processor: tuple[str, str], machine: Any) -> bytes:
        source, reached = Path(self._function.__code__.co_filename), _reached_from(self._function)
        digest = hashlib.sha256(repr((mujoco.__version__, processor)).encode())
        for file in _TOOLS:
            digest.update(Path(__file__).with_name(file).read_bytes())
        for name, module in sorted(reached.items()):
            digest.update(Path(module.__file__).read_bytes())
            # Constants are frozen into the code, and may come from anywhere.
            constants = [each for each in vars(module).values() if _is_constant(each)]
            digest.update(repr((name, constants)).encode())
        file = f"{source.stem}.{digest.hexdigest()[:16]}{SUFFIX}"
        paths = [folder / file for folder in folders_for(source)]
        if stored := next(filter(None, map(read_sealed, paths)), None):
            return stored
        _announce(self._title)
        from robot_sim.kernels.lowering import machine_code

        callees = [v for m in reached.values() for v in vars(m).values() if _is_callee(v)]
        stored = pickle.dumps(machine_code(self._function, callees, machine, _ENTRY))
        any(write_sealed(path, stored) for path in paths)
        return stored


def routine(title: str) -> Callable[[Callable[..., None]], Routine]:
    """Make a function a `Routine`. `title` says what it is, in the notice of its compilation."""
    return lambda function: Routine(function, title)


@functools.cache
def _announce(title: str) -> None:
    print(f"robot_sim: compiling {title}. This happens once.", file=sys.stderr, flush=True)


def _reached_from(function: Callable[..., None]) -> dict[str, Any]:
    """Return, by name, the modules of ours that hold what a function may use when compiled."""
    reached, waiting = {}, [function.__module__]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached[name] = module = sys.modules[name]
            waiting += [
                value.__module__
                for value in vars(module).values()
                if (_is_callee(value) or _is_numbas(value))
                and value.__module__.startswith("robot_sim.")
            ]
    return reached


def _is_callee(value: object) -> bool:
    if inspect.isclass(value):
        return issubclass(value, Struct)
    return inspect.isfunction(value) and "is_compiled" in vars(value)


def _is_numbas(value: object) -> bool:
    """Tell whether it is a function that numba has been given already, or a block's layout."""
    is_layout = inspect.isclass(value) and issubclass(value, tuple)
    return is_layout or hasattr(type(value), "inspect_llvm")


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | np.number | np.ndarray)
