"""Calling an entry point without numba's dispatch, which is slow for nested tuples."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def direct(entry_point: _Function) -> _Function:
    """Return an entry point that takes the types of its first arguments on trust from then on."""
    compiled: Any = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or cast(Any, entry_point).compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(_Function, call)
