"""One robot's commands, with the time-outs that stop it when no more commands arrive."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable
from typing import Any

from robot_sim.errors import UnknownNameError
from robot_sim.simulation.connection import Connection

BASE = "base"

_LEASE, _RENEWAL = 2.0, 0.25  # wall seconds


class Commander:
    """A velocity ends after its time-out in simulated seconds, or if this program stalls."""

    def __init__(self, connection: Connection, robot: str, warn: Callable[[str], None]) -> None:
        self._connection, self.robot, self._warn = connection, robot, warn
        self.status: Any = connection.pull("status", robot)
        self.deadlines: dict[str, float] = {}
        """For each part that runs at a velocity, the simulated time at which it is stopped."""
        self._renew_at = 0.0

    @property
    def time(self) -> float:
        return float(self.status.time)

    def refresh(self) -> None:
        self.status = self._connection.pull("status", self.robot)

    def command(self, method: str, *args: object) -> None:
        answer = self._connection.call(method, *args, robot=self.robot)
        for receipt in answer if isinstance(answer, list) else [answer] * (answer is not None):
            for part in (receipt.part, *receipt.replaces):
                self.deadlines.pop(part, None)
            if receipt.warning:
                self._warn(receipt.warning)

    def set_velocity(
        self, part: str, velocity: float, timeout: float, accel: float | None = None
    ) -> None:
        self.command("set_velocity", part, velocity, accel)
        if velocity:
            self._expire(part, timeout)

    def drive(
        self, twist: Iterable[float], timeout: float, accels: Iterable[float | None] = (None, None)
    ) -> None:
        """`twist` is ahead, to the left and the turn. `accels` are the linear and angular limit."""
        self.command("set_base_velocity", *(twist := tuple(twist)), *accels)
        if any(twist):
            self._expire(BASE, timeout)

    def halt(self, parts: Iterable[str]) -> None:
        for part in list(parts):
            self.deadlines.pop(part, None)
            with contextlib.suppress(UnknownNameError):  # its body has been removed
                self.command("halt", part)

    def watch(self) -> None:
        """Stop what has timed out, and renew the lease on the rest."""
        self.halt(part for part, deadline in self.deadlines.items() if self.time > deadline)
        if self.deadlines and time.monotonic() > self._renew_at:
            with contextlib.suppress(UnknownNameError):  # a body has just been removed
                self._connection.lease(self.deadlines, _LEASE, self.robot)
                self._renew_at = time.monotonic() + _RENEWAL

    def _expire(self, part: str, timeout: float) -> None:
        self.deadlines[part] = self.time + timeout
        self._renew_at = -math.inf  # a command ends the lease on the one before it
