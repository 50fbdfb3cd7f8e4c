"""Sending streams to one tab, no faster than it takes them."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Mapping

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from robot_sim.bridges.web.outgoing import Frame

Streams = Mapping[str, str | Frame]
"""The latest message of each stream, by its name."""

_SLOW, _FAST = 0.25, 0.08  # s that a picture takes, beyond the link's shortest round trip


class Sender:
    """A stream waits until the tab has acknowledged its last message, and then sends its newest.

    So a slow link or device skips messages, and at most one of each stream is ever on its way.
    """

    def __init__(self, socket: ServerConnection, latest: Callable[[], Streams]) -> None:
        self._socket, self._latest = socket, latest
        self._sent: dict[str, str | Frame] = {}
        self._waiting_since: dict[str, float] = {}
        self._round_trip, self._delay, self._is_slow = math.inf, 0.0, False
        self._changed = asyncio.Event()
        self.wants_pictures = True

    def wake(self) -> None:
        self._changed.set()

    def acknowledge(self, stream: str) -> None:
        if stream not in self._waiting_since:
            return
        taken = time.monotonic() - self._waiting_since.pop(stream)
        self._round_trip = min(self._round_trip, taken)
        if isinstance(self._sent[stream], Frame):
            self._delay += (min(taken - self._round_trip, 1) - self._delay) * 0.2
            self._is_slow = self._delay > (_FAST if self._is_slow else _SLOW)

    async def run(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                self._changed.clear()
                for stream, message in self._latest().items():
                    if stream not in self._waiting_since and message != self._sent.get(stream):
                        await self._send(stream, message)
                await self._changed.wait()

    async def _send(self, stream: str, message: str | Frame) -> None:
        content: str | bytes
        if not isinstance(message, Frame):
            content = message
        elif self.wants_pictures:
            content = await asyncio.to_thread(message.encode, small=self._is_slow)
        else:
            return
        self._sent[stream], self._waiting_since[stream] = message, time.monotonic()
        await self._socket.send(content)
