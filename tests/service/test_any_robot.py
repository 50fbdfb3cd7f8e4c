import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import mujoco
import numpy as np
import pytest

import robot_sim
from robot_sim import LimitWarning, Simulation, Simulator, StatusJoints
from robot_sim.datasets import Recorder
from tests.datasets.reader import Dataset
from tests.support import eventually

WORKSHOP = Path(__file__).with_name("workshop.xml")
ROBOT_SIM = (sys.executable, "-m", "robot_sim")
MOVABLE = ["shoulder", "elbow_motor", "carriage", "wheel", "turret", "dial", "jaws", "swing"]


@pytest.fixture(scope="module")
def started():
    with Simulator(WORKSHOP, ["front", "gripper", "cam_nav_rgb"]) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(started):
    started.reset()
    return started


@pytest.mark.slow
def test_raw_controls_give_the_bits_of_plain_mujoco(sim):
    model = mujoco.MjModel.from_xml_path(str(WORKSHOP))
    data = mujoco.MjData(model)
    for name, value in {"shoulder": 0.1, "thrust": 30, "dial": [0.3, 0.1], "swing": 0.1}.items():
        sim.set_control(name, value)
        first = model.actuator_ctrladr[model.actuator(name).id]
        data.ctrl[first : first + np.size(value)] = value
    sim.step(0.5)
    mujoco.mj_step(model, data, 250)
    mujoco.mj_forward(model, data)
    seen = sim.pull_observation()
    for name, joint in seen.status.joints.items():
        assert np.array_equal(np.ravel(joint.pos), data.joint(name).qpos)
        assert np.array_equal(np.ravel(joint.vel), data.joint(name).qvel)
    assert seen.status["shoulder"].effort == pytest.approx(2)
    assert seen.sensors.get_data("tip") == pytest.approx(data.sensor("tip").data)
    assert seen.sensors.get_data("imu")[2] == pytest.approx(30 / 2)


def test_every_kind_of_actuator_goes_to_a_position_and_holds_it(sim):
    for goal in (0.4, -0.3):
        for name in MOVABLE:
            sim.move_to(name, goal)
        assert sim.wait_command()
        sim.step(1)
        status = sim.pull_status()
        for joint in ("shoulder", "elbow", "rail", "wheel", "turret", "dial"):
            assert status[joint].pos == pytest.approx(goal, abs=0.003), joint
        assert status["left"].pos - status["right"].pos == pytest.approx(goal, abs=0.003)
        assert status["hip"].pos == pytest.approx(
            [np.cos(goal / 2), 0, np.sin(goal / 2), 0], abs=0.003
        )


@pytest.mark.parametrize("name", MOVABLE)
def test_every_kind_holds_a_velocity_brakes_and_moves_by(sim, name):
    def position():
        return sim.pull_status().actuators[name].pos

    sim.move_to("shoulder", 0)
    sim.set_velocity(name, 0.2)
    sim.step(1)
    before = position()
    sim.step(1)
    # A bare velocity servo yields to the weight on it.
    assert position() - before == pytest.approx(0.2, abs=0.5 if name == "wheel" else 0.005)
    sim.set_velocity(name, 0)
    assert sim.wait_command()
    before = position()
    sim.move_by(name, -0.1)
    sim.move_by(name, -0.1)
    assert sim.wait_command()
    assert position() - before == pytest.approx(-0.2, abs=0.005)


def test_a_light_and_heavily_damped_joint_settles_at_a_long_timestep():
    spec = mujoco.MjSpec.from_string("""
        <mujoco><option timestep=".02"/>
          <worldbody><body><joint name="j" damping=".01"/><geom size=".01"/></body></worldbody>
          <actuator><motor name="m" joint="j" gear=".05" ctrlrange="-1 1"/></actuator>
        </mujoco>""")
    with Simulation(spec) as sim:
        sim.move_to("m", 1)
        sim.step(4)
        assert sim.pull_status()["j"].pos == pytest.approx(1, abs=0.002)


def test_limits_clamp_with_a_warning(sim):
    assert sim.pull_joint_limits()["carriage"] == (-0.5, 0.5)
    with pytest.warns(LimitWarning, match="-0.5 to 0.5"):
        sim.move_to("carriage", 3)
    with pytest.warns(LimitWarning, match="clamped to 5"):
        sim.set_velocity("wheel", 9)
    with pytest.warns(LimitWarning, match="ctrlrange"):
        sim.set_control("thrust", -1)
    sim.step(2)
    assert sim.pull_status()["rail"].pos == pytest.approx(0.5, abs=0.002)


def test_a_state_in_mid_move_restores_to_the_same_bits(sim):
    for name in MOVABLE:
        sim.move_to(name, 0.4)
    sim.step(0.13)
    state = pickle.loads(pickle.dumps(sim.get_state()))
    ends = []
    for _ in range(2):
        sim.set_velocity("turret", 0)
        sim.step(0.5)
        ends.append(sim.get_state())
        sim.set_state(state)
    assert ends[0] == ends[1]


