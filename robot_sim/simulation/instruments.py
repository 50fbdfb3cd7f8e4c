"""The loads, telemetry and videos that clients attach to a running world."""

import contextlib
import itertools
import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from robot_sim.core.calls import unlocked
from robot_sim.core.world import World
from robot_sim.errors import RobotSimError, UnsupportedError
from robot_sim.simulation.owners import caller

if TYPE_CHECKING:
    from robot_sim.runtime.load_set import LoadSet
    from robot_sim.runtime.loads import Load
    from robot_sim.runtime.recorder import Recorder


class Instruments:
    """These calls take the world's lock themselves, because the first may have to compile."""

    def __init__(self, world: World) -> None:
        self._world, self._lock = world, threading.Lock()
        self._load_set: LoadSet | None = None
        self._numbers = itertools.count()
        self._recordings: dict[int, tuple[str | None, Sequence[Recorder], threading.Lock]] = {}

    @unlocked
    def add_load(self, load: "Load") -> None:
        loads = self._loads()
        with self._world.lock:
            loads.add(load)

    @unlocked
    def remove_load(self, name: str) -> None:
        loads = self._loads()
        with self._world.lock:
            loads.remove(name)

    @unlocked
    def record(self, recorders: "Sequence[Recorder]") -> int:
        """Start all the recorders at one step, or none of them. Return the recording's number."""
        loads, number = self._loads(), next(self._numbers)
        try:
            for recorder in recorders:
                recorder.session.prepare_for_background(self._world.model)
            with self._world.lock:
                self._refuse_shared_files(recorders)
                for recorder in recorders:
                    recorder.session.attach(self._world, loads)
                self._recordings[number] = caller.get(), recorders, threading.Lock()
        except BaseException:
            for recorder in recorders:
                recorder.session.abandon()
            raise
        return number

    @unlocked
    def finish_recording(self, number: int) -> None:
        """Stop a recording at one step, and write each file whatever happens to the others."""
        with self._world.lock:
            _, recorders, closing = self._recordings.get(number, (None, (), threading.Lock()))
            for recorder in recorders:
                self._world.observers.remove(recorder)
        # A second caller waits, so that the process does not end under the first.
        with closing, contextlib.ExitStack() as stack:
            stack.callback(self._recordings.pop, number, None)
            for recorder in recorders:
                stack.callback(recorder.close)

    def finish_for(self, client: str | None) -> None:
        """Finish the recordings of a client that has gone, or with None, those of all clients."""
        for number, (owner, _, _) in list(self._recordings.items()):
            if client in (None, owner):
                try:
                    self.finish_recording(number)
                except (RobotSimError, OSError) as error:
                    print(f"robot_sim: a recording failed: {error}", file=sys.stderr)

    def _refuse_shared_files(self, recorders: "Sequence[Recorder]") -> None:
        taken = [
            each.session.file for _, group, _ in list(self._recordings.values()) for each in group
        ]
        for recorder in recorders:
            if recorder.session.file in taken:
                raise UnsupportedError(
                    f"{recorder.session.file} is being recorded. Choose another path."
                )
            taken.append(recorder.session.file)

    def _loads(self) -> "LoadSet":
        with self._lock:
            if self._load_set is None:
                # A simulator without loads need not import their kernels.
                from robot_sim.runtime.kernels.calls import warm_up
                from robot_sim.runtime.load_set import LoadSet

                warm_up()
                self._load_set = LoadSet(self._world)
            return self._load_set
