"""The loads of one instant, as each body's force and torque in world axes."""

import math

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.structs import Pointer
from robot_sim.kernels.vectors import (
    ZERO,
    Vec,
    add,
    add_scaled,
    clamp,
    cross,
    dot,
    norm,
    rotate,
    scale,
    sub,
    unrotate,
)
from robot_sim.orbit.kernel.environment import Gravity, air_density, is_lit, tide
from robot_sim.orbit.kernel.layout import BodyWork, Scene, Wrench


@inline
def push(wrenches: Pointer[Wrench], body: int, force: Vec, torque: Vec) -> None:
    before = wrenches[body]
    wrenches[body] = Wrench(add(before.force, force), add(before.torque, torque))


@inline
def accelerate(wrenches: Pointer[Wrench], body: int, mass: float, acceleration: Vec) -> None:
    force, torque = wrenches[body]
    wrenches[body] = Wrench(add_scaled(force, mass, acceleration), torque)


@inline
def twist(wrenches: Pointer[Wrench], body: int, more: Vec) -> None:
    force, torque = wrenches[body]
    wrenches[body] = Wrench(force, add(torque, more))


@stage
def set_gravity(block: Pointer[Scene], chief: Gravity) -> None:
    """Start each body's load as its tide and its gravity-gradient torque."""
    scene = block[0]
    for body in range(1, scene.nbody):
        pull, there = tide(scene.planet, chief, scene.xipos[body])
        scene.tides[body], torque = pull, ZERO
        if scene.use_gravity_gradient:
            axes, moments = scene.ximat[body], scene.body_inertia[body]
            x, y, z = unrotate(axes, there[0])
            turning = (
                (moments[2] - moments[1]) * y * z,
                (moments[0] - moments[2]) * z * x,
                (moments[1] - moments[0]) * x * y,
            )
            torque = scale(3.0 * there[2] * there[1], rotate(axes, turning))
        scene.wrenches[body] = Wrench(scale(scene.body_mass[body], pull), torque)


@stage
def add_surfaces(block: Pointer[Scene], sun: Vec) -> Vec:
    """Add drag and solar pressure, and return their sum. A body's surfaces follow one another."""
    scene = block[0]
    chief, planet, total, index = scene.chief[0], scene.planet, ZERO, 0
    while index < scene.surface_count:
        body = scene.surfaces[index].body
        axes, centre = scene.xmat[body], scene.xipos[body]
        r = add_scaled(chief.position, 1e-3, centre)
        density, thinning = air_density(planet, r), 1e-3 * planet.air_decay / norm(r)
        # MuJoCo gives each body's velocity at the mass centre of its whole tree.
        motion, origin = scene.cvel[body], scene.subtree_com[int(scene.body_rootid[body])]
        velocity = add(motion.linear, cross(motion.angular, sub(centre, origin)))
        airspeed = add_scaled(velocity, 1e3, sub(chief.velocity, cross(planet.spin, r)))

        # In the body's axes from here, in which its surfaces are constant.
        r, airspeed, light = unrotate(axes, r), unrotate(axes, airspeed), unrotate(axes, sun)
        spin = unrotate(axes, sub(motion.angular, planet.spin))
        force = torque = ZERO
        while index < scene.surface_count and scene.surfaces[index].body == body:
            _, lever, normal, drag_area, light_force = scene.surfaces[index]
            flow = add(airspeed, cross(spin, lever))
            ram, pressure = drag_area * dot(normal, flow), light_force * dot(normal, light)
            own = ZERO
            if ram > 0.0:
                rise = thinning * dot(r, lever)  # a small part of a scale height
                share = 1.0 - rise * (1.0 - rise * (0.5 - rise * (1.0 / 6.0)))
                own = scale(-ram * density * share, flow)
            if pressure > 0.0 and is_lit(planet.radius, add_scaled(r, 1e-3, lever), light):
                own = add_scaled(own, -pressure, light)
            force, torque = add(force, own), add(torque, cross(lever, own))
            index += 1
        force = rotate(axes, force)
        push(scene.wrenches, body, force, rotate(axes, torque))
        total = add(total, force)
    return total


