"""The native vector environment, against Gymnasium's own over single environments."""

import os
import signal

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from robot_sim import RobotSimError
from robot_sim.tasks.studio.pick_cube import PickCube
from tests.tasks.arms import CRANE

TASK = "robot_sim/Task-v0"
NATIVE = {"vectorization_mode": "vector_entry_point"}
PICTURES = {"obs_type": "dict", "camera_size": (48, 32), "renderer": "cpu"}


class Repainted(PickCube):
    """Edits a texture too, and ends at once for some seeds."""

    time_limit, hold_time = 0.1, 0.0

    def randomize(self, stage, draws):
        stage.model.tex_data[::3] = int(draws.uniform("red", 0, 255))
        self.is_easy = draws.uniform("ease", 0, 1) < 0.4
        return super().randomize(stage, draws)

    def is_success(self, stage):
        return self.is_easy


def history(envs, mode, steps=6):
    envs.action_space.seed(0)
    results = [envs.reset(seed=5)]
    for _ in range(steps):
        results.append(result := envs.step(envs.action_space.sample()))
        if mode == AutoresetMode.DISABLED and (ended := result[2] | result[3]).any():
            results.append(envs.reset(options={"reset_mask": ended}))
    envs.close()
    return results


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "threads", "options"),
    [
        (AutoresetMode.NEXT_STEP, 3, PICTURES),
        (AutoresetMode.SAME_STEP, 1, {"robot": CRANE, "control_mode": "ee_delta", **PICTURES}),
        (AutoresetMode.DISABLED, 2, {"reward_mode": "dense", "max_episode_steps": 2}),
    ],
)
def test_it_gives_the_bits_of_single_environments(mode, threads, options):
    options = options | {"task": Repainted}
    theirs = gym.make_vec(TASK, 3, "sync", {"autoreset_mode": mode}, **options)
    ours = gym.make_vec(TASK, 3, **NATIVE, threads=threads, autoreset_mode=mode, **options)
    assert (ours.action_space, ours.observation_space) == (
        theirs.action_space,
        theirs.observation_space,
    )
    expected = history(theirs, mode)
    steps = [each for each in expected if len(each) == 5]
    assert any(each[2].any() and not each[2].all() for each in steps)
    assert any(each[3].any() for each in steps)
    assert data_equivalence(history(ours, mode), expected, exact=True)


def test_it_is_not_the_default_which_takes_wrappers():
    wrappers = [gym.wrappers.RecordEpisodeStatistics]
    envs = gym.make_vec(
        "robot_sim/PickCube-v0", 1, wrappers=wrappers, vector_kwargs={"copy": False}
    )
    assert type(envs) is SyncVectorEnv
    assert type(gym.make_vec(envs.envs[0].unwrapped.spec, 1, wrappers=wrappers)) is SyncVectorEnv


def test_mistakes_are_refused_before_any_copy_moves():
    envs = gym.make_vec("robot_sim/PickCube-v0", 2, **NATIVE)
    with pytest.raises(RobotSimError, match="Call reset first"):
        envs.step(np.zeros((2, 9)))
    with pytest.raises(RobotSimError, match="2 entries"):
        envs.reset(seed=[1])
    with pytest.raises(RobotSimError, match="no_such") as failure:
        envs.reset(options={"overrides": {"no_such": 1}})
    assert failure.value.__notes__ == ["That was in copy 0. Call reset to go on."]
    envs.reset(seed=[1, 1])
    actions = np.array(envs.call("expert_action"))
    for wrong, message in ((actions[0], "shape"), (actions * [[1], [np.nan]], "copy 1")):
        with pytest.raises(RobotSimError, match=message):
            envs.step(wrong)
    first, second = envs.step(actions)[0]
    assert first.tolist() == second.tolist()
    envs.close()


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_attributes_are_set_as_in_gymnasiums_own(mode):
    envs = gym.make_vec("robot_sim/PickCube-v0", 2, mode, robot=CRANE)
    envs.set_attr("level", "easy")
    assert envs.get_attr("level") == ("easy", "easy")
    envs.set_attr("level", [1, 2])
    with pytest.raises(ValueError, match="values"):
        envs.set_attr("level", [3])
    assert envs.get_attr("level") == (1, 2)
    envs.close()


class Interrupted(PickCube):
    def after_step(self, stage):
        raise KeyboardInterrupt


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_ctrl_c_it_asks_for_a_reset_which_a_forked_child_can_do_too():
    envs = gym.make_vec(TASK, 2, **NATIVE, task=Interrupted, robot=CRANE, threads=2)
    envs.reset(seed=0)
    with pytest.raises(KeyboardInterrupt):
        envs.step(actions := envs.call("expert_action"))
    with pytest.raises(RobotSimError, match="Call reset first"):
        envs.step(actions)
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(30)
        try:
            envs.reset(seed=0)
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    envs.close()
    with pytest.raises(RobotSimError, match="closed"):
        envs.reset()
