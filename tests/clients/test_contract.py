"""What holds for both clients and for the simulation in the caller's own process."""

import itertools
import json
import math
import pickle

import numpy as np
import pytest

from robot_sim import (
    LimitWarning,
    RobotSimError,
    RobotSpec,
    Simulation,
    Simulator,
    StretchMujocoSimulator,
)
from tests.clients.scenes import BALL, KITCHEN

OPTIONS = {
    "cameras_to_use": ["cam_gripper_rgb", "ceiling"],
    "camera_size": (48, 32),
    "camera_hz": {"ceiling": 10},
    "sensor_hz": {"imu": 200, "angle": 50},
}
HELPER = {"helper": RobotSpec("stretch4")}
CLIENTS = {
    "Stretch": lambda: StretchMujocoSimulator(KITCHEN, **OPTIONS),
    "Simulator": lambda: Simulator(KITCHEN, robots=HELPER, **OPTIONS),
    "Simulation": lambda: Simulation(KITCHEN, robots=HELPER, **OPTIONS),
}


@pytest.fixture(scope="module", params=CLIENTS)
def started(request):
    with CLIENTS[request.param]() as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(started):
    started.reset()
    return started


class Tensor:
    """As much of a tensor as a caller can rely on."""

    def __init__(self, value):
        self.tolist = lambda: value


@pytest.mark.slow
def test_the_only_robot_takes_the_clients_own_calls_and_its_own(sim):
    (robot,) = sim.robots.values()
    sim.move_to("lift", 0.8)
    robot.base.translate_by(0.2)
    sim.end_of_arm.wrist_yaw.move_by(0.3)
    assert sim.wait_command()  # though the scene's fan goes on turning
    status = robot.pull_status()
    assert status == sim.pull_status()
    reached = status.lift.pos, status.base.x, status["wrist_yaw"].pos
    assert reached == pytest.approx((0.8, 0.2, 0.3), abs=0.003)
    assert sim.pull_status()["spin"].vel > 1
    assert sim.get_body_pose(robot.robot_name)[0][0] == pytest.approx(0.2, abs=0.003)
    with pytest.raises(KeyError, match="No robot 'nobody'"):
        sim.robots["nobody"]


def test_the_scenes_joints_sensors_sites_and_actuators_are_in_reach(sim):
    sim.set_control("opener", 0.5)
    assert sim.wait_command()
    angle = sim.pull_status()["hinge"].pos
    assert angle == pytest.approx(0.5, abs=0.01)
    assert sim.pull_sensor_data().get_data("angle") == pytest.approx([angle])
    sim.set_joint_position("hinge", -1.0)
    position, quat = sim.get_site_pose("handle")
    assert position == pytest.approx((-2 + 0.7 * math.sin(1), 0.7 * math.cos(1), 1))
    assert quat == pytest.approx((math.cos(0.5), 0, 0, -math.sin(0.5)))
    sim.step(1)
    assert sim.pull_status()["hinge"].pos == pytest.approx(-1, abs=1e-6)
    with pytest.raises(ValueError, match=r"from -1\.57"):
        sim.set_joint_position("hinge", 2)


def test_contacts_bear_the_weight_that_rests_on_them(sim):
    sim.step(0.5)
    (contact,) = (each for each in sim.pull_contacts() if "crate" in each[:2])
    assert contact[:2] == ("world", "crate")
    assert contact.forces.sum(axis=0) == pytest.approx((0, 0, 2 * 9.81), abs=0.01)
    assert np.abs(contact.points - (1, -2, 0)) == pytest.approx(
        np.tile((0.1, 0.1, 0), (4, 1)), abs=1e-3
    )


