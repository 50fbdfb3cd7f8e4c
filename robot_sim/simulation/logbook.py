"""Logging states, commands and sensors as a simulation runs, in the form of a journal."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.components import NEVER
from robot_sim.core.state import state_from_json, state_to_json
from robot_sim.core.world import World, WorldState
from robot_sim.errors import InvalidValueError
from robot_sim.simulation.body_changes import BodyChanges
from robot_sim.simulation.journal import Entry, pack_entry

Command = tuple[int, str, list[Any]]
"""The step count at which it was given, the name of the simulation's method, and the arguments."""
Homes = dict[str, Mapping[str, float]]

POSE_FIELDS = ("qpos", "mocap_pos", "mocap_quat")


@dataclass(frozen=True)
class Log:
    first_state: WorldState
    commands: list[Command]
    frames: dict[str, NDArray[np.float64]]
    """One row for each frame: "step", "time", "qvel", `POSE_FIELDS` and the robot's readings.

    Where bodies come or go, the shorter rows end in zeros.
    """
    undisturbed: bool
    """False if something acted that is not among the commands, such as a drag of the mouse."""
    robots: Homes | None = None
    """The `home` of each robot's spec, in the simulation's order of robots. Format 1 lacks it."""
    bodies: list[tuple[int, BodyChanges | None]] = field(default_factory=list)
    """Each set of added and removed bodies, with the first frame that comes after it was made."""
    failure: str | None = None
    """The error that ended it early."""


def log_from(entries: Iterable[Entry]) -> Log | None:
    """Assemble a `Logbook`'s entries, which may be cut short. Return None if there is no frame."""
    facts: dict[str, Any] = {"undisturbed": True}
    commands, bodies, count = [], [], 0
    runs: list[tuple[dict[str, int], list[bytes]]] = []
    for entry in entries:
        if isinstance(entry, bytes):
            runs[-1][1].append(entry)
            count += 1
        elif "widths" in entry:
            runs.append((entry["widths"], []))
        elif "command" in entry:
            commands.append(tuple(entry["command"]))
        elif "bodies" in entry:
            bodies.append((count, entry["bodies"]))
        else:
            facts |= entry
    if not count:
        return None
    frames = {name: np.zeros((count, max(w[name] for w, _ in runs))) for name in runs[0][0]}
    end = 0
    for widths, rows in runs:
        values = np.frombuffer(b"".join(rows), "<f8").reshape(len(rows), sum(widths.values()))
        span = slice(end, end := end + len(rows))
        for name, width in widths.items():
            frames[name][span, :width], values = values[:, :width], values[:, width:]
    facts["first_state"] = state_from_json(facts["first_state"])
    shown = [(frame, changes) for frame, changes in bodies if frame < count]
    return Log(commands=commands, frames=frames, bodies=shown, **facts)


def checked_fps(fps: object, timestep: float) -> float:
    rate = checks.positive(fps, "fps")
    if rate * timestep > 1 + 1e-9:
        raise InvalidValueError(f"fps is at most the physics' rate, {1 / timestep:g}.")
    return rate


class Logbook:
    """A component that notes the state at the physics step nearest to each frame."""

    def __init__(
        self, world: World, fps: object, robots: Homes, readings: Callable[[], dict[str, ArrayLike]]
    ) -> None:
        self._world, self._readings, timestep = world, readings, world.model.opt.timestep
        self._steps_per_frame = 1 / checked_fps(fps, timestep) / timestep
        self._first_step, self._count = world.step_count, 0
        self._loaded_steps: int | None = world.loaded_steps
        self._widths: dict[str, int] = {}
        self._bodies: BodyChanges | None = None
        self._file: BinaryIO | None = None
        self.period = NEVER
        """The step count of the next frame. As a period, it first falls due at just that step."""
        self.journal = bytearray()
        self._append({"first_state": state_to_json(world.get_state()), "robots": robots})
        self._note_bodies()
        self._note_frame(world.data)

    def copy_to(self, file: BinaryIO) -> None:
        """Keep a file, which is unbuffered, up to date from now on, and close it at the end."""
        self._file, self._owner = file, os.getpid()
        self._write(bytes(self.journal))

    def note(self, method: str, args: list[Any]) -> None:
        if self.period != NEVER:
            self._append({"command": (self._world.step_count, method, args)})
            self._note_bodies()

    def end(self) -> None:
        self.period, file, self._file = NEVER, self._file, None
        if file is not None:
            with contextlib.suppress(OSError):
                file.close()

    def update(self, data: mujoco.MjData) -> None:
        try:
            self._note_frame(data)
        except Exception as error:  # a user's sensor must not stop the physics, or lose the rest
            self._append({"failure": str(error)})
            self.end()

    def reset(self, data: mujoco.MjData) -> None:
        self.end()  # at a jump in time. What has been logged can still be kept.

    def get_state(self) -> None:
        return None

    def set_state(self, state: None) -> None:
        pass

    def _note_frame(self, data: mujoco.MjData) -> None:
        own = {name: getattr(data, name) for name in ("time", "qvel", *POSE_FIELDS)}
        named = {"step": self._world.step_count, **own, **self._readings()}
        row = {name: np.asarray(values, "<f8") for name, values in named.items()}
        if (widths := {name: values.size for name, values in row.items()}) != self._widths:
            self._widths = widths
            self._append({"widths": widths})
        if self._loaded_steps not in (None, self._world.loaded_steps):
            self._loaded_steps = None
            self._append({"undisturbed": False})
        self._append(b"".join(values.tobytes() for values in row.values()))
        self._count += 1
        self.period = self._first_step + round(self._count * self._steps_per_frame)

    def _note_bodies(self) -> None:
        if (bodies := self._world.components["bodies"].get_state()) != self._bodies:
            self._bodies = bodies
            self._append({"bodies": bodies})

    def _append(self, entry: Entry) -> None:
        self.journal += (packed := pack_entry(entry))
        self._write(packed)

    def _write(self, content: bytes) -> None:
        if self._file is None or os.getpid() != self._owner:  # a fork has a world of its own
            return
        with contextlib.suppress(OSError):
            if self._file.write(content) == len(content):
                return
        self._file.close()  # the disk is full, but our own copy stays whole
        self._file = None
