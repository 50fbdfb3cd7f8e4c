"""The signals of an orbit's chief and devices: their places in its arrays, columns and units."""

from typing import TYPE_CHECKING

from robot_sim.errors import UnknownNameError
from robot_sim.runtime.catalogue import Column, Request, Signal
from robot_sim.runtime.kernels.layout import ALTITUDE, COPY, SOURCES, VECTOR

if TYPE_CHECKING:
    from robot_sim.orbit.component import Orbit

CHIEF = "chief"
CONDITIONS = SOURCES.index("orbit_conditions")
"""The source that is current only after `Orbit.observation`."""

_STATE, _COMMANDS = SOURCES.index("orbit_state"), SOURCES.index("orbit_commands")
_OF_THE_CHIEF = {
    "R_eci": (VECTOR, _STATE, 0, "km"),
    "V_eci": (VECTOR, _STATE, 3, "km/s"),
    "t": (COPY, _STATE, 6, "s"),
    "altitude": (ALTITUDE, _STATE, 0, "km"),
    "sun_vector_eci": (VECTOR, CONDITIONS, 0, "1"),
    "mag_field_eci": (VECTOR, CONDITIONS, 3, "T"),
    "eclipse": (COPY, CONDITIONS, 6, "1"),
    "atm_density": (COPY, CONDITIONS, 7, "kg/m^3"),
}
_DEVICES = {  # the tag, and the unit of the command
    "ReactionWheels": ("reaction_wheel", "N*m"),
    "Magnetorquers": ("magnetorquer", "A*m^2"),
    "Thrusters": ("thruster", "N"),
    "Cmgs": ("cmg", "rad/s"),
}
CATEGORIES = ("Orbit", *_DEVICES)


def needs_orbit(request: Request) -> bool:
    return request.category in CATEGORIES or any("lvlh" in each for each in request.signals)


def orbit_signals(orbit: "Orbit", request: Request) -> list[Signal]:
    """Look up a request of one of `CATEGORIES`."""
    category, name, signals = request
    if category == "Orbit" and name != CHIEF:
        raise UnknownNameError.among("orbit", name, [CHIEF])
    places = _OF_THE_CHIEF if category == "Orbit" else _of_device(orbit, category, name)
    found = []
    for signal in signals:
        formula, source, offset, unit = places[signal]
        components = "xyzm" if formula == VECTOR else [signal]
        columns = [Column(f"{category}/{name}/{signal}:{each}", unit) for each in components]
        found.append(Signal(formula, source, offset, len(columns), 0, columns))
    return found


def _of_device(orbit: "Orbit", category: str, name: str) -> dict[str, tuple[int, int, int, str]]:
    tag, unit = _DEVICES[category]
    names = [each for kind, each in orbit.devices if kind == tag]
    if name not in names:
        raise UnknownNameError.among(tag, name, names)
    rotor, wheels = 7 + names.index(name), len(orbit.actuators.rw_speed)
    return {
        "command": (COPY, _COMMANDS, orbit.devices.index((tag, name)), unit),
        "speed": (COPY, _STATE, rotor, "rad/s"),
        "gimbal_angle": (COPY, _STATE, rotor + wheels, "rad"),
    }
