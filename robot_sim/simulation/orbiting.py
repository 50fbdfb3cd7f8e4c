"""A scene with an `<mjorbit>` block. Only such a scene pays for importing the orbit's kernels."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.world import World, load_physics_state
from robot_sim.errors import InvalidValueError
from robot_sim.loading.models import is_translated
from robot_sim.loading.portable import own_spec
from robot_sim.loading.reader import is_xml, read_tree, spec_from_tree
from robot_sim.robots.robot import Receipt
from robot_sim.sensors.feed import Instant
from robot_sim.sensors.mjcf_sensors import MjcfSensors
from robot_sim.simulation.config import SCENE

if TYPE_CHECKING:
    from robot_sim.orbit.component import Orbit
    from robot_sim.orbit.description import MjoOrbitSpec

_UNITS = ("N m", "A m²", "N", "rad/s")


def read_scene(path: Path) -> "tuple[mujoco.MjSpec, MjoOrbitSpec | None]":
    """Return a file's model, and its orbit if it has one."""
    if not is_xml(path) or is_translated(path):
        return own_spec(path), None
    root = read_tree(path)
    if not any(each.tag.lower().startswith("mjor") for each in root.iter()):  # or a misspelling
        return spec_from_tree(root, path), None
    from robot_sim.orbit.block import split_scene

    return split_scene(path)


class Orbiting:
    """Puts a world in orbit, and commands its devices by "kind/name"."""

    def __init__(self, world: World, description: "MjoOrbitSpec", seed: int) -> None:
        from robot_sim.orbit.component import attach_orbit

        self.orbit = orbit = attach_orbit(world, description, seed=seed)
        self.devices = [f"{kind}/{name}" for kind, name in orbit.devices]
        spec = orbit.tables.description
        self.ranges = [
            *(_both_ways(each.torque_limit) for each in spec.reaction_wheels),
            *(_both_ways(each.dipole_limit) for each in spec.magnetorquers),
            *((0.0, each.force_limit) for each in spec.thrusters),
            *(_both_ways(each.gimbal_rate_limit) for each in spec.cmgs),
        ]
        counts = orbit.tables.command_counts
        self.units = [unit for unit, n in zip(_UNITS, counts, strict=True) for _ in range(n)]
        on_the_spot = _Twin(orbit)
        world.sense = lambda physics: on_the_spot.true_values(physics, orbit.get_state())

    def device(self, name: object) -> str | None:
        """Return the full name of the device that `name` means, if it means one."""
        matches = [each for each in self.devices if name in (each, each.partition("/")[2])]
        if len(matches) > 1:
            raise InvalidValueError(
                f"Several devices are called {name!r}: {' and '.join(matches)}."
            )
        return matches[0] if matches else None

    def command(self, device: str, value: object) -> Receipt:
        index, wanted = self.devices.index(device), checks.finite(value, f"The command of {device}")
        low, high = self.ranges[index]
        self.orbit.commands[index] = granted = min(max(wanted, low), high)
        clamped = f"The command of {device} was clamped to its range, {low:g} to {high:g}."
        return Receipt(device, None if granted == wanted else clamped, bool(granted))


class _Twin:
    def __init__(self, orbit: "Orbit") -> None:
        self._model = orbit.tables.model
        self._data = mujoco.MjData(self._model)
        self.orbit = orbit.twin(self._data)

    def true_values(self, physics: NDArray[np.float64], orbit: Any) -> NDArray[np.float64]:
        load_physics_state(self._model, self._data, physics)
        self.orbit.set_state(orbit)
        self.orbit.forward()
        return np.asarray(self._data.sensordata)


class OrbitSensors(MjcfSensors):
    """They feel the orbit's loads, and have the bias and noise that the model declares."""

    needs_dynamics = False

    def __init__(self, ids: Mapping[str, int], orbit: "Orbit") -> None:
        super().__init__(ids)
        self._orbit = orbit

    def setup(self) -> None:
        super().setup()
        self._twin = _Twin(self._orbit)

    def measure(self, data: mujoco.MjData, instant: Instant) -> Mapping[str, ArrayLike]:
        data.sensordata = self._twin.true_values(instant.physics, instant.memory[SCENE])
        sensors = self._twin.orbit.sensors
        rng = np.random.default_rng([instant.seed, instant.step_count])
        for name, values in sensors.measure_all(rng=rng).items():
            start = sensors.descriptor(name).adr
            data.sensordata[start : start + len(values)] = values
        return super().measure(data, instant)


def _both_ways(limit: float | None) -> tuple[float, float]:
    return (-math.inf, math.inf) if limit is None else (-limit, limit)
