"""The signals that can be requested: their formulas, columns and units."""

from collections.abc import Iterable
from typing import NamedTuple

import mujoco

from robot_sim.core.parts import id_of
from robot_sim.errors import InvalidTypeError, UnknownNameError
from robot_sim.runtime import units
from robot_sim.runtime.arguments import Named, name_of
from robot_sim.runtime.kernels import layout


class Request(NamedTuple):
    category: str
    name: str
    signals: tuple[str, ...]


class Column(NamedTuple):
    name: str
    unit: str


class Signal(NamedTuple):
    """One signal of one object. `offset` is into the array of `layout.SOURCES[source]`."""

    formula: int
    source: int
    offset: int
    width: int
    body: int
    columns: list[Column]
    needs_dynamics: bool = False
    """Whether it depends on more than the poses and velocities of bodies."""


class _Kind(NamedTuple):
    formula: int
    source: str
    stride: int
    unit: str
    components: str | None = "xyzm"
    """None stands for a scalar, whose component is the signal's own name."""


def _frame(prefix: str, quat: _Kind) -> dict[str, _Kind]:
    position = f"{prefix}xpos"
    return {
        "xpos": _Kind(layout.VECTOR, position, 3, "m"),
        "quat": quat,
        "xmat": _Kind(layout.COPY, f"{prefix}xmat", 9, "1", "012345678"),
        "xvelp": _Kind(layout.VELOCITY, position, 3, "m/s"),
        "xvelr": _Kind(layout.SPIN, position, 3, "rad/s"),
        "lvlh_pos": _Kind(layout.LVLH_POSITION, position, 3, "m"),
        "lvlh_vel": _Kind(layout.LVLH_VELOCITY, position, 3, "m/s"),
    }


_FRAME_SIGNALS = {
    "Bodies": {
        **_frame("", _Kind(layout.COPY, "xquat", 4, "1", "wxyz")),
        "xipos": _Kind(layout.VECTOR, "xipos", 3, "m"),
        "xiquat": _Kind(layout.QUATERNION, "body_iquat", 4, "1", "wxyz"),
        "ximat": _Kind(layout.COPY, "ximat", 9, "1", "012345678"),
        "lin_mom": _Kind(layout.MOMENTUM, "xipos", 3, "kg*m/s"),
        "ang_mom": _Kind(layout.ANGULAR_MOMENTUM, "xipos", 3, "kg*m^2/s"),
        "ke_trans": _Kind(layout.KE_TRANS, "xipos", 3, "J", None),
        "ke_rot": _Kind(layout.KE_ROT, "xipos", 3, "J", None),
        "ke_total": _Kind(layout.KE_TOTAL, "xipos", 3, "J", None),
        "pe": _Kind(layout.POTENTIAL, "xipos", 3, "J", None),
        "total_energy": _Kind(layout.TOTAL_ENERGY, "xipos", 3, "J", None),
    },
    "Sites": _frame("site_", _Kind(layout.QUATERNION, "site_quat", 4, "1", "wxyz")),
    "Geoms": {
        **_frame("geom_", _Kind(layout.QUATERNION, "geom_quat", 4, "1", "wxyz")),
        "xaccp": _Kind(layout.ACCELERATION, "geom_xpos", 3, "m/s^2"),
        "xaccr": _Kind(layout.SPIN_RATE, "geom_xpos", 3, "rad/s^2"),
    },
}
_SIGNALS = {
    **{category: tuple(kinds) for category, kinds in _FRAME_SIGNALS.items()},
    "Joints": ("qpos", "qvel", "qfrc_actuator", "qfrc_constraint", "qfrc_passive"),
    "Sensors": ("sensordata",),
    "Loads": ("force", "torque"),
    "Orbit": (
        "R_eci",
        "V_eci",
        "altitude",
        "eclipse",
        "sun_vector_eci",
        "mag_field_eci",
        "atm_density",
        "t",
    ),
    "ReactionWheels": ("command", "speed"),
    "Magnetorquers": ("command",),
    "Thrusters": ("command",),
    "Cmgs": ("command", "gimbal_angle"),
}
_DEFAULTS = {
    **_SIGNALS,
    "Bodies": (
        *("xipos", "xiquat", "xvelp", "xvelr", "lin_mom", "ang_mom"),
        *("ke_trans", "ke_rot", "ke_total", "pe"),
    ),
    "Sites": ("xpos", "quat", "xvelp", "xvelr"),
    "Geoms": ("xpos", "quat"),
    "Joints": ("qpos", "qvel"),
    "Orbit": ("R_eci", "V_eci", "altitude", "eclipse"),
}
_OBJECTS = {"Bodies": "body", "Sites": "site", "Geoms": "geom"}
_SOURCE = {name: index for index, name in enumerate(layout.SOURCES)}


