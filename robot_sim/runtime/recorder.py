"""What telemetry and videos share: they watch one world for a while, and then leave a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mujoco

from robot_sim.core.components import Observer
from robot_sim.core.world import World
from robot_sim.errors import UnsupportedError
from robot_sim.runtime.arguments import RefusesMisspelling
from robot_sim.runtime.load_set import LoadSet


@dataclass(eq=False)
class Session:
    """The internal interface through which a manager or a simulator drives a recorder."""

    observer: Observer
    file: Path
    prepare: Callable[[mujoco.MjModel], None]
    begin: Callable[[World, LoadSet], None]
    release: Callable[[], None]
    world: World | None = None
    in_background: bool = False
    is_closed: bool = False
    has_failed: bool = False
    """Whether the run that it records has ended with an error."""

    def prepare_for_background(self, model: mujoco.MjModel) -> None:
        """Before attaching to a world that others step, do whatever is slow, off its lock.

        A failure then only ends the recording, and `close` raises it.
        """
        self._require_unused()
        self.in_background = True
        self.prepare(model)

    def attach(self, world: World, loads: LoadSet) -> None:
        """Record from the next step on."""
        self._require_unused()
        if not self.in_background:
            self.prepare(world.model)
        with world.lock:
            self.begin(world, loads)
            world.observers.add(self.observer)
            self.world = world

    def hand_over(self) -> None:
        """Get ready to be sent to another process, or raise if it could not take over."""
        self._require_unused()
        self.release()

    def abandon(self) -> None:
        """Close a recorder that has seen no step, and leave no file."""
        self.detach()
        if self.in_background:
            self.release()

    def detach(self) -> None:
        if (world := self.world) is not None:
            with world.lock:
                world.observers.remove(self.observer)
        self.is_closed, self.world = True, None

    def require_open(self) -> None:
        if self.is_closed:
            raise UnsupportedError(f"This {type(self.observer).__name__} is closed. Make another.")

    def _require_unused(self) -> None:
        self.require_open()
        if self.world is not None:
            raise UnsupportedError(f"This {type(self.observer).__name__} is in use. Make another.")


class Recorder(RefusesMisspelling, ABC):
    """An observer of a world. It counts steps, so it runs on through resets and restores."""

    session: Session

    def __init__(self, file: Path) -> None:
        vars(self)["session"] = Session(self, file, self._prepare, self._begin, self._release)
        self._failure: Exception | None = None

    def observe(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        try:
            return self._record(model, data)
        except Exception as error:
            if not self.session.in_background or self.session.world is None:
                raise
            self._failure = error
            self.session.world.observers.remove(self)
            return 1

    def close(self) -> None:
        """Stop recording and write the file. It may be called again."""
        if self.session.is_closed:
            return
        self.session.detach()
        self._finish()
        if self._failure is not None:
            raise self._failure

    @abstractmethod
    def _prepare(self, model: mujoco.MjModel) -> None:
        """Do whatever is slow, off the world's lock."""

    @abstractmethod
    def _release(self) -> None:
        """Undo `_prepare`, or raise if something else ties the recorder to this process."""

    @abstractmethod
    def _begin(self, world: World, loads: LoadSet) -> None:
        """Get ready for `_record`, under the lock."""

    @abstractmethod
    def _record(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        """Record this instant, and return the steps until the next."""

    @abstractmethod
    def _finish(self) -> None:
        """Complete the file, and let go of the world, so that its model can be freed at once."""
