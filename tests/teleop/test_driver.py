"""What requests do to the robot, in lockstep."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from robot_sim import StretchMujocoSimulator
from robot_sim.teleop.request import Action
from robot_sim.teleop.stretch_driver import StretchDriver
from tests.support import eventually, write_scene

pytestmark = pytest.mark.filterwarnings("error::robot_sim.LimitWarning")


@pytest.fixture(scope="module")
def stepped(tmp_path_factory):
    scene = write_scene(tmp_path_factory.mktemp("scene"))
    with StretchMujocoSimulator(scene, start_rotation_quat=(2, 0, 0, 1)) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(stepped):
    stepped.reset()
    return stepped


@pytest.fixture
def driver(sim):
    with StretchDriver(sim.connection, "stretch4", patience=1000) as driver:
        yield driver


def hold(sim, driver, seconds, **velocities):
    """Return the gripper's motion in the world."""
    before = sim.get_ee_pose()[:3, 3]
    for _ in range(round(seconds * 30)):
        driver.move(velocities)
        sim.step(1 / 30)
    driver.move({})
    assert sim.wait_command(2)
    return sim.get_ee_pose()[:3, 3] - before


@pytest.mark.parametrize("joint", ["lift", "arm", "wrist_yaw", "wrist_roll", "gripper"])
def test_a_joint_goes_as_far_as_it_was_held(sim, driver, joint):
    before = sim.pull_status()[joint].pos
    hold(sim, driver, 1, **{joint: 0.2})
    assert sim.pull_status()[joint].pos - before == pytest.approx(0.2, abs=0.01)


def test_a_diagonal_at_full_speed_is_within_the_bases_limit(sim, driver):
    moved = hold(sim, driver, 2, forward=0.3, left=0.3)
    assert np.linalg.norm(moved) == pytest.approx(0.6, abs=0.03)


def test_joints_that_nobody_touches_are_left_to_other_programs(sim, driver):
    sim.lift.move_to(0.9)
    hold(sim, driver, 0.5, arm=0.1)
    driver.halt()
    sim.wait_command()
    assert sim.lift.status.pos == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize(("yaw", "pitch", "roll"), [(0, 0, 0), (0.9, 0.5, 1.0), (-0.6, -0.4, 0)])
def test_flying_follows_the_grippers_own_directions(sim, driver, yaw, pitch, roll):
    for axis, angle in (("yaw", yaw), ("pitch", pitch), ("roll", roll)):
        sim.move_to(f"wrist_{axis}", angle)
    sim.wait_command()
    attitude = sim.get_ee_pose()[:3, :3]
    pointing = attitude[:, 0]
    left = np.cross((0, 0, 1), pointing) / math.cos(pitch)
    driver.perform(Action.TOGGLE_FLYING)
    assert_allclose(hold(sim, driver, 2, forward=0.2), 0.2 * pointing, atol=0.015)
    assert_allclose(hold(sim, driver, 2, left=0.2), 0.2 * left, atol=0.015)
    assert_allclose(sim.get_ee_pose()[:3, :3], attitude, atol=0.02)


def test_in_flight_the_base_takes_over_where_the_arm_ends(sim, driver):
    driver.perform(Action.TOGGLE_FLYING)
    hold(sim, driver, 3, forward=0.2)
    assert math.hypot(*sim.get_base_pose()[:2]) < 0.01
    assert np.linalg.norm(hold(sim, driver, 4, forward=0.2)) == pytest.approx(0.4, abs=0.02)
    assert sim.arm.status.pos == pytest.approx(0.52, abs=0.005)


def test_swapping_hands_moves_the_gripper_across_and_keeps_the_controls(sim, driver):
    before = sim.get_ee_pose()
    driver.perform(Action.SWAP_HANDS)
    sim.wait_command()
    after = sim.get_ee_pose()
    assert_allclose(after[:3, :3], before[:3, :3], atol=0.02)
    assert (after[:3, 3] - before[:3, 3]) @ before[:3, 1] > 0.15
    assert sim.pull_status().guarded_events == 0
    driver.perform(Action.TOGGLE_FLYING)
    assert hold(sim, driver, 1, left=0.2) @ before[:3, 1] > 0.08
    assert hold(sim, driver, 1, wrist_pitch=0.3)[2] < -0.05


def test_stowing_arrives_unless_it_is_stopped(sim, driver):
    driver.perform(Action.STOW)
    sim.step(0.5)
    driver.perform(Action.STOP)
    sim.wait_command()
    assert 0.4 < sim.lift.status.pos < 0.59
    driver.perform(Action.STOW)
    driver.move({})
    sim.wait_command()
    status = sim.pull_status()
    assert (status.lift.pos, status.wrist_yaw.pos) == pytest.approx((0.23, 3.14), abs=0.01)


def test_the_robot_brakes_when_requests_stop_coming(sim):
    with StretchDriver(sim.connection, "stretch4", patience=0.2) as driver:
        driver.move({"turn": 0.8})
        eventually(lambda: sim.wait_command(0.2))
        driver.move({"lift": 0.1})
        eventually(lambda: driver.move({"lift": 0.1}) or sim.step(0.1) or sim.lift.status.pos > 0.7)
