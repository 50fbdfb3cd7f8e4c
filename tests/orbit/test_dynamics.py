import copy
import pickle

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from robot_sim import UnstablePhysicsError
from robot_sim.orbit import OrbitInit, mjo_forward, mjo_get_state, mjo_set_state, mjo_step
from tests.orbit.scenes import (
    ARM,
    BUS,
    GM,
    LOW,
    MOTOR,
    SENSORS,
    VACUUM,
    body_momentum,
    build,
    command,
    everything,
    run,
)

JET = '<thruster body="bus" pos="0 0 0" dir="1 0 0" force_limit="10"/>'


def written(vector):
    return " ".join(map(str, vector))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.filterwarnings("ignore:With the .* integrator")
def test_wheels_gyros_and_an_arm_conserve_momentum(seed):
    rng = np.random.default_rng(seed)
    wheels, gyro = (Rotation.random(rng=rng).as_matrix() for _ in range(2))
    elements = "".join(
        f'<reaction_wheel body="bus" axis="{written(axis)}" inertia=".02" speed_limit="40"/>'
        for axis in wheels
    )
    elements += f"""<cmg body="link" gimbal_axis="{written(gyro[0])}" rotor_momentum="1"
        spin_axis0="{written(gyro[1])}" gimbal_angle_limit="0.3"/>"""

    def drift(timestep, integrator):
        rng = np.random.default_rng(seed)
        option = f'timestep="{timestep}" integrator="{integrator}"'
        model, data = build(ARM, elements, VACUUM, MOTOR, option, orbit=None)
        devices = data.actuators
        data.qvel[3:7], data.ctrl = rng.uniform(-0.1, 0.1, 4), rng.uniform(-0.2, 0.2)
        devices.rw_speed, devices.rw_torque_cmd = rng.uniform(-38, 38, 3), rng.uniform(-1, 1, 3)
        devices.rw_torque_cmd[0], devices.cmg_gimbal_rate_cmd = 1, 0.4

        def momentum():
            mjo_forward(model, data)
            (angle,) = devices.cmg_gimbal_angle
            rotor = np.cos(angle) * gyro[1] + np.sin(angle) * gyro[2]
            bus, link = data.xmat[1:3].reshape(2, 3, 3)
            return body_momentum(data) + bus @ (devices.rw_momentum @ wheels) + link @ rotor

        before = momentum()
        run(data, round(2 / timestep))
        assert devices.cmg_gimbal_angle == 0.3
        assert devices.rw_speed[0] == 40
        return np.linalg.norm(momentum() - before)

    assert drift(0.01, "implicitfast") < 1e-10  # of about 2 N·m·s
    coarse, fine = drift(0.01, "implicit"), drift(0.002, "implicit")
    assert fine < 1e-3
    assert fine < 0.3 * coarse


@pytest.mark.parametrize("seed", range(4))
def test_thrust_gives_the_whole_scene_its_impulse(seed):
    rng = np.random.default_rng(seed)
    direction, thrust = Rotation.random(rng=rng).apply([1, 0, 0]), rng.uniform(1, 9)
    jet = f'<thruster body="bus" pos="0 0 0" dir="{written(direction)}" force_limit="10"/>'
    other = '<body pos="3 0 0"><freejoint/><geom size=".1" mass="30"/></body>'

    def momentum(force):
        _, data = build(BUS + other, jet, VACUUM)
        data.actuators.thr_force_cmd = force
        run(data, 100)
        return [100, 30] @ data.eci_velocity_from_world(data.qvel.reshape(2, 6)[:, :3])

    assert_allclose(momentum(thrust) - momentum(0), thrust * direction, atol=1e-5)


@pytest.mark.parametrize("integrator", ["implicitfast", "implicit"])
@pytest.mark.filterwarnings("ignore:With the .* integrator")
def test_a_spinning_wheel_does_not_pump_up_nutation(integrator):
    wheel = '<reaction_wheel body="bus" axis="0 0 1" inertia=".1"/>'
    _, data = build(BUS, wheel, VACUUM, option=f'timestep="0.02" integrator="{integrator}"')
    data.actuators.rw_speed, data.qvel[3] = 200, 0.01
    run(data, 3000)
    assert [8, 10, 12] @ data.qvel[3:6] ** 2 == pytest.approx(8 * 0.01**2, rel=0.01)


