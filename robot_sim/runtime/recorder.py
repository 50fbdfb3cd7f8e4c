"""What telemetry and films share: they watch one world for a while, and then leave a file."""

from abc import ABC, abstractmethod
from pathlib import Path

import mujoco

from robot_sim.core.world import World
from robot_sim.errors import UnsupportedError
from robot_sim.runtime.arguments import RefusesMisspelling
from robot_sim.runtime.load_set import LoadSet


class Recorder(RefusesMisspelling, ABC):
    """An observer of a world. It counts steps, so it runs on through resets and restores."""

    def __init__(self) -> None:
        self._world: World | None = None
        self._background = False
        self._failure: Exception | None = None
        self._closed = False

    @property
    @abstractmethod
    def _file(self) -> Path:
        """What it writes."""

    def _prepare_for_background(self, model: mujoco.MjModel) -> None:
        """Before attaching to a world that others step, do whatever is slow, off its lock.

        A failure then only ends the recording, and `close` raises it.
        """
        self._require_unused()
        self._background = True
        self._prepare(model)

    def _attach(self, world: World, loads: LoadSet) -> None:
        """Record from the next step on."""
        self._require_unused()
        if not self._background:
            self._prepare(world.model)
        with world.lock:
            self._begin(world, loads)
            world.watch(self)
            self._world = world

    def _require_portable(self) -> None:
        """Raise unless another process can take over from here."""
        self._require_unused()

    def _abandon(self) -> None:
        """Close a recorder that has seen no step, and leave no file."""
        if (world := self._world) is not None:
            with world.lock:
                world.unwatch(self)
        self._closed, self._world = True, None

    def observe(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        try:
            return self._record(model, data)
        except Exception as error:
            if not self._background or self._world is None:
                raise
            self._failure = error
            self._world.unwatch(self)
            return 1

    def close(self) -> None:
        """Stop recording and write the file. It may be called again."""
        if self._closed:
            return
        Recorder._abandon(self)
        self._finish()
        if self._failure is not None:
            raise self._failure

    def _require_unused(self) -> None:
        self._require_open()
        if self._world is not None:
            raise UnsupportedError(f"This {type(self).__name__} is in use. Make another.")

    def _require_open(self) -> None:
        if self._closed:
            raise UnsupportedError(f"This {type(self).__name__} is closed. Make another.")

    @abstractmethod
    def _prepare(self, model: mujoco.MjModel) -> None:
        """Do whatever is slow, off the world's lock."""

    @abstractmethod
    def _begin(self, world: World, loads: LoadSet) -> None:
        """Get ready for `_record`, under the lock."""

    @abstractmethod
    def _record(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        """Record this instant, and return the steps until the next."""

    @abstractmethod
    def _finish(self) -> None:
        """Complete the file."""
