"""Copies of a model that share their memory, page by page, until one of them is written to.

A model is mostly meshes and textures, which few programs change. The operating system does the
sharing, so each copy behaves as any `MjModel` does.
"""

import ctypes
import functools
import mmap
import os
import sys
import threading
import weakref
from typing import Any, Self

import mujoco

from robot_sim.core.paths import nameless_file
from robot_sim.kernels.engine import address_of, allocate, model_at

_MAP_FIXED = 0x10  # on Linux and macOS; Python does not name it

# Python's own `mmap` keeps a descriptor open for each mapping, of which a process has few.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64)
_libc.munmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t)

_mapped: list[tuple[Any, int, int]] = []
"""For each copy: the object that all its arrays keep alive, and its address and size."""
_lock = threading.Lock()


class SharedModel:
    """A snapshot of a model, from which copy-on-write copies are made."""

    def __init__(self, model: mujoco.MjModel) -> None:
        """`model` is an ordinary one, not a copy of another `SharedModel`."""
        from robot_sim.kernels.mujoco_types import struct_named  # which takes 40 ms

        layout = struct_named("mjModel")
        self._header: Any = layout.from_buffer_copy(layout.from_address(address_of(model)))
        self._start, self._size = _address(self._header.buffer), model.nbuffer
        self._content = ctypes.string_at(self._start, self._size)

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type, tuple[mujoco.MjModel]]:
        return SharedModel, (self.copy(),)

    def copy(self) -> mujoco.MjModel:
        _unmap_unused()
        struct, memory = allocate(ctypes.sizeof(self._header)), self._map(None)
        self._write_header(struct, memory)
        model = model_at(struct)
        with _lock:
            _mapped.append((model.body_pos.base, memory, self._size))
        return model

    def restore(self, model: mujoco.MjModel) -> None:
        """Undo all edits to one of its copies, or to the model that it was made of."""
        header: Any = type(self._header).from_address(address_of(model))
        if header.buffer:
            assert _address(header.buffer) == self._start, "another model's"
            ctypes.memmove(self._start, self._content, self._size)
            ctypes.memmove(address_of(model), ctypes.addressof(self._header), ctypes.sizeof(header))
            return
        shift = _address(header.body_pos) - _address(self._header.body_pos)
        self._write_header(address_of(model), self._map(self._start + shift))

    @functools.cached_property
    def _file(self) -> int:
        with nameless_file() as file:
            file.write(self._content)
            weakref.finalize(self, _close, descriptor := os.dup(file.fileno()))
        return descriptor

    def _map(self, at: int | None) -> int:
        flags = mmap.MAP_PRIVATE | (_MAP_FIXED if at else 0)
        access = mmap.PROT_READ | mmap.PROT_WRITE
        if (memory := _libc.mmap(at, self._size, access, flags, self._file, 0)) == -1:
            raise MemoryError(f"No room for a copy of a model: {os.strerror(ctypes.get_errno())}.")
        return int(memory)

    def _write_header(self, struct: int, memory: int) -> None:
        """Point a model's arrays at `memory`. Its buffer is null, so MuJoCo never frees that."""
        layout, start = type(self._header), self._start
        header = layout.from_buffer_copy(self._header)
        words = (ctypes.c_size_t * (ctypes.sizeof(layout) // 8)).from_buffer(header)
        for name, kind in layout._fields_:
            if hasattr(kind, "contents") and words[at := getattr(layout, name).offset // 8]:
                words[at] = 0 if name == "buffer" else words[at] - start + memory
        ctypes.memmove(struct, words, ctypes.sizeof(layout))


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def _close(file: int) -> None:
    os.close(file)
    _unmap_unused()


def _unmap_unused() -> None:
    """Unmap by reference count: an array can outlive its model, whose end cannot be watched."""
    if not _lock.acquire(blocking=False):  # the collector may call this while the lock is held
        return
    try:
        for index in reversed(range(len(_mapped))):
            if sys.getrefcount(_mapped[index][0]) == _UNUSED:
                _libc.munmap(*_mapped.pop(index)[1:])
    finally:
        _lock.release()


_UNUSED = 2  # the list's reference, and the argument
