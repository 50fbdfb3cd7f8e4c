"""Carrying the loads of an instant through a step, to second order, and advancing the chief.

MuJoCo holds a force over a step, and then moves a body at its final velocity. Both are first-order
errors, and in orbit they grow with every revolution. So each craft gets the tide that it will feel
half a step on, and afterwards gives back the half of a dt² by which it moved too far.
"""

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.structs import Pointer
from robot_sim.kernels.vectors import (
    ZERO,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    rotate,
    scale,
    solve,
    sub,
)
from robot_sim.orbit.kernel.environment import Gravity, acceleration, gravity_at, gravity_near, tide
from robot_sim.orbit.kernel.layout import Chief, Planet, Scene, Spatial
from robot_sim.orbit.kernel.loads import accelerate, twist
from robot_sim.orbit.kernel.spatial import plus, power, still, tensor


@inline
def plan_chief(block: Pointer[Scene], chief: Gravity) -> Gravity:
    """Work out where the chief will be after the step, and return its gravity half way there."""
    scene = block[0]
    planet, dt = scene.planet, scene.timestep
    feedback, velocity = scale(1e-3, scene.feedback[0]), scene.chief[0].velocity
    r, v, midway = _nystrom(planet, feedback, chief, velocity, dt)
    if scene.substeps > 1:
        r, v = chief[0], velocity
        for _substep in range(scene.substeps):
            here = gravity_at(planet, r)
            r, v, _ = _nystrom(planet, feedback, here, v, dt / scene.substeps)
    scene.next_chief[0] = Chief(r, v, 0.0)
    return midway


@inline
def _nystrom(
    planet: Planet, feedback: Vec, start: Gravity, v: Vec, dt: float
) -> tuple[Vec, Vec, Gravity]:
    """Runge-Kutta-Nyström is of fourth order with three pulls, two of which the tides need too."""
    r, a1 = start[0], add(feedback, acceleration(start))
    midway = gravity_near(planet, start, scale(0.5 * dt, add_scaled(v, 0.25 * dt, a1)))[0]
    a2 = add(feedback, acceleration(midway))
    end = gravity_near(planet, start, scale(dt, add_scaled(v, 0.5 * dt, a2)))[0]
    a3 = add(feedback, acceleration(end))
    r = add_scaled(r, dt, add_scaled(v, dt / 6.0, add_scaled(a1, 2.0, a2)))
    return r, add_scaled(v, dt / 6.0, add_scaled(add(a1, a3), 4.0, a2)), midway


@inline
def lead_tides(block: Pointer[Scene], chief: Gravity, midway: Gravity) -> None:
    """Add to each craft's load how much its tide will have grown in half a step."""
    scene = block[0]
    planet, half = scene.planet, 0.5 * scene.timestep
    for index in range(scene.craft_count):
        root, end = scene.crafts[index].root, scene.crafts[index].end
        centre = scene.subtree_com[root]
        now = scene.tides[root] if end == root + 1 else tide(planet, chief, centre)[0]
        then = tide(planet, midway, add_scaled(centre, half, scene.cvel[root].linear))[0]
        scene.tides[root], scene.tide_leads[root] = then, sub(then, now)
        for body in range(root, end):
            accelerate(scene.step_wrenches, body, scene.body_mass[body], sub(then, now))


@stage
def lead_rotors(block: Pointer[Scene]) -> None:
    """Turn the rotors' torques into those of the middle of the step.

    Taken at its start, the gyroscopic torque would make any nutation grow without end. This is
    for the integrators whose steps `conserve_momentum` leaves alone.
    """
    scene = block[0]
    dt = scene.timestep
    for index in range(scene.craft_count):
        root, end = scene.crafts[index].root, scene.crafts[index].end
        diagonal = products = torque = carried = ZERO
        for body in range(root, end):
            momentum, rate, _ = scene.body_work[body]
            diagonal = add(diagonal, scene.cinert[body].diagonal)
            products = add(products, scene.cinert[body].products)
            torque = add(torque, scene.wrenches[body].torque)
            carried = add(carried, add(momentum, rate))
        if dot(carried, carried) == 0.0:
            continue
        locked, spin = tensor(diagonal, products), scene.cvel[root].angular
        torque = add(torque, cross(rotate(locked, spin), spin))
        spin_lead = scale(0.5 * dt, solve(locked, torque))
        for body in range(root, end):
            momentum, rate, change = scene.body_work[body]
            spin = scene.cvel[body].angular
            midway = cross(add_scaled(momentum, 0.5, change), add(spin, spin_lead))
            lead = add(sub(midway, cross(momentum, spin)), add_scaled(rate, -1.0 / dt, change))
            twist(scene.step_wrenches, body, lead)


@inline
def apply_to_joints(block: Pointer[Scene]) -> None:
    """Add the loads to `qfrc_passive`, in one sweep where `xfrc_applied` costs a Jacobian each."""
    scene = block[0]
    totals = scene.subtree_forces
    for body in range(scene.nbody):
        totals[body] = still()
    for body in range(scene.nbody - 1, 0, -1):
        force, torque = scene.step_wrenches[body]
        lever = sub(scene.xipos[body], scene.subtree_com[int(scene.body_rootid[body])])
        total = plus(totals[body], 1.0, Spatial(add(torque, cross(lever, force)), force))
        first, parent = int(scene.body_dofadr[body]), int(scene.body_parentid[body])
        for dof in range(first, first + scene.body_dofnum[body]):
            scene.qfrc_passive[dof] += power(scene.cdof[dof], total)
        if parent:
            totals[parent] = plus(totals[parent], 1.0, total)


@inline
def take_back_overshoot(block: Pointer[Scene]) -> None:
    scene = block[0]
    overshoot = 0.5 * scene.timestep * scene.timestep
    for index in range(scene.craft_count):
        root, end, qpos, dof, _, _ = scene.crafts[index]
        held = scene.qfrc_constraint
        if held[dof] or held[dof + 1] or held[dof + 2]:
            # Craft that touch share their thrust, and would creep if each gave back its own.
            mean = scene.tides[root]
        else:
            force = ZERO
            for body in range(root, end):
                force = add(force, scene.step_wrenches[body].force)
            mean = scale(1.0 / scene.body_subtreemass[root], force)
        for axis in range(3):
            scene.qpos[qpos + axis] -= overshoot * mean[axis]


@stage
def advance_chief(block: Pointer[Scene], in_orbit: bool) -> None:
    scene = block[0]
    r, v, _ = scene.next_chief[0] if in_orbit else scene.chief[0]
    # Adding a small step to decades of seconds would round the same way every time.
    clock = scene.clock[0]
    scene.chief[0] = Chief(r, v, (scene.chief[0].time - clock) + (clock + scene.timestep))
