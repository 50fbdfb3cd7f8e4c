"""Running one sensor on its own thread, so that a slow one drops frames and nothing else."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from robot_sim.sensors.sensor import Instant, Sensor
from robot_sim.service.board import Channel, Sample

T = TypeVar("T")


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
        self, sensor: Sensor, channel: Channel, present: Callable[[], tuple[int, Instant]]
    ) -> None:
        """`present` returns the world's revision and instant, from any thread."""
        self._sensor, self._channel, self._present = sensor, channel, present
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="robot_sim sensor")
        self._backlog: deque[Future[None]] = deque()
        self._last_frame: int | None = None
        self._published = 0
        self._meter = RateMeter(sensor.feed.rate_hz)

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """Run something else that uses the sensor, on the sensor's thread."""
        return self._worker.submit(job)

    def publish(self, revision: int, instant: Instant) -> Future[None]:
        """Put this instant on the board, unless it or a later one is there."""
        return self.submit(lambda: self._publish(revision, instant))

    def measure(self, revision: int, instant: Instant) -> Future[Sample]:
        """Measure this instant for one caller."""

        def job() -> Sample:
            arrays = self._sensor.feed.empty()
            self._sensor.measure(instant, arrays)
            return Sample(revision, instant.time, self._meter.rate, arrays)

        return self.submit(job)

    def keep_up(self, simulated_time: float, now: float) -> bool:
        """Start a frame if one is due and wanted. Return False if the last one failed."""
        if not self._channel.is_wanted(now):
            if self._last_frame is not None:
                self._last_frame = None
                self._meter.restart()
            return True
        while self._backlog and self._backlog[0].done():
            if self._backlog.popleft().exception():
                return False
        frame = math.floor(simulated_time * self._sensor.feed.rate_hz + 1e-6)
        # One frame may wait behind the one in work, so that a busy sensor never stands idle.
        if frame != self._last_frame and len(self._backlog) < 2:
            self._last_frame = frame
            self._backlog.append(self.submit(self._publish_present))
        return True

    def close(self) -> None:
        with contextlib.suppress(TimeoutError):
            self.submit(self._sensor.close).result(timeout=1)
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _publish_present(self) -> None:
        self._publish(*self._present())
        self._meter.count(time.monotonic())

    def _publish(self, revision: int, instant: Instant) -> None:
        if revision > self._published:
            self._sensor.measure(instant, self._channel.begin())
            self._channel.finish(revision, instant.time, self._meter.rate)
            self._published = revision
