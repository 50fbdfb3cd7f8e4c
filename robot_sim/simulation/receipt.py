"""The answer to a motion command."""

from typing import NamedTuple


class Receipt(NamedTuple):
    part: str
    """The joint that was commanded, or "base"."""
    warning: str | None = None
    """Why the command was not carried out as asked."""
    open_ended: bool = False
    """Whether the motion goes on until it is replaced."""
    replaces: tuple[str, ...] = ()
    """Other parts whose earlier commands it has overridden."""
