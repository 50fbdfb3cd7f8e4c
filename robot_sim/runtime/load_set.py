"""Applying loads to a world."""

import contextlib
import json
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import mujoco
import numpy as np

from robot_sim.core.parts import id_of
from robot_sim.core.plant import native_data
from robot_sim.core.world import World
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    UnknownNameError,
    UnstablePhysicsError,
)
from robot_sim.runtime.arguments import as_float
from robot_sim.runtime.frames import frame_index
from robot_sim.runtime.kernels.calls import bind_loads
from robot_sim.runtime.kernels.layout import CALCULATED, LOAD, NONE, PUSH, WRENCH, Array
from robot_sim.runtime.loads import (
    Load,
    PointToPointForce,
    ScalarLoad,
    overrides_calculate,
    value_fields,
    watchers_of,
)
from robot_sim.runtime.spring import Spring

_CALCULATE = "calculate"
_OFF = (WRENCH, False, 0, 0, NONE, NONE, NONE, [0.0] * 6, 0.0, 0.0, math.nan)


class NonFiniteLoadError(UnstablePhysicsError, InvalidValueError):
    """A load is infinite or not a number. The step was not taken."""


class Applied(NamedTuple):
    """A load as it acts in the coming step. Each is (3,), in the world."""

    point: Array
    force: Array
    torque: Array
    reaction_point: Array | None


class _Callback(NamedTuple):
    function: Callable[..., Any]
    field: str
    place: int | slice


def check_new(load: object, names: "dict[str, Load]") -> None:
    """Refuse what is no load, or has a name that is taken."""
    if not isinstance(load, Load):
        raise InvalidTypeError(f"A load must be of a kind like VectorForce, got {load!r}.")
    if load.name in names:
        raise InvalidValueError(f"There is already a load {load.name!r}. Choose another name.")


