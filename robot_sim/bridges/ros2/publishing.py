"""Publishing a running simulation: measuring what has subscribers, and nothing else."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterable
from typing import Any

from robot_sim.bridges.ros2.outlet import Outlet
from robot_sim.bridges.ros2.topics import Readings, Stream, Topic
from robot_sim.errors import UnknownNameError
from robot_sim.sensors.frames import StatusCameras
from robot_sim.simulation.connection import Connection


class Publisher:
    """Sends those topics of a stream that have subscribers."""

    def __init__(self, stream: Stream, outlet: Outlet) -> None:
        self.stream, self._outlet = stream, outlet
        self.wanted: list[Topic] = []
        for topic in stream.topics:
            outlet.advertise(topic.name, topic.kind, is_latched=topic.is_latched)

    def look_for_subscribers(self) -> None:
        self.wanted = [t for t in self.stream.topics if self._outlet.has_subscribers(t.name)]

    def send(self, topics: Iterable[Topic], readings: Readings) -> None:
        for topic in topics:
            self._outlet.send(topic.name, topic.build(readings))


class SensorPublisher(Publisher):
    """Measures in a thread of its own, so that a slow sensor drops frames and delays no other."""

    def __init__(
        self,
        stream: Stream,
        outlet: Outlet,
        connection: Connection,
        on_failure: Callable[[BaseException], None],
    ) -> None:
        super().__init__(stream, outlet)
        self._connection, self._on_failure = connection, on_failure
        self._due: queue.Queue[float] = queue.Queue(1)
        self._thread = threading.Thread(target=self._run, name="robot_sim sensor", daemon=True)
        self._is_closed, self._last_time = False, -1.0

    def keep_up(self, time: float) -> None:
        if self.wanted and self.stream.is_due(time):
            if self._thread.ident is None:
                self._thread.start()
            with contextlib.suppress(queue.Full):
                self._due.put_nowait(time)

    def close(self) -> None:
        self._is_closed = True
        with contextlib.suppress(queue.Full):
            self._due.put_nowait(0.0)  # which wakes the thread

    def join(self, seconds: float) -> None:
        if self._thread.is_alive():
            self._thread.join(seconds)

    def _run(self) -> None:
        for time in iter(self._due.get, None):
            if self._is_closed:
                return
            try:
                self._publish(time)
            except UnknownNameError as error:  # its body has been removed
                self._outlet.warn(str(error))
            except Exception as error:
                if not self._is_closed:
                    self._on_failure(error)
                return

    def _publish(self, time: float) -> None:
        topics = self.wanted
        feeds = list(dict.fromkeys(feed for topic in topics for feed in topic.feeds))
        measured = self._connection.call("pull_together", feeds) if feeds else []
        time = measured[0].time if measured else time
        if time != self._last_time and not self._is_closed:
            self._last_time = time
            self.send(topics, Readings(time, dict(zip(feeds, map(_plain, measured), strict=True))))


def _plain(measurement: Any) -> Any:
    if not isinstance(measurement, StatusCameras):
        return measurement
    return next(iter(measurement.get_all(auto_rotate=False, auto_correct_rgb=False).values()))
