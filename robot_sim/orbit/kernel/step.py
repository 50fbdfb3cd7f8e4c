"""The coupled step, in order. It is one routine with phases, so that it compiles once."""

import math

import mujoco
import numpy as np

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import Pointer, native
from robot_sim.kernels.vectors import ZERO, add, dot
from robot_sim.orbit.kernel.environment import (
    air_density,
    gravity_at,
    is_lit,
    magnetic_field,
    sun_direction,
)
from robot_sim.orbit.kernel.integration import (
    advance_chief,
    apply_to_joints,
    lead_rotors,
    lead_tides,
    plan_chief,
    take_back_overshoot,
)
from robot_sim.orbit.kernel.layout import (
    AFTER_STEP,
    BEFORE_STEP,
    FORWARD,
    OBSERVE,
    STEP,
    Call,
    Environment,
    Scene,
    Wrench,
)
from robot_sim.orbit.kernel.loads import (
    add_magnets,
    add_rotors,
    add_surfaces,
    add_thrusters,
    feed_back,
    push,
    set_gravity,
)
from robot_sim.orbit.kernel.momentum import conserve_momentum
from robot_sim.orbit.kernel.sensing import sense, write_readings

_TIME = int(mujoco.mjtState.mjSTATE_TIME)


@routine("the orbital dynamics")
def run_phase(_model: int, _data: int, _index: int, block: Pointer[Call]) -> None:
    phase, scene_block = block[0]
    scene = scene_block[0]
    model, data, chief = scene.model, scene.data, scene.chief[0]
    in_orbit = dot(chief.position, chief.position) + dot(chief.velocity, chief.velocity) != 0.0
    if phase == OBSERVE:
        _observe(scene_block, in_orbit)
        return

    if phase != AFTER_STEP:
        scene.fault[0] = not _is_sound(scene_block, in_orbit)
        if scene.fault[0]:
            return
        native.mj_getState(model, data, scene.clock, np.int32(_TIME))
        through_joints = phase == STEP and not scene.needs_body_forces
        if through_joints:
            _begin_step(model, data, scene.is_plain)
        elif phase != BEFORE_STEP:
            native.mj_kinematics(model, data)
            native.mj_comPos(model, data)
            native.mj_comVel(model, data)

        _find_loads(scene_block, in_orbit, phase != FORWARD)

        if through_joints:
            apply_to_joints(scene_block)
            _end_step(model, data, scene.is_plain)
        else:
            for body in range(scene.nbody):
                scene.own_wrenches[body] = scene.xfrc_applied[body]
                force, torque = scene.step_wrenches[body]
                push(scene.xfrc_applied, body, force, torque)
            if phase == BEFORE_STEP:
                return
            scene.lent[0] = True
            if phase == STEP:
                native.mj_step(model, data)
            else:
                native.mj_forward(model, data)
            for body in range(scene.nbody):
                scene.xfrc_applied[body] = scene.own_wrenches[body]
            scene.lent[0] = False

    write_readings(scene_block)
    if phase != FORWARD:
        if _conserves_momentum(scene_block):
            conserve_momentum(scene_block)
        if not scene.runge_kutta:
            take_back_overshoot(scene_block)
        for index in range(scene.wheel_count + scene.gyro_count):
            scene.rotors[index] = scene.next_rotors[index]
        advance_chief(scene_block, in_orbit)


@inline
def _begin_step(model: int, data: int, is_plain: int) -> None:
    """Do as `mj_step1` does. Its stages alone are quicker, since it also reads the clock."""
    if not is_plain:
        native.mj_step1(model, data)
        return
    native.mj_checkPos(model, data)
    native.mj_checkVel(model, data)
    native.mj_fwdPosition(model, data)
    native.mj_sensorPos(model, data)
    native.mj_fwdVelocity(model, data)
    native.mj_sensorVel(model, data)


@inline
def _end_step(model: int, data: int, is_plain: int) -> None:
    """Do the same for `mj_step2`."""
    if not is_plain:
        native.mj_step2(model, data)
        return
    native.mj_fwdActuation(model, data)
    native.mj_fwdAcceleration(model, data)
    native.mj_fwdConstraint(model, data)
    native.mj_checkAcc(model, data)
    native.mj_implicit(model, data)


@inline
def _conserves_momentum(block: Pointer[Scene]) -> bool:
    scene = block[0]
    return scene.implicit_fast != 0 and dot(scene.gravity[0], scene.gravity[0]) == 0.0


@stage
def _is_sound(block: Pointer[Scene], in_orbit: bool) -> bool:
    """Tell whether the state and the commands are finite, and the chief is above ground."""
    scene = block[0]
    r, v, time = scene.chief[0]
    total = dot(r, r) + dot(v, v) + time
    for index in range(scene.wheel_count + 2 * scene.gyro_count):
        total += scene.rotors[index]
    for index in range(scene.command_count):
        total += 0.0 * scene.commands[index]
    return math.isfinite(total) and not (in_orbit and dot(r, r) < scene.planet.radius**2)


@stage
def _observe(block: Pointer[Scene], in_orbit: bool) -> None:
    scene = block[0]
    planet, (r, _, time) = scene.planet, scene.chief[0]
    sun, field, light, density = sun_direction(scene.sun_segment, time), ZERO, 0.0, 0.0
    if in_orbit:
        field = magnetic_field(planet, gravity_at(planet, r), time)
        light, density = 1.0 * is_lit(planet.radius, r, sun), air_density(planet, r)
    scene.environment[0] = Environment(sun, field, light, density)


@stage
def _find_loads(block: Pointer[Scene], in_orbit: bool, for_step: bool) -> None:
    scene = block[0]
    planet, (r, _, time) = scene.planet, scene.chief[0]
    sun, field = sun_direction(scene.sun_segment, time), ZERO
    has_rotors = scene.wheel_count + scene.gyro_count > 0
    if in_orbit:
        chief = gravity_at(planet, r)
        if scene.needs_field:
            field = magnetic_field(planet, chief, time)
        set_gravity(block, chief)
        add_magnets(block, field)
        feed_back(block, add(add_surfaces(block, sun), add_thrusters(block)))
    else:
        chief = ZERO, 0.0, 0.0, ZERO
        for body in range(scene.nbody):
            scene.wrenches[body], scene.tides[body] = Wrench(ZERO, ZERO), ZERO
        add_thrusters(block)
    if has_rotors:
        add_rotors(block)

    for body in range(1, scene.nbody):
        scene.step_wrenches[body] = scene.wrenches[body]
        scene.tide_leads[body] = ZERO
    if for_step and in_orbit:
        lead_tides(block, chief, plan_chief(block, chief))
    if for_step and _conserves_momentum(block):
        for dof in range(scene.nv):
            scene.start_qvel[dof] = scene.qvel[dof]
    elif for_step and has_rotors:
        lead_rotors(block)
    sense(block, chief, in_orbit, sun, field)
