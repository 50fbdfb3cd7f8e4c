"""All that a model says about its orbit, as plain data that pickles."""

import copy
import dataclasses
import math
from collections.abc import Mapping
from typing import Any, TypeVar

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.orbit.elements import (
    CentralBodySpec,
    ControlMomentGyroSpec,
    Element,
    MagneticBodySpec,
    MagnetorquerSpec,
    ReactionWheelSpec,
    Record,
    SurfaceSpec,
    ThrusterSpec,
    flag,
)
from robot_sim.orbit.errors import require_known
from robot_sim.orbit.frames import OrbitInit, check_chief, packed

_Record = TypeVar("_Record", bound=Record)

FORCES = ("use_j2", "use_drag", "use_srp", "use_magnetic", "use_gravity_gradient")
SHOWN = ("show_earth", "show_sunlight", "show_frame")
FLAGS = (*FORCES, *SHOWN)
_DEFAULT_ALTITUDE = 400.0  # km
LISTS: dict[type[Element], str] = {
    SurfaceSpec: "surfaces",
    MagneticBodySpec: "magnetic_bodies",
    ReactionWheelSpec: "reaction_wheels",
    MagnetorquerSpec: "magnetorquers",
    ThrusterSpec: "thrusters",
    ControlMomentGyroSpec: "cmgs",
}


class MjoOrbitSpec:
    """The settings, surfaces and devices of an `<mjorbit>` block.

    Each `add_*` and `update_*` method takes a spec such as a `ThrusterSpec`, keywords with the
    names of that spec's fields, or both, in which case the keywords win. It stores a copy, and
    `add_*` returns its name. The arrays in `data.actuators` are in the order of the lists.

    Args:
        native: Settings to copy, instead of the defaults.
    """

    def __init__(self, native: "MjoOrbitSpec | None" = None) -> None:
        self.plugin_body: str | None = None
        """Must name a body if it is set, and has no other effect."""
        self.orbit_dt: float | None = None
        """The longest step of the chief, in seconds. It steps at least with every timestep."""
        self.use_j2 = self.use_drag = self.use_srp = True
        self.use_magnetic = self.use_gravity_gradient = True
        self.show_earth = self.show_sunlight = self.show_frame = False
        """What videos and viewers draw. It has no effect on the motion."""
        self.central_body = CentralBodySpec()
        self.orbit: OrbitInit | None = None
        """Where the chief starts, unless data is made with another orbit."""
        self.surfaces: list[SurfaceSpec] = []
        self.magnetic_bodies: list[MagneticBodySpec] = []
        self.reaction_wheels: list[ReactionWheelSpec] = []
        self.magnetorquers: list[MagnetorquerSpec] = []
        self.thrusters: list[ThrusterSpec] = []
        self.cmgs: list[ControlMomentGyroSpec] = []
        if native is not None:
            _require(native, MjoOrbitSpec, "native")
            vars(self).update(copy.deepcopy(vars(native)))

    def __setattr__(self, name: str, value: Any) -> None:
        known = ("plugin_body", "orbit_dt", "central_body", "orbit", *FLAGS, *LISTS.values())
        if name not in known:
            raise AttributeError(str(UnknownNameError.among("setting", name, known)))
        if name in FLAGS:
            value = flag(value, name)
        elif name == "central_body" and isinstance(value, Mapping):
            value = _build(CentralBodySpec, None, value)
        elif name == "central_body":
            _require(value, CentralBodySpec, name)
        elif name == "orbit" and value is not None:
            _require(value, OrbitInit, name)
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """One that an earlier release pickled lacks the settings that have been added since."""
        vars(self).update(dict.fromkeys(SHOWN, False) | state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MjoOrbitSpec) and vars(self) == vars(other)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"MjoOrbitSpec({settings})"

    def add_surface(self, spec: SurfaceSpec | None = None, **kwargs: Any) -> str:
        return self._add(SurfaceSpec, spec, kwargs)

    def update_surface(
        self, element_name: str, spec: SurfaceSpec | None = None, **kwargs: Any
    ) -> None:
        self._update(SurfaceSpec, element_name, spec, kwargs)

    def remove_surface(self, name: str) -> None:
        self._remove(SurfaceSpec, name)

    def add_magnetic_body(self, spec: MagneticBodySpec | None = None, **kwargs: Any) -> str:
        return self._add(MagneticBodySpec, spec, kwargs)

    def update_magnetic_body(
        self, element_name: str, spec: MagneticBodySpec | None = None, **kwargs: Any
    ) -> None:
        self._update(MagneticBodySpec, element_name, spec, kwargs)

    def remove_magnetic_body(self, name: str) -> None:
        self._remove(MagneticBodySpec, name)

    def add_reaction_wheel(self, spec: ReactionWheelSpec | None = None, **kwargs: Any) -> str:
        return self._add(ReactionWheelSpec, spec, kwargs)

    def update_reaction_wheel(
        self, element_name: str, spec: ReactionWheelSpec | None = None, **kwargs: Any
    ) -> None:
        self._update(ReactionWheelSpec, element_name, spec, kwargs)

    def remove_reaction_wheel(self, name: str) -> None:
        self._remove(ReactionWheelSpec, name)

    def add_magnetorquer(self, spec: MagnetorquerSpec | None = None, **kwargs: Any) -> str:
        return self._add(MagnetorquerSpec, spec, kwargs)

    def update_magnetorquer(
        self, element_name: str, spec: MagnetorquerSpec | None = None, **kwargs: Any
    ) -> None:
        self._update(MagnetorquerSpec, element_name, spec, kwargs)

    def remove_magnetorquer(self, element_name: str) -> None:
        self._remove(MagnetorquerSpec, element_name)

    def add_thruster(self, spec: ThrusterSpec | None = None, **kwargs: Any) -> str:
        return self._add(ThrusterSpec, spec, kwargs)

    def update_thruster(
        self, element_name: str, spec: ThrusterSpec | None = None, **kwargs: Any
    ) -> None:
        self._update(ThrusterSpec, element_name, spec, kwargs)

    def remove_thruster(self, name: str) -> None:
        self._remove(ThrusterSpec, name)

    def add_cmg(self, spec: ControlMomentGyroSpec | None = None, **kwargs: Any) -> str:
        return self._add(ControlMomentGyroSpec, spec, kwargs)

    def update_cmg(
        self, element_name: str, spec: ControlMomentGyroSpec | None = None, **kwargs: Any
    ) -> None:
        self._update(ControlMomentGyroSpec, element_name, spec, kwargs)

    def remove_cmg(self, name: str) -> None:
        self._remove(ControlMomentGyroSpec, name)

    def _add(self, kind: type[Element], spec: Element | None, fields: Mapping[str, Any]) -> str:
        elements, element = self._list(kind), _build(kind, spec, fields)
        element.name = _free_name(element, {each.name for each in elements}, len(elements))
        elements.append(element)
        return element.name

    def _update(
        self, kind: type[Element], name: str, spec: Element | None, fields: Mapping[str, Any]
    ) -> None:
        elements, index = self._list(kind), self._index(kind, name)
        element = _build(kind, elements[index] if spec is None else spec, fields)
        element.name = element.name or name
        _free_name(element, {each.name for each in elements} - {name}, index)
        elements[index] = element

    def _remove(self, kind: type[Element], name: str) -> None:
        del self._list(kind)[self._index(kind, name)]

    def _list(self, kind: type[Element]) -> list[Element]:
        elements: list[Element] = getattr(self, LISTS[kind])
        return elements

    def _index(self, kind: type[Element], name: str) -> int:
        names = [each.name or "" for each in self._list(kind)]
        require_known(kind.TAG, name, names)
        return names.index(name)


