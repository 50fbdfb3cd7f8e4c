"""The central body, and the surfaces and devices that bodies carry, as plain data.

They may be edited freely. Their numbers are checked when a model is compiled.
"""

import copy
import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.orbit import constants


class Record:
    """What the dataclasses below share."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    TAG: ClassVar[str]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__dataclass_fields__:
            listed = ", ".join(field.name for field in dataclasses.fields(self))
            raise AttributeError(f"{type(self).__name__} has no field {name!r}. It has: {listed}.")
        is_vector = FIELDS[name].kind is np.ndarray
        super().__setattr__(name, three_numbers(value, name) if is_vector else value)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            np.array_equal(value, getattr(other, name)) for name, value in vars(self).items()
        )

    def checked(self) -> Self:
        """Return a copy with plain numbers and unit directions, or say what is wrong."""
        result: Self = copy.copy(self)
        try:
            for name, value in vars(self).items():
                setattr(result, name, FIELDS[name].check(value, name))
            result._check_together()
        except InvalidValueError as error:
            raise type(error)(f"In {self.TAG} {vars(self)['name']!r}: {error}") from None
        return result

    def _check_together(self) -> None:
        pass


@dataclass(eq=False, kw_only=True)
class CentralBodySpec(Record):
    """The planet. Its vectors are in inertial axes, and its bulge is about z."""

    TAG = "central_body"

    name: str = "earth"
    gm: float = constants.GM_EARTH
    """km³/s²."""
    radius: float = constants.R_EARTH
    """km."""
    j2: float = constants.J2_EARTH
    omega: ArrayLike = (0.0, 0.0, constants.OMEGA_EARTH)
    """rad/s. The air and the magnetic dipole turn with it."""
    magnetic_b0: float = constants.B0_EARTH
    """Tesla, at the surface on the magnetic equator."""
    magnetic_axis: ArrayLike = (0.0, 0.0, -1.0)
    atmosphere_h0: float = 400.0
    """The altitude in km at which the density is `atmosphere_rho0`."""
    atmosphere_rho0: float = 2.62e-13
    """kg/m³."""
    atmosphere_scale_height: float = 58.2
    """km."""

    def _check_together(self) -> None:
        if self.atmosphere_rho0 > 0:
            checks.positive(self.atmosphere_scale_height, "atmosphere_scale_height")


class Element(Record):
    """Something that a body carries. Its vectors are in that body's axes."""

    body_name: str
    name: str | None


@dataclass(eq=False)
class SurfaceSpec(Element):
    """A one-sided flat plate that feels drag and sunlight."""

    TAG = "surface"

    body_name: str
    center_of_pressure_body: ArrayLike
    """Metres from the body's centre of mass."""
    normal_body: ArrayLike
    area: float
    """m²."""
    drag_coeff: float = 2.2
    srp_coeff: float = 1.8
    use_drag: bool = True
    use_srp: bool = True
    name: str | None = None


@dataclass(eq=False)
class MagneticBodySpec(Element):
    """A permanent magnetic dipole."""

    TAG = "magnetic_body"

    body_name: str
    dipole_body: ArrayLike
    """A·m²."""
    name: str | None = None


@dataclass(eq=False)
class ReactionWheelSpec(Element):
    """A wheel whose command is the torque on it, so that the body turns the other way."""

    TAG = "reaction_wheel"

    body_name: str
    axis_body: ArrayLike
    inertia: float
    """kg·m²."""
    speed_limit: float | None = None
    """rad/s."""
    torque_limit: float | None = None
    """N·m."""
    name: str | None = None


@dataclass(eq=False)
class MagnetorquerSpec(Element):
    """A coil whose command is its dipole."""

    TAG = "magnetorquer"

    body_name: str
    axis_body: ArrayLike
    dipole_limit: float
    """A·m²."""
    name: str | None = None


@dataclass(eq=False)
class ThrusterSpec(Element):
    """A thruster that pushes its body along `direction_body`, and uses no fuel."""

    TAG = "thruster"

    body_name: str
    position_body: ArrayLike
    """Metres from the body's origin."""
    direction_body: ArrayLike
    force_limit: float
    """N."""
    name: str | None = None


