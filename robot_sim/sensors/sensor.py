"""What a sensor is: a function of a copy of the state, with a name and a rate."""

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
    """Standard deviations of Gaussian noise. The seed and the simulated time fix its values."""

    gyro: float = 0.0
    """rad/s"""
    accel: float = 0.0
    """m/s²"""
    lidar: float = 0.0
    """Metres along each ray that hits, for the 2D and 3D lidars."""
    depth: float = 0.0
    """Metres at a depth of 1 m. It grows with the square of depth, as for a stereo camera."""
    odometry: float = 0.0
    """The share by which each wheel's radius is misjudged, for a whole run, such as 0.01."""

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, non_negative(getattr(self, each.name), each.name))


@dataclass
class StatusSensors(Snapshot):
    """Sensors' values at one instant."""

    values: dict[str, Floats] = field(default_factory=dict)
    """By name. Those of a model's own sensors are in MuJoCo's units and frames."""

    def get_data(self, sensor: str) -> Floats:
        """Return one sensor's values."""
        if not isinstance(sensor, str) or sensor not in self.values:
            raise UnknownNameError.among("sensor", sensor, self.values)
        return self.values[sensor]


class Sensor(ABC):
    """A sensor of your own: set `name`, write `measure`, and give it to a `RobotSpec`.

    It runs in the simulator, on a copy of the state, and only while somebody reads it.
    """

    name: str
    rate_hz: float = 10.0
    """Measurements per simulated second, unless the client's `sensor_hz` names it."""
    recorded: bool = True
    """Whether datasets and `observe` have it unasked."""
    needs_dynamics: bool = True
    """If false, the data has poses but no contacts, velocities or forces, which is faster."""
    shapes: Mapping[str, tuple[tuple[int, ...], str]] | None = None
    """The shape and NumPy type of each array by name. By default a first measurement tells."""

    model: mujoco.MjModel
    parts: Parts
    """Finds the robot's parts by their own names: `parts.id("body", "hand")`."""

    def setup(self) -> None:  # noqa: B027
        """Look up what `measure` needs in `model`. It is called again if bodies are added."""

    @abstractmethod
    def measure(self, data: mujoco.MjData, instant: Instant) -> ArrayLike | Mapping[str, ArrayLike]:
        """Return an array, or several by name, of the same shapes each time. Keep no memory.

        `data` is private, and may be changed. `instant.noise(name, shape)` is repeatable noise.
        """

    def columns(self, values: Mapping[str, NDArray[Any]]) -> Mapping[str, ArrayLike]:
        """Return a measurement as features of a dataset, which stores each flat, as float32.

        A value that is not finite becomes 0 there, or it would spoil the statistics.
        """
        return {f"observation.{name}": array for name, array in values.items()}


class StandaloneSensor(Sensor):
    """One that is too costly for `pull_sensor_data`, and has a pull and a form of its own."""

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
        with _blamed_on(sensor):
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
        with _blamed_on(sensor):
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
def _blamed_on(sensor: Sensor) -> Iterator[None]:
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
