"""The six kinds of load. They are plain data, which `LoadSet` applies to a world."""

import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, Protocol, Self, TypeAlias

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidTypeError, InvalidValueError, UnsupportedError
from robot_sim.runtime.arguments import Named, Number, as_finite, as_flag, as_float, name_of
from robot_sim.runtime.frames import frame_of
from robot_sim.runtime.kernels import layout
from robot_sim.runtime.kernels.layout import Array
from robot_sim.runtime.spring import Spring

OfTime: TypeAlias = Number | Callable[[float, mujoco.MjModel, mujoco.MjData], Number]
OfAxis: TypeAlias = (
    Number | Callable[[float, NDArray[np.float64], mujoco.MjModel, mujoco.MjData], Number]
)
OfLength: TypeAlias = (
    Number | Callable[[float, float, float, mujoco.MjModel, mujoco.MjData], Number]
)

_OPTIONAL_PLACES = ("rel_to_site", "xtion_body")


class _Manager(Protocol):
    def add_load(self, load: "Load") -> None: ...


class _Signals(Protocol):
    def request(self, category: str, name: Named, attrs: Iterable[str] | None) -> None: ...


class _Watcher(Protocol):
    def revise(self, load: "Load") -> None: ...

    def initial_length(self, load: "Load", data: mujoco.MjData) -> float | None: ...


@dataclass(kw_only=True, eq=False)
class Load:
    """A force (N) and a torque (N m) that act at a site. This is the base class of all loads.

    Each value of a load is a constant or a function. Every field except `name` may be assigned at
    any time, and takes effect at the next step. For a load of your own, subclass this class or one
    of its subclasses, and override `calculate`.

    Attributes:
        name: Identifies the load in its manager and in the telemetry.
        action_site: The site at which the load acts, as a name or an object that has one. If no
            site has that name but a body does, the body's frame is used.
    """

    name: str
    action_site: Named
    active: bool = True
    """A load that is off applies and logs zero."""

    def __post_init__(self) -> None:
        if not (value_fields(self) or overrides_calculate(self)):
            raise InvalidTypeError(
                "Load is only the base. Use one of its kinds, like VectorForce, or override "
                "calculate."
            )

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in ("apply_load", "resolve_ids", "get_visuals"):  # MuJoCo Mojo would call these
            if name in vars(cls):
                raise InvalidTypeError(
                    f"{cls.__name__}.{name} would never be called. Override calculate instead."
                )

    def calculate(self, mj_model: mujoco.MjModel, mj_data: mujoco.MjData) -> tuple[Array, Array]:
        """Return the (3,) force and the (3,) torque that act at `action_site`, in world axes."""
        wrench, axes = np.zeros((2, 3)), np.eye(3)
        arguments: tuple[Any, ...] = (mj_data.time,)
        if isinstance(self, ScalarLoad):
            axes = frame_of(mj_model, mj_data, self.action_site).axes
            arguments = mj_data.time, axes[:, 0].copy()
        elif (site := getattr(self, "rel_to_site", None)) is not None:
            axes = frame_of(mj_model, mj_data, site).axes
        for field, place in value_fields(self).items():
            wrench.flat[place] = _value(self, field, *arguments, mj_model, mj_data)
        return axes @ wrench[0], axes @ wrench[1]

    def register_to_rm(self, rm: _Manager) -> Self:
        """Apply this load from the manager's next step on."""
        rm.add_load(self)
        return self

    def request(self, signal_manager: _Signals | None, attrs: Iterable[str] | None = None) -> None:
        """Record the load's "force" and "torque" in world axes, or only those in `attrs`."""
        if signal_manager is None:
            raise UnsupportedError(
                "There is no signal manager to record the load. Give RuntimeManager one."
            )
        signal_manager.request("Loads", self.name, attrs)

    @property
    def calls_python(self) -> bool:
        """Whether any value is a function of the user's, and so not compiled."""
        return overrides_calculate(self) or any(
            not isinstance(getattr(self, each), float | Spring) for each in value_fields(self)
        )

    def __setattr__(self, field: str, value: Any) -> None:
        if field.startswith("_"):  # a subclass's own memory
            self.__dict__[field] = value
            return
        if field not in self.__dataclass_fields__:
            known = ", ".join(each.name for each in fields(self))
            raise AttributeError(f"{type(self).__name__} has no field {field!r}. It has: {known}.")
        value = self._checked(field, value)
        sets = list(watchers_of(self))
        if sets and field == "name":
            raise UnsupportedError(f"Load {self.name!r} is in use, and so keeps its name.")
        before, self.__dict__[field] = self.__dict__.get(field), value
        try:
            for each in sets:
                each.revise(self)
        except Exception:
            setattr(self, field, before)
            raise

    def _checked(self, field: str, value: Any) -> Any:
        label = f"{field} of load {self.name!r}" if "name" in self.__dict__ else "A load's name"
        if field in value_fields(self):
            return value if callable(value) else as_finite(value, label)
        if field == "active":
            return as_flag(value, label)
        if field == "name" and not (isinstance(value, str) and value):
            raise InvalidValueError(f"A load's name must be text and not empty, got {value!r}.")
        if field in ("name", "action_site", "xtion_site", *_OPTIONAL_PLACES):
            return None if value is None and field in _OPTIONAL_PLACES else name_of(value, label)
        return value  # a field of the user's subclass

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_watchers"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)


