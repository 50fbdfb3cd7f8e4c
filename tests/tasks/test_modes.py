"""The environments' modes of control, reward and observation, and pickling them."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from robot_sim import RobotSimError
from robot_sim.tasks.env import TaskEnv
from tests.tasks.arms import CRANE
from tests.tasks.test_rollout import Bare, bare

SMALL = {"camera_size": (32, 24), "renderer": "cpu"}


@pytest.mark.filterwarnings("ignore:.*(infinity|render modes)")
@pytest.mark.parametrize(("mode", "kind"), [("joint_delta", "pixels"), ("ee_delta", "dict")])
def test_the_modes_keep_to_gymnasiums_contract(mode, kind):
    options = {"control_mode": mode, "obs_type": kind, "cameras": ["wrist", "front_depth"]}
    with gym.make(
        "robot_sim/PickCube-v0", robot=CRANE, reward_mode="dense", **options, **SMALL
    ) as env:
        check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)


@pytest.mark.parametrize("robot", ["stretch4", CRANE])
@pytest.mark.parametrize("mode", ["joint_delta", "ee_delta"])
def test_zero_holds_still_and_the_expert_succeeds(robot, mode):
    with TaskEnv("pick_cube", robot=robot, control_mode=mode, reward_mode="dense") as env:
        env.reset(seed=3)
        start = env.rollout.robot.get_ee_pose()
        for _ in range(20):
            env.step(np.zeros(env.action_space.shape, np.float32))
        assert env.rollout.robot.get_ee_pose() == pytest.approx(start, abs=0.004)
        success = timed_out = False
        while not (success or timed_out):
            action = env.expert_action()
            assert env.action_space.contains(action)
            _, reward, success, timed_out, _ = env.step(action)
            assert (reward > 0) == success
        assert success


def test_a_hand_goes_as_far_as_its_deltas_add_up_to():
    with TaskEnv("pick_cube", robot=CRANE, control_mode="ee_delta") as env:
        env.reset(seed=3)
        hand = env.rollout.stage.hand
        start, axes = hand.position(), hand.rotation()
        for step in range(50):
            env.step(np.append(np.array([0.5, -1, 0.2, 0, 0, 1]) * (step < 6), 0))
        assert hand.position() - start == pytest.approx([0.03, -0.06, 0.012], abs=0.002)
        turned = hand.rotation() @ axes.T
        assert np.arctan2(turned[1, 0], turned[0, 0]) == pytest.approx(0.3, abs=0.01)
        assert hand.gap() == pytest.approx(hand.widest / 2, abs=0.002)


def test_a_task_has_the_dense_reward_that_it_defines():
    with pytest.raises(RobotSimError, match="Bare has no dense reward"):
        TaskEnv(Bare, robot=CRANE, reward_mode="dense")
    env = TaskEnv(bare(reward=lambda _, stage: -stage.data.time), robot=CRANE, reward_mode="dense")
    env.reset(seed=0)
    assert env.step(np.zeros(7))[1] == pytest.approx(-1 / 30)


def test_a_dictionary_has_states_pictures_and_depth_in_metres():
    cameras = ["front", "wrist_depth"]
    with TaskEnv("pick_cube", robot=CRANE, obs_type="dict", cameras=cameras, **SMALL) as env:
        seen, _ = env.reset(seed=0)
        assert list(seen) == ["agent_pos", "environment_state", "pixels", "depth"]
        assert seen["pixels"]["front"].shape == (24, 32, 3)
        assert len(seen["environment_state"]) == len(env.rollout.environment_names)
        stage = env.rollout.stage
        mujoco_camera = stage.data.camera("robot/wrist")
        above = mujoco_camera.xpos[2] - stage.position("table")[2]
        middle = seen["depth"]["wrist_depth"][11:13, 15:17, 0].mean()
        assert middle == pytest.approx(above / mujoco_camera.xmat[8], rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("robot", "mode"), [("stretch4", "joint"), (CRANE, "ee_delta")])
def test_a_pickled_environment_goes_on_with_the_same_bits(robot, mode):
    options = {"robot": robot, "control_mode": mode, "reward_mode": "dense"}
    with gym.make("robot_sim/PickCube-v0", **options) as env:
        env.reset(seed=3)
        for _ in range(20):
            env.step(env.unwrapped.expert_action())
        twin, success = pickle.loads(pickle.dumps(env)), False
        while not success:
            action = env.unwrapped.expert_action()
            assert np.array_equal(twin.unwrapped.expert_action(), action)
            (seen, *rest), (twin_seen, *twin_rest) = env.step(action), twin.step(action)
            assert np.array_equal(seen, twin_seen)
            assert rest == twin_rest
            success = rest[1]
            assert not rest[2]
        assert np.array_equal(env.reset()[0], twin.reset()[0])
