"""Computing the requested signals of a world into the rows of a table."""

import contextlib
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from robot_sim.core.world import World
from robot_sim.errors import InvalidValueError, UnknownNameError, UnsupportedError
from robot_sim.runtime import orbit_signals
from robot_sim.runtime.catalogue import Request, Signal, load_signal, model_signals
from robot_sim.runtime.kernels.calls import bind_signals
from robot_sim.runtime.kernels.layout import ACCELERATION, MISSING, SIGNAL, SPIN_RATE, ZERO, Array
from robot_sim.runtime.load_set import LoadSet
from robot_sim.runtime.table import Table

_NO_GRAVITY = int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)


class Sampler:
    """The signals that have been looked up in a world, each with its columns in a table."""

    def __init__(self, world: World, loads: LoadSet, table: Table) -> None:
        self._world, self.loads, self._table = world, loads, table
        self._model, self._options = world.model, world.model.opt
        self._signals: dict[str, tuple[Request, Signal]] = {}  # by first column
        self._bound_to: Array | None = None
        self._sample: Callable[[Array, int, bool], None]
        self._accelerates = False
        self._observe: Callable[[], None] | None = None
        self.needs_dynamics = False
        """Whether `mj_forward` has to run before `sample`."""

    def can_look_up(self, request: Request) -> bool:
        """Return False for a load that is not there, since it may be registered next."""
        return request.category != "Loads" or request.name in self.loads.loads

    def look_up(self, request: Request) -> list[Signal]:
        """Return the signals of a request, or raise if it names nothing. It changes nothing."""
        orbit: Any = self._world.coupling
        if orbit is None and orbit_signals.needs_orbit(request):
            raise UnsupportedError(
                f"{request.category} {request.name!r} cannot be recorded as requested, because the "
                "model is in no orbit. Give it an <mjorbit> block."
            )
        if request.category in orbit_signals.CATEGORIES:
            return orbit_signals.orbit_signals(orbit, request)
        if request.category != "Loads":
            return model_signals(self._world.model, request)
        index = self.loads.index(request.name)
        return [load_signal(request.name, signal, index) for signal in request.signals]

    def add(self, request: Request, signals: list[Signal]) -> None:
        """Give columns to those of a request's signals that have none yet."""
        for name, signal in zip(request.signals, signals, strict=True):
            key = signal.columns[0].name
            if key in self._signals:
                continue
            if not self._table.places.keys().isdisjoint(name for name, _ in signal.columns):
                raise InvalidValueError(f"{key} is taken by a posted value. Post it as another.")
            self._table.add_columns(signal.columns)
            self._signals[key] = request._replace(signals=(name,)), signal
            self._bound_to = None
            self.needs_dynamics |= signal.needs_dynamics
            self._accelerates |= signal.formula in (ACCELERATION, SPIN_RATE)

    def sample(self, row: int) -> None:
        """Fill the row that starts at that place in the table's cells."""
        if not self._signals:
            return
        if self._bound_to is not self.loads.wrenches or self._model is not self._world.model:
            self._bind()
        if self._accelerates:
            mujoco.mj_rnePostConstraint(self._model, self._world.data)
        if self._observe:
            self._observe()
        self._sample(self._table.cells, row, not self._options.disableflags & _NO_GRAVITY)

    def _bind(self) -> None:
        """Follow the signals to their places. A load that is gone logs zero, and a part NaN."""
        world, wrenches, rows = self._world, self.loads.wrenches, []
        for key, (request, first) in self._signals.items():
            place = (ZERO if request.category == "Loads" else MISSING, 0, 0, first.width, 0)
            with contextlib.suppress(UnknownNameError):
                (signal,) = self.look_up(request)
                if signal.columns == first.columns:  # or it is another kind of thing of that name
                    place = signal[:5]
            rows.append((*place, self._table.places[key]))
        orbit: Any = world.coupling
        sources = () if orbit is None else orbit_signals.sources_of(orbit)
        table = np.array(rows, SIGNAL)
        self._sample = bind_signals(world.model, world.data, table, wrenches, sources)
        self._observe = orbit.observe if orbit_signals.CONDITIONS in table["source"] else None
        self._model, self._options, self._bound_to = world.model, world.model.opt, wrenches
