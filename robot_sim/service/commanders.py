"""Who set each part of the robot moving, so that it stops when they are no longer there."""

import time
from collections.abc import Callable, Iterable

from robot_sim.simulation.receipt import Receipt


class Commanders:
    """Callers hold the world's lock."""

    def __init__(self, halt: Callable[[str], object]) -> None:
        self._halt = halt
        self._last: dict[str, tuple[str | None, Receipt]] = {}
        self._deadlines: dict[str, float] = {}

    def note(self, client: str | None, receipt: Receipt) -> None:
        for part in (receipt.part, *receipt.replaces):
            self._last.pop(part, None)
            self._deadlines.pop(part, None)
        self._last[receipt.part] = client, receipt

    def lease(self, client: str | None, parts: Iterable[str], seconds: float) -> None:
        """Brake these of the client's motions after so many wall seconds, unless it renews this."""
        for part in parts:
            if part in self._last and self._last[part][0] == client:
                self._deadlines[part] = time.monotonic() + seconds

    def halt_lapsed(self) -> None:
        if self._deadlines:
            now = time.monotonic()
            for part in [part for part, deadline in self._deadlines.items() if deadline < now]:
                self._release(part)

    def halt_after(self, client: str, *, died: bool) -> None:
        """Brake what nobody would stop otherwise; after a death, the base in any case."""
        for part, (commander, receipt) in list(self._last.items()):
            if commander == client and (receipt.open_ended or (died and part == "base")):
                self._release(part)

    def _release(self, part: str) -> None:
        self._halt(part)
        del self._last[part]
        self._deadlines.pop(part, None)