@inline
def add_magnets(block: Pointer[Scene], field: Vec) -> None:
    scene = block[0]
    for index in range(scene.magnet_count):
        body, dipole = scene.magnets[index]
        twist(scene.wrenches, body, cross(rotate(scene.xmat[body], dipole), field))
    for index in range(scene.torquer_count):
        body, axis, limit = scene.torquers[index]
        dipole = scale(clamp(scene.torquer_commands[index], -limit, limit), axis)
        twist(scene.wrenches, body, cross(rotate(scene.xmat[body], dipole), field))


@inline
def add_thrusters(block: Pointer[Scene]) -> Vec:
    """Add thrust, and return its sum."""
    scene = block[0]
    total = ZERO
    for index in range(scene.thruster_count):
        body, position, direction, limit = scene.thrusters[index]
        thrust = clamp(scene.thruster_commands[index], 0.0, limit)
        force = scale(thrust, rotate(scene.xmat[body], direction))
        lever = add(sub(scene.xpos[body], scene.xipos[body]), rotate(scene.xmat[body], position))
        push(scene.wrenches, body, force, cross(lever, force))
        total = add(total, force)
    return total


@stage
def add_rotors(block: Pointer[Scene]) -> None:
    """Add the torques of wheels and gyros, and work out where each will be after the step."""
    scene = block[0]
    dt, work = scene.timestep, scene.body_work
    for body in range(scene.nbody):
        work[body] = BodyWork(ZERO, ZERO, ZERO)

    for index in range(scene.wheel_count):
        body, axis, inertia, speed_limit, torque_limit = scene.wheels[index]
        speed = scene.rotors[index]
        torque = clamp(scene.wheel_commands[index], -torque_limit, torque_limit)
        speed_up, scene.next_rotors[index] = _advance(speed, torque / inertia, dt, speed_limit)
        axis = scale(inertia, rotate(scene.xmat[body], axis))
        _carry(work, body, scale(speed, axis), scale(speed_up, axis), scale(speed_up * dt, axis))

    for index in range(scene.gyro_count):
        body, spin_axis, torque_axis, rate_limit, angle_limit = scene.gyros[index]
        slot = scene.wheel_count + index
        angle, momentum = scene.rotors[slot], scene.rotors[slot + scene.gyro_count]
        rate = clamp(scene.gyro_commands[index], -rate_limit, rate_limit)
        rate, turned = _advance(angle, rate, dt, angle_limit)
        scene.next_rotors[slot] = turned
        along = scale(momentum, rotate(scene.xmat[body], spin_axis))
        across = scale(momentum, rotate(scene.xmat[body], torque_axis))
        cosine, sine = math.cos(angle), math.sin(angle)
        now = add_scaled(scale(cosine, along), sine, across)
        then = add_scaled(scale(math.cos(turned), along), math.sin(turned), across)
        swing = add_scaled(scale(rate * cosine, across), -rate * sine, along)
        _carry(work, body, now, swing, sub(then, now))

    for body in range(1, scene.nbody):
        reaction = cross(work[body].momentum, scene.cvel[body].angular)
        twist(scene.wrenches, body, sub(reaction, work[body].momentum_rate))


@inline
def _advance(value: float, rate: float, dt: float, limit: float) -> tuple[float, float]:
    """Return the rate, trimmed so that the step ends at the limit at most, and that end.

    A value that was put beyond its limit may come back, but does not jump there.
    """
    free = value + rate * dt
    end = clamp(free, min(-limit, value), max(limit, value))
    return (rate if end == free else (end - value) / dt), end


@inline
def _carry(work: Pointer[BodyWork], body: int, momentum: Vec, rate: Vec, change: Vec) -> None:
    before = work[body]
    work[body] = BodyWork(add(before[0], momentum), add(before[1], rate), add(before[2], change))


@stage
def feed_back(block: Pointer[Scene], force: Vec) -> None:
    """Let a net force accelerate the chief, whose frame then pulls every body the other way."""
    scene = block[0]
    mass = scene.body_subtreemass[0]
    scene.feedback[0] = feedback = scale(1.0 / mass if mass > 0.0 else 0.0, force)
    for body in range(1, scene.nbody):
        accelerate(scene.wrenches, body, -scene.body_mass[body], feedback)
