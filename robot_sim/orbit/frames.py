"""The chief's initial state, and the frames and epochs in which it may be given."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.errors import InvalidValueError
from robot_sim.orbit import earth
from robot_sim.orbit.elements import CentralBodySpec, three_numbers
from robot_sim.orbit.errors import OrbitError, require_known

__all__ = ["SUPPORTED_FRAMES"]

_INERTIAL = ("ECI", "GCRF", "GCRS", "ICRF", "J2000", "EME2000")
SUPPORTED_FRAMES = (*_INERTIAL, "TEME", "ITRF", "ITRS", "ECEF")


@dataclass(init=False, eq=False)
class OrbitInit:
    """The initial state of the chief, which is the reference point that follows the orbit.

    It is converted immediately, so the attributes are always in GCRF.

    Args:
        R_eci: The (3,) position relative to the planet's centre, in km.
        V_eci: The (3,) velocity, in km/s.
        t: The date, in seconds of Terrestrial Time since J2000.0.
        frame: The frame of both vectors, which is one of `frames.SUPPORTED_FRAMES`.
        epoch: A date that replaces `t`, as an ISO string, a `datetime` or an Astropy `Time`. It is
            in UTC unless it says otherwise. TEME and the Earth-fixed frames require it.

    Raises:
        InvalidValueError: A value is not finite, or the frame is unknown or lacks its epoch.
        UnavailableError: An epoch is given, and the `frames` extra is not installed.
    """

    R_eci: NDArray[np.float64]
    V_eci: NDArray[np.float64]
    t: float
    frame: str
    epoch: Any

    def __init__(
        self,
        R_eci: ArrayLike,
        V_eci: ArrayLike,
        t: float = 0.0,
        frame: str = "ECI",
        epoch: Any = None,
    ) -> None:
        position, velocity = three_numbers(R_eci, "R_eci"), three_numbers(V_eci, "V_eci")
        frame = checks.text(frame, "frame").strip().upper()
        require_known("frame", frame, SUPPORTED_FRAMES)
        if epoch is None and frame not in _INERTIAL:
            raise InvalidValueError(
                f"The frame {frame} moves, so it needs an epoch, such as '2026-03-20T12:00:00'."
            )
        t = checks.finite(t, "The orbit's t") if epoch is None else earth.seconds_since_j2000(epoch)
        check_chief(np.array([*position, *velocity, t]), None)
        if frame not in _INERTIAL:
            position, velocity = earth.to_gcrf(position, velocity, epoch, fixed=frame != "TEME")
        self.R_eci, self.V_eci, self.t, self.frame, self.epoch = position, velocity, t, "ECI", epoch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OrbitInit) and np.array_equal(packed(self), packed(other))


def packed(orbit: OrbitInit) -> NDArray[np.float64]:
    """Return the chief's (7,) position, velocity and time. They may have been edited."""
    position, velocity = three_numbers(orbit.R_eci, "R_eci"), three_numbers(orbit.V_eci, "V_eci")
    return np.array([*position, *velocity, orbit.t], float)


def check_chief(chief: NDArray[np.float64], planet: CentralBodySpec | None) -> None:
    """Refuse a position, velocity and time that are not finite, or are inside the planet."""
    values = chief.tolist()
    distance, speed = math.hypot(*values[:3]), math.hypot(*values[3:6])
    if not math.isfinite(distance * distance + speed * speed + values[6]):
        raise OrbitError(
            f"The orbit is not finite: R_eci = {values[:3]}, V_eci = {values[3:6]}, "
            f"t = {values[6]}. Give it finite values."
        )
    if planet is not None and distance < planet.radius and (distance or speed):
        raise OrbitError(
            f"The orbit is inside the planet: the chief is {distance:.7g} km from the centre of "
            f"{planet.name}, whose radius is {planet.radius:.7g} km. R_eci is in km from the "
            "centre, and V_eci in km/s."
        )
