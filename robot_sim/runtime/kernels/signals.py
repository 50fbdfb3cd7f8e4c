"""Computing every requested signal of a row in one call."""

from typing import NamedTuple

from robot_sim.kernels.compiler import entry_point, stage
from robot_sim.runtime.kernels.layout import (
    ACCELERATION,
    ANGULAR_MOMENTUM,
    COPY,
    KE_ROT,
    KE_TOTAL,
    KE_TRANS,
    MOMENTUM,
    POTENTIAL,
    QUATERNION,
    SPIN,
    SPIN_RATE,
    VECTOR,
    VELOCITY,
    Array,
)
from robot_sim.runtime.kernels.vectors import (
    Vec3,
    add,
    cross,
    dot,
    motion_at,
    norm,
    read,
    scale,
    to_local,
    to_world,
    write,
)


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
    gravity = scale(read(bodies.gravity, 0), 1.0 if falls else 0.0)
    for index in range(len(signals)):
        signal = signals[index]
        formula, body, start = signal.formula, signal.body, signal.offset
        source, column = sources[signal.source], row + signal.column
        if formula <= COPY:
            for each in range(signal["count"]):
                out[column + each] = source[start + each] if formula == COPY else 0.0
        elif formula == QUATERNION:
            # Unlike a quaternion taken from a matrix, this one never flips its sign.
            w, v = bodies.xquat[4 * body], read(bodies.xquat, 4 * body + 1)
            local_w, local_v = source[start], read(source, start + 1)
            out[column] = w * local_w - dot(v, local_v)
            write(
                out, column + 1, add(add(scale(local_v, w), scale(v, local_w)), cross(v, local_v))
            )
        elif formula <= ANGULAR_MOMENTUM:
            vector = _vector(formula, bodies, body, read(source, start), gravity)
            write(out, column, vector)
            out[column + 3] = norm(vector)
        else:
            out[column] = _energy(formula, bodies, body, read(source, start), gravity)


@stage
def _vector(formula: int, bodies: Bodies, body: int, point: Vec3, gravity: Vec3) -> Vec3:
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
        return scale(velocity, bodies.mass[body])
    if formula == ACCELERATION:
        # MuJoCo stands in for gravity by accelerating the world upward.
        felt = motion_at(bodies.cacc, bodies.subtree_com, bodies.roots, body, point)
        return add(add(felt, cross(spin, velocity)), gravity)
    return _angular_momentum(bodies, body)


@stage
def _angular_momentum(bodies: Bodies, body: int) -> Vec3:
    x, y, z = to_local(bodies.ximat, body, read(bodies.cvel, 6 * body))
    inertia = read(bodies.inertia, 3 * body)
    return to_world(bodies.ximat, body, (inertia[0] * x, inertia[1] * y, inertia[2] * z))


@stage
def _energy(formula: int, bodies: Bodies, body: int, centre: Vec3, gravity: Vec3) -> float:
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
