"""Turning requests into commands to the simulator, and braking when they stop coming."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, Self

from robot_sim.clients.client import Client
from robot_sim.errors import RobotSimError
from robot_sim.teleop.readout import Condition
from robot_sim.teleop.request import Action, Light, Velocities


class Driver(ABC):
    """Commands only what changes, so the rest of the robot stays free for other programs.

    The simulator brakes the robot if `move` is not called for `patience` seconds, so that also
    holds if this whole program is suspended.
    """

    def __init__(self, sim: Client[Any, Any, Any], patience: float) -> None:
        self._client, self._patience = sim, patience
        self._sent: Velocities = {}
        self._heard_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        with contextlib.suppress(RobotSimError):
            self.halt()

    def move(self, asked: Velocities) -> None:
        """Move as these axes ask until the next call."""
        velocities = self._translate(asked)
        may_have_lapsed = time.monotonic() - self._heard_at > self._patience
        self._heard_at = time.monotonic()
        self._send(velocities, again=may_have_lapsed)
        if velocities:
            self._client.connection.lease(sorted(map(self._part, velocities)), self._patience)

    def halt(self) -> None:
        """Brake all that this driver has set in motion."""
        self._send({})

    def reset(self) -> None:
        """Put the scene back as it started."""
        self._client.reset()

    @abstractmethod
    def perform(self, action: Action | Light) -> str | None:
        """Start an action without waiting for it. Return what to tell the person."""

    @abstractmethod
    def condition(self) -> Condition:
        """Return how the robot is now."""

    @abstractmethod
    def _translate(self, asked: Velocities) -> Velocities:
        """Return the velocities of the robot's own axes."""

    @abstractmethod
    def _command(self, changed: Collection[str], velocities: Velocities) -> None:
        """Give the `changed` axes their velocities; zero to those that have none."""

    def _part(self, axis: str) -> str:
        """Return the simulator's name for what moves an axis."""
        return axis

    def _send(self, velocities: Velocities, again: bool = False) -> None:
        before = self._sent
        axes = {*before, *velocities}
        changed = axes if again else {a for a in axes if before.get(a, 0) != velocities.get(a, 0)}
        # If Ctrl-C cuts this short, `halt` must know all that may be moving.
        self._sent = before | velocities
        self._command(changed, velocities)
        self._sent = velocities
