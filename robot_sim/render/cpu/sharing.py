"""One copy in a process of each shape, texture and lens, however many renderers draw with it."""

import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Thing = TypeVar("_Thing")
_in_use: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()


def shared(key: Hashable, make: Callable[[], _Thing]) -> _Thing:
    """Return the thing that `key` wholly describes. It must never change, and lasts while held."""
    thing: _Thing | None = _in_use.get(key)
    return _in_use.setdefault(key, make()) if thing is None else thing
