"""Who may use our web servers, and how much they may send.

Listening on loopback keeps out neither the machine's other users nor the pages that are open in
the user's browser. So every request needs a secret token. It is the first part of the path and not
a cookie, because a browser gives a cookie to every port of the host.
"""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

MAX_MESSAGE_BYTES = 16 * 1024
MAX_MESSAGES_PER_SECOND = 1000  # Studio sends about three for each frame of the screen
_BURST = 2 * MAX_MESSAGES_PER_SECOND
_ADMISSION_SECONDS = 10.0
# The port is free, since an SSH tunnel may end on any.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)

_log = logging.getLogger(__name__)
# Browsers open connections that they never use, and strangers must not fill the terminal.
_log.addFilter(lambda record: record.msg != "opening handshake failed")


class Guard:
    """Runs a server of the `websockets` package for those who have its address."""

    def __init__(self) -> None:
        self._token = secrets.token_hex(16)

    def address(self, host: str, port: int) -> str:
        """Return the URL to open, which holds the token."""
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/{self._token}/"

    async def serve(
        self,
        handler: Callable[[ServerConnection], Awaitable[None]],
        *,
        process_request: Callable[[ServerConnection, Request], Response | None],
        **options: Any,
    ) -> Server:
        """Start a server as `websockets` does. The callbacks see paths without the token."""

        async def admit(connection: ServerConnection, request: Request) -> Response | None:
            assert isinstance(connection, _LimitedConnection)
            if connection.protocol.parser_exc is not None:
                # Stray bytes have followed the request. Answering now would print a traceback.
                connection.transport.abort()
                await connection.wait_closed()
                return None
            if reason := self._refusal(request):
                return connection.respond(HTTPStatus.FORBIDDEN, f"{reason}\n")
            connection.deadline.cancel()
            request.path = request.path.removeprefix(f"/{self._token}")
            return process_request(connection, request)

        asyncio.get_running_loop().set_exception_handler(_ignore_closed_connections)
        options |= {"max_size": MAX_MESSAGE_BYTES, "compression": None, "close_timeout": 1}
        return await serve(
            handler,
            **options,
            process_request=admit,
            process_response=_keep_private,
            create_connection=_LimitedConnection,
            server_header=None,
            logger=_log,
        )

    def _refusal(self, request: Request) -> str | None:
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
            return "Open this page at 127.0.0.1 or localhost, through an SSH tunnel if need be."
        if origins not in ([], [f"http://{hosts[0]}"]):
            return "Other pages may not use this server."
        prefix = f"/{self._token}/".encode()
        if not secrets.compare_digest(request.path.encode(errors="replace")[: len(prefix)], prefix):
            return "Open the whole address that robot_sim printed. Its token is new at each start."
        return None


class _LimitedConnection(ServerConnection):
    """Ends unless it is admitted soon, and when its peer sends too many messages."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.deadline = self.loop.call_later(_ADMISSION_SECONDS, self.transport.abort)
        self._allowance, self._counted_at = float(_BURST), time.monotonic()

    async def recv(self, decode: bool | None = None) -> Any:
        message, now = await super().recv(decode), time.monotonic()
        earned = (now - self._counted_at) * MAX_MESSAGES_PER_SECOND
        self._allowance, self._counted_at = min(self._allowance + earned, _BURST) - 1, now
        if self._allowance < 0:
            await self.close(CloseCode.POLICY_VIOLATION, "too many messages")
            raise self.protocol.close_exc
        return message


def _ignore_closed_connections(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A tab may close while a task that nobody awaits is sending to it, as Studio's tasks do."""
    if not isinstance(context.get("exception"), ConnectionClosed):
        loop.default_exception_handler(context)


def _keep_private(connection: ServerConnection, request: Request, response: Response) -> None:
    response.headers.pop("Access-Control-Allow-Origin", None)
    response.headers["Referrer-Policy"] = "same-origin"  # or a link would pass the token on
