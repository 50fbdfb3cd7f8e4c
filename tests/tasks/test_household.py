"""One contract for every task in houses. `scripts/expert_success.py` runs them on many seeds."""

import pickle

import gymnasium as gym
import mujoco
import numpy as np
import pytest
from PIL import Image

from robot_sim.errors import InvalidValueError, UnsupportedError
from robot_sim.houses.things import CATEGORIES
from robot_sim.tasks.registry import IN_HOUSES
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.seeds import EVALUATION_SEEDS, collection_seed, house_seeds
from tests.tasks.arms import CRANE


def another(name):
    def override(draws):
        options, drawn = draws.dists[name].choices, draws.named[name].item()
        return {name: next(each for each in options if each != drawn)}

    return override


# Draws that change what the instruction asks for, and leave the scene as it is.
OTHER_WISHES = {
    "fetch_object": [another("thing")],
    "open_door": [another("beyond")],
    "put_in_drawer": [another("thing"), another("drawer"), another("shut")],
    "take_from_cupboard": [another("thing")],
    "pick_from_floor": [another("thing")],
    "stack_blocks": [lambda draws: {"order": draws.named["order"].value[0][[1, 0, 2]]}],
}


@pytest.mark.slow
@pytest.mark.parametrize("task", IN_HOUSES)
def test_the_expert_does_what_it_is_told_and_nothing_else_counts(task):
    with TaskRollout(task) as rollout:
        rollout.reset(seed := EVALUATION_SEEDS[0])
        first, instruction, draws = rollout.reward(), rollout.instruction, rollout.draws
        assert draws.named["house"].item() in EVALUATION_SEEDS
        assert np.abs(rollout.stage.data.qvel).max() < 0.01
        added = set(rollout.stage.movable_bodies) - set(rollout._episode.house.categories)
        assert {name.rpartition("_")[0] for name in added} <= set(CATEGORIES)
        assert added or task == "open_door"
        for _ in rollout.play():
            assert rollout.frame > 30 or not rollout.success
        assert rollout.success, (rollout.failure, rollout.expert.pilot.failure)
        assert first < -0.5 < rollout.reward() <= 0
        assert len(rollout.states()[1]) == len(rollout.environment_names)
        end = rollout.simulation.get_state()
        for wish in OTHER_WISHES.get(task, ()):
            rollout.reset(seed, wish(draws))
            assert rollout.instruction != instruction
            rollout.simulation.set_state(end)
            assert not rollout._episode.is_success(rollout.stage)


def test_only_evaluation_sees_its_houses():
    for seed in (None, 0, EVALUATION_SEEDS.stop, *(collection_seed(0, n) for n in range(100))):
        assert house_seeds(seed).stop <= EVALUATION_SEEDS.start
    assert house_seeds(EVALUATION_SEEDS[5]) == EVALUATION_SEEDS


@pytest.mark.slow
def test_an_environment_has_another_house_each_time_and_pickles_in_it():
    with gym.make("robot_sim/PutInDrawer-v0") as env:
        houses = set()
        for seed in (1, 2):
            observation, _ = env.reset(seed=seed)
            assert observation in env.observation_space
            houses.add(env.unwrapped.draws["house"].item())
        assert len(houses) == 2
        for _ in range(10):
            env.step(action := env.unwrapped.expert_action())
        with pickle.loads(pickle.dumps(env)) as twin:
            for _ in range(10):
                assert (twin.step(action)[0] == env.step(action)[0]).all()


@pytest.mark.slow
def test_the_assets_of_past_scenes_leave_mujocos_cache(tmp_path):
    cache, past = mujoco.mj_getCache(), mujoco.MjSpec()
    Image.new("RGB", (6000, 6000)).save(file := tmp_path / "past.png", compress_level=0)
    past.add_texture(name="past", type=mujoco.mjtTexture.mjTEXTURE_2D, file=str(file))
    with gym.make("robot_sim/PickNamed-v0") as env:
        env.reset(seed=0)
        size, capacity = past.compile().tex_data.size, mujoco.mj_getCacheCapacity(cache)
        assert mujoco.mj_getCacheSize(cache) > size
        env.reset(seed=1)
    assert 0 < mujoco.mj_getCacheSize(cache) < size
    assert mujoco.mj_getCacheCapacity(cache) == capacity


@pytest.mark.slow
def test_what_cannot_do_a_task_is_refused():
    with pytest.raises(UnsupportedError, match="a robot that drives"):
        TaskRollout("take_from_cupboard", robot=CRANE)
    with TaskRollout("take_from_cupboard") as rollout:
        rollout.task.rooms = ["hall"]
        with pytest.raises(InvalidValueError, match="cannot be set in house 3"):
            rollout.reset(0, {"house": 3})


@pytest.mark.slow
def test_stretch_3_finds_a_place_to_stand_at_an_open_drawer():
    with TaskRollout("put_in_drawer", robot="stretch3") as rollout:
        rollout.reset(2)
        stage, pilot, drawer = rollout.stage, rollout.expert.pilot, rollout._episode._drawer
        stage.data.joint(drawer.joint).qpos = 0.95 * drawer.travel
        mujoco.mj_forward(stage.model, stage.data)
        assert next(pilot.pick(rollout._episode._thing.body), None) is not None, pilot.failure
