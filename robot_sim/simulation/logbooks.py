"""The calls with which clients record episodes, any number at once."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core.archive import is_binary, pack_scene
from robot_sim.core.calls import unlocked
from robot_sim.core.model_edits import ModelEdits
from robot_sim.errors import ModelError, UnsupportedError
from robot_sim.sensors.feed import Poser, empty_arrays
from robot_sim.sensors.sensor import MountedSensor
from robot_sim.simulation import composition
from robot_sim.simulation.body_changes import BodyChanges
from robot_sim.simulation.config import Config
from robot_sim.simulation.features import recorded_cameras, sensor_features
from robot_sim.simulation.feeds import Feeds
from robot_sim.simulation.journal import entries_in
from robot_sim.simulation.logbook import Log, Logbook, log_from
from robot_sim.simulation.measuring import Measured, Measuring
from robot_sim.simulation.owners import caller

_HEAD = 256  # bytes at the start of a journal's file, which hold the name of its log


class Logged(Measured, Protocol):
    config: Config
    builder: composition.ModelBuilder
    measuring: Measuring


class Logbooks:
    """A log has a name that its client chooses. Without one, each client has a single log."""

    def __init__(self, simulation: Logged) -> None:
        self._simulation, self._world = simulation, simulation.world
        self._books: dict[str, tuple[str | None, Logbook]] = {}
        self._packed: tuple[Config, bytes] | None = None
        self.run_aside: Callable[[Callable[[], Any]], Any] = lambda job: job()
        """Runs a job that would hold the GIL for seconds. A service sends it to another process."""

    @unlocked
    def get_features(
        self, cameras: Sequence[str] | None, sensors: Sequence[str] | None, robot: str = ""
    ) -> dict[str, Any]:
        """Say how these cameras and sensors, or for None the default ones, go into a dataset.

        "cameras" and "depth_cameras" list what `camera_feature` returns for each. "sensors" has
        the widths of each sensor's columns, by the sensor's full name.
        """
        simulation = self._simulation
        with self._world.lock:
            feeds, group, now = simulation.feeds, simulation.groups[robot], simulation.instant()
        chosen, depth = recorded_cameras(feeds, cameras, group)
        measured = simulation.measuring.measure(feeds.sensors_named(sensors, group), now, feeds)
        sensor_features(feeds, measured, group)  # refuses a name used twice
        columns = {
            key: sensor_features(feeds, {key: each}, group) for key, each in measured.items()
        }
        return {
            "cameras": chosen,
            "depth_cameras": depth,
            "sensors": {k: {n: v.size for n, v in each.items()} for k, each in columns.items()},
        }

    @unlocked
    def store_scene(self) -> tuple[bytes, ModelEdits]:
        """Return the scene as it is without added and removed bodies."""
        (stored,) = self.store_scenes([None])
        return stored

    @unlocked
    def store_scenes(self, bodies: Sequence[BodyChanges | None]) -> list[tuple[bytes, ModelEdits]]:
        """Return what rebuilds the model to the last bit, for each of these sets of changes."""
        with self._world.lock:
            present, model = self._world.components["bodies"].get_state(), self._world.model
        builder, config = self._simulation.builder, self._simulation.config
        versions = [(each, model if each == present else builder.build(each)) for each in bodies]
        # A sensor of the user's script could not be sent to a worker, and is no part of a model.
        robots = {name: replace(spec, sensors=()) for name, spec in config.robots.items()}
        job = functools.partial(composition.stored_scenes, replace(config, robots=robots), versions)
        archive = self._packed[1] if self._packed and self._packed[0] is config else None
        try:
            stored = self.run_aside(functools.partial(job, archive))
        except (ModelError, OSError):
            if archive or isinstance(config.scene, mujoco.MjModel):
                raise
            # The files are no longer what was loaded. Packing that here holds up the physics.
            stored = self.run_aside(functools.partial(job, pack_scene(builder.compose())))
        if stored and not is_binary(stored[0][0]):
            self._packed = config, stored[0][0]
        return list(stored)

    @unlocked
    def open_log(
        self,
        fps: object,
        robot: str = "",
        sensors: Sequence[str] | None = (),
        name: str = "",
        path: str | None = None,
    ) -> bool:
        """Begin a log. Return whether the simulator also appends it to the file at `path`.

        It does if that file starts with the log's `name`, which shows that it is the client's.
        """
        homes = {each: spec.home for each, spec in self._simulation.config.robots.items()}
        with self._world.lock:
            book = Logbook(self._world, fps, homes, _Readings(self._simulation, robot, sensors))
            self.drop_log(name)
            self._books[_key(name)] = caller.get(), book
            self._world.components[_key(name)] = book
            if name and path:
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    if name.encode() in file.read(_HEAD):
                        book.copy_to(open(path, "ab", buffering=0))  # noqa: SIM115
                        return True
            return False

    @unlocked
    def read_log(self, name: str, start: int, end: bool = False) -> bytes:
        """Return a log's journal from the byte `start` on, and with `end`, stop logging."""
        with self._world.lock:
            if _key(name) not in self._books:
                raise UnsupportedError("This simulator has no episode under way.")
            _, book = self._books[_key(name)]
            if end:
                book.end()
            return bytes(book.journal[start:])

    @unlocked
    def drop_log(self, name: str) -> None:
        with self._world.lock:
            self._drop(_key(name))

    @unlocked
    def close_log(self, name: str = "") -> Log:
        log = log_from(entries_in(self.read_log(name, 0, True)))
        self.drop_log(name)
        assert log is not None  # opening it made a frame
        return log

    def note(self, method: str, args: list[Any]) -> None:
        """Add a command to each log. Like `client_left`, it is called under the world's lock."""
        for _, book in self._books.values():
            book.note(method, args)

    def client_left(self, client: str) -> None:
        for key in [key for key, (owner, _) in self._books.items() if owner == client]:
            self._drop(key)

    def end_all(self) -> None:
        for _, book in list(self._books.values()):
            book.end()

    def _drop(self, key: str) -> None:
        if key in self._books:
            self._books.pop(key)[1].end()
            del self._world.components[key]


