"""What the joints of a craft do during a step, from MuJoCo's arrays of the step's start."""

import math

import mujoco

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
    read_quat,
    rotate,
    scale,
    solve,
    sub,
    unrotate,
    write_quat,
)
from robot_sim.orbit.kernel.layout import Craft, Displacement, Scene, Spatial, Variation
from robot_sim.orbit.kernel.spatial import (
    cross_force,
    cross_motion,
    momentum_of,
    plus,
    power,
    still,
    tensor,
)

_BALL = int(mujoco.mjtJoint.mjJNT_BALL)


@inline
def needs_centring(block: Pointer[Scene], craft: Craft, rate: float) -> bool:
    """Tell whether a joint has too little damping to take out what the Coriolis forces put in.

    `rate` is that of the craft's fastest dof.
    """
    scene = block[0]
    if craft.has_rotors:
        for body in range(craft.root, craft.end):  # no nutation is faster than this
            rotors = scene.body_work[body].momentum
            if dot(rotors, rotors):
                rate += norm(rotors) / min(scene.body_inertia[body])
    ample, needed = 1.0 + 4.0 * scene.timestep * rate, False
    for dof in range(craft.dof + 6, craft.dof_end):
        if scene.qfrc_constraint[dof]:
            return False  # the correction knows nothing of what holds this joint
        needed |= scene.qLDiagInv[dof] < ample * scene.qHDiagInv[dof]
    return needed


@stage
def centre_coriolis(block: Pointer[Scene], craft: Craft, impulse: Vec) -> None:
    """Correct the joints to the Coriolis forces of the mean of their old and new velocities.

    MuJoCo takes those of the old ones, which do work. `impulse` is the angular one from outside.
    """
    scene = block[0]
    root, first, last = craft.root, craft.dof, craft.dof_end
    dt, work = scene.timestep, scene.dof_work
    for dof in range(first + 6, last):
        work[dof] = change = scene.qvel[dof] - scene.start_qvel[dof]
        carried = momentum_of(scene.crb[int(scene.dof_bodyid[dof])], scene.cdof[dof])
        impulse = add_scaled(impulse, -change, carried.angular)
    locked = scene.crb[root]
    _vary_bias(block, craft, solve(tensor(locked.diagonal, locked.products), impulse))
    _solve_inertia(block, first, last)

    for joint in range(scene.body_jntadr[root] + 1, _joint_after(block, craft)):
        at, dof = int(scene.jnt_qposadr[joint]), int(scene.jnt_dofadr[joint])
        if scene.jnt_type[joint] == _BALL:
            qpos, spin = scene.qpos, read(scene.qvel, dof)
            centred = add_scaled(spin, -0.5 * dt, read(work, dof))
            more = quat_product(_turn(spin, -dt)[0], _turn(centred, dt)[0])
            write_quat(qpos, at, quat_product(read_quat(qpos, at), more))
        else:
            scene.qpos[at] -= 0.5 * dt * dt * work[dof]
    for dof in range(first + 6, last):
        scene.qvel[dof] -= 0.5 * dt * work[dof]


@inline
def _joint_after(block: Pointer[Scene], craft: Craft) -> int:
    scene = block[0]
    body = int(scene.dof_bodyid[craft.dof_end - 1])
    return int(scene.body_jntadr[body]) + int(scene.body_jntnum[body])


@inline
def _joint_motion(block: Pointer[Scene], joint: int, rates: Pointer[float]) -> Spatial:
    scene = block[0]
    dof = int(scene.jnt_dofadr[joint])
    motion = plus(still(), rates[dof], scene.cdof[dof])
    if scene.jnt_type[joint] == _BALL:
        motion = plus(motion, rates[dof + 1], scene.cdof[dof + 1])
        motion = plus(motion, rates[dof + 2], scene.cdof[dof + 2])
    return motion