def test_several_joints_start_together_or_not_at_all(sim):
    before = sim.get_state()
    for wrong in ({"lift": 0.9, "elbow": 1}, {"lift": 0.9, "arm": math.nan}):
        with pytest.raises(RobotSimError):
            sim.move_to(wrong)
    assert sim.get_state() == before
    sim.move_to({"lift": 0.7, "arm": 0.2, "opener": 0.3})
    sim.move_by({"arm": 0.1})
    assert sim.wait_command()
    status = sim.pull_status()
    assert [status[n].pos for n in ("lift", "arm", "hinge")] == pytest.approx(
        [0.7, 0.3, 0.3], abs=0.01
    )


def test_a_trajectory_passes_each_point_on_time_and_overshoots_none(sim):
    times, way = [1.0, 2.0, 3.5], {"lift": [0.75, 0.85, 0.6], "gripper": [0.4, 0.4, 0.8]}
    sim.follow_trajectory(times, way)
    with sim.subscribe("status") as statuses:
        seen = list(itertools.islice(statuses, 400))
    for name, positions in way.items():
        passed = np.interp(times, [s.time for s in seen], [s[name].pos for s in seen])
        assert passed == pytest.approx(positions, abs=0.008)
    assert max(each.lift.pos for each in seen) < 0.852
    assert seen[-1].move_outcomes["lift"] == "arrived"
    for soon, positions, words in (([0.1], [1.0], "more time"), ([9], [2.0], "from 0 to 1.2")):
        with pytest.raises(ValueError, match=words):
            sim.follow_trajectory(soon, {"arm": [0.1], "lift": positions})
    assert not sim.pull_status().actuators_in_motion


def test_a_policy_acts_and_observes_in_a_datasets_terms(sim):
    names, units, low, high = sim.action_space
    assert (names[3], units[3], low[3], high[3]) == ("lift", "m", 0, pytest.approx(1.2))
    action = np.array([0.1, 0, 0, 0.7, 0.2, 0.1, 0.2, 0.3, 50], np.float32)
    sim.act(action)
    sim.step(3)
    seen = sim.observe()
    assert seen.keys() == {
        f"observation.{n}" for n in ("state", "images.gripper", "images.ceiling")
    }
    assert seen["observation.state"] == pytest.approx(action, rel=0.02, abs=0.003)
    assert np.array_equal(seen["observation.images.gripper"], sim.pull_image("cam_gripper_rgb"))
    with pytest.raises(ValueError, match="9 numbers"):
        sim.act([0.0])


