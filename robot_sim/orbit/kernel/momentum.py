"""Redoing the motion of each craft's free joint, so that only loads change its momentum.

`implicitfast` damps the tumble of a lone body and feeds that of a jointed craft, by an error that
adds up for as long as the craft turns. Here the craft first takes the step's impulse, as in MuJoCo.
It then coasts by the implicit midpoint rule, which keeps its momentum, and a rigid one's energy.
"""

import math

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.structs import Pointer
from robot_sim.kernels.vectors import (
    ZERO,
    Mat,
    Quat,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    norm,
    quat_product,
    quat_rotate,
    read,
    rotate,
    scale,
    solve,
    sub,
    unrotate,
    write,
    write_quat,
)
from robot_sim.orbit.kernel.joints import (
    centre_coriolis,
    move_joints,
    needs_centring,
)
from robot_sim.orbit.kernel.layout import Craft, Scene, Spatial
from robot_sim.orbit.kernel.spatial import momentum_of, plus, still, tensor

_NEGLIGIBLE_TURN = 3e-6  # rad in a step, whose square is MuJoCo's relative error
_MAX_TURN = 0.2  # rad in one substep, so that Newton's method converges
_MAX_SUBSTEPS = 1000
_MAX_ITERATIONS = 8
_TOLERANCE = 1e-9


@stage
def conserve_momentum(block: Pointer[Scene]) -> None:
    """Call this right after MuJoCo's step, while its arrays are still those of the start."""
    scene = block[0]
    for index in range(scene.craft_count):
        craft, rate = scene.crafts[index], 0.0
        for dof in range(craft.dof + 3, craft.dof_end):
            rate = max(rate, abs(scene.qvel[dof]))
        has_rotors = craft.has_rotors > 0
        # Rotors make even the smallest wobble grow. A sleeping craft must be left exactly as it is.
        if rate * scene.timestep > (0.0 if has_rotors else _NEGLIGIBLE_TURN):
            _redo_root(block, craft, has_rotors, rate)


@inline
def _redo_root(block: Pointer[Scene], craft: Craft, has_rotors: bool, rate: float) -> None:
    scene = block[0]
    root, end, at, dof = craft.root, craft.end, craft.qpos, craft.dof
    dt, locked = scene.timestep, scene.crb[root]
    lever = sub(scene.subtree_com[root], scene.xpos[root])
    force, torque = _impulse(block, dof)
    torque = sub(rotate(scene.xmat[root], torque), cross(lever, force))

    total = still()
    for body in range(root, end):
        total = plus(total, 1.0, momentum_of(scene.cinert[body], scene.cvel[body]))
        if has_rotors:
            # What they do to their bodies is among the loads, but does not come from outside.
            rotors, motors, _ = scene.body_work[body]
            torque = add_scaled(torque, dt, sub(motors, cross(rotors, scene.cvel[body].angular)))
            total = Spatial(add(total.angular, rotors), total.linear)
    momentum, linear = add(total.angular, torque), add(total.linear, force)

    if needs_centring(block, craft, rate):
        centre_coriolis(block, craft, torque)
    inertia, drift, before, after = move_joints(block, craft, has_rotors)
    start = tensor(locked.diagonal, locked.products)
    mean = _mean(start[0], inertia[0]), _mean(start[1], inertia[1]), _mean(start[2], inertia[2])
    guess = rotate(scene.xmat[root], read(scene.qvel, dof + 3))
    turn, momentum = _coast(mean, momentum, _mean(before, after.angular), guess, dt)

    # These are in axes that turn with the root, and were the world's at the start of the step.
    spin, new_lever = solve(inertia, sub(momentum, after.angular)), add(lever, drift)
    swing = add_scaled(cross(spin, new_lever), 1.0 / locked.mass, after.linear)

    centre_velocity = scale(1.0 / locked.mass, linear)
    move = add_scaled(sub(lever, quat_rotate(turn, new_lever)), dt, centre_velocity)
    write(scene.qpos, at, add(scene.xpos[root], move))
    write_quat(scene.qpos, at + 3, quat_product(turn, scene.xquat[root]))
    write(scene.qvel, dof, sub(centre_velocity, quat_rotate(turn, swing)))
    write(scene.qvel, dof + 3, unrotate(scene.xmat[root], spin))


@inline
def _impulse(block: Pointer[Scene], first: int) -> tuple[Vec, Vec]:
    """Return what the step gave to a free joint: along the world's axes, and about its own."""
    scene = block[0]
    work = scene.dof_work
    for dof in range(first, first + 6):
        force = scene.qfrc_smooth[dof] + scene.qfrc_bias[dof] + scene.qfrc_constraint[dof]
        row = int(scene.D_rowadr[dof])
        if scene.qDeriv[row + dof - first]:  # something damps it, which MuJoCo does implicitly
            for entry in range(row, row + scene.D_rownnz[dof]):
                other = int(scene.D_colind[entry])
                force += scene.qDeriv[entry] * (scene.qvel[other] - scene.start_qvel[other])
        change = scene.qvel[dof] - scene.start_qvel[dof]
        work[dof] = scene.timestep * force - scene.dof_armature[dof] * change
    return read(work, first), read(work, first + 3)


@inline
def _coast(inertia: Mat, momentum: Vec, carried: Vec, spin: Vec, dt: float) -> tuple[Quat, Vec]:
    """Return the turn of a free gyrostat, and its angular momentum in the turned axes.

    `carried` is the part of the momentum in joints and rotors, and `spin` a first guess.
    """
    turn = Quat(1.0, ZERO)
    substeps, half = 1, 0.5 * dt
    if dt * dt * dot(spin, spin) > _MAX_TURN * _MAX_TURN:
        spin = solve(inertia, sub(momentum, carried))
        substeps = int(min(_MAX_SUBSTEPS, dt * norm(spin) / _MAX_TURN)) + 1
        half /= substeps
    for _substep in range(substeps):
        # The rule turns by an arctangent, so a tangent's worth of time makes a steady spin exact.
        square = min(half * half * dot(spin, spin), 1.0)
        span = half * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * (17.0 / 315.0))))
        for _iteration in range(_MAX_ITERATIONS):
            midway, tilt = add(rotate(inertia, spin), carried), scale(span, spin)
            error = add(sub(midway, momentum), cross(tilt, midway))
            change = solve(_slope(inertia, tilt, scale(span, midway)), error)
            spin = sub(spin, change)
            if (span * dot(change, change)) ** 2 <= _TOLERANCE**2 * dot(spin, spin):
                break
        tilt = scale(span, spin)
        square = dot(tilt, tilt)  # the series is exact to rounding, and quicker
        unit = 1.0 - square * (0.5 - 0.375 * square) if square < 1e-6 else 1 / math.sqrt(1 + square)
        turn = quat_product(turn, Quat(unit, scale(unit, tilt)))
        momentum = quat_rotate(Quat(unit, scale(-unit, tilt)), momentum)
    return turn, momentum


@inline
def _slope(inertia: Mat, tilt: Vec, midway: Vec) -> Mat:
    """Return the Jacobian of the midpoint rule, inertia + [tilt]× inertia − [midway]×."""
    (a, b, c), (x, y, z), (p, q, r) = inertia, tilt, midway
    return (
        add_scaled(add_scaled(add(a, (0.0, r, -q)), -z, b), y, c),
        add_scaled(add_scaled(add(b, (-r, 0.0, p)), -x, c), z, a),
        add_scaled(add_scaled(add(c, (q, -p, 0.0)), -y, a), x, b),
    )


@inline
def _mean(a: Vec, b: Vec) -> Vec:
    return scale(0.5, add(a, b))
