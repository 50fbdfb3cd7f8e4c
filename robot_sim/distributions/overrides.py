"""Values that take the place of draws, from Python or from a JSON file."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from robot_sim.distributions.named_value import NamedValue
from robot_sim.errors import InvalidTypeError, InvalidValueError

Overrides = Mapping[str, Any] | Iterable[NamedValue] | str | os.PathLike[str] | None

_MAX_BYTES = 64 * 2**20
_EXAMPLE = '{"mass": 2.5, "size": [0.1, 0.2, 0.3]}'


def named_values(overrides: Overrides) -> dict[str, NamedValue]:
    """Read `{name: value}`, a list of named values, or the path of a JSON file of either.

    A value may also be `{"name": name, "stored_value": value}`, as in a trial's record.
    """
    if overrides is None:
        return {}
    if isinstance(overrides, str | os.PathLike):
        return _read(Path(overrides).expanduser())
    if isinstance(overrides, Mapping):
        entries = list(overrides.items())
    elif isinstance(overrides, Iterable) and not isinstance(overrides, NamedValue):
        entries = [(_name_in(entry), entry) for entry in overrides]
    else:
        raise InvalidTypeError(f"Overrides must look like {_EXAMPLE}; got {overrides!r}.")
    return {name: _named(name, entry) for name, entry in _unique(entries).items()}


def _name_in(entry: object) -> str:
    if isinstance(entry, NamedValue):
        return entry.name
    if isinstance(entry, Mapping) and isinstance(entry.get("name"), str):
        return str(entry["name"])
    raise InvalidTypeError(f"Overrides must look like {_EXAMPLE}; got a list with {entry!r}.")


def _named(name: str, entry: Any) -> NamedValue:
    if isinstance(entry, Mapping):
        keys = [key for key in ("stored_value", "value") if key in entry]
        if len(keys) != 1:
            raise InvalidValueError(
                f'The override {name!r} must be a value, or have one "stored_value"; got {entry!r}.'
            )
        if entry.get("name", name) != name:
            raise InvalidValueError(
                f"The override {name!r} also has the name {entry['name']!r}. Make the two agree."
            )
        entry = entry[keys[0]]
    value = np.atleast_1d(NamedValue(name, entry).value)
    if not value.size or (value.dtype.kind == "f" and not np.isfinite(value).all()):
        raise InvalidValueError(f"The override {name!r} must not be empty, infinite or NaN.")
    return NamedValue(name, value)


def _unique(entries: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, entry in entries:
        if name in found:
            raise InvalidValueError(f"{name!r} is given twice. Remove one.")
        found[name] = entry
    return found


def _read(path: Path) -> dict[str, NamedValue]:
    def refuse(cause: object) -> NoReturn:
        message = f"Cannot read the overrides in {path}: {str(cause).rstrip('.')}."
        raise InvalidValueError(message) from None

    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        refuse(error.strerror)
    if len(content) > _MAX_BYTES:
        refuse(f"it is larger than {_MAX_BYTES >> 20} MB")
    try:
        stored = json.loads(content, object_pairs_hook=_unique)
        if not isinstance(stored, dict | list):
            raise InvalidValueError(f"it must look like {_EXAMPLE}")
        return named_values(stored)
    except json.JSONDecodeError as error:
        refuse(f"line {error.lineno}, column {error.colno}: {error.msg}. Write JSON: {_EXAMPLE}")
    except UnicodeDecodeError:
        refuse("it is not in a Unicode encoding. Save it as UTF-8")
    except RecursionError:
        refuse("it is nested too deeply")
    except ValueError as error:
        refuse(error)