def _key(name: str) -> str:
    return f"log: {name or caller.get()}"


class _Readings:
    """A robot's state, action and sensors, in columns that stay those of the first frame.

    It measures with its own copy of each sensor, because it holds the world's lock, for which the
    sensors' threads may be waiting.
    """

    def __init__(self, simulation: Measured, robot: str, sensors: Sequence[str] | None) -> None:
        self._simulation, self._robot = simulation, robot
        self._keys = simulation.feeds.sensors_named(sensors, simulation.groups[robot])
        self._feeds: Feeds | None = None
        self._first: dict[str, NDArray[Any]] | None = None

    def __call__(self) -> dict[str, ArrayLike]:
        simulation = self._simulation
        feeds, group = simulation.feeds, simulation.groups[self._robot]
        if not self._keys:
            return group.readings()
        now, model = simulation.instant(), simulation.world.model
        if feeds is not self._feeds:
            self._feeds, self._poser = feeds, Poser(model)
            self._sensors = {
                key: MountedSensor(each.sensor, model, key.partition("/")[0], (self._poser, now))
                for key, each in feeds.sensors.items()
                if key in self._keys
            }
        measured = {key: empty_arrays(sensor.layout) for key, sensor in self._sensors.items()}
        for key, sensor in self._sensors.items():
            sensor.fill(self._poser, now, measured[key])
        found = sensor_features(feeds, measured, group)
        self._first = self._first or found
        columns = {name: found.get(name, np.zeros_like(v)) for name, v in self._first.items()}
        for name, values in columns.items():
            if values.size != self._first[name].size:
                raise UnsupportedError(f"{name} has changed its size, which a column cannot.")
        return group.readings() | columns
