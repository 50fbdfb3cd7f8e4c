"""Which client set each part moving, so that the part stops when that client goes away."""

import contextlib
import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar

from robot_sim.errors import UnknownNameError
from robot_sim.robots.robot import Receipt

Part = tuple[str, str]
"""The name of a robot, and that of its part."""

caller: ContextVar[str | None] = ContextVar("caller", default=None)
"""The client whose call this thread is serving."""


class CommandOwners:
    """Callers hold the world's lock."""

    def __init__(self, halt: Callable[[Part], object], now: Callable[[], float]) -> None:
        """`now` gives the simulated time."""
        self._halt, self._now = halt, now
        self.tickets: dict[str, int] = {}
        """By robot, the planned motion that drives it. Any other command ends that."""
        self._last: dict[Part, tuple[str | None, Receipt]] = {}
        self._deadlines: dict[Part, tuple[Callable[[], float], float]] = {}
        """A clock, and its time at which the part brakes."""

    def note(self, client: str | None, receipt: Receipt) -> None:
        self.tickets.pop(receipt.robot, None)
        for part in (receipt.part, *receipt.replaces):
            self._last.pop((receipt.robot, part), None)
            self._deadlines.pop((receipt.robot, part), None)
        self._last[receipt.robot, receipt.part] = client, receipt

    def lease(self, client: str | None, parts: Iterable[Part], seconds: float) -> None:
        """Brake these of the client's motions after so many wall seconds, unless it renews this."""
        for part in parts:
            if part in self._last and self._last[part][0] == client:
                self._deadlines[part] = time.monotonic, time.monotonic() + seconds

    def lease_simulated(self, part: Part, seconds: float) -> None:
        """Brake a part after so many simulated seconds, unless it is commanded again."""
        if part in self._last:
            self._deadlines[part] = self._now, self._now() + seconds

    def halt_lapsed(self) -> None:
        if self._deadlines:
            for part in [part for part, (now, end) in self._deadlines.items() if end < now()]:
                self._release(part)

    def halt_after(self, client: str, *, died: bool) -> None:
        """Brake a departed client's open-ended motions. If it `died`, brake any base motion too."""
        for part, (commander, receipt) in list(self._last.items()):
            if commander == client and (receipt.open_ended or (died and receipt.part == "base")):
                self._release(part)

    def _release(self, part: Part) -> None:
        tickets = dict(self.tickets)  # a motion that was only late goes on
        with contextlib.suppress(UnknownNameError):  # its body has been removed
            self._halt(part)
        self.tickets = tickets
        self._last.pop(part, None)
        self._deadlines.pop(part, None)
