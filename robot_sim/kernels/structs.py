"""Flat records with named fields, whose methods run both in Python and in a compiled routine.

So a controller is written once: its commands run in Python, and its ticks inside a `Routine`.
Importing this does not import numba.
"""

import ctypes
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Protocol, Self, TypeVar, get_args, get_origin

_Item = TypeVar("_Item")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Struct = TypeVar("_Struct", bound="type[Struct]")

native: Any = types.ModuleType("native")
"""What only compiled code can call: MuJoCo's C functions, such as `native.mj_step(m, d)`, and

- `native.offset(pointer, count)`, which returns a pointer that is `count` items further on;
- `native.call(address, block)`, which runs another routine.
"""


class Pointer(Protocol[_Item]):
    """The address of a run of items. Nothing checks the index.

    `Annotated[Pointer[item], count]` is a run that lies inside the struct itself.
    """

    def __getitem__(self, index: int) -> _Item: ...
    def __setitem__(self, index: int, value: _Item) -> None: ...


ModelPointer = Annotated[Any, "mjModel"]
DataPointer = Annotated[Any, "mjData"]
"""In Python these are addresses. Compiled code reads them as C does: `d.contact[0].dist`."""


class Struct(ctypes.Structure):
    """Annotate the fields, which start as zeros, and decorate the class with `struct`.

    A field is a bool, an int, a float, a tuple of floats, a struct or one of the pointers above.
    """

    annotations: ClassVar[dict[str, Any]] = {}
    """Of the fields, the inherited ones too."""

    def make_room(self, name: str, count: int) -> Any:
        """Give `count` items to the last field, a run of length 0, and return them.

        The struct moves, so this comes before any part of it is referred to.
        """
        field, item = getattr(type(self), name), _ctype(self.annotations[name])._type_
        ctypes.resize(self, max(field.offset + count * ctypes.sizeof(item), ctypes.sizeof(self)))
        return (item * count).from_buffer(self, field.offset)

    def clone(self) -> Self:
        """Return a copy of the fields. What they point to is shared, and stays this one's."""
        twin, size = type(self).__new__(type(self)), ctypes.sizeof(self)
        ctypes.resize(twin, size)
        ctypes.memmove(ctypes.addressof(twin), ctypes.addressof(self), size)
        return twin

    def values(self, names: Sequence[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def assign(self, values: dict[str, Any], names: Sequence[str]) -> None:
        """Set the named fields. If `values` lacks one of them, it raises `KeyError`."""
        for name in names:
            setattr(self, name, values[name])


def struct(cls: _Struct) -> _Struct:
    """Lay out a `Struct` by its annotations."""
    own = inspect.get_annotations(cls)
    cls._fields_ = [(name, _ctype(kind)) for name, kind in own.items()]
    cls.annotations = cls.annotations | own
    for name, kind in own.items():
        if _is_tuple(kind):
            setattr(cls, name, _TupleField(getattr(cls, name)))
    return cls


def compiled(function: _Function) -> _Function:
    """Mark a function that a routine may call. It stays a plain function for Python."""
    vars(function)["is_compiled"] = True
    return function


def floats(values: Sequence[float]) -> Any:
    """Return a run of them, which a `Pointer[float]` field keeps alive."""
    return (ctypes.c_double * len(values))(*values)


class _TupleField:
    """Reads as a value, as in compiled code, and not as a view."""

    def __init__(self, field: Any) -> None:
        self._field, self.offset = field, field.offset

    def __get__(self, owner: Struct | None, _kind: type) -> Any:
        return self if owner is None else tuple(self._field.__get__(owner)[:])

    def __set__(self, owner: Struct, value: Sequence[float]) -> None:
        self._field.__set__(owner, tuple(value))


def _is_tuple(kind: object) -> bool:
    return get_origin(kind) is tuple


def _ctype(kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (ModelPointer, DataPointer):
        return ctypes.c_void_p
    if origin is Annotated:
        return _ctype(get_args(arguments[0])[0]) * arguments[1]
    if origin is Pointer:
        return ctypes.POINTER(_ctype(arguments[0]))
    if origin is tuple:
        return ctypes.c_double * len(arguments)
    return {bool: ctypes.c_bool, int: ctypes.c_int64, float: ctypes.c_double}.get(kind, kind)
