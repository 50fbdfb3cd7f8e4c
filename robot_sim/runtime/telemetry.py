"""Requested and posted signals, recorded to Parquet."""

import math
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import mujoco

from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnsupportedError
from robot_sim.runtime.arguments import Named, Number, as_count, as_float, output_file
from robot_sim.runtime.catalogue import Column, Request, checked_request
from robot_sim.runtime.kernels.calls import warm_up
from robot_sim.runtime.load_set import LoadSet
from robot_sim.runtime.recorder import Recorder
from robot_sim.runtime.sampler import Sampler
from robot_sim.runtime.table import Table


class SignalManager(Recorder):
    """Records telemetry to a Parquet file, with one column for each component of a signal.

    Args:
        export_path: The file. It appears when the manager is closed, and replaces an older one.
        record_decimation: With n, a row is recorded just before steps 0, n, 2n and so on. It may
            be assigned at any time, and takes effect after the next row.
    """

    def __init__(self, export_path: str | os.PathLike[str], record_decimation: int = 1) -> None:
        super().__init__(output_file(export_path, "export_path"))
        self.record_decimation = record_decimation
        self._table = Table(self.session.file)
        self._table.add_columns([Column("time", "s")])
        self._sampler: Sampler | None = None
        self._has_begun = False
        self._waiting: list[Request] = []
        self._functions: list[Callable[[mujoco.MjModel, mujoco.MjData], object]] = []
        self._pending: dict[str, tuple[float, str]] = {}
        self._posted: dict[str, int] = {}

    @property
    def export_path(self) -> Path:
        """The absolute path of the file."""
        return self._table.path

    @property
    def record_decimation(self) -> int:
        """The steps from one row to the next."""
        return self._decimation

    @record_decimation.setter
    def record_decimation(self, steps: int) -> None:
        self._decimation = as_count(steps, "record_decimation")

    def request(self, category: str, name: Named, attrs: Iterable[str] | None = None) -> None:
        """Record signals of a part of the model, of a load or of the orbit.

        Args:
            category: "Bodies", "Sites", "Geoms", "Joints", "Sensors" or "Loads". In orbit, also
                "Orbit", "ReactionWheels", "Magnetorquers", "Thrusters" or "Cmgs".
            name: The part's name, or an object that has one. For "Orbit" it is "chief".
            attrs: The names of the signals, such as "xpos". None selects the category's defaults.

        Raises:
            UnknownNameError: There is no such category, signal or part. A part that cannot be
                looked up yet is reported when the next row is recorded.
        """
        self.session.require_open()
        request = checked_request(category, name, attrs)
        if (sampler := self._sampler) is not None and sampler.can_look_up(request):
            signals = sampler.look_up(request)
            if not self._waiting:  # whose columns come first
                sampler.add(request, signals)
                return
        self._waiting.append(request)

    def post(
        self,
        value: Number,
        category: str,
        subgroups: Iterable[str] = (),
        *,
        attr: str | None = None,
        unit: str = "",
    ) -> None:
        """Put a number of your own into the next row, in the column `category/subgroups:attr`.

        If you post to a column several times before a row, the last value is kept. If you post
        nothing, that row holds NaN.

        Args:
            value: One number.
            category: The first part of the column's name, which can be any text.
            subgroups: Further parts of the name, which are joined with "/".
            attr: The last part of the name.
            unit: The column's unit, which is fixed by the first row that has the column.

        Raises:
            InvalidValueError: A requested signal already has that column.
        """
        self.session.require_open()
        if not (isinstance(category, str) and category and isinstance(unit, str)):
            raise InvalidTypeError(f"category and unit must be text, got {category!r}, {unit!r}.")
        groups = [subgroups] if isinstance(subgroups, str) else subgroups
        name = "/".join([category, *(f"{each}" for each in groups if each != "")])
        if attr is not None and attr != "":
            name = f"{name}:{attr}"
        if name not in self._posted and name in self._table.places:
            raise InvalidValueError(f"The column {name} is already recorded. Post to another.")
        self._pending[name] = as_float(value, f"The value for {name}"), unit

    def register_sampler(self, sampler: Callable[[mujoco.MjModel, mujoco.MjData], object]) -> None:
        """Call `sampler(model, data)` for each row, after `mj_forward`, so that it can `post`."""
        self.session.require_open()
        if not callable(sampler):
            raise InvalidTypeError(f"A sampler must be a function, got {sampler!r}.")
        self._functions.append(sampler)

    def _release(self) -> None:
        if (self._functions or self._pending) and not self.session.in_background:
            raise UnsupportedError(
                "The simulator's process cannot call your sampler or take your posts. Request "
                "signals, or step in your own process with RuntimeManager."
            )

    def _prepare(self, model: mujoco.MjModel) -> None:
        if self.session.in_background:
            import pyarrow.parquet  # noqa: F401  (now, and not between two steps)

            warm_up()

    def _begin(self, world: World, loads: LoadSet) -> None:
        self._has_begun = True
        sampler = Sampler(world, loads, self._table)
        self._look_up_waiting(sampler)
        self._sampler = sampler
        if not self.session.in_background:
            world.observers.fused = self, self._record_with_step

    def _look_up_waiting(self, sampler: Sampler) -> None:
        for request, signals in [(each, sampler.look_up(each)) for each in self._waiting]:
            sampler.add(request, signals)
        self._waiting.clear()

    def _record(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        sampler, table = self._sampler, self._table
        assert sampler is not None
        if self._waiting:
            self._look_up_waiting(sampler)
        if self._functions or sampler.needs_dynamics:
            assert self.session.world is not None
            self.session.world.forward()
        for function in self._functions:
            function(*(sampler.loads.handed_over or (model, data)))
        for name, (_, unit) in self._pending.items():
            if name not in self._posted:
                if name in table.places:
                    raise InvalidValueError(f"The column {name} is both requested and posted.")
                self._posted[name] = table.add_columns([Column(name, unit)])
        row = table.next_row()
        sampler.sample(row)
        for name, column in self._posted.items():
            table.cells[row + column] = self._pending.pop(name, (math.nan,))[0]
        table.keep_row()
        return self._decimation

    def _record_with_step(self, step: Callable[[], None]) -> int:
        """Record a row and take the step, or return 0 if the row is more than compiled signals."""
        sampler = self._sampler
        assert sampler is not None
        needs_python = self._functions or self._waiting or self._pending or self._posted
        if needs_python or sampler.needs_forces:
            return 0
        sampler.sample_with_step(self._table.next_row(), step)
        self._table.keep_row()
        return self._decimation

    def _finish(self) -> None:
        self._sampler = None
        self._table.close()
        if self._waiting and not (self._has_begun or self.session.has_failed):
            warnings.warn(
                f"{self.export_path.name} has no rows: signals were requested, but no step was "
                "taken through the RuntimeManager. Step with rm.step, not mujoco.mj_step.",
                stacklevel=2,
            )