@pytest.mark.parametrize(("integrator", "bound"), [("Euler", 1e-3), ("RK4", 1e-8)])
def test_a_tumbling_body_keeps_its_momentum(integrator, bound):
    model, data = build(settings=VACUUM, option=f'timestep="0.01" integrator="{integrator}"')
    data.qvel[3:6] = 0.1, 0.2, -0.15
    mjo_forward(model, data)
    before = np.linalg.norm(body_momentum(data))
    run(data, 3000)
    mjo_forward(model, data)
    assert np.linalg.norm(body_momentum(data)) == pytest.approx(before, rel=bound)


def test_a_jointed_craft_far_away_follows_its_own_orbit():
    model, data = build(ARM, settings=VACUUM, option='timestep="0.1"')
    data.qpos[:3], data.qvel[:3] = (2e4, 0, 0), (1, -2, 3)
    mjo_forward(model, data)
    start = [*data.eci_position_from_world(data.subtree_com[1])]
    start += [*data.eci_velocity_from_world(data.qvel[:3])]
    run(data, 10_000)
    mjo_forward(model, data)

    def kepler(_, state):
        return [*state[3:], *(-1e9 * GM * state[:3] / np.linalg.norm(state[:3]) ** 3)]

    truth = solve_ivp(kepler, (0, 1000), start, "DOP853", rtol=1e-13, atol=1e-9).y[:3, -1]
    assert_allclose(data.eci_position_from_world(data.subtree_com[1]), truth, rtol=0, atol=1e-3)


def test_a_lone_body_stays_at_the_origin_and_its_accelerometer_feels_thrust():
    model, data = build(BUS, JET, more=SENSORS)
    data.actuators.thr_force_cmd = 5
    mjo_forward(model, data)
    assert_allclose(data.sensors.measure("acceleration"), [0, -0.05, 0], atol=1e-15)
    run(data, 10)
    assert_allclose(data.sensors.measure("acceleration"), [0, -0.05, 0], atol=1e-9)
    assert_allclose(data.qpos[:3], 0, atol=1e-15)


def test_an_accelerometer_feels_no_tide_in_free_fall():
    model, data = build(more=SENSORS, settings=VACUUM)
    data.qpos[:3] = 1e4, 0, 0
    for update in (mjo_forward, mjo_step):
        update(model, data)
        assert np.linalg.norm(data.qacc[:3]) > 0.01
        assert_allclose(data.sensors.measure("acceleration"), 0, atol=1e-15)


def test_without_an_orbit_only_the_devices_act():
    _, data = build(BUS, JET, more=SENSORS, orbit=None)
    data.actuators.thr_force_cmd = 5
    run(data, 100)
    assert_allclose(data.qpos[:3], [0.5 * 0.05, 0, 0], atol=1e-14)
    assert_allclose(data.sensors.measure("acceleration"), [0, -0.05, 0], atol=1e-14)
    assert_array_equal([*data.orbit.R_eci, *data.orbit.V_eci, *data.env.mag_field_eci], 0)
    assert_array_equal(data.frame.C_LI, np.eye(3))
    assert data.orbit.t == pytest.approx(1)


@pytest.mark.parametrize("integrator", ["implicitfast", "RK4"])
def test_the_users_forces_act_and_survive(integrator):
    model, data = build(BUS, JET, VACUUM, option=f'timestep="0.01" integrator="{integrator}"')
    data.xfrc_applied[1, 2], data.qfrc_applied[1], data.actuators.thr_force_cmd = 3, 2, 5
    mjo_forward(model, data)
    run(data, 100)
    assert_allclose(data.qvel[:3], [0, 0.02, 0.03], atol=1e-7)
    assert_array_equal(data.xfrc_applied[1], [0, 0, 3, 0, 0, 0])
    assert_array_equal(data.qfrc_applied, [0, 2, 0, 0, 0, 0])


