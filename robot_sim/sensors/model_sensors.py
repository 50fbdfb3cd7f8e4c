"""The sensors that a model declares in its own MJCF."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

import mujoco
import numpy as np

from robot_sim.callbacks import step_copy
from robot_sim.core.contacts import TurningContacts
from robot_sim.core.parts import names_or_numbers
from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError
from robot_sim.sensors.readings import Floats
from robot_sim.sensors.sensor import Arrays, Feed, Instant, Sensor

_RATE_HZ = 100.0


@dataclass
class StatusSensors(Snapshot):
    """All sensors of a model at one instant."""

    values: dict[str, Floats] = field(default_factory=dict)
    """By name, in MuJoCo's units and frames for that kind of sensor."""

    def get_data(self, sensor: str) -> Floats:
        """Return one sensor's (n,) values."""
        if not isinstance(sensor, str) or sensor not in self.values:
            raise UnknownNameError.among("sensor", sensor, self.values)
        return self.values[sensor]


class ModelSensors(Sensor):
    def __init__(self, model: mujoco.MjModel) -> None:
        super().__init__(model)
        ends = np.cumsum(model.sensor_dim).tolist()
        spans = map(slice, model.sensor_adr.tolist(), ends)
        places = dict(zip(names_or_numbers(model, "sensor"), spans, strict=True))
        self.feed = Feed(
            (((model.nsensordata,), "f8"),), functools.partial(_pack, places), _RATE_HZ
        )

    def measure(self, instant: Instant, out: Arrays) -> None:
        data = self._posed(instant)
        step_copy(self.model, data, before_solving=TurningContacts(self.model).add_centripetal)
        out[0][:] = data.sensordata


def _pack(places: Mapping[str, slice], time: float, fps: float, arrays: Arrays) -> StatusSensors:
    return StatusSensors(time, fps, {name: arrays[0][span] for name, span in places.items()})