@dataclass(kw_only=True, eq=False)
class ReactedLoad(Load):
    xtion_body: Named | None = None
    """The body that takes the opposite load, at the same point. If None, the world does."""


@dataclass(kw_only=True, eq=False)
class ScalarLoad(ReactedLoad):
    scalar_func: OfAxis = 0.0
    """A constant, or `f(time, x_axis, model, data)` with the site's (3,) axis in the world."""


@dataclass(kw_only=True, eq=False)
class ScalarForce(ScalarLoad):
    """A force along the action site's present +X axis."""


@dataclass(kw_only=True, eq=False)
class ScalarTorque(ScalarLoad):
    """A torque about the action site's present +X axis."""


@dataclass(kw_only=True, eq=False)
class VectorLoad(ReactedLoad):
    rel_to_site: Named | None = None
    """The site in whose present axes the components are given. If None, the world's."""


@dataclass(kw_only=True, eq=False)
class VectorForce(VectorLoad):
    """A force whose components are each a constant or `f(time, model, data)`."""

    fx: OfTime = 0.0
    fy: OfTime = 0.0
    fz: OfTime = 0.0


@dataclass(kw_only=True, eq=False)
class VectorTorque(VectorLoad):
    """A torque whose components are each a constant or `f(time, model, data)`."""

    tx: OfTime = 0.0
    ty: OfTime = 0.0
    tz: OfTime = 0.0


@dataclass(kw_only=True, eq=False)
class GeneralLoad(VectorTorque, VectorForce):
    """A `VectorForce` and a `VectorTorque` in one."""