@dataclass(eq=False)
class ControlMomentGyroSpec(Element):
    """A rotor of constant momentum on one gimbal, whose command is the gimbal's rate."""

    TAG = "cmg"

    body_name: str
    gimbal_axis_body: ArrayLike
    spin_axis_body_0: ArrayLike
    """At a gimbal angle of zero. It must be perpendicular to the gimbal's axis."""
    rotor_momentum: float
    """N·m·s."""
    gimbal_rate_limit: float | None = None
    """rad/s."""
    gimbal_angle_limit: float | None = None
    """rad."""
    name: str | None = None

    def _check_together(self) -> None:
        if abs(cosine := np.dot(self.gimbal_axis_body, self.spin_axis_body_0)) > 1e-8:
            raise InvalidValueError(
                f"the gimbal and spin axes must be orthogonal, but their cosine is {cosine:.3g}."
            )


def three_numbers(value: Any, name: str) -> NDArray[np.float64]:
    """Return `value` as a new (3,) array, which need not be finite."""
    try:
        vector = np.array(value if isinstance(value, np.ndarray) else list(value))
    except (TypeError, ValueError):
        vector = np.array(None)
    if vector.shape != (3,) or vector.dtype.kind not in "iuf" or isinstance(value, bytes):
        raise InvalidValueError(f"{name} must be 3 numbers, got {value!r}.")
    return vector.astype(float)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise InvalidTypeError(f"{name} must be True or False, got {value!r}.")
    return bool(value)


def _vector(value: object, name: str) -> NDArray[np.float64]:
    return checks.vector(value, name, 3)


def _direction(value: object, name: str) -> NDArray[np.float64]:
    vector = _vector(value, name)
    if not 1e-12 <= (length := math.hypot(*vector)) < math.inf:
        raise InvalidValueError(f"{name} must be a non-zero direction, got {vector.tolist()}.")
    # Dividing again would change the last digit, so a copy would not carry on with the same bits.
    return vector if abs(length - 1) < 1e-15 else vector / length


def _limit(value: object, name: str) -> float | None:
    return None if value is None else checks.positive(value, name)


class Field(NamedTuple):
    kind: type
    check: Callable[[Any, str], Any]
    attribute: str = ""
    """Its name in XML, where that differs."""


FIELDS = {
    "name": Field(str, checks.text),
    "body_name": Field(str, checks.text, "body"),
    "center_of_pressure_body": Field(np.ndarray, _vector, "cop"),
    "dipole_body": Field(np.ndarray, _vector, "dipole"),
    "position_body": Field(np.ndarray, _vector, "pos"),
    "omega": Field(np.ndarray, _vector),
    "normal_body": Field(np.ndarray, _direction, "normal"),
    "axis_body": Field(np.ndarray, _direction, "axis"),
    "direction_body": Field(np.ndarray, _direction, "dir"),
    "gimbal_axis_body": Field(np.ndarray, _direction, "gimbal_axis"),
    "spin_axis_body_0": Field(np.ndarray, _direction, "spin_axis0"),
    "magnetic_axis": Field(np.ndarray, _direction),
    **dict.fromkeys(("use_drag", "use_srp"), Field(bool, flag)),
    **dict.fromkeys(
        ("area", "inertia", "dipole_limit", "force_limit", "rotor_momentum", "gm", "radius"),
        Field(float, checks.positive),
    ),
    **dict.fromkeys(
        ("drag_coeff", "srp_coeff", "atmosphere_rho0"), Field(float, checks.non_negative)
    ),
    **dict.fromkeys(
        ("j2", "magnetic_b0", "atmosphere_h0", "atmosphere_scale_height"),
        Field(float, checks.finite),
    ),
    **dict.fromkeys(
        ("speed_limit", "torque_limit", "gimbal_rate_limit", "gimbal_angle_limit"),
        Field(float, _limit),
    ),
}
"""Every field of every record. A name means the same wherever it occurs."""
