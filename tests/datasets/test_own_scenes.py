"""Tasks that build a scene for each episode, through everything that runs tasks."""

import copy
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from robot_sim.clients.session import OwnSession
from robot_sim.clients.sharing import client_of
from robot_sim.datasets import replay
from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.task_recorder import TaskRecorder
from robot_sim.errors import DatasetError, InvalidValueError
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.teleop.task_episodes import TaskEpisodes
from tests.datasets import shelves
from tests.datasets.reader import Dataset

pytestmark = pytest.mark.usefixtures("no_workers")
TASK = "tests.datasets.shelves:Shelves"
KEY = "observation.images.front"
SPEC = DatasetSpec(cameras=("front",), size=(32, 32), shadows=False)


def check_poster(picture, instruction):
    middle = picture[len(picture) // 2, picture.shape[1] // 2]
    assert middle == pytest.approx(shelves.POSTERS[instruction.split()[1]], abs=40)


def check_episodes(folder, count):
    layout = Layout(folder)
    assert layout.read_info()["total_episodes"] == count
    for index in range(count):
        episode = Episode.read(layout.log(index))
        assert episode.log.frames["qpos"].shape[1] == 7 * int(episode.instruction[0]) + 1
        check_poster(
            next(replay._frames(layout, episode, layout.read_settings().spec))[KEY],
            episode.instruction,
        )
        assert replay._verify_episode(layout, "scene", index).outcome != "different"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "made"
    for count in (2, 8):  # the second resumes
        list(collect(CollectConfig(task=TASK), SPEC, folder, count))
    return folder


@pytest.mark.slow
def test_a_dataset_has_each_scene_and_stores_each_asset_once(made):
    check_episodes(made, 8)
    assert all(replay._verify_episode(Layout(made), "scene", n).outcome == "same" for n in range(8))
    dataset = Dataset(made)
    assert len(list(made.glob("robot_sim/scenes/*"))) == len(dataset.tasks) > 3
    assert len(list(made.glob("robot_sim/assets/*"))) == len(shelves.POSTERS)


@pytest.mark.slow
def test_a_redrawn_dataset_is_whole_and_labels_every_jar(made, tmp_path):
    list(replay.redraw(made, tmp_path / "new", SPEC, labels=True))
    check_episodes(tmp_path / "new", 8)
    assert {"jar_0", "jar_3"} <= set(Layout(tmp_path / "new").read_settings().spec.objects)
    with pytest.raises(InvalidValueError, match=r"replay .* --labels"):
        next(collect(CollectConfig(task=TASK), SPEC, tmp_path / "other", 1, labels=True))


@pytest.mark.slow
def test_a_changed_asset_is_noticed(made, tmp_path):
    layout = Layout(shutil.copytree(made, tmp_path / "copy"))
    for asset in layout.ours.glob("assets/*"):
        asset.write_bytes(b"other")
    with pytest.raises(DatasetError, match="has been changed"):
        replay._verify_episode(layout, "scene", 0)


@pytest.mark.slow
def test_an_edited_task_does_not_resume(made, monkeypatch):
    monkeypatch.setitem(shelves.POSTERS, "red", (200, 0, 0))
    monkeypatch.setitem(shelves.POSTERS, "blue", (0, 0, 200))
    with pytest.raises(DatasetError, match="scene or robot is not the same"):
        next(collect(CollectConfig(task=TASK), SPEC, made, 9))


def test_a_stored_dataset_opens():
    check_episodes(Path(__file__).with_name("format_3_own_scenes"), 2)


def test_a_robot_whose_state_would_change_is_refused():
    class Crowded(shelves.Shelves):
        robot = "scene"

        def build_scene(self, draws):
            scene = super().build_scene(draws)
            scene.attach(shelves.Shelves.robot.source.copy(), frame=scene.worldbody.add_frame())
            return scene

    with (
        TaskRollout(Crowded) as rollout,
        pytest.raises(InvalidValueError, match="state and action"),
    ):
        rollout.reset(0, {"jars": 1 + rollout.stage.model.nq // 7 % 4})


@pytest.mark.slow
def test_copies_of_an_environment_have_its_scene_and_its_bits():
    options = {"task": TASK, "obs_type": "dict", "cameras": ["front"], "camera_size": (32, 32)}
    envs = gym.make_vec("robot_sim/Task-v0", 4, vectorization_mode="vector_entry_point", **options)
    together, infos = envs.reset(seed=3)
    envs.close()
    assert len(set(infos["task"])) > 1
    with gym.make("robot_sim/Task-v0", **options) as env:
        for copy_index, instruction in enumerate(infos["task"]):
            seen, info = env.reset(seed=3 + copy_index)
            assert info["task"] == instruction
            check_poster(seen["pixels"]["front"], instruction)
            assert (seen["pixels"]["front"] == together["pixels"]["front"][copy_index]).all()
        env.step([0.5])
        twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        first, *others = (each.step([0.2])[0] for each in twins)
        for other in others:
            np.testing.assert_equal(other, first)


@pytest.mark.slow
def test_teleop_takes_the_simulator_from_scene_to_scene(tmp_path):
    with (
        TaskRollout(TASK) as rollout,
        client_of(OwnSession(replace(rollout.simulation.config, cameras=("front",)))) as sim,
    ):
        sim.start(headless=True, lockstep=True)
        options = {"cameras": ["front"], "camera_size": (32, 32)}
        with TaskRecorder(sim, tmp_path, {"task": TASK}, rollout, **options) as recorder:
            episodes = TaskEpisodes(rollout, sim.connection, 0, recorder)
            for _ in range(3):
                check_poster(
                    sim.pull_camera_data().get_camera_data("front")[..., ::-1], episodes.instruction
                )
                episodes.before_moving()
                sim.move_to("x", 0.3)
                sim.step(0.8)
                assert episodes.has_succeeded()
                episodes.end(None)
    check_episodes(tmp_path, 3)
    assert len(Dataset(tmp_path).tasks) > 1