def name_elements(elements: list[Element]) -> None:
    """Name the unnamed among elements of one kind, and refuse a name that is given twice."""
    taken: set[str | None] = set()
    for index, element in sorted(enumerate(elements), key=lambda each: not each[1].name):
        element.name = _free_name(element, taken, index)
        taken.add(element.name)


def checked(description: MjoOrbitSpec) -> MjoOrbitSpec:
    """Return a copy with plain numbers and unit directions, or say what is wrong."""
    result = MjoOrbitSpec(description)
    result.central_body = result.central_body.checked()
    if result.orbit_dt is not None:
        result.orbit_dt = checks.positive(result.orbit_dt, "orbit_dt")
    if result.orbit is not None:
        check_chief(packed(result.orbit), result.central_body)
    for kind, name in LISTS.items():
        elements = [_build(kind, each, {}) for each in getattr(result, name)]
        name_elements(elements)
        setattr(result, name, [each.checked() for each in elements])
    return result


def start_of(description: MjoOrbitSpec) -> OrbitInit:
    """Return the block's orbit, or else a circle 400 km over the equator."""
    planet = description.central_body
    radius = planet.radius + _DEFAULT_ALTITUDE
    return description.orbit or OrbitInit((radius, 0, 0), (0, math.sqrt(planet.gm / radius), 0))


def _free_name(element: Element, taken: set[str | None], index: int) -> str:
    if element.name is None or element.name == "":
        while f"{element.TAG}_{index}" in taken:
            index += 1
        return f"{element.TAG}_{index}"
    if (name := checks.text(element.name, "name")) in taken:
        raise InvalidValueError(f"Duplicate {element.TAG} name {name!r}. Choose another.")
    return name


def _build(kind: type[_Record], spec: _Record | None, fields: Mapping[str, Any]) -> _Record:
    if spec is not None:
        _require(spec, kind, "spec")
        fields = {**vars(spec), **fields}
    known = {field.name: field.default for field in dataclasses.fields(kind)}
    for name in fields.keys() - known:
        raise InvalidTypeError(f"In {kind.TAG}: {UnknownNameError.among('field', name, known)}")
    needed = [name for name, default in known.items() if default is dataclasses.MISSING]
    if missing := [name for name in needed if name not in fields]:
        raise InvalidTypeError(f"A {kind.TAG} needs {', '.join(missing)}.")
    return kind(**fields)


def _require(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise InvalidTypeError(f"{name} must be of type {kind.__name__}, got {value!r}.")
