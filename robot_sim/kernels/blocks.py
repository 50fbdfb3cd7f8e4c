"""Named tuples in memory, which a routine reads by value and so keeps in registers."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NoReturn, get_args, get_origin

import mujoco
import numpy as np

from robot_sim.kernels.engine import address_of
from robot_sim.kernels.routines import Routine


@functools.cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    """Return the memory layout of a named tuple of ints, floats, tuples and pointers."""
    if hasattr(kind, "_fields"):
        return np.dtype([(name, dtype_of(of)) for name, of in kind.__annotations__.items()])
    if get_origin(kind) is tuple:
        return np.dtype((dtype_of(get_args(kind)[0]), len(get_args(kind))))
    return np.dtype(np.float64 if kind is float else np.int64)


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

    def call_of(self, routine: Routine) -> Callable[[], None]:
        """Return `Routine.bound` for this block, which the call keeps alive."""
        memory: Any = ctypes.c_char.from_address(self.address)
        vars(call := routine.bound(memory))["block"] = self
        return call

    def __reduce__(self) -> NoReturn:
        raise TypeError("A block holds addresses in memory, so it cannot be copied or pickled.")