@inline
def _vary_bias(block: Pointer[Scene], craft: Craft, spin: Vec) -> None:
    """Replace the changes of velocity in `dof_work` with the changes of the bias forces.

    This is the derivative of the recursive Newton-Euler algorithm. `spin` is the root's change.
    """
    scene = block[0]
    root, end, first, last = craft.root, craft.end, craft.dof, craft.dof_end
    variations = scene.variations
    for body in range(root, end):
        if body == root:
            change = Spatial(spin, cross(spin, sub(scene.subtree_com[root], scene.xpos[root])))
            velocity = Spatial(ZERO, read(scene.start_qvel, first))
            acceleration = cross_motion(velocity, change)
        else:
            parent, start = int(scene.body_parentid[body]), int(scene.body_jntadr[body])
            velocity, (change, acceleration, _) = scene.cvel[parent], variations[parent]
            for joint in range(start, start + scene.body_jntnum[body]):
                motion = _joint_motion(block, joint, scene.start_qvel)
                more = _joint_motion(block, joint, scene.dof_work)
                acceleration = plus(acceleration, 1.0, cross_motion(velocity, more))
                acceleration = plus(acceleration, 1.0, cross_motion(change, motion))
                velocity, change = plus(velocity, 1.0, motion), plus(change, 1.0, more)
        inertia, velocity = scene.cinert[body], scene.cvel[body]
        momentum = plus(
            momentum_of(inertia, velocity), 1.0, Spatial(scene.body_work[body][0], ZERO)
        )
        force = plus(momentum_of(inertia, acceleration), 1.0, cross_force(change, momentum))
        force = plus(force, 1.0, cross_force(velocity, momentum_of(inertia, change)))
        variations[body] = Variation(change, acceleration, force)
    for body in range(end - 1, root, -1):
        parent = int(scene.body_parentid[body])
        change, acceleration, force = variations[parent]
        variations[parent] = Variation(change, acceleration, plus(force, 1.0, variations[body][2]))
    for dof in range(first, last):
        scene.dof_work[dof] = power(scene.cdof[dof], variations[int(scene.dof_bodyid[dof])].force)


@inline
def _solve_inertia(block: Pointer[Scene], first: int, last: int) -> None:
    """Turn the forces in `dof_work` into accelerations, with the step's own damped inertia."""
    scene = block[0]
    work = scene.dof_work
    for dof in range(last - 1, first - 1, -1):
        row, own = int(scene.M_rowadr[dof]), work[dof]
        for entry in range(row, row + scene.M_rownnz[dof] - 1):  # the last is on the diagonal
            work[int(scene.M_colind[entry])] -= scene.qH[entry] * own
    for dof in range(first, last):
        row, own = int(scene.M_rowadr[dof]), work[dof] * scene.qHDiagInv[dof]
        for entry in range(row, row + scene.M_rownnz[dof] - 1):
            own -= scene.qH[entry] * work[int(scene.M_colind[entry])]
        work[dof] = own


