"""Names, numbers and paths in the forms that scripts give them."""

import os
from pathlib import Path
from typing import Any, Protocol, SupportsFloat, TypeAlias

import numpy as np

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError


class _HasName(Protocol):
    @property
    def name(self) -> str | None: ...


Named: TypeAlias = str | _HasName
"""A name, or anything that has one, such as a typed MJCF element or `model.site(0)`."""
Number: TypeAlias = SupportsFloat
"""A float, or anything that holds exactly one, such as a draw from a distribution."""


class RefusesMisspelling:
    """Makes an error of assigning a public name that the class does not have."""

    def __setattr__(self, name: str, value: object) -> None:
        kind = type(self)
        is_ours = kind.__module__.startswith(f"{__package__}.")  # and not a user's subclass
        if is_ours and not name.startswith("_") and not hasattr(kind, name):
            settings = [key for key, each in vars(kind).items() if getattr(each, "fset", None)]
            listed = ", ".join(settings) or "none; give them when you make it"
            raise AttributeError(f"{kind.__name__} has no setting {name!r}. It has: {listed}.")
        super().__setattr__(name, value)


def name_of(thing: object, argument: str) -> str:
    """Return the name of a `Named` as plain text."""
    if not isinstance(thing, str) and not hasattr(thing, "name"):
        raise InvalidTypeError(f"{argument} must be a name or have one, got {thing!r}.")
    name = thing if isinstance(thing, str) else thing.name
    if not name or not isinstance(name, str):
        raise InvalidValueError(f"{argument} has no name. Give it one, so that it can be found.")
    return str.__str__(name)  # the value of an enum of text, not its label


def as_float(value: Any, argument: str) -> float:
    """Return a `Number` as a float, which may be infinite or NaN."""
    if isinstance(value, float):
        return float(value)
    try:
        number = np.asarray(value).item() if hasattr(value, "__array__") else value
        if hasattr(number, "__float__"):  # which text has not
            return float(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InvalidTypeError(f"{argument} must be one number, got {value!r}.")


def as_finite(value: object, argument: str) -> float:
    """Return a `Number` as a finite float."""
    return checks.finite(as_float(value, argument), argument)


def as_count(value: object, argument: str) -> int:
    """Return a whole number of at least 1, which may be held in an array."""
    if hasattr(value, "__array__") and np.size(np.asarray(value)) == 1:
        value = np.asarray(value).item()
    return checks.whole(value, argument, minimum=1)


def as_flag(value: object, argument: str) -> bool:
    """Return a truth value, given as such or as a number. The text "False" is refused."""
    try:
        return bool(as_finite(value, argument))
    except InvalidValueError:
        raise InvalidTypeError(f"{argument} must be True or False, got {value!r}.") from None


def output_file(path: object, argument: str) -> Path:
    """Return an absolute path, so that a later change of directory does not move the file."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"{argument} must be a path, got {path!r}.")
    file = Path(path).expanduser().absolute()
    if file.is_dir():
        raise InvalidValueError(f"{argument} must name a file, but {file} is a folder.")
    return file