@pytest.mark.parametrize(
    ("name", "rate"), [("imu", 200), ("lidar", 10), ("angle", 50), ("ceiling", 10), ("gripper", 30)]
)
def test_a_subscriber_gets_each_measurement_once_at_its_own_rate(sim, name, rate):
    with sim.subscribe(name) as measurements:
        sim.step(0.25)  # it may fall behind, and then asking moves time on
        times = [next(measurements).time for _ in range(rate // 2)]
    assert times == pytest.approx(np.arange(1, rate // 2 + 1) / rate, abs=0.51 / 300)
    assert sim.pull_status().time == pytest.approx(0.5)
    assert list(measurements) == []


def test_a_subscription_has_what_a_pull_at_that_instant_has(sim):
    sim.set_base_velocity(0.1, 0.5)
    with sim.subscribe("imu") as imu, sim.subscribe("ceiling") as camera:
        sim.step(0.3)
        now = sim.pull_observation()
        sim.step(0.3)
        reading, frames = (next(m for m in each if m.time > 0.299) for each in (imu, camera))
    assert np.array_equal(reading.base_gyro, now.sensors.base_gyro)
    assert np.array_equal(*(each.get_camera_data("ceiling") for each in (frames, now.cameras)))


@pytest.mark.slow
def test_a_body_is_added_and_removed_while_motions_go_on(sim):
    def run(with_ball):
        sim.reset()
        sim.move_to("lift", 1.0)
        sim.base.translate_by(0.3)
        sim.step(0.5)
        if with_ball:
            sim.add_body("ball", BALL, (3, 3, 2))
        sim.step(0.5)
        if with_ball:
            assert sim.get_site_pose("ball/top")[0][2] == pytest.approx(2.05 - 9.81 / 8, abs=0.02)
            assert sim.model.body("ball").mass == 0.3
            sim.remove_body("ball")
            sim.remove_body("crate")
        sim.step(0.5)
        status = sim.pull_status()
        return status.time, status.lift.pos, status.base.x, status["spin"].pos

    assert run(True) == pytest.approx(run(False), abs=1e-5)
    assert sim.get_body_pose("crate")[0][0] == pytest.approx(1)  # a reset has brought it back
    for name, words in (("ball", "No body"), (next(iter(sim.robots)), "part of a robot")):
        with pytest.raises(RobotSimError, match=words):
            sim.remove_body(name)
    with pytest.raises(ValueError, match="has a body called 'door'"):
        sim.add_body("door", BALL, (0, 0, 5))


@pytest.mark.slow
def test_a_state_brings_back_the_bodies_that_it_had_to_the_same_bits(sim):
    without = sim.get_state()
    sim.add_body("ball", BALL, (3, 3, 1))
    sim.step(0.2)
    with_ball = pickle.loads(pickle.dumps(sim.get_state()))
    sim.step(0.6)
    end, picture = sim.get_state(), sim.pull_camera_data().get_camera_data("ceiling")
    sim.set_state(without)
    assert sim.get_state() == without
    with pytest.raises(KeyError):
        sim.get_body_pose("ball")
    sim.set_state(with_ball)
    sim.step(0.6)
    assert sim.get_state() == end
    assert np.array_equal(sim.pull_camera_data().get_camera_data("ceiling"), picture)


def test_a_move_that_is_cut_short_warns_and_the_status_says_how_each_ended(sim):
    sim.place((-1.2, 0.4, 0), math.pi)
    sim.add_body("wall", '<geom type="box" size=".05 2 .2"/>', (-1.7, 0, 0.2))
    sim.base.translate_by(1)
    sim.move_to({"lift": 0.7, "wrist_yaw": 1})
    sim.step(0.1)
    sim.set_velocity("wrist_yaw", 0)
    with pytest.warns(LimitWarning, match="base met an obstacle") as caught:
        assert sim.wait_command()
    assert caught[0].filename == __file__
    ended = {"base": "blocked", "lift": "arrived", "wrist_yaw": "replaced"}
    assert sim.pull_status().move_outcomes == ended
    sim.base.translate_by(-0.1)
    assert sim.wait_command()
    assert sim.pull_status().move_outcomes["base"] == "arrived"


def test_tensors_and_numpy_scalars_pass_for_any_argument(sim):
    sim.move_to(np.str_("lift"), Tensor(0.65))
    sim.step(Tensor(0.1))
    assert sim.wait_command(Tensor(5), np.float32(0.1))
    assert sim.move_ee_to(Tensor(sim.get_ee_pose()[:3, 3].tolist()), timeout=Tensor(5.0))
    assert sim.lift.status.pos == pytest.approx(0.65, abs=0.003)


def test_the_connection_describes_it_in_json_and_takes_the_same_calls(sim):
    connection, (name,) = sim.connection, sim.robots
    described = json.loads(json.dumps(connection.description, allow_nan=False))
    assert described["robots"][name]["kind"] == "stretch4"
    assert described["sensors"]["imu"]["rate_hz"] == 200
    connection.call("move_to", "lift", 0.7, robot=name)
    connection.call("step", 3)
    assert connection.pull("status", name).lift.pos == pytest.approx(0.7, abs=0.003)
    with pytest.raises(KeyError, match=r"No call 'mvoe_to'\. Did you mean 'move_to'"):
        connection.call("mvoe_to")


def test_a_client_says_why_it_does_not_pickle(sim):
    with pytest.raises(RobotSimError, match="connect"):
        pickle.dumps(sim)
