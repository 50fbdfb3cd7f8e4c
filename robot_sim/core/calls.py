"""Marking, where they are defined, the methods that clients may call on a simulation."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])


class CallKind(Enum):
    COMMAND = auto()
    """Starts or changes a motion, and returns a `Receipt` or a list of them."""
    EDIT = auto()
    """Outdates earlier measurements, though no time has passed."""
    RESTORE = auto()
    """An edit that also works after the physics has diverged."""
    QUERY = auto()
    UNLOCKED = auto()
    """May take long, so it takes the world's lock itself. All the others run under it."""


class Call(NamedTuple):
    function: Callable[..., Any]
    kind: CallKind


def _marker(kind: CallKind) -> Callable[[Method], Method]:
    def mark(method: Method) -> Method:
        vars(method)["call_kind"] = kind
        return method

    return mark


command, edit, restore, query, unlocked = map(_marker, CallKind)


def calls_of(owner: object) -> dict[str, Call]:
    """Return the marked methods of an object. One that overrides a marked method is marked too."""
    return {
        name: Call(getattr(owner, name), member.call_kind)
        for base in reversed(type(owner).__mro__)
        for name, member in vars(base).items()
        if hasattr(member, "call_kind")
    }
