"""A model's sensors by name, and their bias and noise."""

import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, ModelError
from robot_sim.orbit.errors import UnknownSensorError

Floats = NDArray[np.float64]

_Type, _Data = mujoco.mjtSensor, mujoco.mjtDataType
_KINDS = ("sun", "horizon", "star")
_BIASED = (_Type.mjSENS_GYRO, _Type.mjSENS_ACCELEROMETER, _Type.mjSENS_MAGNETOMETER)
_ROTATED = (_Data.mjDATATYPE_AXIS, _Data.mjDATATYPE_QUATERNION)
_NOT_CUT_OFF = (_Type.mjSENS_GEOMFROMTO, _Type.mjSENS_CONTACT)


@dataclass(frozen=True)
class SensorDescriptor:
    """A sensor, whose noise-free reading is `sensordata[adr : adr + dim]`."""

    name: str
    adr: int
    dim: int
    noise: float
    cutoff: float
    orbit_kind: str | None
    """One of "sun", "horizon" and "star", or None for MuJoCo's own sensors."""
    sensor_id: int
    sensor_type: int
    datatype: int
    objtype: int
    objid: int
    needstage: int
    user: tuple[float, ...]

    @property
    def data_slice(self) -> slice:
        """Its place in `sensordata`."""
        return slice(self.adr, self.adr + self.dim, 1)

    @property
    def reference_eci(self) -> Floats | None:
        """The (3,) unit vector to a star sensor's star, or None for any other sensor."""
        if self.orbit_kind != "star":
            return None
        direction: Floats = np.array((*self.user, 0.0, 0.0)[:3])
        return direction / math.hypot(*direction)


class SensorCatalog:
    """The named sensors of a model."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.descriptors = tuple(
            SensorDescriptor(
                name=name,
                adr=int(model.sensor_adr[index]),
                dim=int(model.sensor_dim[index]),
                noise=float(model.sensor_noise[index]),
                cutoff=float(model.sensor_cutoff[index]),
                orbit_kind=_orbit_kind(model, index),
                sensor_id=index,
                sensor_type=int(model.sensor_type[index]),
                datatype=int(model.sensor_datatype[index]),
                objtype=int(model.sensor_objtype[index]),
                objid=int(model.sensor_objid[index]),
                needstage=int(model.sensor_needstage[index]),
                user=tuple(model.sensor_user[index].tolist()),
            )
            for index in range(model.nsensor)
            if (name := model.sensor(index).name)
        )
        self.by_name = {each.name: each for each in self.descriptors}
        self.custom_descriptors = tuple(each for each in self.descriptors if each.orbit_kind)
        """The sun, horizon and star sensors."""

    def descriptor(self, name: str) -> SensorDescriptor:
        if not isinstance(name, str) or name not in self.by_name:
            raise UnknownSensorError.among("sensor", name, self.by_name)
        return self.by_name[name]


class Sensors:
    """The readings of one run, as of its last step or forward pass."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, catalog: SensorCatalog, seed: int | None
    ) -> None:
        self._model, self._values, self._catalog = model, data.sensordata, catalog
        self._stream = np.random.default_rng(0 if seed is None else checks.whole(seed, "rng_seed"))
        self._biases = {each.name: self._draw_bias(each) for each in catalog.descriptors}

    def descriptor(self, name: str) -> SensorDescriptor:
        return self._catalog.descriptor(name)

    def bias(self, name: str) -> Floats:
        """Return a sensor's constant offset: for an axis or a quaternion, a rotation vector."""
        return self._biases[self.descriptor(name).name].copy()

    @property
    def biases(self) -> dict[str, Floats]:
        return {name: bias.copy() for name, bias in self._biases.items()}

    def measure(
        self, name: str, *, noisy: bool = True, rng: np.random.Generator | None = None
    ) -> Floats:
        """Return a (dim,) reading. White noise comes from `rng`, or else from the run's stream."""
        sensor = self.descriptor(name)
        if not isinstance(rng, np.random.Generator | np.random.RandomState | None):
            raise InvalidTypeError(f"rng must be a NumPy Generator, got {rng!r}.")
        value: Floats = self._values[sensor.data_slice].copy()
        if not noisy:
            return value
        errors = [bias := self._biases[name]]
        if sensor.noise > 0:
            errors.append((rng or self._stream).normal(0.0, sensor.noise, len(bias)))
        datatype = _Data(sensor.datatype)
        if datatype in _ROTATED:
            for rotation in errors:
                value = _turned(value, rotation)
            return value
        value += sum(errors)
        kind = _Type(sensor.sensor_type)
        high = sensor.cutoff if sensor.cutoff > 0 and kind not in _NOT_CUT_OFF else math.inf
        return value.clip(0.0 if datatype == _Data.mjDATATYPE_POSITIVE else -high, high)

    def measure_all(
        self, *, noisy: bool = True, rng: np.random.Generator | None = None
    ) -> dict[str, Floats]:
        """Return a reading of each sensor, by name."""
        return {name: self.measure(name, noisy=noisy, rng=rng) for name in self._biases}

    def _draw_bias(self, sensor: SensorDescriptor) -> Floats:
        if _Data(sensor.datatype) not in _ROTATED and _Type(sensor.sensor_type) not in _BIASED:
            return np.zeros(sensor.dim)
        sigma = user_vector(self._model, sensor.sensor_id, 3 if sensor.orbit_kind == "star" else 0)
        if not sigma.any():
            return sigma
        return self._stream.standard_normal(3) * (sigma if sigma[1:].any() else sigma[0])

    def get_state(self) -> dict[str, Any]:
        biases = {name: bias.tolist() for name, bias in self._biases.items()}
        return {"stream": self._stream.bit_generator.state, "biases": biases}

    def set_state(self, state: dict[str, Any]) -> None:
        self._stream.bit_generator.state = state["stream"]
        self._biases = {
            name: np.array(state["biases"].get(name, own)) for name, own in self._biases.items()
        }


