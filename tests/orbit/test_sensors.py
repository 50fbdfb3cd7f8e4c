import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from robot_sim.orbit import mjo_forward, mjo_step
from tests.orbit.scenes import LOW, axis_sensor, build

SENSORS = f"""<sensor>
  {axis_sensor("orbit_sun_a", 'noise="0.01"')}
  {axis_sensor("orbit_horizon_a", 'user="0.1"')}
  {axis_sensor("orbit_star_a", 'user="0 3 4 0.02 0.03 0"')}
  <magnetometer name="field" site="imu"/>
  <magnetometer name="clipped" site="imu" noise="1" cutoff="1e-6"/>
  <gyro name="gyro" site="imu" noise="0.1" user="0.5"/>
  <framequat name="attitude" objtype="site" objname="imu" noise="0.02" user="0.1"/>
  <touch name="touch" site="imu" noise="1" user="9"/>
</sensor>"""


@pytest.fixture(scope="module")
def model():
    return build(more=SENSORS)[0]


@pytest.mark.parametrize("update", [mjo_forward, mjo_step])
def test_directions_are_in_the_sites_axes(model, update):
    data, attitude = model.make_data(orbit=LOW), Rotation.from_rotvec([0.3, -1, 2])
    data.qpos[3:], data.qvel[3:] = attitude.as_quat(scalar_first=True), 1
    env, site = copy.copy(data.env), attitude * Rotation.from_euler("z", 90, degrees=True)
    update(model, data)
    readings = data.sensors.measure_all(noisy=False)
    assert_allclose(site.apply(readings["orbit_sun_a"]), env.sun_vector_eci)
    assert_allclose(site.apply(readings["orbit_horizon_a"]), -LOW.R_eci / np.linalg.norm(LOW.R_eci))
    assert_allclose(site.apply(readings["orbit_star_a"]), [0, 0.6, 0.8], atol=1e-15)
    assert_allclose(site.apply(readings["field"]), env.mag_field_eci)
    assert np.abs(readings["clipped"]).max() == 1e-6
    assert_array_equal(np.concatenate(list(readings.values())), data.sensordata)


@pytest.mark.parametrize("integrator", ["implicitfast", "RK4"])
def test_an_accelerometers_cutoff_applies_to_what_it_feels_while_another_craft_thrusts(integrator):
    bodies = """<body name="tug" pos="9 0 0"><freejoint/><geom size=".5" mass="100"/></body>
      <body><freejoint/><geom type="box" size=".5 .3 .2" mass="100"/>
        <site name="imu" pos=".3 .2 .1" euler="10 20 30"/></body>"""
    jet = '<thruster body="tug" pos="0 0 0" dir="1 1 1" force_limit="1000"/>'
    cutoffs = {"plain": 0, "ample": 1, "tight": 0.05}
    sensors = "".join(
        f'<accelerometer name="{k}" site="imu" cutoff="{c}"/>' for k, c in cutoffs.items()
    )
    option = f'timestep="0.05" integrator="{integrator}"'
    model, data = build(bodies, jet, more=f"<sensor>{sensors}</sensor>", option=option)
    data.actuators.thr_force_cmd, data.qvel[9:] = 1000, (0.5, -0.6, 0.7)
    for update in (mjo_forward, mjo_step, mjo_step):
        update(model, data)
        plain, ample, tight = data.sensordata.reshape(3, 3)
        assert 0.05 < np.abs(plain).max() < 1  # The chief accelerates at 5 m/s².
        assert_allclose(ample, plain, atol=1e-12)
        assert_allclose(tight, plain.clip(-0.05, 0.05), atol=1e-12)


def test_white_noise_is_about_the_bias(model):
    sensors = model.make_data(orbit=LOW, rng_seed=1).sensors
    draws = [sensors.measure_all() for _ in range(600)]
    gyro, sun, attitude, touch, clipped = (
        np.array([each[name] for each in draws])
        for name in ("gyro", "orbit_sun_a", "attitude", "touch", "clipped")
    )
    assert_allclose(gyro.mean(axis=0), sensors.bias("gyro"), atol=0.015)
    assert_allclose(gyro.std(axis=0), 0.1, rtol=0.1)
    assert_allclose(np.linalg.norm(sun, axis=1), 1)
    assert sun.var(axis=0).sum() == pytest.approx(2 * 0.01**2, rel=0.15)
    truth = Rotation.from_quat(sensors.measure("attitude", noisy=False), scalar_first=True)
    errors = (Rotation.from_quat(attitude, scalar_first=True) * truth.inv()).as_rotvec()
    assert_allclose(errors.mean(axis=0), sensors.bias("attitude"), atol=0.003)
    assert_allclose(errors.std(axis=0), 0.02, rtol=0.1)
    assert touch.min() == 0
    assert (touch == 0).mean() == pytest.approx(0.5, abs=0.07)
    assert np.abs(clipped).max() == 1e-6


def test_biases_have_their_sigmas_and_turn_an_axis(model):
    runs = [model.make_data(orbit=LOW, rng_seed=seed).sensors for seed in range(150)]
    assert_allclose(np.std([each.bias("gyro") for each in runs], axis=0), 0.5, rtol=0.2)
    stars = [each.biases["orbit_star_a"] for each in runs]
    assert_allclose(np.std(stars, axis=0), [0.02, 0.03, 0], rtol=0.2)
    sensors, name = runs[0], "orbit_horizon_a"
    turned = Rotation.from_rotvec(sensors.bias(name)).apply(sensors.measure(name, noisy=False))
    assert_allclose(sensors.measure(name), turned)


def test_streams(model):
    first, second, other = (model.make_data(orbit=LOW, rng_seed=s) for s in (None, None, 5))
    own = [each.sensors.measure("gyro", rng=np.random.default_rng(7)) for each in (first, first)]
    assert_array_equal(*own)
    assert_array_equal(reading := first.sensors.measure("gyro"), second.sensors.measure("gyro"))
    assert (reading != other.sensors.measure("gyro")).all()
    first.reset()
    assert_array_equal(first.sensors.measure("gyro"), second.sensors.measure("gyro"))


def test_descriptors(model):
    star, gyro = model.sensor("orbit_star_a"), model.sensors.descriptors[5]
    assert (star.adr, star.dim, star.orbit_kind) == (6, 3, "star")
    assert (gyro.name, gyro.noise, gyro.cutoff, gyro.orbit_kind) == ("gyro", 0.1, 0, None)
    for look_up in (model.sensor, model.make_data().sensors.measure):
        with pytest.raises(RuntimeError, match="Did you mean 'gyro'"):
            look_up("giro")


@pytest.mark.parametrize(
    ("sensor", "message"),
    [
        ('<gyro site="imu"/>', "unnamed"),
        (axis_sensor("orbit_moon_a"), "unknown prefix"),
        (axis_sensor("orbit_star_a"), "direction of its star"),
        (axis_sensor("orbit_sun_a").replace('"pos"', '"acc"'), "must be written as"),
        ('<gyro name="orbit_sun_a" site="imu"/>', "must be written as"),
        ('<magnetometer name="m" site="imu" delay="0.1" nsample="11"/>', "delay"),
    ],
)
def test_bad_sensors(sensor, message):
    with pytest.raises(ValueError, match=message):
        build(more=f"<sensor>{sensor}</sensor>")
