"""The dynamics of a sensor's private data, in a model that is in orbit."""

from typing import TYPE_CHECKING

import mujoco

from robot_sim.orbit.block import description_of
from robot_sim.sensors.feed import Instant

if TYPE_CHECKING:
    from robot_sim.orbit.component import Orbit

_KEEPER = "scene"  # the robot whose memory is the orbit's state


class OrbitTwin:
    """Adds the orbit's forces for accelerometers, and computes the orbit's own sensors."""

    def __init__(self, model: mujoco.MjModel) -> None:
        from robot_sim.orbit.tables import Tables  # only a model in orbit needs the kernel

        description = description_of(model)
        assert description is not None
        self._tables = Tables(model, description)
        self._orbits: dict[int, Orbit] = {}  # by the id of the data, which each keeps alive

    def forward(self, data: mujoco.MjData, instant: Instant) -> "Orbit":
        """Compute the dynamics of data that is at `instant`, and return its orbit."""
        from robot_sim.orbit.component import Orbit

        if (orbit := self._orbits.get(id(data))) is None:
            orbit = self._orbits[id(data)] = Orbit(self._tables, data)
        if state := instant.memory.get(_KEEPER):
            orbit.set_state(state)
        orbit.forward()
        return orbit
