"""What all sensors share: they measure a copy of the state, away from the physics."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.checks import non_negative
from robot_sim.core.world import load_physics_state

Arrays = Sequence[NDArray[Any]]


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

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, non_negative(getattr(self, each.name), each.name))


@dataclass(frozen=True)
class Instant:
    """All that a measurement depends on, besides the model."""

    time: float
    step_count: int
    seed: int
    physics: NDArray[np.float64]
    orbit: Any = None
    """The state of the orbit, if the world is in one."""

    def noise(self, source: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
        """Return standard normal values that do not depend on what else has been read."""
        rng = np.random.default_rng([self.seed, self.step_count, zlib.crc32(source.encode())])
        return rng.standard_normal(shape, np.float32)


@dataclass(frozen=True)
class Feed:
    """The form of a stream of measurements. It pickles, so that readers can have it."""

    layout: tuple[tuple[tuple[int, ...], str], ...]
    """The shape and type of each array of a measurement."""
    pack: Callable[[float, float, Arrays], Any]
    """Makes what users get from the time, the rate and the arrays."""
    rate_hz: float

    def empty(self) -> list[NDArray[Any]]:
        return [np.empty(shape, dtype) for shape, dtype in self.layout]


class Sensor:
    """Measures instants of one model. Use and close each sensor on a single thread."""

    feed: Feed

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model = model
        self._data: mujoco.MjData | None = None

    def measure(self, instant: Instant, out: Arrays) -> None:
        """Fill `out`, which has the feed's layout."""
        raise NotImplementedError

    def close(self) -> None:
        """Free what the sensor holds."""

    def _posed(self, instant: Instant) -> mujoco.MjData:
        """Return private data in which everything stands where it does at `instant`."""
        if self._data is None:
            self._data = mujoco.MjData(self.model)
        load_physics_state(self.model, self._data, instant.physics)
        mujoco.mj_fwdKinematics(self.model, self._data)
        return self._data
