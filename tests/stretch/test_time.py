import copy
import pickle
import time
from pathlib import Path

import numpy as np
import pytest

from robot_sim import Simulation
from robot_sim.core.state import fields_of, with_fields
from tests.support import eventually


def begin(sim):
    sim.base.translate_by(0.6, 0.2)
    sim.lift.move_to(0.9)
    sim.set_body_pose("cube", (1.5, 0.1, 1.0), (1, 2, 3, 4))
    sim.step(0.4567)


def finish(sim):
    sim.move_by("wrist_pitch", 0.3)
    sim.step(0.0123)
    sim.wait_command()
    seen = sim.pull_observation()
    parts = [each.to_dict() for each in (seen.status, seen.sensors, seen.cameras)]
    return parts, sim.robots["stretch4"].pull_lidar_points(), sim.get_state()


def test_the_same_calls_give_the_same_bits_whatever_is_read_between(sim, another):
    other = another(lockstep=True)
    begin(sim), begin(other)
    other.pull_observation(), other.get_ee_pose(), other.pull_image("overview")
    expected = finish(sim)
    np.testing.assert_equal(finish(other), expected)
    sim.reset()
    begin(sim)
    np.testing.assert_equal(finish(sim), expected)


@pytest.mark.slow
def test_a_state_taken_in_mid_motion_continues_exactly_in_another_simulator(sim):
    begin(sim)
    cameras = {"cameras_to_use": ["cam_gripper_rgb", "cam_gripper_depth"], "camera_size": (96, 60)}
    with Simulation(robots={"stretch4": "stretch4"}, **cameras) as other:
        other.robots["stretch4"].set_base_velocity(0, 1)
        other.step(1)
        other.set_state(pickle.loads(pickle.dumps(sim.get_state())))
        np.testing.assert_equal(finish(other), finish(sim))


def test_in_lockstep_time_stands_still_and_pulls_are_of_the_present(sim):
    frames = []
    for step in range(1, 6):
        sim.lift.move_by(0.1)
        sim.step(0.1)
        time.sleep(0.02)
        pulls = (sim.pull_status(), sim.pull_sensor_data(), sim.pull_camera_data())
        assert [each.time for each in pulls] == pytest.approx([step / 10] * 3)
        frames.append(pulls[2].cam_gripper_rgb.tobytes())
    assert len(set(frames)) == 5
    sim.set_body_pose("stretch4", (-1, 0, 0))
    assert sim.pull_sensor_data().lidar[0] == pytest.approx(1.5, abs=0.01)


@pytest.mark.slow
def test_a_long_step_is_whole(sim):
    sim.step(60)
    assert sim.pull_status().time == pytest.approx(60)


@pytest.mark.slow
def test_pause_holds_time_and_lets_it_be_stepped(another):
    sim = another()
    with pytest.raises(ValueError, match="lockstep"):
        sim.step(0.1)
    eventually(lambda: sim.pull_camera_data().time > 0.2)
    sim.pause()
    held = sim.pull_status().time
    sim.lift.move_to(0.7)
    assert not sim.wait_command(timeout=0.2)
    assert sim.pull_status().time == sim.pull_camera_data().time == held
    sim.step(0.1)
    assert sim.pull_observation().time == pytest.approx(held + 0.1)
    sim.resume()
    assert sim.wait_command()
    assert sim.lift.status.pos == pytest.approx(0.7, abs=0.003)


@pytest.mark.slow
def test_while_time_runs_an_observation_is_of_one_instant_and_no_read_is_stale(another):
    sim = another(real_time_factor=None)
    for _ in range(30):
        sim.pull_camera_data(), sim.pull_sensor_data()
        seen = sim.pull_observation()
        assert seen.time == seen.status.time == seen.sensors.time == seen.cameras.time
    sim.set_body_pose("stretch4", (-1, 0, 0))
    assert sim.pull_sensor_data().lidar[0] == pytest.approx(1.5, abs=0.01)
    time.sleep(1.5)  # long enough for the camera to be switched off
    now = sim.pull_status().time
    assert sim.pull_camera_data().time >= now


@pytest.mark.slow
def test_simulated_time_never_runs_ahead_of_the_factor(another):
    sim = another(cameras=[], real_time_factor=0.5)
    sim.pause()
    began, first = time.monotonic(), sim.pull_status().time
    sim.resume()
    eventually(lambda: sim.pull_status().time > first + 0.5)
    assert sim.pull_status().time - first <= 0.5 * (time.monotonic() - began) + 0.02


@pytest.mark.parametrize(("part", "field"), [("base", "twist"), ("lift", "setpoint")])
def test_a_state_that_has_lost_a_field_of_the_controller_is_refused(sim, part, field):
    begin(sim)
    before = sim.get_state()
    components = copy.deepcopy(fields_of(before)["components"])
    controller = components["stretch4"]
    del (controller | controller["servos"])[part][field]
    with pytest.raises(ValueError, match="its stretch4 is of another kind"):
        sim.set_state(with_fields(before, components=components))
    assert sim.get_state() == before


def test_a_state_of_format_1_still_restores(sim):
    """It was saved in the default room, 0.5 s after `move_to("lift", 0.9)` and a turn by 1 rad."""
    sim.set_state(pickle.loads(Path(__file__).with_name("state_format_1.pickle").read_bytes()))
    assert sim.pull_status().time == pytest.approx(0.5)
    assert sim.wait_command()
    assert (sim.lift.status.pos, sim.base.status.theta) == pytest.approx((0.9, 1), abs=0.003)
