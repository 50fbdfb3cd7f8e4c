"""Putting MuJoCo Studio's server, which admits anybody, under our guard."""

import contextlib
import threading
from collections.abc import Awaitable, Callable, Iterator
from http import HTTPStatus
from typing import Any

from mujoco.studio.web import web_server
from websockets.asyncio.server import Server, ServerConnection
from websockets.http11 import Request, Response

from robot_sim.viewer.guard import Guard

_STARTING = 30.0  # s
# Studio's page asks for "/model", "/state" and "/ui" at the server's root, where there is no token.
_ADD_THE_TOKEN = b"""<head><script>{
  const token = "/" + location.pathname.split("/")[1];
  const withToken = (address) => {
    const url = new URL(address, location.href);
    if (url.host === location.host && !url.pathname.startsWith(token))
      url.pathname = token + url.pathname;
    return url.href;
  };
  const plainFetch = window.fetch;
  window.fetch = (address, options) => plainFetch(withToken(address), options);
  window.WebSocket = class extends WebSocket {
    constructor(address, protocols) { super(withToken(address), protocols); }
  };
}</script>"""


@contextlib.contextmanager
def guarding_studio(guard: Guard) -> Iterator[None]:
    """Have the Studio viewer that is made in this block start its server through `guard`.

    Studio has no hook for that. A proxy in front of it would leave its own port open.
    """
    started = threading.Event()

    async def serve(
        handler: Callable[[ServerConnection], Awaitable[None]],
        *,
        process_request: Callable[[ServerConnection, Request], Response | None],
        process_response: object,  # it only invites other origins
        **options: Any,
    ) -> Server:
        def respond(connection: ServerConnection, request: Request) -> Response | None:
            if request.path.startswith("/drop"):
                return connection.respond(HTTPStatus.NOT_FOUND, "This viewer loads no models.\n")
            response = process_request(connection, request)
            if response and response.headers.get("Content-Type", "").startswith("text/html"):
                response.body = bytes(response.body).replace(b"<head>", _ADD_THE_TOKEN, 1)
                del response.headers["Content-Length"]
                response.headers["Content-Length"] = str(len(response.body))
            return response

        server = await guard.serve(handler, process_request=respond, **options)
        started.set()
        return server

    plain, web_server.serve = web_server.serve, serve
    yield
    if not started.wait(_STARTING):
        raise RuntimeError("its server did not start")
    web_server.serve = plain  # not after a failure, when Studio's thread may yet come to call it
