import dataclasses
import datetime
import socket
import sys

import numpy as np
import pytest
from astropy import coordinates, units
from astropy.time import Time
from astropy.utils import iers
from numpy.testing import assert_allclose

from robot_sim.orbit import OrbitInit, frames
from tests.orbit.scenes import VACUUM, build, run
from tests.support import python

R, V = [7000.0, 100.0, -200.0], [0.1, 7.0, 2.0]


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    def refuse(*arguments, **_):
        pytest.fail(f"reached for the network: {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


def test_lvlh_round_trips_on_any_orbit():
    rng, (_, data) = np.random.default_rng(0), build()
    for trial in range(200):
        data.orbit.R_eci = up = rng.normal(size=3) * 1e4
        data.orbit.V_eci = (0 * up, 1e-4 * up, rng.normal(size=3))[min(trial % 10, 2)]
        position, velocity = rng.normal(size=(2, 5, 3)) * 100
        world = data.world_position_from_lvlh(position)
        world_velocity = data.world_velocity_from_lvlh(position, velocity)
        assert_allclose(data.lvlh_position_from_world(world), position, atol=1e-9)
        assert_allclose(data.lvlh_velocity_from_world(world, world_velocity), velocity, atol=1e-9)
        assert np.linalg.det(data.frame.C_LI) == pytest.approx(1)
        assert_allclose(data.frame.C_LI @ up, [np.linalg.norm(up), 0, 0], atol=1e-8)


def test_lvlh_rates_are_derivatives():
    _, data = build(settings=VACUUM, orbit=OrbitInit(R, [2, 8, 1]))
    data.qpos[:3], data.qvel[:3] = (100, 200, 300), (1, 2, 3)
    samples = []
    for _ in range(3):
        position = data.lvlh_position_from_world(data.qpos[:3])
        velocity = data.lvlh_velocity_from_world(data.qpos[:3], data.qvel[:3])
        samples.append([position, data.frame.omega_lvlh, velocity, data.frame.omega_dot_lvlh])
        run(data, 1)
    first, middle, last = np.array(samples)
    assert_allclose((last[:2] - first[:2]) / 0.02, middle[2:], rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("frame", ["ITRS", "TEME"])
def test_astropy_converts_back_to_what_was_given(frame):
    rng = np.random.default_rng(1)
    times = Time(rng.uniform(48000, 60500, 6), format="mjd", scale="utc")
    given = rng.normal(size=(6, 2, 3)) * [[6000], [5]]
    orbits = [OrbitInit(*each, frame=frame, epoch=t) for each, t in zip(given, times, strict=True)]
    position, velocity = np.transpose([(each.R_eci, each.V_eci) for each in orbits], (1, 2, 0))
    with iers.conf.set_temp("auto_download", False), iers.conf.set_temp("auto_max_age", None):
        moving = coordinates.CartesianDifferential(velocity * units.km / units.s)
        point = coordinates.CartesianRepresentation(position * units.km, differentials=moving)
        target = getattr(coordinates, frame)(obstime=times)
        back = coordinates.GCRS(point, obstime=times).transform_to(target)
    assert_allclose(back.cartesian.xyz.value.T, given[:, 0], rtol=0, atol=1e-4)
    assert_allclose(back.velocity.d_xyz.value.T, given[:, 1], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "epoch",
    [
        "2000-01-01T11:58:55.816",
        "2000-01-01 11:58:55.816",
        "2000-01-01T11:58:55.816Z",
        "2000-01-01T13:58:55.816+02:00",
        datetime.datetime(2000, 1, 1, 11, 58, 55, 816000),
        datetime.datetime.fromisoformat("2000-01-01T06:58:55.816-05:00"),
        Time("2000-01-01T12:00:00", scale="tt"),
    ],
    ids=str,
)
def test_an_epoch_replaces_t(epoch):
    assert OrbitInit(R, V, t=5, epoch=epoch).t == pytest.approx(0, abs=1e-6)


def test_leap_seconds_count():
    before, after = (OrbitInit(R, V, epoch=e).t for e in ("2016-12-31T23:59:59", "2017-01-01"))
    assert after - before == pytest.approx(2, abs=1e-6)


def test_inertial_frames_are_not_rotated_and_no_orbit_is_rotated_twice():
    for frame in frames.SUPPORTED_FRAMES[:6]:
        assert OrbitInit(R, V, frame=frame.lower()).R_eci.tolist() == R
    fixed = OrbitInit(R, V, frame="ECEF", epoch="2020-01-01")
    assert dataclasses.replace(fixed) == fixed != OrbitInit(R, V, epoch="2020-01-01")


@pytest.mark.filterwarnings("ignore:ERFA")
def test_a_date_beyond_the_tables_warns_and_downloads_nothing():
    with pytest.warns(UserWarning, match="not in the installed tables"):
        orbit = OrbitInit(R, V, frame="ITRF", epoch="2090-01-01")
    assert np.linalg.norm(orbit.R_eci) == pytest.approx(np.linalg.norm(R))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"frame": "ITRG"}, "Did you mean 'ITR"),
        ({"frame": "teme"}, "needs an epoch"),
        ({"epoch": "last week"}, "ISO date"),
        ({"epoch": 2020.5}, "epoch must be"),
        ({"R_eci": [1, 2]}, "R_eci must be 3 numbers"),
        ({"V_eci": [0, np.nan, 0]}, "orbit is not finite"),
        ({"t": np.inf}, "t must be finite"),
    ],
)
def test_bad_orbits(arguments, message):
    with pytest.raises(ValueError, match=message):
        OrbitInit(**{"R_eci": R, "V_eci": V, **arguments})


def test_without_astropy_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "astropy", None)
    with pytest.raises(ModuleNotFoundError, match="'frames' extra"):
        OrbitInit(R, V, epoch="2020-01-01")


@pytest.mark.slow
def test_importing_loads_nothing_heavy():
    code = """
        import sys, robot_sim.orbit, robot_sim.planning
        robot_sim.orbit.OrbitInit([7000, 0, 0], [0, 7, 0])
        print(sorted({"astropy", "numba", "scipy.interpolate"} & set(sys.modules)))
    """
    with python(code) as script:
        assert script.stdout.read() == "[]\n"
