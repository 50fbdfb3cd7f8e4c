"""A scene with an `<mjorbit>` block. Only such a scene pays for importing the orbit's kernels."""

import math
from collections.abc import Mapping
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.orbits import block_text
from robot_sim.core.world import World
from robot_sim.errors import InvalidValueError
from robot_sim.loading.orbit_block import make_weightless
from robot_sim.loading.portable import TypedModel, own_spec
from robot_sim.orbit.block import check_block
from robot_sim.robots.robot import Receipt
from robot_sim.sensors.feed import Instant
from robot_sim.sensors.mjcf_sensors import MjcfSensors
from robot_sim.sensors.orbit_twin import OrbitTwin

_UNITS = ("N m", "A m²", "N", "rad/s")


def read_scene(scene: Path | mujoco.MjSpec | TypedModel) -> mujoco.MjSpec:
    """Return a spec that the caller may change. In orbit it is weightless before robots join it."""
    spec = own_spec(scene)
    if block_text(spec) is not None:
        make_weightless(spec.option)
        if isinstance(scene, Path):
            check_block(spec, scene)
    return spec


class Orbiting:
    """Puts a world in orbit, and commands its devices by "kind/name"."""

    def __init__(self, world: World, seed: int) -> None:
        from robot_sim.orbit.component import attach_orbit

        self.orbit = orbit = attach_orbit(world, seed)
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


class OrbitSensors(MjcfSensors):
    """They read_contacts the orbit's loads, and have the bias and noise that the model declares."""

    needs_dynamics = False

    def setup(self) -> None:
        super().setup()
        self._twin = OrbitTwin(self.model)

    def measure(self, data: mujoco.MjData, instant: Instant) -> Mapping[str, ArrayLike]:
        sensors = self._twin.forward(data, instant).sensors
        rng = np.random.default_rng([instant.seed, instant.step_count])
        for name, values in sensors.measure_all(rng=rng).items():
            data.sensordata[sensors.descriptor(name).data_slice] = values
        return super().measure(data, instant)


def _both_ways(limit: float | None) -> tuple[float, float]:
    return (-math.inf, math.inf) if limit is None else (-limit, limit)
