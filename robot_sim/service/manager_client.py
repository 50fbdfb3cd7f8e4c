"""Calls to a simulator's Manager."""

import contextlib
import errno
import os
import secrets
import select
import socket
import time
import weakref
from collections.abc import Callable, Iterator
from multiprocessing import AuthenticationError
from multiprocessing.connection import answer_challenge, deliver_challenge
from typing import Any

from robot_sim.errors import NotRunningError, RobotSimError, SimulatorTimeoutError
from robot_sim.service.activity import Activity, processor_seconds
from robot_sim.service.manager import TYPE_ID
from robot_sim.service.sockets import Endpoint, dial
from robot_sim.service.wire import Wire

DEADLINE = 4.0
"""Seconds after which a simulator that neither answers nor works counts as frozen."""
_CHECK_INTERVAL = 1.0
_MAX_BUSY = 600.0  # seconds
_MAX_IDLE_WIRES = 8
_RESTART = "Stop it and start it again."  # which suits the command line too
# macOS gives these for a peer that closes.
_ALSO_GONE = (errno.ENOTCONN, errno.EPROTOTYPE)


class ManagerClient:
    """The client of a simulator's Manager. Any number of threads may share it.

    It speaks the Manager's protocol itself, because the standard proxies have no deadline, and
    after an interrupted call they give the next caller the wrong answer.
    """

    def __init__(self, endpoint: Endpoint, why_gone: Callable[[], str] | None = None) -> None:
        self._endpoint, self._why_gone = endpoint, why_gone
        self._name = secrets.token_hex(8)
        self._idle: list[Wire] = []
        self._closed = False
        self._activity = Activity()
        self._session: socket.socket | None = None
        self.pid = 0
        self.answered_at = 0.0
        """When the simulator last answered, by `time.monotonic`."""
        with self._request("create", TYPE_ID) as wire:
            self._object, _ = wire.recv()[1]
        self._own_session()
        _clients.add(self)

    def close(self) -> None:
        self._closed = True
        if self._session is not None:
            with self._session, contextlib.suppress(OSError):
                self._session.send(b".")
        self._drop_idle()

    def is_alive(self) -> bool:
        """Nothing is sent on the session's socket, so it is readable only once it has ended."""
        try:
            if self._session is None:
                self._own_session()
            return not self._closed and not self._watch.poll(0)
        except OSError:
            return False
        except RuntimeError:  # a poll takes one thread at a time, and another is asking just now
            return not _watching(self._own_session()).poll(0)

    def call(self, method: str, *args: Any) -> Any:
        """Call the simulator, and wait for as long as it works."""
        if self._closed:
            raise self.gone()
        wire = None
        try:
            wire = self._take()
            wire.send((self._object, "call", (method, *args), {}))
            kind, result = wire.recv()
        except BaseException:
            if wire is not None:
                wire.close()  # its answer may yet come
            with self._translated():
                raise
        if len(self._idle) < _MAX_IDLE_WIRES and not self._closed:
            self._idle.append(wire)
        else:
            wire.close()
        self.answered_at = time.monotonic()
        if kind == "#RETURN":
            return result
        raise result if kind == "#ERROR" else RobotSimError(f"The simulator failed:\n{result}")

    @contextlib.contextmanager
    def shared_memory(self) -> Iterator[tuple[int, Any] | None]:
        """Lend the descriptor of the simulator's memory, with its index, if it can be shared."""
        with self._request("share") as wire, contextlib.ExitStack() as opened:
            _, descriptors, _, _ = wire.patiently(socket.recv_fds, wire.socket, 1, 1)
            for descriptor in descriptors:
                opened.callback(os.close, descriptor)
            yield (descriptors[0], wire.recv()) if descriptors else None

    def gone(self) -> NotRunningError:
        if self._closed:
            return NotRunningError("The simulator has been stopped. Call start() first.")
        if self._why_gone is None:
            return NotRunningError("The simulator is no longer running.")
        return NotRunningError(self._why_gone())

    def _own_session(self) -> socket.socket:
        """Return the socket on which nothing is sent, so each side learns when the other is gone.

        A forked child opens its own.
        """
        if self._session is None and not self._closed:
            with self._request("attach", self._name) as wire:
                self.pid, session = wire.recv(), wire.socket.dup()
                self._watch, self._session = _watching(session), session
        if self._session is None:
            raise self.gone()
        return self._session

    def leave_to_parent(self) -> None:
        """Become a separate client after a fork, so that the parent's death is still noticed."""
        if self._session is not None:
            self._session.close()
        self._session, self._name = None, secrets.token_hex(8)
        self._drop_idle()

    def _on_silence(self, seconds: float) -> None:
        activity, is_local = self._activity, isinstance(self._endpoint.address, str)
        # A call that holds the GIL, such as compiling a model, keeps it from answering at all.
        activity.note(processor_seconds(self.pid) if is_local and self.pid else None)
        if activity.idle_seconds > _CHECK_INTERVAL / 2:
            with contextlib.suppress(SimulatorTimeoutError):
                with self._request("heartbeat", on_silence=_give_up) as wire:
                    used, is_responsive = wire.recv()
                activity.note(None if is_local else used, is_responsive=is_responsive)
        if seconds > DEADLINE - 0.1 and activity.idle_seconds > DEADLINE - 1.1 * _CHECK_INTERVAL:
            self.answered_at = 0.0
            _give_up(DEADLINE)
        if seconds > _MAX_BUSY:
            raise SimulatorTimeoutError(
                f"The simulator has been busy with one call for {_MAX_BUSY:g} s. {_RESTART}"
            )

    def _take(self) -> Wire:
        self._own_session()
        try:
            return self._idle.pop()
        except IndexError:
            pass
        wire = self._open(self._on_silence, "accept_connection", self._name)
        wire.recv()
        return wire

    @contextlib.contextmanager
    def _request(
        self, request: str, *args: str, on_silence: Callable[[float], None] | None = None
    ) -> Iterator[Wire]:
        with self._translated():
            wire = self._open(on_silence or self._on_silence, request, *args)
            with contextlib.closing(wire):
                yield wire

    def _open(self, on_silence: Callable[[float], None], request: str, *args: str) -> Wire:
        wire: Any = Wire(dial(self._endpoint.address, DEADLINE, _CHECK_INTERVAL), on_silence)
        try:
            answer_challenge(wire, self._endpoint.key)
            deliver_challenge(wire, self._endpoint.key)
            wire.send((None, request, args, {}))
        except BaseException:
            wire.close()
            raise
        opened: Wire = wire
        return opened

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
            _give_up(DEADLINE)
        except (AuthenticationError, AssertionError):
            raise NotRunningError("The simulator refused the key.") from None
        except (EOFError, ConnectionError, FileNotFoundError):
            raise self.gone() from None
        except OSError as error:
            if error.errno in _ALSO_GONE:
                raise self.gone() from None
            if error.errno is None:
                raise
            raise NotRunningError(f"Cannot reach the simulator: {error.strerror}.") from None


def _watching(sock: socket.socket) -> "select.poll":
    (watch := select.poll()).register(sock, select.POLLIN)
    return watch


def _give_up(seconds: float) -> None:
    raise SimulatorTimeoutError(
        f"The simulator has not answered for {seconds:.0f} s. {_RESTART}"
    ) from None


_clients: "weakref.WeakSet[ManagerClient]" = weakref.WeakSet()


def _after_fork() -> None:
    for client in list(_clients):
        client.leave_to_parent()


os.register_at_fork(after_in_child=_after_fork)
