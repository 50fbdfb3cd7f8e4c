"""The tables through which Python tells the kernels what to compute."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.structs import Pointer

Array: TypeAlias = NDArray[Any]

NONE = -1
"""In place of the id of a site or body."""

LOAD = np.dtype(
    [
        ("law", "i8"),
        ("active", "i8"),
        ("site", "i8"),  # after the sites come the frames of the bodies
        ("body", "i8"),
        ("other_site", "i8"),  # the far end of a line
        ("other_body", "i8"),  # which takes the reaction
        ("axes_site", "i8"),
        ("values", "f8", 6),  # force and torque in those axes; along a line, the law's numbers
        ("length", "f8"),
        ("rate", "f8"),
        ("initial_length", "f8"),  # NaN until it has been measured
    ]
)

# A load's law. All but the first act along a line.
WRENCH, PUSH, IDEAL_SPRING, COMPRESSION_SPRING, TENSION_SPRING, STROKE_SPRING = range(6)
CALCULATED = 6
"""A wrench between two sites, whose line is only measured."""
MIN_LINE_LENGTH = 1e-9  # metres; between closer sites there is no direction


class Cell(NamedTuple):
    """One signal's place in a row, and how it is computed."""

    formula: int
    values: Pointer[float]
    """Those to copy, or the point, or the local quaternion."""
    width: int
    body: int
    column: int
    is_sensor: int


class Sampling(NamedTuple):
    """All that a row is computed from, and where it goes."""

    model: int
    data: int
    cells: Pointer[Cell]
    cell_count: int
    out: Pointer[float]
    order: Pointer[int]
    """Where the row starts in `out`, whether gravity is on, and one of the jobs below."""
    observe: tuple[int, int]
    """The orbit's routine and block for its conditions, or zeros if no signal needs them."""
    chief: Pointer[float]
    planet_radius: float
    xquat: Pointer[float]
    ximat: Pointer[float]
    cvel: Pointer[float]
    cacc: Pointer[float]
    subtree_com: Pointer[float]
    body_rootid: Pointer[np.int32]
    body_mass: Pointer[float]
    body_inertia: Pointer[float]
    gravity: Pointer[float]


# A job: the whole row; the same after computing the bodies' poses and velocities; or its sensors.
WHOLE_ROW, POSES_AND_ROW, SENSORS_ONLY = range(3)

# A signal's formula. Those from VECTOR to LVLH_VELOCITY give x, y, z and the norm.
MISSING, ZERO, COPY, QUATERNION = range(-1, 3)
VECTOR, VELOCITY, SPIN, ACCELERATION, SPIN_RATE, MOMENTUM, ANGULAR_MOMENTUM = range(3, 10)
LVLH_POSITION, LVLH_VELOCITY, ALTITUDE = range(10, 13)
KE_TRANS, KE_ROT, KE_TOTAL, POTENTIAL, TOTAL_ENERGY = range(13, 18)

DATA_SOURCES = (
    *("xpos", "xquat", "xmat", "xipos", "ximat", "site_xpos", "site_xmat", "geom_xpos"),
    *("geom_xmat", "qpos", "qvel", "qfrc_actuator", "qfrc_constraint", "qfrc_passive"),
    "sensordata",
)
MODEL_SOURCES = ("body_iquat", "site_quat", "geom_quat")
ORBIT_SOURCES = ("orbit_state", "orbit_commands", "orbit_conditions")
SOURCES = (*DATA_SOURCES, *MODEL_SOURCES, "load_wrenches", *ORBIT_SOURCES)
