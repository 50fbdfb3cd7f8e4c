"""The state that a client shares with its robots' clients, and the ways to start a simulation.

A session has no reference to its clients, so dropping the last client ends the simulator at once.
"""

import contextlib
import copy
import secrets
import threading
import warnings
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NoReturn

import mujoco

from robot_sim.clients.recording import Recording
from robot_sim.core.callers import depth_of_user
from robot_sim.errors import LimitWarning, NotRunningError, SimulatorTimeoutError, UnsupportedError
from robot_sim.robots.catalog import is_stretch
from robot_sim.service.connection import RemoteConnection
from robot_sim.service.launcher import Launch, SimulatorProcess
from robot_sim.service.service import Clock
from robot_sim.service.sockets import Endpoint, private_address
from robot_sim.simulation import composition
from robot_sim.simulation.config import SCENE, Config
from robot_sim.simulation.connection import Connection, LocalConnection
from robot_sim.simulation.engine import Engine
from robot_sim.simulation.owners import Part
from robot_sim.viewer.config import ViewerConfig


class Session(ABC):
    def __init__(self, config: Config | None) -> None:
        self.config = config
        self.current: Connection | None = None
        robots = config.robots if config else {}
        kinds = {name: str(r.source) if is_stretch(r) else "" for name, r in robots.items()}
        self.kinds = kinds or {SCENE: ""}
        """Each robot's kind by name: "stretch4", "stretch3", or "" for any other."""
        self.timestep = 0.0
        self.recordings: list[Recording] = []
        self.watched: list[str] = []
        self.commanded: set[Part] = set()
        """What this client has set in motion, and not yet seen at rest."""
        self.pickers: set[str] = set()
        """The robots that have been told to pick something, and have not placed it."""
        self._warned: set[str] = set()
        self._model: tuple[int, mujoco.MjModel] | None = None
        self._end: Callable[[], object] = lambda: None
        self._lifecycle = threading.RLock()

    def __reduce__(self) -> NoReturn:
        raise UnsupportedError(
            "A simulator's client cannot be pickled or copied to another process. Make one there, "
            "or share one with `robot-sim serve --name NAME` and robot_sim.connect(NAME)."
        )

    @property
    def connection(self) -> Connection:
        if (connection := self.current) is None:
            raise NotRunningError("The simulator is not running. Call start() first.")
        return connection

    @property
    def model(self) -> mujoco.MjModel:
        if self.is_running():
            generation = self.connection.call("get_generation")
            if self._model is None or self._model[0] != generation:
                self._model = generation, self._fetch_model()
        elif self._model is None:
            model = composition.build_model(self.config) if self.config else self._fetch_model()
            self._model = 0, model
        return self._model[1]

    def is_running(self) -> bool:
        connection = self.current
        return connection is not None and connection.is_alive()

    def start(self, clock: Clock, viewer: ViewerConfig | None) -> None:
        with self._lifecycle:
            if self.is_running():
                raise UnsupportedError("The simulator is running already. Call stop() first.")
            self.stop()
            connection = self._open(clock, viewer)
            self._end = weakref.finalize(self, connection.close)
            description = connection.description
            self._accept(description)
            self.timestep, self._model = description["timestep"], None
            self._warned.clear()
            self.commanded.clear()
            self.pickers.clear()
            self.current = connection

    def stop(self) -> None:
        with self._lifecycle, contextlib.ExitStack() as steps:
            steps.callback(self._end)
            if self.is_running():
                steps.enter_context(contextlib.suppress(NotRunningError, SimulatorTimeoutError))
                for recording in self.recordings:
                    steps.callback(recording.close)
            self.current, self.recordings = None, []

    def warn(self, message: str, *, once: bool = False) -> None:
        """Give a `LimitWarning` that points at the user's own line."""
        if once and message in self._warned:
            return
        self._warned.add(message)
        warnings.warn(message, LimitWarning, stacklevel=depth_of_user())

    @abstractmethod
    def _open(self, clock: Clock, viewer: ViewerConfig | None) -> Connection: ...

    def _accept(self, description: dict[str, Any]) -> None:  # noqa: B027
        pass

    def _fetch_model(self) -> mujoco.MjModel:
        return self.connection.call("get_model")


class LocalSession(Session):
    """The session of a simulation in this process."""

    config: Config

    def _open(self, clock: Clock, viewer: ViewerConfig | None) -> Connection:
        return LocalConnection(Engine(self.config))

    def _fetch_model(self) -> mujoco.MjModel:
        return copy.copy(super()._fetch_model())


class OwnSession(Session):
    """The session of a simulator process that it starts and ends."""

    config: Config

    def __init__(self, config: Config, listen: tuple[str, int] | None = None) -> None:
        """`listen` is a TCP address on which the simulator also accepts clients."""
        super().__init__(config)
        self._listen = listen

    def _open(self, clock: Clock, viewer: ViewerConfig | None) -> Connection:
        endpoint = Endpoint(private_address(), secrets.token_bytes(32))
        config = composition.portable(self.config)
        process = SimulatorProcess(
            Launch(
                config=config, clock=clock, endpoint=endpoint, viewer=viewer, listen=self._listen
            )
        )
        try:
            return RemoteConnection(endpoint, process)
        except BaseException:
            process.stop()
            raise


class SharedSession(Session):
    """The session of another program's simulator, to which it only connects."""

    def __init__(self, find: Callable[[], Endpoint]) -> None:
        super().__init__(None)
        self._find, self.kinds = find, {}

    def _open(self, clock: Clock, viewer: ViewerConfig | None) -> Connection:
        if clock != Clock():
            raise UnsupportedError(
                "A connected client follows the server's clock. Set that with `robot-sim serve`."
            )
        return RemoteConnection(self._find())

    def _accept(self, description: dict[str, Any]) -> None:
        robots = description["robots"]
        # A robot from a file may call itself anything, but only a Stretch has a tool.
        kinds = {name: each["kind"] if each["tool"] else "" for name, each in robots.items()}
        if self.kinds not in ({}, kinds):
            self._end()
            raise UnsupportedError("That name now serves another robot. Call connect() again.")
        self.kinds = kinds
