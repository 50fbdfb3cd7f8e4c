"""Computing the requested signals of a world into the rows of a table."""

import contextlib
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from robot_sim.core.world import World
from robot_sim.errors import InvalidValueError, UnknownNameError, UnsupportedError
from robot_sim.kernels.blocks import Block, dtype_of
from robot_sim.runtime import orbit_signals
from robot_sim.runtime.catalogue import Request, Signal, load_signal, model_signals
from robot_sim.runtime.kernels import layout
from robot_sim.runtime.kernels.calls import signal_routine
from robot_sim.runtime.load_set import LoadSet
from robot_sim.runtime.table import Table

_NO_GRAVITY = int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)
_SENSORS = layout.SOURCES.index("sensordata")


class Sampler:
    """The signals that have been looked up in a world, each with its columns in a table."""

    def __init__(self, world: World, loads: LoadSet, table: Table) -> None:
        self._world, self.loads, self._table = world, loads, table
        self._model, self._options = world.model, world.model.opt
        self._signals: dict[str, tuple[Request, Signal]] = {}  # by first column
        self._first_model = world.model
        self._bound_to: layout.Array | None = None
        self._out: layout.Array | None = None
        self._order = np.zeros(3, np.int64).data
        self._accelerates = self._senses = False
        self.needs_forces = False
        """Whether any signal but a sensor's needs the dynamics."""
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
            self.needs_forces |= signal.needs_dynamics and signal.source != _SENSORS
            self._senses |= signal.source == _SENSORS
            self._accelerates |= signal.formula in (layout.ACCELERATION, layout.SPIN_RATE)

    def sample(self, row: int, job: int = layout.WHOLE_ROW) -> None:
        """Put the time and the signals into the row that starts at that place in the table."""
        if not self._signals:
            self._table.cells[row] = self._world.data.time
            return
        if self._bound_to is not self.loads.wrenches or self._model is not self._world.model:
            self._bind()
        if self._out is not self._table.cells:
            self._out = self._table.cells
            self._block.update(out=self._out)
        if self._accelerates:
            mujoco.mj_rnePostConstraint(self._model, self._world.data)
        order = self._order
        order[0], order[1], order[2] = row, not self._options.disableflags & _NO_GRAVITY, job
        self._run()

    def sample_with_step(self, row: int, step: Callable[[], None]) -> None:
        """Fill a row and take a step, whose own readings spare the sensors a forward pass."""
        self.sample(row, layout.POSES_AND_ROW)
        step()
        if self._senses:
            self._order[2] = layout.SENSORS_ONLY
            self._run()

    def _bind(self) -> None:
        """Follow the signals to their places. A load that is gone logs zero, and a part NaN."""
        model, data, cells = self._world.model, self._world.data, []
        orbit: Any = self._world.coupling
        sources = [
            *(getattr(data, name) for name in layout.DATA_SOURCES),
            *(getattr(model, name) for name in layout.MODEL_SOURCES),
            self.loads.wrenches,
            *(() if orbit is None else (orbit.state, orbit.commands, orbit.conditions)),
        ]
        self._block = block = Block(
            layout.Sampling,
            model=model,
            data=data,
            order=self._order.obj,
            gravity=model.opt.gravity,
            **{
                name: getattr(data, name)
                for name in ("xquat", "ximat", "cvel", "cacc", "subtree_com")
            },
            **{name: getattr(model, name) for name in ("body_rootid", "body_mass", "body_inertia")},
        )
        for key, (request, first) in self._signals.items():
            column, is_load = self._table.places[key], request.category == "Loads"
            cell = (layout.ZERO if is_load else layout.MISSING, 0, first.width, 0, column, False)
            with contextlib.suppress(UnknownNameError):
                has_moved = is_load or model is not self._first_model
                (signal,) = self.look_up(request) if has_moved else (first,)
                if signal.columns == first.columns:  # or it is another kind of thing of that name
                    formula, source, offset, width, body = signal[:5]
                    address = sources[source].ctypes.data + 8 * int(offset)
                    cell = formula, address, width, body, column, source == _SENSORS
                    if source == orbit_signals.CONDITIONS:
                        block.update(observe=orbit.observation)
            cells.append(cell)
        block.update(cells=np.array(cells, dtype_of(layout.Cell)), cell_count=len(cells))
        if orbit is not None:
            radius = orbit.tables.description.central_body.radius
            block.update(chief=orbit.state, planet_radius=radius)
        self._run, self._out = block.call_of(signal_routine()), None
        self._model, self._options, self._bound_to = model, model.opt, self.loads.wrenches
