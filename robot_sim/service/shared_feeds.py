"""Shared memory through which one writer publishes measurements to any number of readers.

Nobody takes a lock, so a reader that dies or freezes holds up no one. Each channel has two slots
and two counters. The writer counts `begun`, fills the slot that is not on show, then counts
`finished`. A reader copies the slot on show, and keeps the copy unless `begun` says that the
writer has come round to that slot again.

The memory has no name: its file descriptor is passed to clients. It is gone when the last process
that maps it is, however that ends.
"""

import math
import mmap
import os
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.paths import nameless_file
from robot_sim.sensors.feed import Arrays, Feed, Layout

NOTHING_IS_CURRENT = 2**63
_RETIRED = NOTHING_IS_CURRENT + 1
_LINE = 64  # bytes; keeps words aligned, and what readers write apart from what the writer does
_BEGUN, _FINISHED = 0, 1
_LAST_READ, _WANTED_UNTIL = 0, 1
_REORDERS = os.uname().machine != "x86_64"  # whether one read, or write, may overtake another
_LINGER = 1.0  # seconds for which a stream stays on after a read


class Sample(NamedTuple):
    revision: int
    """Counts the states of the world; equal revisions are the same instant."""
    time: float
    fps: float
    arrays: list[NDArray[Any]]


def _fence() -> None:
    """Keep memory accesses on their side of this call, also on weakly ordered CPUs.

    Python has no fence, but nothing moves across a lock's release followed by its acquisition.
    """
    lock = threading.Lock()
    lock.acquire()
    lock.release()
    lock.acquire()


def _padded(size: int) -> int:
    return -(-size // _LINE) * _LINE


def _array_sizes(layout: Layout) -> list[int]:
    return [_padded(math.prod(shape) * np.dtype(dtype).itemsize) for shape, dtype in layout]


def _channel_size(layout: Layout) -> int:
    return 2 * _LINE + 2 * (_LINE + sum(_array_sizes(layout)))


class Index(NamedTuple):
    """What a reader needs to find its way in the memory."""

    channels: Mapping[str, tuple[Layout, float]]
    """Each one's layout and rate."""
    feeds: Mapping[str, Feed]

    @property
    def size(self) -> int:
        return _LINE + sum(_channel_size(layout) for layout, _ in self.channels.values())


class SharedChannel:
    """The latest measurement of one channel, behind a seqlock."""

    def __init__(self, memory: memoryview, layout: Layout, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self._counters = memory[:_LINE].cast("Q")
        self._demand = memory[_LINE : 2 * _LINE].cast("d")
        self._slots = []
        offset = 2 * _LINE
        for _ in range(2):
            header = memory[offset : offset + 24].cast("d")
            offset += _LINE
            arrays = []
            for (shape, dtype), size in zip(layout, _array_sizes(layout), strict=True):
                arrays.append(np.ndarray(shape, dtype, memory, offset))
                offset += size
            self._slots.append((header, arrays))

    def begin(self) -> Arrays:
        """Return the arrays to fill. Readers see nothing of them until `finish`."""
        count = self._counters[_FINISHED] + 1
        self._counters[_BEGUN] = count
        if _REORDERS:
            _fence()
        return self._slots[count % 2][1]

    def finish(self, revision: int, time: float, fps: float) -> None:
        count = self._counters[_BEGUN]
        header = self._slots[count % 2][0]
        header[0], header[1], header[2] = float(revision), time, fps
        if _REORDERS:
            _fence()
        self._counters[_FINISHED] = count

    def read(self, oldest: int) -> Sample | None:
        """Return a copy of the latest measurement, unless it is older than revision `oldest`."""
        counters = self._counters
        for _ in range(4):
            count = counters[_FINISHED]
            if _REORDERS:
                _fence()
            header, arrays = self._slots[count % 2]
            revision, time, fps = header.tolist()
            if revision < oldest:
                return None
            copies = [*map(np.ndarray.copy, arrays)]
            if _REORDERS:
                _fence()
            if counters[_BEGUN] <= count + 1:
                return tuple.__new__(Sample, (int(revision), time, fps, copies))  # twice as quick
        return None  # the writer keeps overtaking us

    def note_interest(self) -> bool:
        """Tell the writer that there is a reader. Return whether the stream was on already.

        It takes two reads in close succession to turn it on, so a rare reader costs little.
        """
        demand, now = self._demand, time.monotonic()
        was_on = now < demand[_WANTED_UNTIL]
        if now - demand[_LAST_READ] < _LINGER:
            demand[_WANTED_UNTIL] = now + _LINGER
        demand[_LAST_READ] = now
        return was_on

    def is_wanted(self, now: float) -> bool:
        return now < self._demand[_WANTED_UNTIL]


class SharedFeeds:
    """The channels, and the oldest revision that still counts as current."""

    def __init__(self, index: Index, descriptor: int | None) -> None:
        """Map the memory behind `descriptor`, or private memory if that is None."""
        memory = memoryview(mmap.mmap(-1 if descriptor is None else descriptor, index.size))
        self.index, self.feeds = index, index.feeds
        self._oldest = memory[:_LINE].cast("Q")
        self.channels: dict[str, SharedChannel] = {}
        offset = _LINE
        for name, (layout, rate_hz) in index.channels.items():
            self.channels[name] = SharedChannel(memory[offset:], layout, rate_hz)
            offset += _channel_size(layout)

    def retire(self) -> None:
        """Tell readers that nothing more will be written here."""
        self._oldest[0] = _RETIRED

    @property
    def is_retired(self) -> bool:
        return self._oldest[0] == _RETIRED

    @property
    def oldest_current(self) -> int:
        return self._oldest[0]

    @oldest_current.setter
    def oldest_current(self, revision: int) -> None:
        self._oldest[0] = revision


def allocate(size: int) -> int | None:
    """Return the descriptor of new shareable memory, or None if there is no room."""
    try:
        with nameless_file() as file:
            descriptor = file.fileno()
            # Reserving now turns a shortage into an error here, not a bus error later.
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(descriptor, 0, size)
            else:
                os.ftruncate(descriptor, size)
            return os.dup(descriptor)
    except OSError:
        return None
