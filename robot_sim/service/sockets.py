"""Addresses and deadlines of the sockets under `multiprocessing` connections."""

import os
import secrets
import socket
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

from robot_sim.errors import InvalidValueError

Address = str | tuple[str, int]


@dataclass(frozen=True)
class Endpoint:
    """Where a simulator's Manager listens, and the key that it asks for."""

    address: Address
    key: bytes = field(repr=False)


def private_address() -> str:
    """Return a new local address. On Linux it is no file, so that none can be left behind."""
    name = f"robot_sim-{secrets.token_hex(8)}"
    return f"\0{name}" if sys.platform == "linux" else os.path.join(tempfile.gettempdir(), name)


def parse_host_port(text: str) -> tuple[str, int]:
    """Read "host:port". Without a host it is the loopback address."""
    host, _, port = text.rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536):
        raise InvalidValueError(f"Expected PORT or HOST:PORT, such as 7001; got {text!r}.")
    return host or "127.0.0.1", int(port)


@contextmanager
def socket_of(connection: "Connection[Any, Any]") -> Iterator[socket.socket]:
    """Borrow the socket under a connection."""
    borrowed = socket.socket(fileno=connection.fileno())
    try:
        borrowed.setblocking(True)  # whatever the host's socket.setdefaulttimeout says
        yield borrowed
    finally:
        borrowed.detach()


def set_deadline(sock: socket.socket, seconds: float) -> None:
    """Make a blocking read or write raise BlockingIOError after `seconds`; never, for 0.

    The kernel keeps this deadline, so it also covers a peer that freezes in mid-message.
    """
    timeval = struct.pack("@ll", int(seconds), int(seconds % 1 * 1e6))
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeval)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeval)


def keep_alive(sock: socket.socket) -> None:
    """Have a TCP peer that vanishes without a word count as gone after about five seconds."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    idle = "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE"
    for option, value in ((idle, 2), ("TCP_KEEPINTVL", 1), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, option):
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


def dial(address: Address, deadline: float, patience: float) -> socket.socket:
    """Connect within `deadline` seconds. A later read or write gives up after `patience`."""
    if isinstance(address, str):
        sock = socket.socket(socket.AF_UNIX)
    else:
        try:
            sock = socket.create_connection(address, timeout=deadline)
        except (socket.gaierror, UnicodeError) as error:
            raise InvalidValueError(
                f"Cannot find the host {address[0]!r}: {error}. Check its spelling."
            ) from None
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with sock:
        sock.setblocking(True)
        set_deadline(sock, deadline)
        if isinstance(address, str):
            sock.connect(address)
        set_deadline(sock, patience)
        return sock.dup()


def is_another_user(sock: socket.socket) -> bool:
    """Tell whether the system knows that a local socket's peer is another user."""
    if sock.family != socket.AF_UNIX or not hasattr(socket, "SO_PEERCRED"):
        return False
    _, uid, _ = struct.unpack("iII", sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(uid != os.geteuid())
