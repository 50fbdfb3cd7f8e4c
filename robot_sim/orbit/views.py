"""Named views of the arrays that the kernel reads and writes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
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
        vars(self).update(_inertia=_fixed([each.inertia for each in spec.reaction_wheels]))

    @property
    def rw_inertia(self) -> Floats:
        """kg·m², read-only."""
        return self._inertia

    @property
    def rw_momentum(self) -> Floats:
        """N·m·s, read-only."""
        return _fixed(self._inertia * self.rw_speed)


@dataclass(frozen=True, eq=False)
class Environment:
    """Conditions at the chief, in GCRF axes."""

    sun_vector_eci: Floats
    """(3,), unit, towards the Sun."""
    mag_field_eci: Floats
    """(3,), tesla."""
    eclipse: float
    """1 in sunlight, 0 in shadow."""
    atm_density: float
    """kg/m³."""
    atmosphere_omega_eci: Floats
    """(3,), rad/s."""


@dataclass(frozen=True, eq=False)
class Frame:
    """LVLH: x points away from the planet, z along the orbit's normal, and y roughly forwards."""

    C_LI: Floats
    """(3, 3), taking world vectors into LVLH."""
    C_IL: Floats
    """Its inverse."""
    omega_lvlh: Floats
    """(3,), rad/s."""
    omega_dot_lvlh: Floats
    """(3,), rad/s², as of an unperturbed orbit."""

    @classmethod
    def of(cls, orbit: OrbitState) -> "Frame":
        position, velocity = orbit.R_eci, orbit.V_eci
        if not (distance := math.hypot(*position)):
            return cls(np.eye(3), np.eye(3), np.zeros(3), np.zeros(3))
        up = position / distance
        normal = _cross(up, velocity)
        rate = math.hypot(*normal) / distance
        if rate * distance <= 1e-12 * math.hypot(*velocity):
            # A straight fall lies in many planes.
            normal = _cross(up, np.eye(3)[(np.abs(up).argmax() + 1) % 3])
        normal /= math.hypot(*normal)
        axes = np.array([up, _cross(normal, up), normal])
        speed_up = -2.0 * rate * (up @ velocity) / distance
        return cls(axes, axes.T, np.array([0.0, 0.0, rate]), np.array([0.0, 0.0, speed_up]))


def _cross(a: Floats, b: Floats) -> Floats:
    """NumPy's takes twenty times as long."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def _fixed(values: Any) -> Floats:
    array = np.array(values, float)
    array.flags.writeable = False
    return array
