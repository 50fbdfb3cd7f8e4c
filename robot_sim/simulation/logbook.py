"""Logging states and commands as a simulation runs, which costs next to nothing."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.world import NEVER, World, WorldState
from robot_sim.errors import InvalidValueError

Command = tuple[int, str, list[Any]]
"""The step count at which it was given, the name of the simulation's method, and the arguments."""

POSE_FIELDS = ("qpos", "mocap_pos", "mocap_quat")


@dataclass(frozen=True)
class Log:
    first_state: WorldState
    commands: list[Command]
    frames: dict[str, NDArray[np.float64]]
    """One row for each frame: "step", "time", "qvel", `POSE_FIELDS` and the robot's readings."""
    undisturbed: bool
    """False if something acted that is not among the commands, such as a drag of the mouse."""


def checked_fps(fps: object, timestep: float) -> float:
    rate = checks.positive(fps, "fps")
    if rate * timestep > 1 + 1e-9:
        raise InvalidValueError(f"fps is at most the physics' rate, {1 / timestep:g}.")
    return rate


class Logbook:
    """A component that, while open, notes the state at the physics step nearest to each frame."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.period = NEVER
        """While open, the step count of the next frame, which no earlier count is a multiple of."""
        self._first_state: WorldState | None = None

    @property
    def is_open(self) -> bool:
        return self._first_state is not None

    def open(self, fps: object, readings: Callable[[], dict[str, ArrayLike]]) -> None:
        self._readings = readings
        timestep = self._world.model.opt.timestep
        self._steps_per_frame = 1 / checked_fps(fps, timestep) / timestep
        self._first_state = self._world.get_state()
        self._first_step, self._count = self._world.step_count, 0
        self._commands: list[Command] = []
        self._columns: dict[str, array[float]] = {}
        self._loaded_steps = self._world.loaded_steps
        self.update(self._world.data)

    def note(self, method: str, args: list[Any]) -> None:
        if self.period != NEVER:
            self._commands.append((self._world.step_count, method, args))

    def close(self) -> Log | None:
        """Return what has been logged, if the logbook was open."""
        first_state, self._first_state, self.period = self._first_state, None, NEVER
        if first_state is None:
            return None
        frames = {
            name: np.frombuffer(column).reshape(self._count, len(column) // self._count)
            for name, column in self._columns.items()
        }
        return Log(first_state, self._commands, frames, self._undisturbed)

    def update(self, data: mujoco.MjData) -> None:
        row = {name: getattr(data, name) for name in ("time", "qvel", *POSE_FIELDS)}
        for name, values in {"step": self._world.step_count, **row, **self._readings()}.items():
            self._columns.setdefault(name, array("d")).frombytes(
                np.asarray(values, float).tobytes()
            )
        self._undisturbed = self._world.loaded_steps == self._loaded_steps
        self._count += 1
        self.period = self._first_step + round(self._count * self._steps_per_frame)

    def reset(self, data: mujoco.MjData) -> None:
        self.period = NEVER  # a jump in time ends the log, which can still be closed and kept

    def get_state(self) -> None:
        return None

    def set_state(self, state: None) -> None:
        pass
