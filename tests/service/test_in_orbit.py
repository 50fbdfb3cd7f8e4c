"""A model with an <mjorbit> block, through the service."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import robot_sim.runtime as rt
from robot_sim import LimitWarning, Simulator, StretchMujocoSimulator
from robot_sim.orbit import MjoSpec, mjo_step
from tests.orbit.scenes import JOINTED, VACUUM, document, invariants

SATELLITE = Path(__file__).parents[2] / "examples" / "satellite.xml"


@pytest.fixture(scope="module")
def started():
    with Simulator(SATELLITE) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(started):
    started.reset()
    return started


@pytest.mark.slow
def test_it_flies_as_mjo_step_does(sim):
    model = MjoSpec.from_xml_path(SATELLITE).compile()
    data = model.make_data()
    data.actuators.rw_torque_cmd[0], data.actuators.thr_force_cmd[0] = 0.1, 5
    sim.set_control("yaw", 0.1)
    sim.set_control("thruster/main", 5)
    sim.step(2)
    for _ in range(200):
        mjo_step(model, data)
    orbit = sim.pull_orbit()
    assert orbit["V_eci"] == pytest.approx(data.orbit.V_eci, abs=1e-12)
    assert sim.pull_status()["bus"].pos == pytest.approx(data.qpos, abs=1e-9)
    assert orbit["rw_speed"]["yaw"] == pytest.approx(0.1 * 2 / 0.02, rel=0.01)


def test_sensors_feel_thrust_and_loads_and_have_their_noise(sim):
    sim.set_control("main", 5)
    sim.add_load(rt.VectorForce(name="tug", action_site="middle", fz=10))
    readings = []
    for _ in range(50):
        sim.step(0.01)
        readings.append(sim.pull_sensor_data())
    sim.remove_load("tug")
    assert readings[-1].get_data("accelerometer") == pytest.approx([0.1, 0, 0.2], abs=1e-4)
    assert np.std([each.get_data("gyro") for each in readings]) == pytest.approx(1e-4, rel=0.25)


def test_a_state_holds_the_orbit_and_its_devices(sim):
    sim.set_control("yaw", 0.2)
    sim.step(0.5)
    state = sim.get_state()
    sim.step(0.5)
    end, gyro = sim.get_state(), sim.pull_sensor_data().get_data("gyro")
    sim.reset()
    sim.set_state(state)
    sim.step(0.5)
    assert sim.get_state() == end
    assert np.array_equal(sim.pull_sensor_data().get_data("gyro"), gyro)


@pytest.mark.slow
def test_mistakes_are_named(sim, tmp_path):
    with pytest.raises(KeyError, match="Did you mean 'main'"):
        sim.set_control("mian", 1)
    with pytest.raises(ValueError, match="set_control"):
        sim.move_to("yaw", 1)
    (tmp_path / "bad.xml").write_text(SATELLITE.read_text().replace("<thruster", "<truster"))
    with pytest.raises(ValueError, match=r"bad\.xml.*Did you mean 'thruster'"):
        Simulator(tmp_path / "bad.xml").start(headless=True)


def test_telemetry_has_what_the_sensors_feel(sim, tmp_path):
    with pytest.warns(LimitWarning, match="0 to 10"):
        sim.set_control("main", 1000)
    (signals := rt.SignalManager(tmp_path / "burn.parquet")).request("Sensors", "accelerometer")
    with sim.record(signals):
        sim.step(0.1)
    felt = pq.read_table(tmp_path / "burn.parquet").column(1).to_pylist()
    assert felt == pytest.approx([10 / 50] * 10, abs=1e-4)


@pytest.mark.slow
def test_a_stretch_client_floats_beside_a_satellite_that_is_given_as_a_spec():
    spec = MjoSpec.from_xml_path(SATELLITE).to_mj_spec()
    with StretchMujocoSimulator(spec, start_translation=(0, 5, 0)) as sim:
        sim.start(headless=True, lockstep=True)
        sim.set_control("yaw", 0.1)
        sim.step(1)
        orbit, (place, _) = sim.pull_orbit(), sim.get_body_pose("stretch4")
    assert orbit["R_eci"][1] == pytest.approx(7.6126, rel=1e-5)
    assert orbit["rw_speed"]["yaw"] == pytest.approx(0.1 / 0.02)
    assert place == pytest.approx([0, 5, 0], abs=0.01)


@pytest.mark.slow
def test_a_served_craft_that_tumbles_keeps_its_momentum(tmp_path):
    spin = '<keyframe><key name="spin" qvel="0 0 0 2 1.3 .7 0 0 0 0 0 0"/></keyframe>'
    (path := tmp_path / "craft.xml").write_text(document(JOINTED, settings=VACUUM, more=spin))
    model = MjoSpec.from_xml_path(path).compile().mj_model
    before = invariants(model, model.key_qpos[0], model.key_qvel[0])
    with Simulator(path, keyframe="spin") as sim:
        sim.start(headless=True, lockstep=True)
        sim.step(30)
        joints = [sim.pull_status()[model.joint(each).name] for each in range(model.njnt)]
    after = invariants(model, *(np.hstack([getattr(j, x) for j in joints]) for x in ("pos", "vel")))
    # The tide twists a jointed craft a little.
    assert np.linalg.norm(after[0] - before[0]) < 1e-5 * np.linalg.norm(before[0])
    assert after[1] == pytest.approx(before[1], rel=1e-2)
