"""The base class of sensors, which are functions of a copy of the state."""

import contextlib
import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.callbacks import step_copy
from robot_sim.core.checks import non_negative, positive
from robot_sim.core.contacts import TurningContacts
from robot_sim.core.orbits import is_in_orbit
from robot_sim.core.parts import Parts
from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import InvalidValueError, RobotSimError, UnknownNameError
from robot_sim.sensors.feed import Arrays, Instant, Layout, Pack, Poser
from robot_sim.sensors.orbit_twin import OrbitTwin

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class SensorNoise:
    """The standard deviations of Gaussian sensor noise.

    The noise depends only on the simulation's seed and on the simulated time.

    Attributes:
        gyro: The noise of the IMU's angular velocity, in rad/s.
        accel: The noise of the IMU's acceleration, in m/s².
        lidar: The noise of the range of each ray that hits, in metres, for the 2D and 3D lidars.
        depth: The noise of depth at a distance of 1 m, in metres. It grows with the square of the
            distance, as it does for a stereo camera.
        odometry: The relative error in each wheel's radius, such as 0.01. It is drawn once for the
            whole run.
    """

    gyro: float = 0.0
    accel: float = 0.0
    lidar: float = 0.0
    depth: float = 0.0
    odometry: float = 0.0

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, non_negative(getattr(self, each.name), each.name))


@dataclass
class StatusSensors(Snapshot):
    """What `pull_sensor_data` returns: the latest values of each sensor."""

    values: dict[str, Floats] = field(default_factory=dict)
    """The values by sensor. Those of a model's own sensors are in MuJoCo's units and frames."""

    def get_data(self, sensor: str) -> Floats:
        """Return the values of the sensor that has this name.

        Raises:
            KeyError: No sensor has that name.
        """
        if not isinstance(sensor, str) or sensor not in self.values:
            raise UnknownNameError.among("sensor", sensor, self.values)
        return self.values[sensor]


class Sensor(ABC):
    """The base class of your own sensors.

    Set `name`, write `measure`, and pass an instance in the `sensors` of a `RobotSpec`. Its values
    then appear in `pull_sensor_data`, `subscribe`, `observe` and recorded datasets. The sensor runs
    in the simulator's process, on a copy of the state, and only while somebody reads it.
    """

    name: str
    """The name by which the sensor is read."""
    rate_hz: float = 10.0
    """Measurements per simulated second, unless the client's `sensor_hz` names it."""
    recorded: bool = True
    """Whether datasets and `observe` include the sensor by default."""
    needs_dynamics: bool = True
    """If False, `measure` gets poses but no contacts, velocities or forces, which is faster."""
    shapes: Mapping[str, tuple[tuple[int, ...], str]] | None = None
    """The shape and NumPy type of each array by name. By default the first measurement decides."""

    model: mujoco.MjModel
    """The compiled model. The simulator sets it before it calls `setup`."""
    parts: Parts
    """Finds the robot's parts by their names without a prefix, as in `parts.id("body", "hand")`."""

    def setup(self) -> None:  # noqa: B027
        """Look up the ids that `measure` needs, in `model` or `parts`.

        This runs before the first measurement, and again whenever a body is added or removed.
        """

    @abstractmethod
    def measure(self, data: mujoco.MjData, instant: Instant) -> ArrayLike | Mapping[str, ArrayLike]:
        """Compute one measurement.

        Keep no state between calls, because an instant may be skipped or measured twice.

        Args:
            data: A private copy of the simulation's data, which you may change.
            instant: The moment that is measured. `instant.time` is in simulated seconds, and
                `instant.noise(name, shape)` returns repeatable standard normal values.

        Returns:
            An array, or a mapping from names to arrays. The shapes must be the same every time.
        """

    def columns(self, values: Mapping[str, NDArray[Any]]) -> Mapping[str, ArrayLike]:
        """Return a measurement as the features of a dataset.

        Each feature is stored flat, as float32. A value that is not finite is stored as 0, since it
        would spoil the dataset's statistics.

        Args:
            values: The measurement's arrays by name. A single array has the sensor's `name`.

        Returns:
            The arrays by the keys of their features, which by default are "observation.NAME".
        """
        return {f"observation.{name}": array for name, array in values.items()}


