"""The sensors that a model declares in its own MJCF."""

from collections.abc import Mapping

import mujoco
from numpy.typing import ArrayLike

from robot_sim.sensors.feed import Instant
from robot_sim.sensors.sensor import Sensor


class MjcfSensors(Sensor):
    name = "sensors"
    rate_hz = 100.0
    recorded = False

    def __init__(self, ids: Mapping[str, int]) -> None:
        """`ids` has each sensor's place in the model, by the name under which it is read."""
        self.ids = ids

    def setup(self) -> None:
        starts, sizes = self.model.sensor_adr.tolist(), self.model.sensor_dim.tolist()
        self._spans = {name: slice(starts[i], starts[i] + sizes[i]) for name, i in self.ids.items()}
        self.shapes = {name: ((sizes[index],), "f8") for name, index in self.ids.items()}

    def measure(self, data: mujoco.MjData, instant: Instant) -> Mapping[str, ArrayLike]:
        values = data.sensordata
        return {name: values[span] for name, span in self._spans.items()}
