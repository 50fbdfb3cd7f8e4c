"""A client's connection to a simulator: calls through the Manager, reads from shared memory."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

from robot_sim.core.parts import full_name
from robot_sim.sensors.feed import Feed
from robot_sim.service.launcher import SimulatorProcess
from robot_sim.service.manager_client import ManagerClient
from robot_sim.service.shared_feeds import Sample, SharedFeeds
from robot_sim.service.sockets import Endpoint
from robot_sim.simulation.connection import Connection
from robot_sim.simulation.feeds import STATUS
from robot_sim.simulation.observation import Observation

_PING_INTERVAL = 1.0
_MAX_EARLY = 0.5  # of a period


class RemoteConnection(Connection):
    """Over TCP, or if there is no room for shared memory, pulls also go through the Manager."""

    def __init__(self, endpoint: Endpoint, process: SimulatorProcess | None = None) -> None:
        """`process` is given if the simulator is ours, to be ended with the connection."""
        self.process = process
        self._manager = ManagerClient(endpoint, process.why_gone if process else None)
        self.pid = self._manager.pid
        self._last_pulls: dict[str, tuple[int, float]] = {}
        self._shared: SharedFeeds | None = None
        self._map_memory()

    def is_alive(self) -> bool:
        return self._manager.is_alive()

    def close(self) -> None:
        self._shared = None
        try:
            self._manager.close()
        finally:
            if self.process is not None:
                self.process.stop()

    def raise_if_failed(self) -> None:
        if self.process is None:
            raise self._manager.gone()
        self.process.raise_if_failed()

    def pull_observation(self, robot: str = "") -> Observation[Any, Any, Any]:
        shared = self._checked_memory()
        names = [full_name(robot, name) for name in Observation.FEEDS]
        if shared is not None and names[0] in shared.feeds:
            feeds = [shared.feeds[name] for name in names]
            channels = [name for feed in feeds[1:] for name in feed.places]
            status: Sample = self._call("refresh", channels)
            samples = {name: shared.channels[name].read(status.revision) for name in channels}
            present = {n: s for n, s in samples.items() if s and s.revision == status.revision}
            # Otherwise a stream has put a later instant there in the meantime.
            if len(present) == len(samples) and not shared.is_retired:
                present[STATUS] = status
                return Observation(status.time, *(_packed(f, present, status) for f in feeds))
        return super().pull_observation(robot)

    def _call(self, method: str, *args: object) -> Any:
        return self._manager.call(method, *args)

    def _pull(self, name: str) -> Any:
        shared = self._checked_memory()
        if shared is None or (feed := shared.feeds.get(name)) is None:
            return super()._pull(name)
        oldest, places = shared.oldest_current, feed.places
        if STATUS in places or not places:
            if (status := shared.channels[STATUS].read(oldest)) is None:
                return super()._pull(name)
            return feed.pack(*status[1:]) if places else _packed(feed, {}, status)
        samples: dict[str, Sample] = {}
        for each in feed.places:
            channel = shared.channels[each]
            if channel.note_interest() and (sample := channel.read(oldest)) is not None:
                is_fastest = channel.rate_hz == feed.rate_hz
                samples[each] = self._await_next(shared, each, sample) if is_fastest else sample
        if stale := [each for each in feed.places if each not in samples]:
            revision = self._call("refresh", stale).revision
            for each in stale:
                if (sample := shared.channels[each].read(revision)) is None:
                    return super()._pull(name)
                samples[each] = sample
        return _packed(feed, samples, None)

    def _await_next(self, shared: SharedFeeds, name: str, sample: Sample) -> Sample:
        """Wait a moment for the next sample, if a reader at the channel's rate came just early.

        With jitter on both sides, it would otherwise get one sample twice and miss the next.
        """
        channel, now = shared.channels[name], time.monotonic()
        rate, (seen, seen_at) = channel.rate_hz, self._last_pulls.get(name, (0, 0.0))
        if sample.revision == seen and (now - seen_at) * rate > 0.75 and sample.fps > 0.9 * rate:
            is_moving = shared.channels[STATUS].read(seen + 1) is not None
            while is_moving and time.monotonic() < now + _MAX_EARLY / rate:
                time.sleep(0.0005)
                if (newer := channel.read(seen + 1)) is not None:
                    sample = newer
                    break
        self._last_pulls[name] = sample.revision, now
        return sample

    def _checked_memory(self) -> SharedFeeds | None:
        """Shared memory outlives its writer, so make sure that there still is one."""
        manager = self._manager
        if not manager.is_alive():
            raise manager.gone()
        if time.monotonic() > manager.answered_at + _PING_INTERVAL:
            manager.call("ping")
        if self._shared is not None and self._shared.is_retired:
            self._map_memory()
        return self._shared

    def _map_memory(self) -> None:
        with self._manager.shared_memory() as memory:
            self._shared = None
            if memory is not None:
                with contextlib.suppress(OSError):
                    self._shared = SharedFeeds(memory[1], memory[0])


def _packed(feed: Feed, samples: Mapping[str, Sample], status: Sample | None) -> Any:
    """Build a feed's result, with the time of its newest sample and the rate of its fastest."""
    parts = [samples[name] for name in feed.places]
    arrays = [
        s.arrays[at] for s, places in zip(parts, feed.places.values(), strict=True) for at in places
    ]
    newest = max(each.time for each in parts) if parts else status.time if status else 0.0
    return feed.pack(newest, max((each.fps for each in parts), default=feed.rate_hz), arrays)
