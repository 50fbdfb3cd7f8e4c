"""The types of MJCF attributes: how each is checked, and how it is written as XML and JSON."""

import math
import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from pydantic_core import core_schema

from robot_sim.errors import InvalidValueError, UnknownNameError

if TYPE_CHECKING:
    _ConcretePath = Path
else:
    _ConcretePath = type(Path())  # Before Python 3.12, Path itself cannot be subclassed.

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_INT32 = 2**31


class Codec:
    """The type of an attribute. `check` takes Python values, JSON values and MJCF's own text."""

    takes_blank = False

    def check(self, value: Any) -> Any:
        """Return the value as it is kept, or raise `ValueError`."""
        raise NotImplementedError

    def to_text(self, value: Any) -> str:
        return str(value)

    def to_json(self, value: Any) -> Any:
        return value

    def for_type(self, annotation: Any) -> "Codec":
        """Return the codec for a field of this type, where that matters."""
        return self

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        codec = self.for_type(source)
        return core_schema.no_info_plain_validator_function(
            codec.check,
            json_schema_input_schema=core_schema.any_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(
                codec.to_json, when_used="json"
            ),
        )


def _as_floats(value: Any) -> NDArray[np.float64]:
    """Return a new array of whatever holds numbers: text, sequences, arrays or named values."""
    try:
        if isinstance(value, str):
            return np.array(value.split(), dtype=float)
        given = np.asarray(value)
        if given.dtype.kind in "iufU":
            return given.astype(float)
        if given.dtype.kind == "O":
            return np.array([_as_float(item) for item in given.flat]).reshape(given.shape)
    except (TypeError, OverflowError):
        pass
    except ValueError:
        # NumPy refuses a list that mixes plain numbers with draws, which have shape (1,).
        if isinstance(value, list | tuple):
            return np.array([_as_float(item) for item in value])
    raise ValueError(f"must be numbers, got {_brief(value)}")


def _as_float(value: Any) -> float:
    try:
        if hasattr(value, "__array__"):
            value = np.asarray(value).item()
        if not isinstance(value, bool | bytes):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"must be a number, got {_brief(value)}")


def _brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def _number_text(number: float) -> str:
    """Return the shortest text that reads back as the very same number."""
    return repr(number).removesuffix(".0")


def _number_json(number: float) -> float | str:
    return number if math.isfinite(number) else repr(number)


class _Real(Codec):
    def check(self, value: Any) -> float:
        number = value if type(value) is float else _as_float(value)
        if math.isnan(number):
            raise ValueError("must not be NaN")
        return number

    def to_text(self, value: float) -> str:
        return _number_text(value)

    def to_json(self, value: float) -> float | str:
        return _number_json(value)


class _Int(Codec):
    def check(self, value: Any) -> int:
        number = _as_float(value)
        if not (number.is_integer() and -_INT32 <= number < _INT32):
            raise ValueError(f"must be a whole number of 32 bits, got {_brief(value)}")
        return int(number)


class Boolean(Codec):
    def check(self, value: Any) -> bool:
        if isinstance(value, str):
            if value.strip() in ("true", "false"):
                return value.strip() == "true"
        elif (given := np.asarray(value)).size == 1 and given.item() in (0, 1):
            return bool(given.item())
        raise ValueError(f"must be True or False, got {_brief(value)}")

    def to_text(self, value: bool) -> str:
        return "true" if value else "false"


class _Text(Codec):
    takes_blank = True

    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            drawn = np.asarray(value) if hasattr(value, "__array__") else None
            if drawn is None or drawn.size != 1 or not isinstance(drawn.item(), str):
                raise ValueError(f"must be text, got {_brief(value)}")
            value = drawn.item()
        if _NOT_XML.search(value):
            raise ValueError(f"holds a character that XML does not allow: {_brief(value)}")
        return str(value)


