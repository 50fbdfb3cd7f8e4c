"""How measurements are taken, away from the physics, and how they reach a reader."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.state import load_physics_state

Arrays = Sequence[NDArray[Any]]
Layout = tuple[tuple[tuple[int, ...], str], ...]
"""The shape and type of each array of a measurement."""
Pack = Callable[[float, float, Arrays], Any]
"""Makes what users get from the time, the rate and the arrays. It pickles, so readers have it."""


@dataclass(frozen=True)
class Instant:
    """All that a measurement depends on, besides the model."""

    time: float
    step_count: int
    seed: int
    physics: NDArray[np.float64]
    memory: Mapping[str, Any] = field(default_factory=dict)
    """By robot, what its sensors need of its controller, such as the odometry."""
    stream: str = ""
    """Keeps one robot's noise apart from another's."""

    def noise(self, source: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
        """Return standard normal values that do not depend on what else has been read."""
        key = zlib.crc32((self.stream + source).encode())
        rng = np.random.default_rng([self.seed, self.step_count, key])
        return rng.standard_normal(shape, np.float32)


class Poser:
    """Keeps a private `MjData`, and computes its kinematics for an instant."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._data: mujoco.MjData | None = None

    def at(self, instant: Instant) -> mujoco.MjData:
        if self._data is None:
            self._data = mujoco.MjData(self._model)
        load_physics_state(self._model, self._data, instant.physics)
        mujoco.mj_fwdKinematics(self._model, self._data)
        return self._data


@dataclass(frozen=True)
class Channel:
    """Cameras or sensors that are measured together, and so are always of the same instant."""

    items: Mapping[str, Any]
    """Each a camera's view or a sensor, with a `layout`."""
    fill: Callable[[Instant, list[Any], Arrays], None]
    """Measures the given items into their arrays."""
    rate_hz: float
    thread: str
    """Channels with the same name here share something that only one thread may use."""

    @property
    def layout(self) -> Layout:
        return tuple(array for item in self.items.values() for array in item.layout)

    def measure(self, instant: Instant, out: Arrays | None = None) -> Arrays:
        out = empty_arrays(self.layout) if out is None else out
        self.fill(instant, list(self.items.values()), out)
        return out

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, items={name: self.items[name] for name in names})

    def places(self, names: Iterable[str]) -> tuple[int, ...]:
        """Return the indices of these items' arrays among those of the whole channel."""
        owners = [name for name, item in self.items.items() for _ in item.layout]
        return tuple(at for name in names for at, owner in enumerate(owners) if owner == name)


@dataclass(frozen=True)
class Feed:
    """What a reader needs to know of something that can be pulled or subscribed to."""

    places: Mapping[str, tuple[int, ...]]
    """By channel, which of its arrays `pack` takes."""
    pack: Pack
    rate_hz: float


def empty_arrays(layout: Layout) -> list[NDArray[Any]]:
    return [np.empty(shape, dtype) for shape, dtype in layout]