def checked_request(category: str, name: Named, attrs: Iterable[str] | None) -> Request:
    """Check all that can be checked without a model."""
    if not isinstance(category, str) or category not in _SIGNALS:
        raise UnknownNameError.among("category", category, _SIGNALS)
    if attrs is not None and not isinstance(attrs, Iterable):
        raise InvalidTypeError(f"attrs must be a list of signal names, got {attrs!r}.")
    signals = (
        _DEFAULTS[category] if attrs is None else (attrs,) if isinstance(attrs, str) else attrs
    )
    request = Request(category, name_of(name, f"What is requested of {category}"), tuple(signals))
    for signal in request.signals:
        if signal not in _SIGNALS[category]:
            raise UnknownNameError.among(f"signal of {category} called", signal, _SIGNALS[category])
    return request


def model_signals(model: mujoco.MjModel, request: Request) -> list[Signal]:
    """Look up a request for anything but a load."""
    category, name, signals = request
    if category == "Sensors":
        return [_sensor_signal(model, name) for _ in signals]
    if category == "Joints":
        return [_joint_signal(model, name, signal) for signal in signals]
    kind = _OBJECTS[category]
    index = id_of(model, kind, name)
    body = index if kind == "body" else int(getattr(model, f"{kind}_bodyid")[index])
    found = []
    for signal in signals:
        formula, source, stride, unit, components = _FRAME_SIGNALS[category][signal]
        stem = f"{category}/{name}/{signal}:"
        columns = [Column(stem + each, unit) for each in components or [signal]]
        place = _SOURCE[source], stride * index, len(columns)
        accelerates = formula in (layout.ACCELERATION, layout.SPIN_RATE)
        found.append(Signal(formula, *place, body, columns, accelerates))
    return found


def load_signal(name: str, signal: str, index: int) -> Signal:
    """Return "force" or "torque" of the load at that place in its set."""
    offset, unit = (0, "N") if signal == "force" else (3, "N*m")
    columns = [Column(f"Loads/{name}/{signal}:{each}", unit) for each in "xyzm"]
    return Signal(layout.VECTOR, _SOURCE["load_wrenches"], 6 * index + offset, 4, 0, columns)


def _joint_signal(model: mujoco.MjModel, name: str, signal: str) -> Signal:
    joint = id_of(model, "joint", name)
    start = (model.jnt_qposadr if signal == "qpos" else model.jnt_dofadr)[joint]
    columns = _numbered(f"Joints/{name}/{signal}", units.of_joint(model, joint, signal))
    is_force = signal.startswith("qfrc")
    return Signal(layout.COPY, _SOURCE[signal], start, len(columns), 0, columns, is_force)


def _sensor_signal(model: mujoco.MjModel, name: str) -> Signal:
    sensor = id_of(model, "sensor", name)
    columns = _numbered(f"Sensors/{name}", units.of_sensor(model, sensor))
    start = model.sensor_adr[sensor]
    return Signal(layout.COPY, _SOURCE["sensordata"], start, len(columns), 0, columns, True)


def _numbered(stem: str, each_unit: list[str]) -> list[Column]:
    if len(each_unit) == 1:
        return [Column(stem, each_unit[0])]
    return [Column(f"{stem}:{index}", unit) for index, unit in enumerate(each_unit)]
