"""The Gymnasium environments."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from robot_sim import RobotSimError
from robot_sim.render.cpu.view_renderer import CpuViewRenderer
from robot_sim.tasks.studio.pick_cube import PickCube
from tests.support import python

IDS = [f"robot_sim/{name}-v0" for name in ("PickCube", "PlaceInBowl", "OpenDrawer", "Navigate")]
SMALL = {"camera_size": (64, 40), "renderer": "cpu"}


class Hurried(PickCube):
    time_limit = 0.1


# Actions are in the robot's units, and states have no bounds.
@pytest.mark.slow
@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized", "ignore:.*infinity")
@pytest.mark.parametrize("obs_type", ["state", "pixels"])
@pytest.mark.parametrize("env_id", IDS)
def test_env_contract(env_id, obs_type):
    with gym.make(env_id, obs_type=obs_type, render_mode="rgb_array", **SMALL) as env:
        check_env(env.unwrapped)


def test_success_is_rewarded_once_and_ends_the_episode(rollout_of):
    with gym.make("robot_sim/PickCube-v0") as env:
        observation, info = env.reset(seed=7)
        rollout = rollout_of("pick_cube")
        rollout.reset(7)
        assert np.array_equal(observation, np.concatenate(rollout.states()))
        assert info == {"is_success": False, "task": rollout.instruction, "seed": 7}
        rewards, terminated, truncated = [], False, False
        while not (terminated or truncated):
            _, reward, terminated, truncated, info = env.step(env.unwrapped.expert_action())
            rewards.append(reward)
        assert (terminated, truncated, info["is_success"]) == (True, False, True)
        assert rewards[-1] == sum(rewards) == 1


def test_an_unseeded_reset_reports_the_seed_that_repeats_it():
    with gym.make("robot_sim/Task-v0", task=Hurried) as env:
        first, info = env.reset()
        assert not np.array_equal(env.reset()[0], first)
        assert np.array_equal(env.reset(seed=info["seed"])[0], first)
        endings = [env.step(first[:9])[2:4] for _ in range(3)]
        assert endings == [(False, False), (False, False), (False, True)]


@pytest.mark.parametrize(
    ("obs_type", "render_mode", "views"),
    [("pixels", "rgb_array", [2]), ("state", "rgb_array", [1]), ("state", None, [])],
)
def test_a_step_is_drawn_once(monkeypatch, obs_type, render_mode, views):
    drawn, draw = [], CpuViewRenderer.render

    def counting(self, data, views, outputs):
        drawn.append(len(views))
        draw(self, data, views, outputs)

    monkeypatch.setattr(CpuViewRenderer, "render", counting)
    with gym.make(IDS[0], obs_type=obs_type, render_mode=render_mode, **SMALL) as env:
        env.reset(seed=0)
        before = env.unwrapped.render()
        drawn.clear()
        for _ in range(20):
            env.step(env.unwrapped.expert_action())
            env.unwrapped.render()
            after = env.unwrapped.render()
        assert drawn == views * 20
        assert render_mode is None or not np.array_equal(before, after)


@pytest.mark.slow
def test_both_vector_environments_give_the_same_episodes():
    def run(mode, **options):
        envs = gym.make_vec(
            "robot_sim:robot_sim/Task-v0",
            num_envs=2,
            vectorization_mode=mode,
            vector_kwargs=options,
            task="tests.tasks.test_env:Hurried",
            obs_type="pixels",
            **SMALL,
        )
        try:
            observation, _ = envs.reset(seed=3)
            steps = [envs.step(observation["agent_pos"]) for _ in range(5)]
        finally:
            envs.close()
        assert [truncated.all() for _, _, _, truncated, _ in steps] == [0, 0, 1, 0, 0]
        assert steps[0][4]["seed"].tolist() == [3, 4]
        assert set(steps[4][4]["seed"]).isdisjoint({3, 4})
        return np.array([each[0]["pixels"]["gripper"] for each in steps])

    pictures = run("sync")
    assert not np.array_equal(pictures[:, 0], pictures[:, 1])
    assert np.array_equal(run("async", context="spawn"), pictures)


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "import gymnasium, robot_sim",
        "import robot_sim; assert 'gymnasium' not in sys.modules; import gymnasium",
        "import robot_sim, importlib.util as u; u.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_the_order_of_imports_does_not_matter(code):
    with python(f"import sys; {code}; print(gymnasium.spec({IDS[0]!r}).kwargs)") as process:
        assert "pick_cube" in process.communicate()[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the task"),
        ({"task": "navigate", "obs_type": "pixel"}, "one of 'state', 'pixels'"),
        ({"task": "navigate", "obs_type": "pixels", "cameras": []}, "needs cameras"),
        ({"task": "navigate", "cameras": ["gripper_depth"]}, "Choose colour cameras"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(RobotSimError, match=message):
        gym.make("robot_sim/Task-v0", **options)