def user_vector(model: mujoco.MjModel, sensor: int, start: int) -> Floats:
    """Return three of a sensor's `user` numbers, with zeros for those that it lacks."""
    given = model.sensor_user[sensor, start : start + 3]
    return np.pad(given, (0, 3 - len(given)))


def _turned(value: Floats, rotation: Floats) -> Floats:
    turn, result = np.array([1.0, 0.0, 0.0, 0.0]), np.empty_like(value)
    mujoco.mju_quatIntegrate(turn, rotation, 1.0)
    if len(value) == 4:
        mujoco.mju_mulQuat(result, turn, value)
    else:
        mujoco.mju_rotVecQuat(result, value, turn)
    return result / (math.hypot(*result) or 1.0)


def _orbit_kind(model: mujoco.MjModel, index: int) -> str | None:
    name, is_user = model.sensor(index).name, model.sensor_type[index] == int(_Type.mjSENS_USER)
    kind = next((kind for kind in _KINDS if name.startswith(f"orbit_{kind}_")), None)
    if kind is None:
        if is_user and name.startswith("orbit_"):
            prefixes = ", ".join(f"orbit_{kind}_" for kind in _KINDS)
            raise ModelError(f"Sensor {name!r} has an unknown prefix. Use one of: {prefixes}.")
        return None
    if not (
        is_user
        and model.sensor_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE)
        and model.sensor_datatype[index] == int(_Data.mjDATATYPE_AXIS)
        and model.sensor_needstage[index] == int(mujoco.mjtStage.mjSTAGE_POS)
        and model.sensor_dim[index] == 3
    ):
        raise ModelError(
            f'Sensor {name!r} must be written as <user objtype="site" objname="..." '
            'datatype="axis" needstage="pos" dim="3"/>.'
        )
    if kind == "star" and not 1e-12 <= math.hypot(*user_vector(model, index, 0)) < math.inf:
        raise ModelError(f'Sensor {name!r} needs the direction of its star, as user="x y z".')
    return kind
