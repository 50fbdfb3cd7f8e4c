"""Checks of users' arguments. Each returns the value in its plain form, or names what is wrong."""

import math
from collections.abc import Collection, Mapping
from enum import Enum
from numbers import Integral, Real
from typing import Any, TypeVar

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidTypeError, InvalidValueError, ModelError

T = TypeVar("T")


def plain(value: Any) -> Any:
    """Return an argument in built-in types: a simulator cannot import the user's classes."""
    if value is None or type(value) in (float, int, bool, str):
        return value
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    if isinstance(value, Mapping):
        return {text(plain(key), "A name"): plain(each) for key, each in value.items()}
    if type(value).__module__.startswith("robot_sim."):
        return value
    raise InvalidTypeError(f"Expected a number, a name or a list of numbers, got {value!r}.")


def text(value: object, name: str) -> str:
    """Return `value` as a plain string."""
    if not isinstance(value, str):
        raise InvalidTypeError(f"{name} must be text, got {value!r}.")
    return str(value)


def finite(value: object, name: str) -> float:
    """Return `value` as a finite float."""
    if type(value) is float and math.isfinite(value):
        return value
    value = _unwrapped(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InvalidTypeError(f"{name} must be a number, got {value!r}.")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise InvalidValueError(f"{name} must be finite, got {number}.")
    return number


def positive(value: object, name: str) -> float:
    """Return `value` as a finite float above zero."""
    number = finite(value, name)
    if number <= 0:
        raise InvalidValueError(f"{name} must be above zero, got {number:g}.")
    return number


def non_negative(value: object, name: str) -> float:
    """Return `value` as a finite float of zero or more."""
    number = finite(value, name)
    if number < 0:
        raise InvalidValueError(f"{name} must not be negative, got {number:g}.")
    return number


def whole(value: object, name: str, minimum: int = 0) -> int:
    """Return `value` as an int of at least `minimum`."""
    value = _unwrapped(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InvalidTypeError(f"{name} must be a whole number, got {value!r}.")
    if int(value) < minimum:
        raise InvalidValueError(f"{name} must be at least {minimum}, got {value}.")
    return int(value)


def one_of(value: T, name: str, choices: Collection[T]) -> T:
    """Return `value` if it is among `choices`."""
    value = _unwrapped(value)
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        listed = ", ".join(repr(choice) for choice in choices)
        raise InvalidValueError(f"{name} must be one of {listed}; got {value!r}.")
    return value


def vector(value: Any, name: str, size: int) -> NDArray[np.float64]:
    """Return `value` as a new (size,) array of finite floats."""
    try:
        items = None if isinstance(value, str | bytes) else list(_unwrapped(value))
    except TypeError:
        items = None
    if items is None:
        raise InvalidTypeError(f"{name} must be {size} numbers, got {value!r}.")
    if len(items) != size:
        raise InvalidValueError(f"{name} must be {size} numbers, got {len(items)}.")
    return np.array([finite(item, f"{name}[{index}]") for index, item in enumerate(items)])


def numbers(value: Any, name: str) -> NDArray[np.float64]:
    """Return `value` as an array of floats, of any shape, which need not be a copy."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InvalidValueError(f"{name} must be numeric, with rows of one length.") from None
    if array.dtype.kind not in "biuf":
        raise InvalidValueError(f"{name} must be numeric, got {value!r:.80}.")
    return array.astype(float, copy=False)


def is_rotation(matrix: NDArray[np.float64]) -> bool:
    """Tell whether a (3, 3) matrix is a rotation, give or take rounding to a few digits."""
    return bool(np.allclose(matrix.T @ matrix, np.eye(3), atol=1e-3) and np.linalg.det(matrix) >= 0)


def quaternion(value: object, name: str) -> NDArray[np.float64]:
    """Return `value` as a unit quaternion (w, x, y, z)."""
    quat = vector(value, name, 4)
    norm = math.hypot(*quat)
    if norm < 1e-9:
        raise InvalidValueError(f"{name} is zero. The identity (w, x, y, z) is (1, 0, 0, 0).")
    return quat / norm


def rotation(value: Any, name: str) -> NDArray[np.float64]:
    """Return a quaternion (w, x, y, z) or a rotation matrix as a (3, 3) matrix."""
    value = plain(value)
    if isinstance(value, list) and len(value) == 3 and all(map(np.iterable, value)):
        rows = np.array([vector(row, f"A row of {name}", 3) for row in value])
        if not is_rotation(rows):
            raise InvalidValueError(f"{name} must be a rotation matrix, or a quaternion.")
        return rows
    mujoco.mju_quat2Mat(matrix := np.empty(9), quaternion(value, name))
    return matrix.reshape(3, 3)


def require_timestep(timestep: float) -> None:
    if not 0 < timestep < math.inf:
        raise ModelError(
            f"The model's timestep is {timestep:g}. Give it a positive one, as in "
            '<option timestep="0.002"/>.'
        )


def _unwrapped(value: Any) -> Any:
    """Return an array, a tensor or one of their scalars in built-in types."""
    return value.tolist() if hasattr(value, "tolist") else value