class _Words(_Text):
    def check(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            value = " ".join(_Text.check(self, word) for word in value)
        return super().check(value)


@dataclass(frozen=True)
class Numbers(Codec):
    """From `fewest` to `most` numbers, kept as a flat array."""

    fewest: int = 0
    most: int | None = None
    whole: bool = False

    def check(self, value: Any) -> NDArray[Any]:
        numbers = _as_floats(value).ravel()
        if numbers.size < self.fewest or numbers.size > (self.most or numbers.size):
            count = self.most if self.fewest == self.most else f"{self.fewest} to {self.most}"
            raise ValueError(f"must be {count} numbers, got {numbers.size}")
        if np.isnan(numbers).any():
            raise ValueError("must not hold NaN")
        if not self.whole:
            return numbers
        if not (np.all(numbers == np.floor(numbers)) and np.all(np.abs(numbers) < _INT32)):
            raise ValueError(f"must be whole numbers of 32 bits, got {_brief(value)}")
        return numbers.astype(np.int64)

    def to_text(self, value: NDArray[Any]) -> str:
        text = " ".join(map(_number_text, value.ravel().tolist()))
        if "nan" in text:  # An edit in place is not checked as it is made.
            raise ValueError("must not hold NaN")
        return text

    def to_json(self, value: NDArray[Any]) -> list[Any]:
        return [_number_json(number) for number in value.ravel().tolist()]


class _Matrix(Numbers):
    def check(self, value: Any) -> NDArray[Any]:
        return super().check(value).reshape(3, 3)


@dataclass(frozen=True)
class _Keyword(Codec):
    choices: type[StrEnum] = StrEnum

    def for_type(self, annotation: Any) -> Codec:
        return _Keyword(annotation)

    def check(self, value: Any) -> StrEnum:
        known = [choice.value for choice in self.choices]
        if isinstance(value, bool | np.bool_):
            pair = ("disable", "enable") if "enable" in known else ("false", "true")
            value = pair[int(value)]
        word = _Text().check(value).strip()
        if word not in known:
            raise ValueError(str(UnknownNameError.among("keyword", word, known)))
        return self.choices(word)

    def to_json(self, value: StrEnum) -> str:
        return value.value


class _File(Codec):
    def check(self, value: Any) -> "DepPath":
        return DepPath(_Text().check(os.fspath(value) if isinstance(value, os.PathLike) else value))

    def to_text(self, value: Path) -> str:
        return value.as_posix()

    def to_json(self, value: Path) -> str:
        return value.as_posix()


class DepPath(_ConcretePath):
    """The path of a file that a model depends on. A job stores each such file once."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        return _File().__get_pydantic_core_schema__(source, handler)


class Pos(np.ndarray[Any, np.dtype[np.float64]]):
    """Three numbers, as scripts for MuJoCo Mojo spell a position. Arithmetic gives plain arrays."""

    def __new__(cls, pos: Any = (0, 0, 0)) -> "Pos":
        try:
            return Numbers(3, 3).check(pos).view(cls)
        except ValueError as error:
            raise InvalidValueError(f"A vector {error}.") from None

    @property
    def pos(self) -> NDArray[np.float64]:
        return np.asarray(self)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(result)[()]


def array(*numbers: float, whole: bool = False) -> Any:
    """Declare a default of which each element gets its own copy, to edit in place."""
    default = np.array(numbers, dtype=np.int64 if whole else float)
    return Field(default_factory=lambda: default.copy())


_Choices = TypeVar("_Choices", bound=StrEnum)
_Name = TypeVar("_Name", bound=str)

Real = Annotated[float, _Real()]
Int = Annotated[int, _Int()]
Bool = Annotated[bool, Boolean()]
String = Annotated[str, _Text()]
Words = Annotated[str, _Words()]
Name = Annotated[_Name, _Text()]
Keyword = Annotated[_Choices, _Keyword()]
File = Annotated[DepPath, _File()]

Vec2 = Annotated[NDArray[Any], Numbers(2, 2)]
Vec3 = Annotated[NDArray[Any], Numbers(3, 3)]
Vec4 = Annotated[NDArray[Any], Numbers(4, 4)]
Vec5 = Annotated[NDArray[Any], Numbers(5, 5)]
Vec6 = Annotated[NDArray[Any], Numbers(6, 6)]
Vec7 = Annotated[NDArray[Any], Numbers(7, 7)]
Vec9 = Annotated[NDArray[Any], Numbers(9, 9)]
VecN = Annotated[NDArray[Any], Numbers()]
Mat3 = Annotated[NDArray[Any], _Matrix(9, 9)]

# MJCF takes the first few numbers of these, and the rest from the defaults class.
UpTo2 = Annotated[NDArray[Any], Numbers(1, 2)]
UpTo3 = Annotated[NDArray[Any], Numbers(1, 3)]
UpTo4 = Annotated[NDArray[Any], Numbers(1, 4)]
UpTo5 = Annotated[NDArray[Any], Numbers(1, 5)]
UpTo6 = Annotated[NDArray[Any], Numbers(1, 6)]
UpTo10 = Annotated[NDArray[Any], Numbers(1, 10)]

Int2 = Annotated[NDArray[Any], Numbers(2, 2, whole=True)]
Int3 = Annotated[NDArray[Any], Numbers(3, 3, whole=True)]
IntN = Annotated[NDArray[Any], Numbers(whole=True)]
