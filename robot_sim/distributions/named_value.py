"""A drawn value that remembers its name, and otherwise acts as an array."""

import operator
from collections.abc import Iterator, Mapping
from types import GenericAlias
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray
from pydantic_core import core_schema, to_jsonable_python

from robot_sim.errors import InvalidTypeError, InvalidValueError


class NamedValue(NDArrayOperatorsMixin):
    """A drawn value with its name, which behaves like a read-only array.

    Arithmetic, indexing and NumPy's functions return plain arrays and numbers. If it holds a single
    value, it also works in `float`, `int`, `if` and f-strings, and `item()` returns that value.
    """

    __slots__ = ("name", "value")
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, name: str, stored_value: Any) -> None:
        self.name = checked_name(name)
        self.value: NDArray[Any] = as_array(stored_value)
        """Read-only, so that the record of a trial is what the trial used."""
        self.value.flags.writeable = False

    @property
    def stored_value(self) -> NDArray[Any]:
        return self.value

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    def squeeze(self) -> "NamedValue":
        """Return the same without its axes of length one."""
        return NamedValue(self.name, self.value.squeeze())

    def item(self) -> Any:
        """Return the only value, as a plain Python object."""
        if self.value.size != 1:
            raise InvalidTypeError(
                f"{self.name!r} holds {self.value.size} values, not one. Index it, or use .value."
            )
        return self.value.item()

    def to_dict(self) -> dict[str, Any]:
        """Return the form that JSON files hold."""
        return {"name": self.name, "stored_value": plain(self.value)}

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_") or attribute in self.__slots__:
            raise AttributeError(attribute)
        return getattr(self.value, attribute)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.value, dtype, copy=copy is not False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, NamedValue) for each in options.get("out", ())):
            del options["out"]  # `x *= 2` binds x to a new array, as it would for a float
        arrays = [each.value if isinstance(each, NamedValue) else each for each in inputs]
        return getattr(ufunc, method)(*arrays, **options)

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __bool__(self) -> bool:
        return bool(self.item())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.item(), digits)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value)

    def __getitem__(self, index: Any) -> Any:
        return self.value[index]

    def __format__(self, spec: str) -> str:
        return format(self.item() if self.value.size == 1 else self.value, spec)

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return f"NamedValue({self.name!r}, {self.value.tolist()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedValue, (self.name, self.value)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        serializer = core_schema.plain_serializer_function_ser_schema(cls.to_dict)
        return core_schema.no_info_plain_validator_function(_validated, serialization=serializer)


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InvalidTypeError(f"A draw's name comes first, and must be text; got {name!r}.")
    return str(name)


def as_array(value: Any) -> NDArray[Any]:
    """Return a new array. Where NumPy would turn numbers into text, it holds objects."""
    if isinstance(value, NamedValue | np.ndarray):
        return np.array(value)
    objects = np.array(value, dtype=object)
    if all(type(each) is str for each in objects.flat):
        return objects.astype(str)
    if all(isinstance(each, int | float | np.number | np.bool_) for each in objects.flat):
        return np.array(objects.tolist())
    return objects


def plain(value: Any) -> Any:
    """Return `value` in the types of JSON. What has no such form becomes its `repr`."""
    return to_jsonable_python(
        value, fallback=lambda each: each.tolist() if hasattr(each, "tolist") else repr(each)
    )


def _validated(value: object) -> NamedValue:
    if isinstance(value, NamedValue):
        return value
    if isinstance(value, Mapping) and value.keys() >= {"name", "stored_value"}:
        return NamedValue(value["name"], value["stored_value"])
    raise InvalidValueError(f"Expected a NamedValue, as sample_dist returns; got {value!r}.")
