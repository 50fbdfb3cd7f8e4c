"""Keeping simulated time in step with the wall clock."""

import contextlib
import threading
import time
from collections.abc import Callable

from robot_sim.core.world import World
from robot_sim.errors import UnstablePhysicsError

# A delay of up to this many seconds is made up. A longer one is not, or the robot would race after
# the machine has been suspended or overloaded.
_MAX_CATCH_UP = 0.25


class Pacer:
    """Computes waits from one fixed schedule, so that late wake-ups do not accumulate."""

    def __init__(self, now: float) -> None:
        self._due = now

    def delay(self, wall_seconds: float, now: float) -> float:
        """Extend the schedule by `wall_seconds`, and return the seconds until its new end."""
        self._due = max(self._due + wall_seconds, now - _MAX_CATCH_UP)
        return max(self._due - now, 0.0)

    def lateness(self, now: float) -> float:
        """Return the seconds since the schedule ran out, which are negative until it has."""
        return now - self._due


class PacedThread:
    """Steps a world in the background, a batch of steps for each hold of its lock."""

    def __init__(
        self,
        world: World,
        *,
        real_time_factor: float | None,
        steps_per_batch: int,
        max_batches: int = 1,
        after_batch: Callable[[], None] = lambda: None,
        paused: bool = False,
    ) -> None:
        """`after_batch` runs under the lock, also after a batch that diverged.

        A `real_time_factor` of None runs flat out. It and `paused` may be changed at any time;
        whoever sets `paused` under the world's lock knows that no step follows.

        A thread that is late, or flat out, takes up to `max_batches` for one `after_batch`.
        That keeps the pace beside busy Python code, which gives up the GIL only every 5 ms.
        """
        self.real_time_factor = real_time_factor
        self.seconds_begun = self.seconds_done = 0.0
        """Simulated seconds stepped here, with and without the batch in hand. Resets keep them."""
        self._world = world
        self._steps_per_batch = steps_per_batch
        self._max_batches = max_batches
        self._after_batch = after_batch
        self._pacer = Pacer(time.monotonic())
        self._paused = paused
        self.stopping = False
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
        self.stopping = True
        self._wake.set()

    def run(self) -> None:
        """Step until stopped. This is the body of `thread`."""
        self._pacer = Pacer(time.monotonic())
        while not self.stopping:
            delay = self.take_turn()
            if delay is None:
                # A fault is cleared without telling us, so look again now and then.
                self._sleep(0.02 if self._world.fault else None)
                self._pacer = Pacer(time.monotonic())
            elif delay:
                self._sleep(delay)

    def take_turn(self) -> float | None:
        """Step once, and return the seconds until the next turn, or None if time stands still.

        Whoever holds the world's lock, and so keeps `thread` out, may take turns in its place.
        """
        world = self._world
        with world.lock:
            if self._paused or self.stopping or world.fault:
                return None
            factor, batches = self.real_time_factor, self._max_batches
            batch_seconds = self._steps_per_batch * world.model.opt.timestep
            if factor is not None and batches > 1:
                missed = self._pacer.lateness(time.monotonic()) * factor / batch_seconds
                batches = min(1 + max(int(missed), 0), batches)
            self.seconds_begun += batches * batch_seconds
            # The world keeps a fault, and raises it for whoever calls next.
            with contextlib.suppress(UnstablePhysicsError):
                world.step(batches * self._steps_per_batch)
            self.seconds_done = self.seconds_begun
            self._after_batch()
            if factor is None:
                self._pacer = Pacer(time.monotonic())
                return 0.0
            return self._pacer.delay(batches * batch_seconds / factor, time.monotonic())

    def _sleep(self, seconds: float | None) -> None:
        if self._wake.wait(seconds if seconds is None else min(seconds, threading.TIMEOUT_MAX)):
            self._wake.clear()