class LoadSet:
    """The named loads of one world, which may be running. Callers hold `world.lock`.

    It is among `world.loads` only while it holds any. Loads outlast resets and restores, which
    bring back their initial lengths, or have them measured again if the snapshot has none.
    A load is off for as long as the world's model lacks one of its sites or bodies.
    """

    def __init__(self, world: World) -> None:
        self._world, self._model = world, world.model
        self.loads: dict[str, Load] = {}
        self.wrenches: Array = np.zeros((0, 6))
        """The latest force and torque of each of `loads`. It is new when they or the model are."""
        self.handed_over: tuple[Any, ...] = ()
        """The model and data that users' functions get, if these are not the world's own."""
        self._table = np.zeros(0, LOAD)
        self._callbacks: dict[str, list[_Callback]] = {}

    def add(self, load: Load) -> None:
        """Apply `load` from the next step on. If it is refused, nothing changes."""
        check_new(load, self.loads)
        self._follow()
        row = np.array([(*self._describe(load), 0.0, 0.0, math.nan)], LOAD)
        self._rebind(np.append(self._table, row))
        self.loads[load.name] = load
        self._note_callbacks(load)
        watchers_of(load).add(self)
        if len(self.loads) == 1:
            self._world.loads.append(self)

    def remove(self, name: str) -> None:
        """Stop applying the load of that name."""
        self._follow()
        self._rebind(np.delete(self._table, self.index(name)))
        watchers_of(self.loads.pop(name)).discard(self)
        self._callbacks.pop(name, None)
        if not self.loads:
            self._world.loads.remove(self)

    def clear(self) -> None:
        """Stop applying all of the loads."""
        for name in list(self.loads):
            self.remove(name)

    def index(self, name: str) -> int:
        """Return the place of a load in `loads` and `wrenches`."""
        if name not in self.loads:
            raise UnknownNameError.among("load", name, self.loads)
        return list(self.loads).index(name)

    def revise(self, load: Load) -> None:
        """Take note of a field that was assigned."""
        self._follow()
        index, sites = self.index(load.name), ["site", "other_site"]
        before = self._table[index].copy()
        self._table[index] = (*self._describe(load), 0.0, 0.0, math.nan)
        if self._table[index][sites] == before[sites]:
            self._table[index]["initial_length"] = before["initial_length"]
        self._note_callbacks(load)

    def initial_length(self, load: Load, data: mujoco.MjData) -> float | None:
        """Return a line's length at its first step in `data`, if it has had one there."""
        length = float(self._table[self.index(load.name)]["initial_length"])
        return length if native_data(data) is self._world.data and not math.isnan(length) else None

    def add_forces(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        if model is not self._model:
            self._follow()
        if self._callbacks:
            self._call_back(model, data)
        if (index := self._evaluate(True)) != NONE:
            self._blame(index, data)

    def applied(self) -> Iterator[Applied]:
        """Yield each load as an observer of the world finds it."""
        points = np.concatenate([self._world.data.site_xpos, self._world.data.xpos])
        for row, wrench in zip(self._table, self.wrenches.copy(), strict=True):
            far_site = row["site"] if row["other_site"] == NONE else row["other_site"]
            reaction = None if row["other_body"] == NONE else points[far_site].copy()
            yield Applied(points[row["site"]].copy(), wrench[:3], wrench[3:], reaction)

    def get_memory(self) -> dict[str, Any]:
        lengths = zip(self.loads.values(), self._table["initial_length"].tolist(), strict=True)
        return {_memory_key(load): length for load, length in lengths if not math.isnan(length)}

    def set_memory(self, memory: dict[str, Any]) -> None:
        self._follow()
        for row, (name, load) in zip(self._table, self.loads.items(), strict=True):
            released_key = f"initial_length/{row['site']}/{row['other_site']}/{name}"
            length = memory.get(_memory_key(load), memory.get(released_key, math.nan))
            row["initial_length"] = math.nan if row["law"] == WRENCH else length

    def _follow(self) -> None:
        """Look the loads up again if the world has another model. It then sets their memory."""
        if self._model is self._world.model:
            return
        self._model, table = self._world.model, np.array([_OFF] * len(self.loads), LOAD)
        for index, load in enumerate(self.loads.values()):
            with contextlib.suppress(UnknownNameError):
                table[index] = (*self._describe(load), 0.0, 0.0, math.nan)
        self._rebind(table)
        for load in self.loads.values():
            self._note_callbacks(load)

    def _rebind(self, table: Array) -> None:
        wrenches = np.zeros((len(table), 6))
        self._evaluate = bind_loads(self._world.model, self._world.data, table, wrenches)
        self._table, self.wrenches = table, wrenches

    def _describe(self, load: Load) -> tuple[Any, ...]:
        """Return the fields of `LOAD` up to "values"."""
        bodies = np.append(self._model.site_bodyid, range(self._model.nbody))
        law, values = WRENCH, [0.0] * 6
        for field, place in value_fields(load).items():
            if isinstance(value := getattr(load, field), float):
                values[place] = value
        site, other_site = self._find(load, "action_site"), self._find(load, "xtion_site")
        axes_site = site if isinstance(load, ScalarLoad) else self._find(load, "rel_to_site")
        other_body = self._find(load, "xtion_body")
        if isinstance(load, PointToPointForce):
            law, other_body = PUSH, bodies[other_site]
            if isinstance(spring := load.magnitude_func, Spring):
                law, values[:4] = spring.law, spring.numbers
        if overrides_calculate(load):  # which gives the whole wrench, in the world's axes
            law, axes_site, values = WRENCH if law == WRENCH else CALCULATED, NONE, [0.0] * 6
        return law, load.active, site, bodies[site], other_site, other_body, axes_site, values

    def _find(self, load: Load, field: str) -> int:
        if (name := getattr(load, field, None)) is None:
            return NONE
        try:
            is_site = field.endswith("_site")
            return frame_index(self._model, name) if is_site else id_of(self._model, "body", name)
        except UnknownNameError as error:
            raise UnknownNameError(f"The {field} of load {load.name!r}: {error}") from None

    def _note_callbacks(self, load: Load) -> None:
        if not (self._table[self.index(load.name)]["active"] and load.calls_python):
            self._callbacks.pop(load.name, None)
        elif overrides_calculate(load):
            self._callbacks[load.name] = [_Callback(load.calculate, _CALCULATE, slice(6))]
        else:
            places = value_fields(load).items()
            values = ((getattr(load, field), field, place) for field, place in places)
            self._callbacks[load.name] = [_Callback(*each) for each in values if callable(each[0])]

    def _call_back(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        # A function may read anything, so nothing in `data` may be left from the last step.
        if (orbit := self._world.coupling) is not None:
            orbit.forward()
        else:
            mujoco.mj_forward(model, data)
        self._evaluate(False)
        # A function may also change loads, so the table is read before any runs and written after.
        calls = [
            (
                name,
                callback,
                () if callback.field == _CALCULATE else self._arguments(load, index, data),
            )
            for index, (name, load) in enumerate(self.loads.items())
            for callback in self._callbacks.get(name, ())
        ]
        results = []
        for name, callback, arguments in calls:
            try:
                value = callback.function(*arguments, *(self.handed_over or (model, data)))
            except Exception as error:
                error.add_note(f"In {callback.field} of load {name!r}, at t = {data.time:g} s.")
                raise
            if callback.field == _CALCULATE:
                value = _as_wrench(value, name)
            elif type(value) is not float:
                value = as_float(value, f"What {callback.field} of load {name!r} returns")
            results.append((name, callback, value))
        values = self._table["values"]
        for name, callback, value in results:
            if any(each.place == callback.place for each in self._callbacks.get(name, ())):
                values[self.index(name), callback.place] = value

    def _arguments(self, load: Load, index: int, data: mujoco.MjData) -> tuple[Any, ...]:
        if isinstance(load, PointToPointForce):
            row = self._table[index]
            return float(row["length"]), float(row["rate"]), float(row["initial_length"])
        if isinstance(load, ScalarLoad):
            site, sites = self._table[index]["site"], len(data.site_xmat)
            axes = data.site_xmat[site] if site < sites else data.xmat[site - sites]
            return data.time, axes[::3].copy()
        return (data.time,)

    def _blame(self, index: int, data: mujoco.MjData) -> None:
        if not (np.isfinite(data.qpos).all() and np.isfinite(data.qvel).all()):
            return  # the load only passed it on, and the step will name the body
        raise NonFiniteLoadError(
            f"Load {list(self.loads)[index]!r} is not finite at t = {data.time:g} s, so the step "
            "was not taken. Check what its functions return, and its numbers."
        )


def _as_wrench(returned: Any, name: str) -> Array:
    with contextlib.suppress(TypeError, ValueError):
        if (wrench := np.array(returned, float)).shape == (2, 3):
            return wrench.ravel()
    raise InvalidTypeError(
        f"calculate of load {name!r} must return a force and a torque of three numbers each, got "
        f"{returned!r}."
    )


def _memory_key(load: Load) -> str:
    """Tell a load apart from an earlier one that had its name but other sites."""
    names = [load.name, load.action_site, getattr(load, "xtion_site", None)]
    return f"initial_length/{json.dumps(names)}"
