"""Named views of the arrays that the kernel reads and writes."""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.checks import numbers
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.orbit.description import MjoOrbitSpec

Floats = NDArray[np.float64]


class _Arrays:
    """Assigning to an attribute fills its array, whose address the kernel holds."""

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(getattr(type(self), name, None), property):
            return super().__setattr__(name, value)
        if (array := vars(self).get(name)) is None:
            known = (each for each in vars(self) if not each.startswith("_"))
            raise AttributeError(str(UnknownNameError.among("array", name, known)))
        given = numbers(value, name)
        if given.shape not in ((), array.shape):
            raise InvalidValueError(f"{name} must have shape {array.shape}, got {given.shape}.")
        array[:] = given
        return None


class OrbitState(_Arrays):
    """The chief, in GCRF. It may be written."""

    R_eci: Floats
    """(3,), km."""
    V_eci: Floats
    """(3,), km/s."""
    _chief: Floats

    def __init__(self, chief: Floats) -> None:
        vars(self).update(R_eci=chief[:3], V_eci=chief[3:6], _chief=chief)

    @property
    def t(self) -> float:
        """Seconds of TT since J2000.0."""
        return float(self._chief[6])

    @t.setter
    def t(self, value: float) -> None:
        self._chief[6] = value

    def __repr__(self) -> str:
        return f"OrbitState(R_eci={self.R_eci!r}, V_eci={self.V_eci!r}, t={self.t!r})"


class Actuators(_Arrays):
    """Each array has an entry for each device of its kind. Commands last until they are changed."""

    rw_torque_cmd: Floats
    """N·m."""
    mtq_dipole_cmd: Floats
    """A·m²."""
    thr_force_cmd: Floats
    """N."""
    cmg_gimbal_rate_cmd: Floats
    """rad/s."""
    rw_speed: Floats
    """rad/s."""
    cmg_gimbal_angle: Floats
    """rad."""
    cmg_rotor_momentum: Floats
    """N·m·s."""
    _inertia: Floats

    def __init__(
        self, spec: MjoOrbitSpec, counts: Sequence[int], commands: Floats, rotors: Floats
    ) -> None:
        names = ("rw_torque_cmd", "mtq_dipole_cmd", "thr_force_cmd", "cmg_gimbal_rate_cmd")
        vars(self).update(zip(names, np.split(commands, np.cumsum(counts[:3])), strict=True))
        speeds, angles, momenta = np.split(rotors, [counts[0], counts[0] + counts[3]])
        vars(self).update(rw_speed=speeds, cmg_gimbal_angle=angles, cmg_rotor_momentum=momenta)
        vars(self).update(_inertia=read_only([each.inertia for each in spec.reaction_wheels]))

    @property
    def rw_inertia(self) -> Floats:
        """kg·m², read-only."""
        return self._inertia

    @property
    def rw_momentum(self) -> Floats:
        """N·m·s, read-only."""
        return read_only(self._inertia * self.rw_speed)


class _Live:
    """Its properties follow the chief. Each read gives a new array, and a copy is a snapshot."""

    __slots__ = ()

    def snapshot(self) -> dict[str, Any]:
        """Return the present values by name."""
        members = vars(type(self)).items()
        return {name: getattr(self, name) for name, each in members if isinstance(each, property)}

    def __reduce__(self) -> tuple[Any, ...]:
        return SimpleNamespace, (), self.snapshot()

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in self.snapshot().items())
        return f"{type(self).__name__}({values})"


class Environment(_Live):
    """Conditions at the chief, in GCRF axes."""

    __slots__ = ("_observe", "_spin", "_values")

    def __init__(self, observe: Callable[[], None], values: Floats, spin: Floats) -> None:
        """`observe` brings `values` up to date."""
        self._observe, self._values, self._spin = observe, values, spin

    @property
    def sun_vector_eci(self) -> Floats:
        """(3,), unit, towards the Sun."""
        return self._now()[:3]

    @property
    def mag_field_eci(self) -> Floats:
        """(3,), tesla."""
        return self._now()[3:6]

    @property
    def eclipse(self) -> float:
        """1 in sunlight, 0 in shadow."""
        return float(self._now()[6])

    @property
    def atm_density(self) -> float:
        """kg/m³."""
        return float(self._now()[7])

    @property
    def atmosphere_omega_eci(self) -> Floats:
        """(3,), rad/s."""
        return self._spin.copy()

    def _now(self) -> Floats:
        self._observe()
        return self._values.copy()


class Frame(_Live):
    """LVLH: x points away from the planet, z along the orbit's normal, and y roughly forwards."""

    __slots__ = ("_chief",)

    def __init__(self, chief: OrbitState) -> None:
        self._chief = chief

    @property
    def C_LI(self) -> Floats:
        """(3, 3), taking world vectors into LVLH."""
        position, velocity = self._chief.R_eci, self._chief.V_eci
        if not (distance := math.hypot(*position)):
            return np.eye(3)
        up = position / distance
        normal = _cross(up, velocity)
        if math.hypot(*normal) <= 1e-12 * math.hypot(*velocity):
            # A straight fall lies in many planes.
            normal = _cross(up, np.eye(3)[(np.abs(up).argmax() + 1) % 3])
        normal /= math.hypot(*normal)
        return np.array([up, _cross(normal, up), normal])

    @property
    def C_IL(self) -> Floats:
        """Its inverse."""
        return self.C_LI.T

    @property
    def omega_lvlh(self) -> Floats:
        """(3,), rad/s."""
        position, velocity = self._chief.R_eci, self._chief.V_eci
        square = position @ position or 1.0
        return np.array([0.0, 0.0, math.hypot(*_cross(position, velocity)) / square])

    @property
    def omega_dot_lvlh(self) -> Floats:
        """(3,), rad/s², as of an unperturbed orbit."""
        position, velocity = self._chief.R_eci, self._chief.V_eci
        climb = float(position @ velocity / (position @ position or 1.0))
        return 0.0 - 2.0 * climb * self.omega_lvlh


def _cross(a: Floats, b: Floats) -> Floats:
    """NumPy's takes twenty times as long."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def read_only(values: Any) -> Floats:
    array = np.array(values, float)
    array.flags.writeable = False
    return array
