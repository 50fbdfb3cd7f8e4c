"""The one interface to a simulation, whether it is served or in this process."""

import contextlib
import os
import pickle
import warnings
import weakref
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from typing import Any, Self

from robot_sim.core import checks
from robot_sim.errors import LimitWarning, NotRunningError, RobotSimError
from robot_sim.simulation.engine import Engine
from robot_sim.simulation.observation import Observation


class Connection(ABC):
    """The interface to a simulation, on which clients, teleop, recorders and bridges are built.

    Get one from `sim.connection`. Any number of threads may share it. Where a method takes
    `robot`, that is a key of `sim.robots`, or "" for the whole simulation.
    """

    @property
    def description(self) -> dict[str, Any]:
        """What is simulated now, in JSON's types: the timestep, robots, cameras and sensors."""
        description: dict[str, Any] = self.call("get_description")
        return description

    def call(self, method: str, *args: object, robot: str = "") -> Any:
        """Carry out a command, query or edit, such as `call("move_to", "lift", 0.5)`.

        Args:
            method: The name of the call.
            *args: Its arguments.
            robot: The robot whose call it is.

        Returns:
            A query's answer. A motion command returns a receipt, or a list of them, whose
            `warning` says why it was clamped or refused. No `LimitWarning` is issued for that.

        Raises:
            KeyError: There is no such call or robot.
        """
        return self._call(f"{robot}/{method}" if robot else method, *map(checks.plain, args))

    def pull(self, feed: str, robot: str = "") -> Any:
        """Return the latest value of a feed.

        Args:
            feed: "status", "sensor_data", "camera_data", "model_state", or the name of one sensor
                or camera.
            robot: The robot whose feed it is.

        Raises:
            KeyError: There is no such feed.
        """
        return self._pull(f"{robot}/{feed}" if robot else feed)

    def pull_observation(self, robot: str = "") -> Observation[Any, Any, Any]:
        """Return the status, sensors and cameras of the present instant."""
        observation: Observation[Any, Any, Any] = self._call("pull_observation", robot)
        return observation

    def subscribe(self, feed: str, robot: str = "") -> "Measurements":
        """Return an iterator over every measurement of a feed from now on, each once and in order.

        Args:
            feed: Any name that `pull` takes.
            robot: The robot whose feed it is.
        """
        name = checks.text(checks.plain(feed), "The name of a feed")
        return Measurements(self, f"{robot}/{name}" if robot else name)

    def lease(self, parts: Iterable[str], seconds: float, robot: str = "") -> None:
        """Set a watchdog, so that the robot stops if the program that drives it stalls.

        The watchdog covers the commands that this connection has already given. A new command to a
        part cancels it for that part, so call this after each command, and again to renew it.

        Args:
            parts: The names of joints, or "base".
            seconds: The wall-clock time after which those parts are braked.
            robot: The robot that has the parts.
        """
        self.call("lease", list(parts), seconds, robot)

    @abstractmethod
    def is_alive(self) -> bool:
        """Tell whether the simulation is still there."""

    def raise_if_failed(self) -> None:  # noqa: B027
        """Raise `ConnectionError` if the simulation is gone, unless its owner here stopped it."""

    @abstractmethod
    def close(self) -> None:
        """Disconnect, and end the simulation if this connection owns it. It is safe to repeat."""

    @abstractmethod
    def _call(self, method: str, *args: object) -> Any: ...

    def _pull(self, feed: str) -> Any:
        return self._call("pull", feed)


class Measurements:
    """A feed's measurements, each once and in order. `with`, or `close`, ends the subscription.

    Asking for a measurement that is not due yet waits for it. In lockstep, that advances time.
    """

    def __init__(self, connection: Connection, feed: str) -> None:
        self._connection, self._feed = connection, feed
        self._name = connection.call("subscribe", feed)
        self._waiting: deque[Any] = deque()
        self._end = weakref.finalize(self, _unsubscribe, connection, self._name, os.getpid())

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        while not self._waiting:
            if not self._end.alive:
                raise StopIteration
            measurements, dropped, steps = self._connection.call("next_measurements", self._name)
            self._waiting.extend(measurements)
            if dropped:
                message = (
                    f"The reader of {self._feed} fell behind, and lost {dropped} measurements."
                )
                warnings.warn(message, LimitWarning, stacklevel=2)
            if not measurements:
                self._connection.call("advance", 0, steps, True)
        return self._waiting.popleft()

    def close(self) -> None:
        """End the subscription, and discard the measurements that have not been read."""
        self._waiting.clear()
        self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class LocalConnection(Connection):
    """A connection to an engine in this process, whose time advances only when it is stepped."""

    def __init__(self, engine: Engine) -> None:
        self._engine: Engine | None = engine

    def is_alive(self) -> bool:
        return self._engine is not None

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.close()

    def _call(self, method: str, *args: object) -> Any:
        if (engine := self._engine) is None:
            raise NotRunningError("The simulation has been stopped. Call start() first.")
        with engine.world.lock:  # here, no sensor thread serialises the callers' measurements
            return engine.call(method, *pickle.loads(pickle.dumps(args)))  # copies, as when served


def _unsubscribe(connection: Connection, name: str, owner: int) -> None:
    if os.getpid() == owner and connection.is_alive():  # a forked child leaves it to its parent
        with contextlib.suppress(RobotSimError):
            connection.call("unsubscribe", name)
