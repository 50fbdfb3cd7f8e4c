"""Telling one study from another, in a way that is the same in every process."""

import contextlib
import dataclasses
import functools
import hashlib
import inspect
import json
import os
import re
import sys
import types
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from robot_sim.distributions.named_value import NamedValue, plain

CACHED_FUNCTION = type(functools.cache(abs))
_MAX_ARRAY = 64


def describe(value: Any) -> Any:
    """Return a form of `value` that is the same in every run."""
    if isinstance(value, functools.partial):
        return describe([value.func, value.args, value.keywords])
    if inspect.isroutine(value) or inspect.isclass(value):
        module = getattr(value, "__module__", "builtins")
        if module == "__main__":  # so that `python study.py` and the command run the same job
            main = sys.modules[module]
            module = getattr(main.__spec__, "name", Path(getattr(main, "__file__", module)).stem)
        return f"{module}.{value.__qualname__}"
    if isinstance(value, np.ndarray) and value.size > _MAX_ARRAY and value.dtype != object:
        digest = hashlib.sha256(value.tobytes()).hexdigest()[:16]
        return f"an array {value.shape} with the digest {digest}"
    if isinstance(value, Mapping):
        return {str(key): describe(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return [describe(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(describe, value), key=str)
    if repr(value) == object.__repr__(value) and hasattr(value, "__dict__"):
        simple = {name: each for name, each in vars(value).items() if _is_constant(each)}
        return describe([type(value), simple])
    try:
        text = repr(value) if isinstance(value, Iterator) else plain(value)
    except ValueError:
        text = repr(value)
    # Addresses differ between runs, and JSON has no NaN.
    return json.loads(re.sub(r" at 0x[0-9a-f]+", "", json.dumps(text)), parse_constant=str)


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str | bytes | os.PathLike)


def fingerprint(roots: list[Any], modules: set[str]) -> str:
    """Return a digest of `roots`, and of the data and the code in `modules` that they refer to."""
    parts: list[Any] = []
    seen: dict[int, Any] = {}  # It keeps each value alive, so that no id is used twice.
    pending = roots[::-1]
    while pending:
        value = pending.pop()
        if value is None or type(value) in (bool, int, str):
            parts.append(value)
        elif _is_constant(value) or isinstance(value, np.ndarray | np.generic | NamedValue | Enum):
            parts.append(describe(value))
        elif id(value) not in seen:
            seen[id(value)] = value
            if isinstance(value, types.CodeType):
                parts.append([value.co_code.hex(), value.co_names])
            pending += reversed(_referents(value, modules))
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _referents(value: Any, modules: set[str]) -> list[Any]:
    if isinstance(value, types.CodeType):
        return list(value.co_consts)
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return describe(value)  # type: ignore[no-any-return]
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, staticmethod | classmethod | CACHED_FUNCTION):
        return [value.__wrapped__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.isfunction(value):
        if value.__module__ not in modules:
            return []
        used = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        code = [value.__code__, value.__defaults__, value.__kwdefaults__]
        return [*code, *used, *(value.__closure__ or ())]
    if isinstance(value, types.CellType):
        with contextlib.suppress(ValueError):  # Its variable has not been assigned yet.
            return [value.cell_contents]
    if inspect.isclass(value):
        members = vars(value).items() if value.__module__ in modules else ()
        return [each for name, each in members if name[:2] != "__" or callable(each)]
    is_data = dataclasses.is_dataclass(value) or isinstance(
        value, BaseModel | types.SimpleNamespace
    )
    if is_data or type(value).__module__ in modules:
        slots = (getattr(value, name, None) for name in getattr(value, "__slots__", ()))
        fields = vars(value) if hasattr(value, "__dict__") else list(slots)
        return [type(value).__qualname__, type(value), fields]
    return []


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
