"""Sharing one simulator between several programs."""

import functools
import os
import time
from collections.abc import Callable, Mapping
from typing import Any

from robot_sim.clients.client import Client
from robot_sim.clients.session import OwnSession, Session, SharedSession
from robot_sim.clients.simulator import Simulator
from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.service import registry
from robot_sim.service.connection import RemoteConnection
from robot_sim.service.service import Clock
from robot_sim.simulation.config import Config

AnySimulator = StretchMujocoSimulator | Simulator


class _Stretch(StretchMujocoSimulator):
    def __init__(self, session: Session) -> None:
        Client.__init__(self, session)


class _Any(Simulator):
    def __init__(self, session: Session) -> None:
        Client.__init__(self, session)


def client_of(session: Session) -> AnySimulator:
    """Return the client that suits what a session simulates."""
    is_one_stretch = len(session.kinds) == 1 and all(session.kinds.values())
    return _Stretch(session) if is_one_stretch else _Any(session)


def connect(name: str, *, key_file: str | os.PathLike[str] | None = None) -> AnySimulator:
    """Connect to a simulator that `robot-sim serve --name NAME` is running.

    If the server is still starting, the call waits for it. The client's `stop` only disconnects,
    and its `start` connects again.

    Args:
        name: The name that the server was given, or "host:port" if it listens on TCP.
        key_file: With "host:port", the path of a copy of the server's key file.

    Returns:
        A client that is ready to use. It is a `StretchMujocoSimulator` if the server has one
        Stretch, and otherwise a `Simulator`.

    Raises:
        ConnectionError: No simulator has that name or address, or it refused the key.
        ValueError: The name is malformed, or the key file is missing or damaged.
    """
    session = SharedSession(functools.partial(registry.look_up, name, key_file))
    session.start(Clock(), None)
    return client_of(session)


def serve(
    config: Config,
    name: str,
    start: Mapping[str, Any],
    listen: tuple[str, int] | None,
    say: Callable[[str], None],
) -> None:
    """Serve a simulator under `name` until it ends. `start` holds the arguments of `start()`."""
    sim = client_of(OwnSession(config, listen))
    with registry.claim(name) as publish, sim:
        sim.start(**start)
        connection = sim.connection
        assert isinstance(connection, RemoteConnection)
        process = connection.process
        assert process is not None
        publish(process.endpoint)
        say(f"Serving {name!r}. Use robot_sim.connect({name!r}) or --connect {name}.")
        if process.ready.tcp_address:
            host, port = process.ready.tcp_address
            say(f"Listening on {host}:{port}. Key file: {registry.entry_path(name)}")
        while sim.is_running():
            time.sleep(0.1)
        process.raise_if_failed()