def test_a_force_sensor_feels_what_thrust_pulls_along():
    sensor = '<sensor><force name="pull" site="root"/></sensor>'
    _, data = build(ARM, JET, VACUUM, sensor)
    data.actuators.thr_force_cmd = 10
    run(data, 1)
    assert_allclose(data.sensordata, [10 * 10 / 110, 0, 0], atol=1e-4)


def test_drag_on_a_link_goes_by_the_speed_of_its_plate():
    plate = '<surface body="link" cop=".3 0 0" normal="0 1 0" area="2" use_srp="no"/>'
    plate += '<central_body omega="0 0 0" atmosphere_rho0="1" atmosphere_scale_height="1e15"/>'
    model, data = build(ARM, plate, VACUUM.replace('drag="0"', 'drag="1"'))
    data.orbit.V_eci, data.qvel[5:7] = 0, (2, 3)
    mjo_forward(model, data)
    speed = 2 * (0.5 + 0.8) + 3 * 0.8
    assert data.wrench_buffer[2, 5] == pytest.approx(-0.3 * 0.5 * 2.2 * 2 * speed**2)


def test_thrust_acts_at_a_place_measured_from_the_bodys_origin():
    jet = '<thruster body="link" pos="0.2 0 0" dir="0 3 0" force_limit="10"/>'
    model, data = build(ARM, jet, VACUUM, orbit=None)
    data.actuators.thr_force_cmd = 99
    mjo_forward(model, data)
    assert_allclose(data.wrench_buffer[2], [0, 10, 0, 0, 0, -3], atol=1e-12)
    assert data.actuators.thr_force_cmd == 99


def test_use_magnetic_gates_magnetorquers():
    coil = '<magnetorquer body="bus" axis="1 0 0" dipole_limit="5"/>' + JET
    model, data = build(BUS, coil, VACUUM, orbit=LOW)
    data.actuators.mtq_dipole_cmd = 5
    mjo_forward(model, data)
    assert_array_equal(data.wrench_buffer, 0)


def test_craft_that_push_each_other_share_thrust_without_creeping():
    bodies = """<body name="bus"><freejoint/><geom size=".5" mass="100"/></body>
        <body name="load" pos="1 0 0"><freejoint/><geom size=".5" mass="100"/></body>"""
    _, data = build(bodies, JET, VACUUM)
    data.actuators.thr_force_cmd = 10
    run(data, 300)
    assert data.contact_force(0)[0] == pytest.approx(5, rel=1e-3)
    assert data.qpos[0] + data.qpos[7] == pytest.approx(1, abs=1e-4)
    with pytest.raises(ValueError, match="no contact 1"):
        data.contact_force(1)


def test_orbit_dt_refines_the_chief_and_never_coarsens_it():
    def miss(setting):
        speed = np.sqrt(GM / 7000)
        orbit = OrbitInit([7000, 0, 0], [0, speed, 0])
        _, data = build(settings=f"{VACUUM} {setting}", option='timestep="20"', orbit=orbit)
        run(data, 50)
        angle = 1000 * speed / 7000
        return np.linalg.norm(data.orbit.R_eci - 7000 * np.array([np.cos(angle), np.sin(angle), 0]))

    assert miss('orbit_dt="2"') < 1e-3 * miss("")
    assert miss('orbit_dt="100"') == miss("") < 1e-4


def test_the_clock_does_not_drift_decades_after_j2000():
    _, data = build(option='timestep="0.001"')
    run(data, 5000)
    assert data.orbit.t - LOW.t == pytest.approx(5, abs=3e-7)


def test_a_change_of_timestep_reaches_the_chief():
    model, data = build()
    model.opt.timestep = 0.5
    run(data, 2)
    assert np.linalg.norm(data.orbit.R_eci - LOW.R_eci) == pytest.approx(7.66, abs=0.01)


