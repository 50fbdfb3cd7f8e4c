"""Keeping simulated time in step with the wall clock."""

import contextlib
import threading
import time
from collections.abc import Callable

from robot_sim.core.world import World
from robot_sim.errors import UnstablePhysicsError

# Lateness up to this many seconds is made up. More is written off, so that a suspended or
# overloaded machine does not come back to a robot that races.
_MOST_CATCH_UP = 0.25


class Pacer:
    """Says how long to wait, against one fixed schedule, so that late wake-ups do not add up."""

    def __init__(self, now: float) -> None:
        self._due = now

    def delay(self, wall_seconds: float, now: float) -> float:
        """Book `wall_seconds` more on the schedule, and return the seconds until they are over."""
        self._due = max(self._due + wall_seconds, now - _MOST_CATCH_UP)
        return max(self._due - now, 0.0)


class PacedThread:
    """Steps a world in the background, a batch of steps for each hold of its lock."""

    def __init__(
        self,
        world: World,
        *,
        real_time_factor: float | None,
        steps_per_batch: int,
        after_batch: Callable[[], None] = lambda: None,
        paused: bool = False,
    ) -> None:
        """`after_batch` runs under the lock, also after a batch that diverged.

        A `real_time_factor` of None runs flat out. It and `paused` may be changed at any time;
        whoever sets `paused` under the world's lock knows that no step follows.
        """
        self.real_time_factor = real_time_factor
        self._world = world
        self._steps_per_batch = steps_per_batch
        self._after_batch = after_batch
        self._paused = paused
        self._stopping = False
        self._wake = threading.Event()
        self.thread = threading.Thread(target=self.run, name="robot_sim physics", daemon=True)

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._wake.set()

    def stop(self) -> None:
        """Ask the thread to end after its present batch."""
        self._stopping = True
        self._wake.set()

    def run(self) -> None:
        """Step until stopped. This is the body of `thread`."""
        pacer = Pacer(time.monotonic())
        while not self._stopping:
            if not self._step_batch():
                # A fault is cleared without telling us, so look again now and then.
                self._sleep(0.02 if self._world.fault else None)
                pacer = Pacer(time.monotonic())
            elif (factor := self.real_time_factor) is not None:
                simulated = self._steps_per_batch * self._world.model.opt.timestep
                self._sleep(pacer.delay(simulated / factor, time.monotonic()))

    def _step_batch(self) -> bool:
        with self._world.lock:
            if self._paused or self._world.fault:
                return False
            # The world keeps a fault, and raises it for whoever calls next.
            with contextlib.suppress(UnstablePhysicsError):
                self._world.step(self._steps_per_batch)
            self._after_batch()
            return True

    def _sleep(self, seconds: float | None) -> None:
        if self._wake.wait(seconds if seconds is None else min(seconds, threading.TIMEOUT_MAX)):
            self._wake.clear()
