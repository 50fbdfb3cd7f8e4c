"""A client's connection to a simulator: calls through the Manager, reads from shared memory."""

import contextlib
import errno
import os
import pickle
import secrets
import socket
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from typing import Any

from robot_sim.errors import NotRunningError, RobotSimError, SimulatorTimeoutError
from robot_sim.service.board import Board, Sample
from robot_sim.service.manager import TYPE_ID
from robot_sim.service.observation import OBSERVED_FEEDS, Observation
from robot_sim.service.service import Description
from robot_sim.service.sockets import Endpoint, dial, socket_of

DEADLINE = 4.0
"""Seconds of silence after which a simulator counts as frozen."""
_PING_INTERVAL = 1.0
_MOST_MEASURING = 300.0  # seconds; a first frame may have to wait for the compiler
_MOST_EARLY = 0.5  # of a period
_MOST_IDLE_CONNECTIONS = 8
_PEEK = socket.MSG_PEEK | socket.MSG_DONTWAIT
# The end of the file in mid-message has no number. macOS gives the others for a peer that closes.
_ALSO_GONE = (None, errno.ENOTCONN, errno.EPROTOTYPE)


class Link:
    """Any number of threads may share it.

    It speaks the Manager's protocol itself because the stock proxies have no deadline, and after
    an interrupted call hand the next caller the wrong answer.
    """

    def __init__(self, endpoint: Endpoint, why_gone: Callable[[], str] = lambda: "") -> None:
        self._endpoint, self._why_gone = endpoint, why_gone
        self._name = secrets.token_hex(8)
        self._idle: list[Connection[Any, Any]] = []
        self._closed = False
        self._board: Board | None = None
        with self._translated(), self._open("create", TYPE_ID) as connection:
            self._object, _ = connection.recv()[1]
        self._ping_due = 0.0
        self._last_pulls: dict[str, tuple[int, float]] = {}
        self._session: socket.socket | None = None
        with contextlib.ExitStack() as opened:
            descriptors = self._attach()
            for descriptor in descriptors:
                opened.callback(os.close, descriptor)
            self.description: Description = self.call("describe")
            for descriptor in descriptors:
                with contextlib.suppress(OSError):
                    self._board = Board(self.description.feeds, descriptor)
        _links.add(self)

    def close(self) -> None:
        self._closed, self._board = True, None
        if self._session is not None:
            with self._session, contextlib.suppress(OSError):
                self._session.send(b".")
        self._drop_idle()

    def is_alive(self) -> bool:
        try:
            self._own_session().recv(1, _PEEK)
        except BlockingIOError:
            return True
        except OSError:
            pass
        return False

    def call(self, method: str, *args: Any, measures: bool = False) -> Any:
        """Call the simulator. One that `measures` may take long, if the simulator stays alive."""
        if self._closed:
            raise self._gone()
        connection = None
        try:
            connection = self._take()
            connection.send_bytes(pickle.dumps((self._object, method, args, {})))
            if measures:
                self._await_measurement(connection)
            kind, result = connection.recv()
        except BaseException:
            if connection is not None:
                connection.close()  # its answer may yet come
            with self._translated():
                raise
        if len(self._idle) < _MOST_IDLE_CONNECTIONS and not self._closed:
            self._idle.append(connection)
        else:
            connection.close()
        self._ping_due = time.monotonic() + _PING_INTERVAL
        if kind == "#RETURN":
            return result
        raise result if kind == "#ERROR" else RobotSimError(f"The simulator failed:\n{result}")

    def pull(self, feed: str) -> Any:
        """Return the latest measurement of a feed."""
        board = self._checked_board()
        if board is not None:
            channel = board.channels[feed]
            is_live = feed == "status" or channel.note_interest()
            sample = channel.read(board.oldest_current) if is_live else None
            if sample is not None and feed != "status":
                sample = self._in_step(board, feed, sample)
            elif sample is None and feed != "status":
                sample = channel.read(self._refresh([feed]).revision)
            if sample is not None:
                return self.description.feeds[feed].pack(sample.time, sample.fps, sample.arrays)
        return self.call(f"pull_{feed}", measures=feed != "status")

    def pull_observation(self) -> Observation[Any, Any, Any]:
        board = self._checked_board()
        if board is not None:
            status = self._refresh(OBSERVED_FEEDS)
            samples = [status, *(board.channels[f].read(status.revision) for f in OBSERVED_FEEDS)]
            parts = [
                self.description.feeds[feed].pack(sample.time, sample.fps, sample.arrays)
                for feed, sample in zip(("status", *OBSERVED_FEEDS), samples, strict=True)
                if sample is not None and sample.revision == status.revision
            ]
            # Otherwise a stream has put a later instant on the board in the meantime.
            if len(parts) == len(samples):
                return Observation(status.time, *parts)
        observation: Observation[Any, Any, Any] = self.call("pull_observation", measures=True)
        return observation

    def _attach(self) -> list[int]:
        """Open the session, and return the descriptor of the shared memory if there is one.

        Nothing more is sent on it, so each side learns from it when the other is gone.
        """
        with (
            self._translated(),
            self._open("attach", self._name) as connection,
            socket_of(connection) as sock,
        ):
            _, descriptors, _, _ = socket.recv_fds(sock, 1, 1)
            self._session = sock.dup()
        return descriptors

    def _own_session(self) -> socket.socket:
        """Return the session. A forked child opens its own, and keeps the parent's mapping."""
        if self._session is None and not self._closed:
            for descriptor in self._attach():
                os.close(descriptor)
        if self._session is None:
            raise self._gone()
        return self._session

    def _leave_to_parent(self) -> None:
        """Become a client of its own, or a forked child would keep a dead parent's robot going."""
        if self._session is not None:
            self._session.close()
        self._session, self._name = None, secrets.token_hex(8)
        self._drop_idle()

    def _in_step(self, board: Board, feed: str, sample: Sample) -> Sample:
        """Wait a moment for the next sample, if a reader at the feed's own rate came just early.

        With jitter on both sides, it would otherwise get one sample twice and miss the next.
        """
        rate, now = self.description.feeds[feed].rate_hz, time.monotonic()
        seen, seen_at = self._last_pulls.get(feed, (0, 0.0))
        if sample.revision == seen and (now - seen_at) * rate > 0.75 and sample.fps > 0.9 * rate:
            is_moving = board.channels["status"].read(seen + 1) is not None
            while is_moving and time.monotonic() < now + _MOST_EARLY / rate:
                time.sleep(0.0005)
                if (newer := board.channels[feed].read(seen + 1)) is not None:
                    sample = newer
                    break
        self._last_pulls[feed] = sample.revision, now
        return sample

    def _refresh(self, feeds: Sequence[str]) -> Sample:
        status: Sample = self.call("refresh", feeds, measures=True)
        return status

    def _checked_board(self) -> Board | None:
        """Shared memory outlives its writer, so make sure that there still is one."""
        if not self.is_alive():
            raise self._gone()
        if time.monotonic() > self._ping_due:
            self.call("ping")
        return self._board

    def _await_measurement(self, connection: "Connection[Any, Any]") -> None:
        give_up = time.monotonic() + _MOST_MEASURING
        while not connection.poll(_PING_INTERVAL):
            self.call("ping")
            if time.monotonic() > give_up:
                raise SimulatorTimeoutError(f"A sensor has been stuck for {_MOST_MEASURING:g} s.")

    def _take(self) -> "Connection[Any, Any]":
        self._own_session()
        try:
            return self._idle.pop()
        except IndexError:
            pass
        connection = self._open("accept_connection", self._name)
        connection.recv()
        return connection

    def _open(self, request: str, argument: str) -> "Connection[Any, Any]":
        connection = dial(self._endpoint.address, DEADLINE)
        try:
            answer_challenge(connection, self._endpoint.key)
            deliver_challenge(connection, self._endpoint.key)
            connection.send((None, request, (argument,), {}))
        except BaseException:
            connection.close()
            raise
        return connection

    def _drop_idle(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextlib.contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except RobotSimError:
            raise
        except (BlockingIOError, TimeoutError) as error:
            if error.errno is None and not isinstance(self._endpoint.address, tuple):
                raise  # not the socket's: the host's own alarm went off during the call
            self._ping_due = 0.0
            raise SimulatorTimeoutError(
                f"The simulator has not answered for {DEADLINE:g} s. Call stop(), then start()."
            ) from None
        except AuthenticationError:
            raise NotRunningError("The simulator refused the key.") from None
        except (EOFError, ConnectionError, FileNotFoundError):
            raise self._gone() from None
        except OSError as error:
            if error.errno not in _ALSO_GONE:
                raise
            raise self._gone() from None

    def _gone(self) -> NotRunningError:
        if self._closed:
            return NotRunningError("The simulator has been stopped. Call start() first.")
        return NotRunningError(self._why_gone() or "The simulator is no longer running.")


_links: "weakref.WeakSet[Link]" = weakref.WeakSet()


def _after_fork() -> None:
    for link in list(_links):
        link._leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