def test_reset_restores_the_stored_orbit_and_zeroes_the_devices():
    model, data = everything()
    start = mjo_get_state(model, data)
    command(data, [1, 0.1, 2, 3, 0.2])
    run(data, 10)
    data.reset()
    assert_array_equal(mjo_get_state(model, data), start)
    assert data.actuators.thr_force_cmd == 0
    data.reset(OrbitInit([8000, 0, 0], [0, 7, 0]))
    run(data, 10)
    data.reset()
    assert_array_equal(data.orbit.R_eci, [8000, 0, 0])


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda data: pickle.loads(pickle.dumps(data))])
def test_a_copy_carries_on_with_the_same_bits(twin_of):
    _, data = everything(seed=3)
    command(data, [1, 0.1, 2, 3, 0.2])
    run(data, 10)
    data.sensors.measure("field")
    ends = []
    for each in (data, twin_of(data)):
        run(each, 10)
        ends.append([*mjo_get_state(each.model, each), *each.sensors.measure("field")])
    assert ends[0] == ends[1]


def test_an_orbit_that_hits_the_planet_is_named():
    _, data = build(orbit=OrbitInit([6380, 0, 0], [-1, 0, 0]))
    with pytest.raises(UnstablePhysicsError, match="inside the planet"):
        run(data, 1000)
    assert data.time == pytest.approx(1.85, abs=0.02)


def test_bad_orbits_and_commands_are_named_and_change_nothing():
    model, data = everything()
    start = mjo_get_state(model, data)
    with pytest.raises(ValueError, match=r"inside the planet.*400 km"):
        model.make_data(orbit=OrbitInit([400, 0, 0], [0, 7, 0]))
    with pytest.raises(ValueError, match="inside the planet"):
        data.reset(OrbitInit([400, 0, 0], [0, 7, 0]))
    with pytest.raises(ValueError, match="orbit is not finite"):
        mjo_set_state(model, data, start * np.nan)
    data.actuators.thr_force_cmd = np.nan
    with pytest.raises(ValueError, match="thruster 'jet' is not finite"):
        mjo_step(model, data)
    assert_array_equal(mjo_get_state(model, data), start)
    data.actuators.thr_force_cmd, data.orbit.V_eci[0] = 0, np.inf
    with pytest.raises(ValueError, match="orbit is not finite"):
        mjo_forward(model, data)


def test_divergence_raises_and_a_state_mends_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log
    model, data = everything()
    start = mjo_get_state(model, data)
    data.qvel[0] = 1e30
    with pytest.raises(UnstablePhysicsError, match="QVEL"):
        mjo_step(model, data)
    mjo_set_state(model, data, start)
    run(data, 3)
    assert np.abs(data.qvel).max() < 1e-3


@pytest.mark.parametrize("integrator", ["implicitfast", "RK4"])
def test_a_fatal_error_of_mujoco_is_an_exception(integrator):
    model, data = everything(option=f'integrator="{integrator}"')
    data.xfrc_applied[1, 0], data.actuators.thr_force_cmd = 1, 5
    model.actuator_trntype[0] = 99
    with pytest.raises(UnstablePhysicsError, match="transmission"):
        mjo_step(model, data)
    assert_array_equal(data.xfrc_applied[1], [1, 0, 0, 0, 0, 0])
    model.actuator_trntype[0] = mujoco.mjtTrn.mjTRN_JOINT
    run(data, 2)
    assert data.time == 2 * model.opt.timestep


def test_assignments_that_would_be_lost_are_refused():
    model, data = everything()
    with pytest.raises(AttributeError, match="Did you mean 'rw_torque_cmd'"):
        data.actuators.rw_torque = 1
    with pytest.raises(ValueError, match=r"shape \(1,\)"):
        data.actuators.rw_speed = [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        data.actuators.rw_momentum[0] = 1
    with pytest.raises(AttributeError, match="cannot be assigned"):
        data.orbit = LOW
    with pytest.raises(ValueError, match="another model"):
        mjo_step(build()[0], data)
    with pytest.raises(TypeError, match="make_data"):
        mjo_step(model, data.mj_data)
