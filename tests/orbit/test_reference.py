"""Cases solved in closed form or by other tools. reference.json names the source of each."""

import json
from pathlib import Path

import mujoco
import numpy as np
import pytest

from robot_sim.orbit import MjoSpec, OrbitInit, mjo_forward, mjo_set_state, rollout

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())


def pitch(data):
    x, y, _ = data.frame.C_LI @ data.xmat[1, ::3]
    return np.arctan2(y, x)


def total_momentum(spec, data):
    inertial = data.ximat[1].reshape(3, 3)
    axes = data.xmat[1].reshape(3, 3)
    rotors = np.zeros(3)
    for wheel, momentum in zip(spec.reaction_wheels, data.actuators.rw_momentum, strict=True):
        rotors += momentum * wheel.axis_body
    for cmg, angle in zip(spec.cmgs, data.actuators.cmg_gimbal_angle, strict=True):
        across = np.cross(cmg.gimbal_axis_body, cmg.spin_axis_body_0)
        rotors += cmg.rotor_momentum * (
            np.cos(angle) * cmg.spin_axis_body_0 + np.sin(angle) * across
        )
    spin = inertial.T @ axes @ data.qvel[3:6]
    return inertial @ (data.model.body_inertia[1] * spin) + axes @ rotors


def libration_period(states):
    """Return the mean time between upward zeros of the body's x axis along the track."""
    w, x, y, z = states[:, 4:8].T
    nose = np.stack([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)], axis=1)
    position, velocity = states[:, 14:17], states[:, 17:20]
    ahead = np.cross(np.cross(position, velocity), position)
    sine = (nose * ahead).sum(axis=1) / np.linalg.norm(ahead, axis=1)
    ups = np.flatnonzero((sine[:-1] < 0) & (sine[1:] >= 0))
    return np.diff([np.interp(0, sine[i : i + 2], states[i : i + 2, 0]) for i in ups]).mean()


QUANTITIES = {
    "R_eci_km": lambda d: d.orbit.R_eci,
    "V_eci_km_s": lambda d: d.orbit.V_eci,
    "orbit_t_s": lambda d: d.orbit.t,
    "lvlh_position_m": lambda d: d.lvlh_position_from_world(d.qpos[:3]),
    "lvlh_velocity_m_s": lambda d: d.lvlh_velocity_from_world(d.qpos[:3], d.qvel[:3]),
    "eci_position_m": lambda d: d.eci_position_from_world(d.qpos[:3]),
    "eci_position_body2_m": lambda d: d.eci_position_from_world(d.qpos[7:10]),
    "omega_body_rad_s": lambda d: d.qvel[3:6],
    "pitch_rad": pitch,
    "rw_speed_rad_s": lambda d: d.actuators.rw_speed,
    "cmg_gimbal_angle_rad": lambda d: d.actuators.cmg_gimbal_angle,
    "wrench_force_N": lambda d: d.wrench_buffer[1, :3],
    "wrench_torque_N_m": lambda d: d.wrench_buffer[1, 3:],
    "wrench_force_body2_N": lambda d: d.wrench_buffer[2, :3],
    "atm_density_kg_m3": lambda d: d.env.atm_density,
    "sun_vector_eci": lambda d: d.env.sun_vector_eci,
    "eclipse": lambda d: d.env.eclipse,
    "mag_field_eci_T": lambda d: d.env.mag_field_eci,
}


def errors_of(case):
    """Run a case, and return the largest error of each quantity."""
    inputs = case["inputs"]
    spec = MjoSpec.from_xml_string(inputs["mjcf"])
    model = spec.compile()
    data = model.make_data(orbit=OrbitInit(**inputs["orbit"]))
    data.qpos, data.qvel = inputs["qpos"], inputs["qvel"]
    if lvlh := inputs.get("lvlh"):
        data.qpos[:3] = data.world_position_from_lvlh(lvlh["position_m"])
        data.qvel[:3] = data.world_velocity_from_lvlh(lvlh["position_m"], lvlh["velocity_m_s"])
    devices = data.actuators
    for name, values in inputs.get("actuators", {}).items():
        setattr(devices, name, values)
    if inputs["nstep"]:
        commands = [*devices.rw_torque_cmd, *devices.mtq_dipole_cmd, *devices.thr_force_cmd]
        commands += [*devices.cmg_gimbal_rate_cmd]
        (states,), _ = rollout(model, data, control=commands, nstep=inputs["nstep"])

    def error(name, step, value):
        if step:
            mjo_set_state(model, data, states[step - 1])
        mjo_forward(model, data)
        if name == "quat":
            mujoco.mju_subQuat(turn := np.zeros(3), data.qpos[3:7], np.array(value))
            return np.linalg.norm(turn)
        if name == "libration_period_s":
            return abs(libration_period(states) - value)
        if name == "total_momentum_N_m_s":
            return np.linalg.norm(total_momentum(spec.mjorbit, data) - value)
        return np.linalg.norm(np.subtract(QUANTITIES[name](data), value))

    return {
        name: np.max([error(name, *each) for each in zip(e["steps"], e["values"], strict=True)])
        for name, e in case["expected"].items()
    }


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    for quantity, error in errors_of(CASES[name]).items():
        assert error <= CASES[name]["expected"][quantity]["tolerance"], quantity


@pytest.mark.parametrize("integrator", ["implicitfast", "implicit", "RK4", "discrete"])
@pytest.mark.filterwarnings("ignore:With the .* integrator")
def test_a_body_20_km_away_is_within_a_centimetre_after_an_orbit(integrator):
    """With loads held over each step, as in mjorbit, it is 21 m off."""
    case = json.loads(json.dumps(CASES["relative_20km"]).replace("implicitfast", integrator))
    assert errors_of(case)["lvlh_position_m"] < 0.01
