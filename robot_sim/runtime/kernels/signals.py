"""Computing every requested signal of a row in one call."""

import math
from typing import NamedTuple

from robot_sim.kernels.compiler import entry_point, stage
from robot_sim.kernels.vectors import (
    Vec,
    add,
    cross,
    dot,
    norm,
    quat_product,
    read,
    read_quat,
    rotate,
    scale,
    sub,
    unrotate,
    write,
    write_quat,
)
from robot_sim.runtime.kernels.arrays import motion_at, read_matrix
from robot_sim.runtime.kernels.layout import (
    ACCELERATION,
    ALTITUDE,
    ANGULAR_MOMENTUM,
    COPY,
    KE_ROT,
    KE_TOTAL,
    KE_TRANS,
    LVLH_VELOCITY,
    MISSING,
    MOMENTUM,
    POTENTIAL,
    QUATERNION,
    SOURCES,
    SPIN,
    SPIN_RATE,
    VECTOR,
    VELOCITY,
    Array,
)

_CHIEF, _RADIUS = SOURCES.index("orbit_state"), SOURCES.index("planet_radius")


class Bodies(NamedTuple):
    """Flattened arrays of the model and its data."""

    xquat: Array
    ximat: Array
    cvel: Array
    cacc: Array
    subtree_com: Array
    roots: Array
    mass: Array
    inertia: Array
    gravity: Array


@entry_point
def sample_signals(
    signals: Array, sources: tuple[Array, ...], bodies: Bodies, out: Array, row: int, falls: bool
) -> None:
    """Write the signals into `out`, where their row starts at `row`. `falls`: gravity is on."""
    gravity = scale(1.0 if falls else 0.0, read(bodies.gravity, 0))
    for index in range(len(signals)):
        signal = signals[index]
        formula, body, start = signal.formula, signal.body, signal.offset
        source, column = sources[signal.source], row + signal.column
        if formula <= COPY:
            blank = math.nan if formula == MISSING else 0.0
            for each in range(signal["count"]):
                out[column + each] = source[start + each] if formula == COPY else blank
        elif formula == QUATERNION:
            # Unlike a quaternion taken from a matrix, this one never flips its sign.
            turn = quat_product(read_quat(bodies.xquat, 4 * body), read_quat(source, start))
            write_quat(out, column, turn)
        elif formula <= ANGULAR_MOMENTUM:
            vector = _vector(formula, bodies, body, read(source, start), gravity)
            write(out, column, vector)
            out[column + 3] = norm(vector)
        elif formula <= LVLH_VELOCITY:
            vector = _in_lvlh(formula, bodies, body, read(source, start), sources[_CHIEF])
            write(out, column, vector)
            out[column + 3] = norm(vector)
        elif formula == ALTITUDE:
            out[column] = norm(read(source, start)) - sources[_RADIUS][0]
        else:
            out[column] = _energy(formula, bodies, body, read(source, start), gravity)


@stage
def _vector(formula: int, bodies: Bodies, body: int, point: Vec, gravity: Vec) -> Vec:
    if formula == VECTOR:
        return point
    spin = read(bodies.cvel, 6 * body)
    if formula == SPIN:
        return spin
    if formula == SPIN_RATE:
        return read(bodies.cacc, 6 * body)
    velocity = motion_at(bodies.cvel, bodies.subtree_com, bodies.roots, body, point)
    if formula == VELOCITY:
        return velocity
    if formula == MOMENTUM:
        return scale(bodies.mass[body], velocity)
    if formula == ACCELERATION:
        # MuJoCo stands in for gravity by accelerating the world upward.
        felt = motion_at(bodies.cacc, bodies.subtree_com, bodies.roots, body, point)
        return add(add(felt, cross(spin, velocity)), gravity)
    return _angular_momentum(bodies, body)


@stage
def _in_lvlh(formula: int, bodies: Bodies, body: int, point: Vec, chief: Array) -> Vec:
    """Return a point's position or velocity in the chief's turning frame."""
    r, v = read(chief, 0), read(chief, 3)
    normal, vector = cross(r, v), point
    if formula == LVLH_VELOCITY:
        vector = motion_at(bodies.cvel, bodies.subtree_com, bodies.roots, body, point)
    if dot(r, r) == 0.0:  # without a planet, the frame is the world's
        return vector
    if dot(normal, normal) == 0.0:  # a straight fall lies in no one plane
        return math.nan, math.nan, math.nan
    if formula == LVLH_VELOCITY:
        vector = sub(vector, cross(scale(1.0 / dot(r, r), normal), point))
    up, across = scale(1.0 / norm(r), r), scale(1.0 / norm(normal), normal)
    return dot(up, vector), dot(cross(across, up), vector), dot(across, vector)


@stage
def _angular_momentum(bodies: Bodies, body: int) -> Vec:
    axes = read_matrix(bodies.ximat, body)
    x, y, z = unrotate(axes, read(bodies.cvel, 6 * body))
    inertia = read(bodies.inertia, 3 * body)
    return rotate(axes, (inertia[0] * x, inertia[1] * y, inertia[2] * z))


@stage
def _energy(formula: int, bodies: Bodies, body: int, centre: Vec, gravity: Vec) -> float:
    mass: float = bodies.mass[body]
    velocity = motion_at(bodies.cvel, bodies.subtree_com, bodies.roots, body, centre)
    moving = 0.5 * mass * dot(velocity, velocity)
    turning = 0.5 * dot(read(bodies.cvel, 6 * body), _angular_momentum(bodies, body))
    potential = 0.0 - mass * dot(gravity, centre)
    if formula == KE_TRANS:
        return moving
    if formula == KE_ROT:
        return turning
    if formula == KE_TOTAL:
        return moving + turning
    return potential if formula == POTENTIAL else moving + turning + potential
