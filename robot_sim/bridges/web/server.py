"""The server of the page: its files, and a WebSocket for each tab."""

import asyncio
import contextlib
import socket
import threading
from http import HTTPStatus
from importlib import resources
from urllib.parse import urlsplit

from pydantic import ValidationError
from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from robot_sim.bridges.web import outgoing
from robot_sim.bridges.web.incoming import MESSAGES, Acknowledgement, Input, Message
from robot_sim.bridges.web.seat import Seat, Visitor
from robot_sim.bridges.web.sender import Sender, Streams
from robot_sim.errors import UnavailableError
from robot_sim.viewer.guard import Guard

MAX_TABS = 16
_HOST, _PORTS = "127.0.0.1", range(8080, 8180)
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Connection": "close",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class PageServer:
    """It runs on a thread of its own, so that a slow tab never delays the robot."""

    def __init__(self, seat: Seat) -> None:
        self._seat, guard, listener = seat, Guard(), _listen()
        self.address = guard.address(*listener.getsockname())
        self._files = {
            each.name: each for each in (resources.files(__package__) / "page").iterdir()
        }
        self._streams: Streams = {}
        self._tabs: dict[Visitor, Sender] = {}
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(
            target=self._run, args=(guard, listener), name="robot_sim web", daemon=True
        )
        self._thread.start()

    @property
    def is_watched(self) -> bool:
        """Whether any tab is showing the page."""
        return any(sender.wants_pictures for sender in list(self._tabs.values()))

    def publish(self, streams: Streams) -> None:
        """Replace all streams. Any thread may call this."""
        if streams != self._streams:
            self._streams = streams
            if self._tabs:
                self._loop.call_soon_threadsafe(self._wake)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(3)

    def _run(self, guard: Guard, listener: socket.socket) -> None:
        async def serve() -> None:
            async with await guard.serve(self._visit, sock=listener, process_request=self._respond):
                await self._closing.wait()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())

    def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        name = request.path.partition("?")[0].removeprefix("/") or "index.html"
        if name == "socket":
            return None
        if name not in self._files:
            return connection.respond(HTTPStatus.NOT_FOUND, "There is no such file.\n")
        body, kind = self._files[name].read_bytes(), _TYPES[name.rpartition(".")[2]]
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        return Response(HTTPStatus.OK, "OK", Headers(_HEADERS | own), body)

    async def _visit(self, connection: ServerConnection) -> None:
        if len(self._tabs) >= MAX_TABS:
            await connection.close(CloseCode.TRY_AGAIN_LATER, f"{MAX_TABS} tabs are open already.")
            return
        assert connection.request is not None
        visitor = Visitor(urlsplit(connection.request.path).query or str(connection.id))
        sender = self._tabs[visitor] = Sender(connection, lambda: self._streams_for(visitor))
        self._seat.arrive(visitor)
        self._wake()
        sending = asyncio.create_task(sender.run())
        try:
            with contextlib.suppress(ConnectionClosed):
                async for content in connection:
                    self._receive(visitor, MESSAGES.validate_json(content))
        except ValidationError:
            self._seat.leave(visitor)  # before waiting for the tab to agree
            await connection.close(CloseCode.POLICY_VIOLATION, "That is not a valid message.")
        finally:
            self._seat.leave(visitor)
            del self._tabs[visitor]
            sending.cancel()
            self._wake()

    def _receive(self, visitor: Visitor, message: Message) -> None:
        sender = self._tabs[visitor]
        if isinstance(message, Acknowledgement):
            sender.acknowledge(message.stream)
        elif isinstance(message, Input):
            sender.wants_pictures = message.is_visible
            self._seat.receive(visitor, message)
        else:
            self._seat.take(visitor)
            self._wake()
        sender.wake()

    def _streams_for(self, visitor: Visitor) -> Streams:
        drives, epoch = self._seat.driver is visitor, self._seat.epoch
        seat = outgoing.text("seat", drives=drives, epoch=epoch, tabs=len(self._tabs))
        return {"seat": seat, **self._streams}

    def _wake(self) -> None:
        for sender in self._tabs.values():
            sender.wake()


def _listen() -> socket.socket:
    for port in _PORTS:
        with contextlib.suppress(OSError):
            return socket.create_server((_HOST, port))
    raise UnavailableError(
        f"No port from {_PORTS[0]} to {_PORTS[-1]} is free on {_HOST}. End a program that has one."
    )
