"""A scene with an `<mjorbit>` block. Only such a scene pays for importing the orbit's kernels."""

from pathlib import Path
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from robot_sim.core.loading import read_spec
from robot_sim.errors import ModelError
from robot_sim.sensors.model_sensors import ModelSensors
from robot_sim.sensors.sensor import Arrays, Instant

if TYPE_CHECKING:
    from robot_sim.orbit.component import Orbit
    from robot_sim.orbit.description import MjoOrbitSpec


def read_scene(path: Path) -> "tuple[mujoco.MjSpec, MjoOrbitSpec | None]":
    """Return a file's model, and its orbit if it has one."""
    try:
        return read_spec(path), None
    except ModelError:  # as MuJoCo knows no such block; any other fault is raised again
        from robot_sim.orbit.block import split_scene
    return split_scene(path)


class OrbitSensors(ModelSensors):
    """They feel the orbit's loads, and have the bias and noise that the model declares."""

    def __init__(self, orbit: "Orbit") -> None:
        super().__init__(orbit.tables.model)
        self._data = mujoco.MjData(self.model)
        self._twin = orbit.twin(self._data)

    def measure(self, instant: Instant, out: Arrays) -> None:
        data, sensors = self._posed(instant), self._twin.sensors
        self._twin.set_state(instant.orbit)
        self._twin.forward()
        out[0][:] = data.sensordata
        rng = np.random.default_rng([instant.seed, instant.step_count])
        for name, values in sensors.measure_all(rng=rng).items():
            start = sensors.descriptor(name).adr
            out[0][start : start + len(values)] = values
