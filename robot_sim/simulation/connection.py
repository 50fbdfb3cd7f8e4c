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
    """What clients, teleop and recorders are built on. Any number of threads may share one.

    Wherever a method takes `robot`, "" means the whole simulation, as a client's own calls do.
    """

    @property
    def description(self) -> dict[str, Any]:
        """What is simulated now, in JSON's types: the timestep, robots, cameras and sensors."""
        description: dict[str, Any] = self.call("get_description")
        return description

    def call(self, method: str, *args: object, robot: str = "") -> Any:
        """Carry out a command, query or edit, such as `call("move_to", "lift", 0.5)`."""
        return self._call(f"{robot}/{method}" if robot else method, *map(checks.plain, args))

    def pull(self, feed: str, robot: str = "") -> Any:
        """Return the latest of "status", "sensor_data", "camera_data", or a sensor or camera."""
        return self._pull(f"{robot}/{feed}" if robot else feed)

    def pull_observation(self, robot: str = "") -> Observation[Any, Any, Any]:
        """Return the status, sensors and cameras of the present instant."""
        observation: Observation[Any, Any, Any] = self._call("pull_observation", robot)
        return observation

    def subscribe(self, feed: str, robot: str = "") -> "Measurements":
        """Return an iterator over each measurement, from now on, of anything that `pull` takes."""
        name = checks.text(checks.plain(feed), "The name of a feed")
        return Measurements(self, f"{robot}/{name}" if robot else name)

    def lease(self, parts: Iterable[str], seconds: float, robot: str = "") -> None:
        """Have our motions of these joints, or "base", braked after so many wall seconds.

        Calling it again renews that, so a robot stops if its driver stalls.
        """
        self.call("lease", list(parts), seconds, robot)

    @abstractmethod
    def is_alive(self) -> bool:
        """Tell whether the simulation is still there."""

    def raise_if_failed(self) -> None:  # noqa: B027
        """Once it is gone, raise `ConnectionError` unless it is ours and was ended on purpose."""

    @abstractmethod
    def close(self) -> None:
        """Leave the simulation, and end it if it is ours. It may be repeated."""

    @abstractmethod
    def _call(self, method: str, *args: object) -> Any: ...

    def _pull(self, feed: str) -> Any:
        return self._call("pull", feed)


class Measurements:
    """A feed's measurements, each once and in order. `with`, or `close`, ends the subscription.

    Asking for one that is not due yet waits for it, which in lockstep moves time on.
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
        self._waiting.clear()
        self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class LocalConnection(Connection):
    """To a simulation in this process, whose time moves only when it is stepped."""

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
        with engine.world.lock:  # its sensors have no threads of their own to keep callers apart
            return engine.call(method, *pickle.loads(pickle.dumps(args)))  # copies, as when served


def _unsubscribe(connection: Connection, name: str, owner: int) -> None:
    if os.getpid() == owner and connection.is_alive():  # a forked child leaves it to its parent
        with contextlib.suppress(RobotSimError):
            connection.call("unsubscribe", name)
