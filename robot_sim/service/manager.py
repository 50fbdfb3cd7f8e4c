"""The `multiprocessing` Manager of a simulator process.

A stock `BaseManager` with the key can connect, register "simulator" and call the whole API.
"""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Iterator
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from multiprocessing.managers import Server
from typing import Any

from robot_sim.service.service import Service
from robot_sim.service.sockets import Endpoint, is_another_user, keep_alive, socket_of
from robot_sim.service.wire import Wire
from robot_sim.simulation.owners import caller

TYPE_ID = "simulator"
_HANDSHAKE_SECONDS = 5.0


class ManagerServer(Server):
    """Serves each connection on a thread of its own, so that no peer can hold up another."""

    listener: Any

    def __init__(self, service: Service, endpoint: Endpoint) -> None:
        registry: Any = {TYPE_ID: (lambda: service, service.exposed(), None, None)}
        super().__init__(registry, endpoint.address, endpoint.key, "pickle")
        self._service, self._key = service, endpoint.key
        # Python 3.11 and 3.12 let 16 connections wait, and macOS refuses the next one outright.
        self.listener._listener._socket.listen(socket.SOMAXCONN)  # noqa: SLF001
        if isinstance(endpoint.address, str) and os.path.exists(endpoint.address):
            os.chmod(endpoint.address, 0o600)

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, name="robot_sim manager", daemon=True).start()

    def handle_request(self, c: "Connection[Any, Any]") -> None:
        """Serve a connection. A stranger gets no answer, and nothing of theirs is unpickled."""
        with c, contextlib.suppress(AuthenticationError, AssertionError, OSError, EOFError):
            with socket_of(c) as sock:
                if is_another_user(sock):
                    return
                if sock.family != socket.AF_UNIX:
                    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    keep_alive(sock)
                with _disconnecting_after(sock, _HANDSHAKE_SECONDS):
                    deliver_challenge(c, self._key)
                    answer_challenge(c, self._key)
            _, request, args, kwargs = c.recv()
            if request == "attach":
                self._watch_client(c, *args)
            elif request == "share":
                self._share(c)
            elif request == "heartbeat":
                c.send((time.process_time(), self._service.is_responsive()))
            elif request == "accept_connection":
                caller.set(args[0])
                # A wire frames the same messages with less work. The server may close it.
                with socket_of(c) as sock, sock.dup() as own:
                    own.setblocking(True)
                    self.accept_connection(Wire(own, lambda _: None), *args)  # type: ignore[arg-type]
            elif request in self.public and request != "shutdown":
                c.send(("#RETURN", getattr(self, request)(c, *args, **kwargs)))

    def _watch_client(self, c: "Connection[Any, Any]", client: str) -> None:
        """Wait for a client to say goodbye or to vanish."""
        said_goodbye = False
        try:
            c.send(os.getpid())
            with socket_of(c) as sock:
                said_goodbye = bool(sock.recv(1))
        finally:
            self._service.engine.client_left(client, died=not said_goodbye)

    def _share(self, c: "Connection[Any, Any]") -> None:
        with socket_of(c) as sock:
            if sock.family != socket.AF_UNIX or (shared := self._service.share()) is None:
                sock.sendall(b"-")
                return
            try:
                socket.send_fds(sock, [b"m"], [shared[0]])
            finally:
                os.close(shared[0])
        c.send(shared[1])


@contextlib.contextmanager
def _disconnecting_after(sock: socket.socket, seconds: float) -> Iterator[None]:
    """A socket's own deadline would start again with each byte that a peer sends."""

    def hang_up() -> None:
        with contextlib.suppress(OSError):
            sock.shutdown(socket.SHUT_RDWR)

    (timer := threading.Timer(seconds, hang_up)).start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
