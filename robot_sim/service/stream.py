"""Keeping a channel of shared memory up to date."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from robot_sim.sensors.feed import Channel, Instant
from robot_sim.service.shared_feeds import SharedChannel
from robot_sim.simulation.measuring import Submit


class RateMeter:
    """Events per second of wall time, over about the last second."""

    def __init__(self, nominal: float) -> None:
        self._nominal = nominal
        self.restart()

    def restart(self) -> None:
        self.rate = self._nominal
        self._since: float | None = None
        self._count = 0

    def count(self, now: float, events: int = 1) -> None:
        if self._since is None:
            self._since = now
            return
        self._count += events
        if now - self._since >= 1:
            self.rate = self._count / (now - self._since)
            self._since, self._count = now, 0


class Stream:
    """Measures on request, and at the sensor's own rate for as long as somebody reads."""

    def __init__(
        self,
        channel: Channel,
        shared: SharedChannel,
        present: Callable[[], tuple[int, Instant] | None],
        submit: Submit,
    ) -> None:
        """`present` returns the world's revision and instant, or None once the model is another."""
        self._channel, self._shared, self._present, self._submit = channel, shared, present, submit
        self._backlog: deque[Future[None]] = deque()
        self._last_frame: int | None = None
        self._published = 0
        self._meter = RateMeter(channel.rate_hz)

    def publish(self, revision: int, instant: Instant) -> Future[None]:
        """Share this instant, unless it or a later one is there."""
        return self._submit(self._channel.thread, lambda: self._publish(revision, instant))

    def keep_up(self, simulated_time: float, now: float) -> bool:
        """Start a frame if one is due and wanted. Return False if the last one failed."""
        if not self._shared.is_wanted(now):
            if self._last_frame is not None:
                self._last_frame = None
                self._meter.restart()
            return True
        while self._backlog and self._backlog[0].done():
            if self._backlog.popleft().exception():
                return False
        frame = math.floor(simulated_time * self._channel.rate_hz + 1e-6)
        # One frame may wait behind the one in work, so that a busy sensor never stands idle.
        if frame != self._last_frame and len(self._backlog) < 2:
            self._last_frame = frame
            self._backlog.append(self._submit(self._channel.thread, self._publish_present))
        return True

    def _publish_present(self) -> None:
        if present := self._present():
            self._publish(*present)
            self._meter.count(time.monotonic())

    def _publish(self, revision: int, instant: Instant) -> None:
        if revision > self._published:
            self._channel.measure(instant, self._shared.begin())
            self._shared.finish(revision, instant.time, self._meter.rate)
            self._published = revision