@pytest.mark.slow
def test_keyframes_are_starts(sim):
    sim.reset("raised")
    assert sim.pull_status()["shoulder"].pos == -1
    sim.step(1)
    assert sim.pull_status()["rail"].pos == pytest.approx(0.25)
    with Simulator(mujoco.MjSpec.from_file(str(WORKSHOP)), keyframe="raised") as other:
        other.start(headless=True, lockstep=True)
        other.step(1)
        assert other.get_state() == sim.get_state()
        other.reset()
        assert other.pull_status()["elbow"].pos == 0.5


def test_cameras_have_their_own_size_lens_and_kind(sim):
    cameras = sim.pull_camera_data()
    shapes = {name: frame.shape for name, frame in cameras.get_all().items()}
    assert shapes == {"front": (90, 160, 3), "gripper": (48, 64), "cam_nav_rgb": (40, 80, 3)}
    assert cameras.get_camera_data("gripper")[0, 0] == pytest.approx(3, abs=1e-3)
    focal = sim.get_camera_intrinsics("front").K[1, 1]
    assert focal == pytest.approx(45 / np.tan(np.radians(20)))
    blue, _, red = cameras.get_camera_data("front")[44, round(79.5 + focal * 0.2 / 4)]
    assert red > 50 > blue


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda sim: sim.move_to("sholder", 0), KeyError, "Did you mean 'shoulder'"),
        (lambda sim: sim.move_to("thrust", 1), NotImplementedError, "set_control"),
        (lambda sim: sim.move_to("wheel", float("nan")), ValueError, "finite"),
        (lambda sim: sim.set_control("dial", 1), TypeError, "2 numbers"),
        (lambda sim: sim.reset("risen"), KeyError, "raised"),
        (lambda sim: sim.pull_status()["knee"], KeyError, "elbow"),
        (lambda sim: sim.pull_sensor_data().get_data("gps"), KeyError, "imu"),
        (lambda sim: sim.pull_camera_data().get_camera_data("back"), KeyError, "front"),
    ],
)
def test_mistakes_are_named_and_change_nothing(sim, call, error, words):
    before = sim.get_state()
    with pytest.raises(error, match=words):
        call(sim)
    assert sim.get_state() == before


def test_a_status_survives_a_dictionary(sim):
    status = StatusJoints.from_dict(sim.pull_status().to_dict())
    assert status["drone"].pos.tolist() == [0, 2, 0.1, 1, 0, 0, 0]


@pytest.mark.slow
def test_a_model_with_nothing_to_move_runs():
    with Simulator(mujoco.MjSpec()) as sim:
        sim.start(headless=True, lockstep=True)
        assert sim.wait_command()
        assert sim.pull_observation().status.joints == {}


@pytest.mark.slow
def test_a_recording_holds_positions_and_controls_and_replays(sim, tmp_path):
    with Recorder(
        sim, tmp_path / "set", "Wave", cameras=["cam_nav_rgb"], camera_size=(64, 48)
    ) as r:
        r.start()
        sim.move_to("shoulder", -0.5)
        sim.set_control("thrust", 25)
        sim.step(0.5)
        r.keep()
    dataset = Dataset(tmp_path / "set")
    features = dataset.info["features"]
    assert features["observation.images.cam_nav_rgb"]["shape"] == [48, 64, 3]
    assert features["observation.state"]["names"][:2] == ["shoulder", "elbow"]
    assert dataset.column("action")[-1][features["action"]["names"].index("thrust")] == 25
    done = subprocess.run([*ROBOT_SIM, "replay", tmp_path / "set", "--verify"], capture_output=True)
    assert b"1 of 1 episodes replay" in done.stdout, done.stderr


@pytest.mark.slow
def test_it_is_served_and_a_client_that_leaves_takes_its_torque_along(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # where names are kept, apart from other test runs
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    command = [*ROBOT_SIM, "serve", "--name", "shop", "--scene", WORKSHOP, "--keyframe", "raised"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "Serving" in server.stdout.readline()
            with robot_sim.connect("shop") as first, robot_sim.connect("shop") as second:
                assert isinstance(first, Simulator)
                assert "front" in second.pull_camera_data().get_all()
                first.set_control("thrust", 5)
                eventually(lambda: second.pull_status().actuators["thrust"].effort == 5)
                first.stop()
                eventually(lambda: second.pull_status().actuators["thrust"].effort == 0)
        finally:
            server.terminate()


@pytest.mark.slow
def test_run_opens_a_model():
    command = [*ROBOT_SIM, "run", WORKSHOP, "--viewer", "none", "--seconds", "0.2"]
    assert "10 joints, 9 actuators" in subprocess.check_output(command, text=True)


def test_the_simulator_itself_refuses_a_log_faster_than_its_physics(sim):
    with pytest.raises(ValueError, match="at most the physics' rate, 500"):
        sim.connection.call("open_log", 2000)


@pytest.mark.slow
def test_a_recording_of_a_spec_stores_mjcf(tmp_path):
    with Simulator(mujoco.MjSpec.from_file(str(WORKSHOP))) as sim:
        sim.start(headless=True, lockstep=True)
        Recorder(sim, tmp_path, "Wait").close()
    (scene,) = tmp_path.glob("robot_sim/scenes/*.zip")
    with zipfile.ZipFile(scene) as archive:
        assert archive.namelist() == ["model.xml"]