@dataclass(kw_only=True, eq=False)
class PointToPointForce(Load):
    """Equal and opposite forces along the line between two sites. Positive pushes them apart."""

    xtion_site: Named
    magnitude_func: OfLength = 0.0
    """A constant, or `f(length, rate, initial_length, model, data)`, in m and m/s.

    The initial length is that at this load's first step.
    """
    rel_to_site: None = None
    """Only None: the line gives the direction."""

    def _checked(self, field: str, value: Any) -> Any:
        if field == "rel_to_site" and value is not None:
            raise InvalidValueError(
                f"Load {self.name!r} acts along the line between its sites. Remove rel_to_site."
            )
        return super()._checked(field, value)

    def calculate(self, mj_model: mujoco.MjModel, mj_data: mujoco.MjData) -> tuple[Array, Array]:
        near, far = (frame_of(mj_model, mj_data, k) for k in (self.action_site, self.xtion_site))
        length = float(np.linalg.norm(line := near.position - far.position))
        direction = line / length if length > layout.MIN_LINE_LENGTH else np.zeros(3)
        rate = float(direction @ (near.velocity - far.velocity))
        measured = (each.initial_length(self, mj_data) for each in watchers_of(self))
        initial = next((each for each in measured if each is not None), length)
        push = _value(self, "magnitude_func", length, rate, initial, mj_model, mj_data)
        return push * direction, np.zeros(3)

    @classmethod
    def ideal_spring(
        cls,
        name: str,
        action_site: Named,
        xtion_site: Named,
        stiffness: Number = 0.0,
        damping: Number = 0.0,
        rest_length: Number = 0.0,
    ) -> Self:
        """Return a linear spring and damper, which both pushes and pulls.

        Args:
            name: The load's name.
            action_site: One end.
            xtion_site: The other end, which takes the reaction.
            stiffness: In N/m.
            damping: In N s/m.
            rest_length: The length at which the spring exerts no force, in metres.
        """
        numbers = stiffness, damping, rest_length
        return cls._spring(name, action_site, xtion_site, layout.IDEAL_SPRING, *numbers)

    @classmethod
    def compression_spring(
        cls,
        name: str,
        action_site: Named,
        xtion_site: Named,
        stiffness: Number = 0.0,
        damping: Number = 0.0,
        rest_length: Number = 0.0,
    ) -> Self:
        """Return an `ideal_spring` that acts only while it is shorter than `rest_length`."""
        numbers = stiffness, damping, rest_length
        return cls._spring(name, action_site, xtion_site, layout.COMPRESSION_SPRING, *numbers)

    @classmethod
    def tension_spring(
        cls,
        name: str,
        action_site: Named,
        xtion_site: Named,
        stiffness: Number = 0.0,
        damping: Number = 0.0,
        rest_length: Number = 0.0,
    ) -> Self:
        """Return an `ideal_spring` that acts only while it is longer than `rest_length`."""
        numbers = stiffness, damping, rest_length
        return cls._spring(name, action_site, xtion_site, layout.TENSION_SPRING, *numbers)

    @classmethod
    def stroke_compression_spring(
        cls,
        name: str,
        action_site: Named,
        xtion_site: Named,
        stiffness: Number = 0.0,
        damping: Number = 0.0,
        preload: Number = 0.0,
        max_stroke: Number = 0.1,
    ) -> Self:
        """Return a preloaded plunger, which pushes the two sites apart and never pulls.

        Args:
            name: The load's name.
            action_site: One end.
            xtion_site: The other end, which takes the reaction.
            stiffness: How fast the force falls as the plunger extends, in N/m.
            damping: In N s/m.
            preload: The force in newtons at the initial length, which is that at the first step.
            max_stroke: The plunger acts from its initial length to this many metres beyond it.
        """
        numbers = stiffness, damping, max_stroke, preload
        return cls._spring(name, action_site, xtion_site, layout.STROKE_SPRING, *numbers)

    @classmethod
    def _spring(cls, name: str, site: Named, far_site: Named, law: int, *numbers: Number) -> Self:
        try:
            spring = Spring.checked(law, *numbers)
        except InvalidValueError as error:
            raise type(error)(f"Load {name!r}: {error}") from None
        return cls(name=name, action_site=site, xtion_site=far_site, magnitude_func=spring)


_FORCE, _TORQUE = {"fx": 0, "fy": 1, "fz": 2}, {"tx": 3, "ty": 4, "tz": 5}
_VALUE_FIELDS: dict[type, dict[str, int]] = {
    Load: {},
    ScalarForce: {"scalar_func": 0},
    ScalarTorque: {"scalar_func": 3},
    VectorForce: _FORCE,
    VectorTorque: _TORQUE,
    GeneralLoad: _FORCE | _TORQUE,
    PointToPointForce: {"magnitude_func": 0},
}


def value_fields(load: Load) -> dict[str, int]:
    """Return each field that is a constant or a function, and its place in Fx Fy Fz Tx Ty Tz."""
    return next(_VALUE_FIELDS[kind] for kind in type(load).__mro__ if kind in _VALUE_FIELDS)


def overrides_calculate(load: Load) -> bool:
    return type(load).calculate not in (Load.calculate, PointToPointForce.calculate)


def _value(load: Load, field: str, *arguments: object) -> float:
    value = getattr(load, field)
    number = value(*arguments) if callable(value) else value
    return as_float(number, f"What {field} of load {load.name!r} returns")


def watchers_of(load: Load) -> weakref.WeakSet[_Watcher]:
    """Return those who are told when a field of a load is assigned."""
    watchers: weakref.WeakSet[_Watcher] = vars(load).setdefault("_watchers", weakref.WeakSet())
    return watchers
