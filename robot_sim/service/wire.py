"""One end of a Manager's connection, which can keep waiting in the middle of a message."""

import pickle
import socket
import struct
import time
from collections.abc import Callable
from typing import Any

_HEADER, _LONG_HEADER = struct.Struct("!i"), struct.Struct("!Q")
_LONG = -1  # as a message's length, says that a longer number follows


class Wire:
    """Frames messages as `multiprocessing.connection` does.

    Whenever the socket's deadline passes, `on_silence` gets the seconds since the last byte. If it
    does not raise, the transfer goes on from where it was.
    """

    def __init__(self, sock: socket.socket, on_silence: Callable[[float], None]) -> None:
        self.socket, self._on_silence = sock, on_silence

    def send(self, message: object) -> None:
        self.send_bytes(pickle.dumps(message))

    def recv(self) -> Any:
        return pickle.loads(self.recv_bytes())

    def send_bytes(self, payload: bytes) -> None:
        is_long = len(payload) >= 2**31
        header = _HEADER.pack(_LONG if is_long else len(payload))
        rest = memoryview(header + _LONG_HEADER.pack(len(payload)) * is_long + payload)
        while rest:
            rest = rest[self.patiently(self.socket.send, rest) :]

    def recv_bytes(self, maxlength: int | None = None) -> bytes | bytearray:
        (size,) = _HEADER.unpack(self._read(_HEADER.size))
        if size == _LONG:
            (size,) = _LONG_HEADER.unpack(self._read(_LONG_HEADER.size))
        if maxlength is None:
            return self._read(size)
        if not 0 <= size <= maxlength:  # in the handshake, from something that is no simulator
            raise ConnectionError
        return bytes(self._read(size))

    def close(self) -> None:
        self.socket.close()

    def patiently(self, transfer: Callable[..., Any], *args: object) -> Any:
        began = time.monotonic()
        while True:
            try:
                return transfer(*args)
            except BlockingIOError:
                pass
            self._on_silence(time.monotonic() - began)

    def _read(self, size: int) -> bytearray:
        rest = memoryview(buffer := bytearray(size))
        while rest:
            if not (count := self.patiently(self.socket.recv_into, rest)):
                raise EOFError
            rest = rest[count:]
        return buffer