class StandaloneSensor(Sensor):
    """A sensor that is too costly for `pull_sensor_data`, and has its own pull and result type."""

    pack: Pack


class MountedSensor:
    """A copy of a sensor, set up for one robot in one model."""

    def __init__(
        self, sensor: Sensor, model: mujoco.MjModel, robot: str, first: tuple[Poser, Instant]
    ) -> None:
        self.sensor = sensor = copy.copy(sensor)
        self.rate_hz = positive(sensor.rate_hz, f"rate_hz of the sensor {sensor.name!r}")
        sensor.model, sensor.parts = model, Parts(model, robot)
        self._stream = f"{robot}/"
        self._twin = OrbitTwin(model) if sensor.needs_dynamics and is_in_orbit(model) else None
        with _naming_failures(sensor):
            sensor.setup()
        self.shapes = sensor.shapes
        if self.shapes is None:
            values = self._values(*first)
            self.shapes = {name: (each.shape, each.dtype.str) for name, each in values.items()}
        self.names = tuple(self.shapes)
        self.layout: Layout = tuple(self.shapes.values())

    def fill(self, poser: Poser, instant: Instant, out: Arrays) -> None:
        values = self._values(poser, instant)
        found = {name: each.shape for name, each in values.items()}
        if found != (expected := {name: a.shape for name, a in zip(self.names, out, strict=True)}):
            raise InvalidValueError(
                f"The sensor {self.sensor.name!r} measured {found}, and before that {expected}. "
                "Give its measurements the same shapes each time."
            )
        for name, array in zip(self.names, out, strict=True):
            array[...] = values[name]

    def columns(self, arrays: Arrays) -> dict[str, NDArray[np.float32]]:
        columns = self.sensor.columns(dict(zip(self.names, arrays, strict=True)))
        flat = {key: np.array(each, np.float32).ravel() for key, each in columns.items()}
        return {key: np.nan_to_num(each, posinf=0, neginf=0) for key, each in flat.items()}

    def _values(self, poser: Poser, instant: Instant) -> dict[str, NDArray[Any]]:
        sensor, data = self.sensor, poser.at(instant)
        if self._twin:
            self._twin.forward(data, instant)
        elif sensor.needs_dynamics:
            _forward(sensor.model, data)
        with _naming_failures(sensor):
            measured = sensor.measure(data, replace(instant, stream=self._stream))
            named = measured if isinstance(measured, Mapping) else {sensor.name: measured}
            values = {name: np.atleast_1d(each) for name, each in named.items()}
        if any(each.dtype.kind not in "biuf" for each in values.values()):
            raise InvalidValueError(f"The sensor {sensor.name!r} must measure numbers: {measured}")
        if sensor.shapes is None:  # a first 0 must not make all later values whole numbers
            return {name: each.astype(float, copy=False) for name, each in values.items()}
        return values


def fill_sensors(
    poser: Poser, instant: Instant, sensors: Sequence[MountedSensor], out: Arrays
) -> None:
    start = 0
    for sensor in sensors:
        sensor.fill(poser, instant, out[start : (start := start + len(sensor.names))])


@contextlib.contextmanager
def _naming_failures(sensor: Sensor) -> Iterator[None]:
    try:
        yield
    except RobotSimError:
        raise
    except Exception as error:
        raise RobotSimError(f"The sensor {sensor.name!r} failed: {error!r}") from error


def _forward(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Compute the dynamics without the user's control callback, and stay at the same state."""
    state = data.time, data.qpos.copy(), data.qvel.copy(), data.act.copy()
    step_copy(model, data, before_solving=TurningContacts(model, data).add_centripetal)
    data.time, data.qpos, data.qvel, data.act = state