@inline
def move_joints(
    block: Pointer[Scene], craft: Craft, has_rotors: bool
) -> tuple[Mat, Vec, Vec, Spatial]:
    """Move the joints through the step at their new velocities, with the root held still.

    Returns:
        The craft's inertia at the end, about its centre of mass. How far that centre has moved.
        The angular momentum in joints and rotors at the start, and their whole momentum at the end.
    """
    scene = block[0]
    root, end = craft.root, craft.end
    centre, work, moved = scene.subtree_com[root], scene.body_work, scene.displacements
    diagonal, products, moment, _ = scene.cinert[root]
    before = work[root].momentum
    after = Spatial(add(before, work[root].momentum_change), ZERO)
    moved[root] = Displacement(Quat(1.0, ZERO), ZERO, still())
    for body in range(root + 1, end):
        parent, start = int(scene.body_parentid[body]), int(scene.body_jntadr[body])
        own = moved[parent]
        for joint in range(start, start + scene.body_jntnum[body]):
            motion = _joint_motion(block, joint, scene.qvel)
            before = add(before, momentum_of(scene.crb[body], motion).angular)
            inner = _displacement(motion, scene.timestep)
            own = inner if parent == root and joint == start else _follow(own, inner)
        moved[body] = own

        turn, shift, (spin, velocity) = own
        mass, moments, rows = scene.body_mass[body], scene.body_inertia[body], scene.ximat[body]
        place = add(shift, quat_rotate(turn, sub(scene.xipos[body], centre)))
        axes = (
            quat_rotate(turn, (rows[0][0], rows[1][0], rows[2][0])),
            quat_rotate(turn, (rows[0][1], rows[1][1], rows[2][1])),
            quat_rotate(turn, (rows[0][2], rows[1][2], rows[2][2])),
        )
        diagonal, products = _with_point(diagonal, products, mass, place)
        diagonal, products = _with_axis(diagonal, products, moments[0], axes[0])
        diagonal, products = _with_axis(diagonal, products, moments[1], axes[1])
        diagonal, products = _with_axis(diagonal, products, moments[2], axes[2])
        moment = add_scaled(moment, mass, place)

        x, y, z = rotate(axes, spin)
        angular = unrotate(axes, (moments[0] * x, moments[1] * y, moments[2] * z))
        if has_rotors:
            rotors, _, change = work[body]
            before = add(before, rotors)
            angular = add(angular, quat_rotate(turn, add(rotors, change)))
        linear = scale(mass, add(velocity, cross(spin, place)))
        after = plus(after, 1.0, Spatial(add(angular, cross(place, linear)), linear))

    mass = scene.crb[root].mass
    drift = scale(1.0 / mass, moment) if end > root + 1 else ZERO
    diagonal, products = _with_point(diagonal, products, -mass, drift)
    after = Spatial(sub(after.angular, cross(drift, after.linear)), after.linear)
    return tensor(diagonal, products), drift, before, after


@inline
def _turn(spin: Vec, dt: float) -> tuple[Quat, float]:
    """Return the turn by a steady spin, and sin(x) / x of half its angle."""
    square = 0.25 * dt * dt * dot(spin, spin)
    if square < 1e-4:  # the series is exact to rounding here, and quicker
        cosine = 1.0 - square * (1.0 / 2.0 - square * (1.0 / 24.0 - square * (1.0 / 720.0)))
        sinc = 1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5040.0)))
    else:
        half_angle = math.sqrt(square)
        cosine, sinc = math.cos(half_angle), math.sin(half_angle) / half_angle
    return Quat(cosine, scale(0.5 * dt * sinc, spin)), sinc


@inline
def _displacement(motion: Spatial, dt: float) -> Displacement:
    """Return that of one joint, which turns or slides but does not screw."""
    spin, velocity = motion
    turn, sinc = _turn(spin, dt)
    shift = scale(dt * sinc, add_scaled(cross(turn.vector, velocity), turn.scalar, velocity))
    return Displacement(turn, shift, motion)


@inline
def _follow(outer: Displacement, inner: Displacement) -> Displacement:
    """Return the displacement beyond one more joint."""
    turn, shift, (spin, velocity) = inner
    spin = quat_rotate(outer.turn, spin)
    velocity = add(quat_rotate(outer.turn, velocity), cross(outer.shift, spin))
    return Displacement(
        quat_product(outer.turn, turn),
        add(outer.shift, quat_rotate(outer.turn, shift)),
        plus(outer.velocity, 1.0, Spatial(spin, velocity)),
    )


@inline
def _with_axis(diagonal: Vec, products: Vec, moment: float, axis: Vec) -> tuple[Vec, Vec]:
    x, y, z = axis
    diagonal = add_scaled(diagonal, moment, (x * x, y * y, z * z))
    return diagonal, add_scaled(products, moment, (x * y, x * z, y * z))


@inline
def _with_point(diagonal: Vec, products: Vec, mass: float, place: Vec) -> tuple[Vec, Vec]:
    square = mass * dot(place, place)
    return _with_axis(add(diagonal, (square, square, square)), products, -mass, place)
