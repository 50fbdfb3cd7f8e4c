"""Computing every requested signal of a row in one call."""

import math

import mujoco
import numpy as np

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import Pointer, native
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
    COPY,
    KE_ROT,
    KE_TOTAL,
    KE_TRANS,
    LVLH_POSITION,
    LVLH_VELOCITY,
    MISSING,
    MOMENTUM,
    POSES_AND_ROW,
    POTENTIAL,
    QUATERNION,
    SENSORS_ONLY,
    SPIN,
    SPIN_RATE,
    VECTOR,
    VELOCITY,
    Sampling,
)

_TIME = int(mujoco.mjtState.mjSTATE_TIME)


@routine("the telemetry")
def sample_signals(_model: int, _data: int, _index: int, block: Pointer[Sampling]) -> None:
    work = block[0]
    row, falls, job = native.offset(work.out, work.order[0]), work.order[1], work.order[2]
    if job == POSES_AND_ROW:
        native.mj_kinematics(work.model, work.data)
        native.mj_comPos(work.model, work.data)
        native.mj_comVel(work.model, work.data)
    if job != SENSORS_ONLY:
        native.mj_getState(work.model, work.data, row, np.int32(_TIME))
        if work.observe[0]:
            native.call(work.observe[0], work.observe[1])
    gravity = scale(1.0 if falls else 0.0, read(work.gravity, 0))
    for index in range(work.cell_count):
        if job != SENSORS_ONLY or work.cells[index].is_sensor:
            _fill(block, index, row, gravity)


@inline
def _fill(block: Pointer[Sampling], index: int, row: Pointer[float], gravity: Vec) -> None:
    formula, values, width, body, column, _ = block[0].cells[index]
    if formula <= COPY:
        blank = math.nan if formula == MISSING else 0.0
        for each in range(width):
            row[column + each] = values[each] if formula == COPY else blank
    elif formula == QUATERNION:
        # Unlike a quaternion taken from a matrix, this one never flips its sign.
        turn = quat_product(read_quat(block[0].xquat, 4 * body), read_quat(values, 0))
        write_quat(row, column, turn)
    elif formula <= LVLH_VELOCITY:
        if formula < LVLH_POSITION:
            vector = _vector(formula, block, body, read(values, 0), gravity)
        else:
            vector = _in_lvlh(formula, block, body, read(values, 0))
        write(row, column, vector)
        row[column + 3] = norm(vector)
    elif formula == ALTITUDE:
        row[column] = norm(read(values, 0)) - block[0].planet_radius
    else:
        row[column] = _energy(formula, block, body, read(values, 0), gravity)


@stage
def _vector(formula: int, block: Pointer[Sampling], body: int, point: Vec, gravity: Vec) -> Vec:
    bodies = block[0]
    if formula == VECTOR:
        return point
    spin = read(bodies.cvel, 6 * body)
    if formula == SPIN:
        return spin
    if formula == SPIN_RATE:
        return read(bodies.cacc, 6 * body)
    velocity = motion_at(bodies.cvel, bodies.subtree_com, bodies.body_rootid, body, point)
    if formula == VELOCITY:
        return velocity
    if formula == MOMENTUM:
        return scale(bodies.body_mass[body], velocity)
    if formula == ACCELERATION:
        # MuJoCo stands in for gravity by accelerating the world upward.
        felt = motion_at(bodies.cacc, bodies.subtree_com, bodies.body_rootid, body, point)
        return add(add(felt, cross(spin, velocity)), gravity)
    return _angular_momentum(block, body)


@stage
def _in_lvlh(formula: int, block: Pointer[Sampling], body: int, point: Vec) -> Vec:
    """Return a point's position or velocity in the chief's turning frame."""
    bodies = block[0]
    r, v = read(bodies.chief, 0), read(bodies.chief, 3)
    normal, vector = cross(r, v), point
    if formula == LVLH_VELOCITY:
        vector = motion_at(bodies.cvel, bodies.subtree_com, bodies.body_rootid, body, point)
    if dot(r, r) == 0.0:  # without a planet, the frame is the world's
        return vector
    if dot(normal, normal) == 0.0:  # a straight fall lies in no one plane
        return math.nan, math.nan, math.nan
    if formula == LVLH_VELOCITY:
        vector = sub(vector, cross(scale(1.0 / dot(r, r), normal), point))
    up, across = scale(1.0 / norm(r), r), scale(1.0 / norm(normal), normal)
    return dot(up, vector), dot(cross(across, up), vector), dot(across, vector)


@stage
def _angular_momentum(block: Pointer[Sampling], body: int) -> Vec:
    bodies = block[0]
    axes = read_matrix(bodies.ximat, body)
    x, y, z = unrotate(axes, read(bodies.cvel, 6 * body))
    inertia = read(bodies.body_inertia, 3 * body)
    return rotate(axes, (inertia[0] * x, inertia[1] * y, inertia[2] * z))


@stage
def _energy(formula: int, block: Pointer[Sampling], body: int, centre: Vec, gravity: Vec) -> float:
    bodies = block[0]
    mass: float = bodies.body_mass[body]
    velocity = motion_at(bodies.cvel, bodies.subtree_com, bodies.body_rootid, body, centre)
    moving = 0.5 * mass * dot(velocity, velocity)
    turning = 0.5 * dot(read(bodies.cvel, 6 * body), _angular_momentum(block, body))
    potential = 0.0 - mass * dot(gravity, centre)
    if formula == KE_TRANS:
        return moving
    if formula == KE_ROT:
        return turning
    if formula == KE_TOTAL:
        return moving + turning
    return potential if formula == POTENTIAL else moving + turning + potential
