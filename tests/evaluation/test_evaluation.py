"""`robot-sim eval`, and the environment that LeRobot's programs get."""

import json
import math
import shutil
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import robot_sim.lerobot_plugin
from robot_sim.errors import RobotSimError
from robot_sim.evaluation.conditions import Conditions, checkpoint_folder, conditions_for
from robot_sim.evaluation.observer import Observer
from robot_sim.tasks import seeds
from tests.datasets.in_process import run_command, run_in_process
from tests.datasets.reader import Dataset, frames_of
from tests.jobs.cluster import local_cluster

TASK, SUBJECTS = "tests.evaluation.subjects:Reach", "tests.evaluation.subjects"
FIRST = seeds.EVALUATION_SEEDS[0]
HEAD, GRIPPER = "observation.images.head_left", "observation.images.gripper"


def evaluate(folder, *args, run=run_command):
    output = run("eval", "--task", TASK, "--json", folder / "new/result.json", *args)
    return json.loads((folder / "new/result.json").read_text()), output


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation") / "data"
    options = "--episodes 1 --workers 1 --fps 10 --size 64x40 --no-shadows --tool pg4"
    options += " --cameras head_left,gripper --depth --lidar --keep-failures"
    run_in_process("collect", "--task", TASK, "--out", folder, *options.split())
    return folder


def write_checkpoint(folder, root, inputs, rename_map=None):
    (folder := folder / "checkpoints/last/pretrained_model").mkdir(parents=True)
    features = {key: {"shape": shape} for key, shape in inputs.items()}
    config = {"input_features": features, "output_features": {"action": {"shape": [9]}}}
    (folder / "config.json").write_text(json.dumps(config))
    training = {"dataset": {"root": str(root)}, "rename_map": rename_map}
    (folder / "train_config.json").write_text(json.dumps(training))
    return folder


@pytest.mark.slow
def test_data_of_the_same_widths_but_other_columns_is_refused(dataset):
    found = conditions_for(dataset=dataset)
    assert found.action_names[3] == "lift"
    with pytest.raises(RobotSimError, match=r"'grip_mm' where .* has 'base_vx'"):
        Observer(TASK, replace(found, action_names=found.action_names[::-1]))
    state = Conditions(environment_names=("bowl.x",))
    with pytest.raises(RobotSimError, match=r"'bowl\.x' where pick_cube has 'robot\.x'"):
        Observer("pick_cube", state.with_features({"observation.environment_state": (36,)}))


@pytest.mark.slow
def test_each_way_to_fail_ends_only_its_episode_and_is_named(tmp_path):
    result, output = evaluate(
        tmp_path, "--policy", f"{SUBJECTS}:moody", "--episodes", 10, "--workers", 1
    )
    outcomes = result["outcomes"]
    assert [each["seed"] for each in outcomes] == [*range(FIRST, FIRST + 10)]
    assert [each["failure"] for each in outcomes] == [
        None,
        *["the policy raised KeyError: 'oops'"] * 2,
        "the policy returned NaN or infinity",
        "the policy returned the shape (3,), not (9,) or (k, 9)",
        "the policy returned a NoneType, not (9,) or (k, 9)",
        "the policy raised SystemExit: tired",
        "the worker died",
        "fell short",
        None,
    ]
    assert [outcomes[index]["seconds"] for index in (1, 3, 8)] == [0.1, 0.2, 1.2]
    assert 'raise KeyError("oops")' in outcomes[2]["error"]
    assert output.count("Traceback") == 1
    assert "2 failed: the policy raised KeyError" in output
    assert (result["episodes"], result["successes"], result["success_rate"]) == (10, 2, 0.2)
    for bound in result["interval"]:  # Wilson's bounds lie 1.96 of their own deviations away
        deviation = math.sqrt(bound * (1 - bound) / 10)
        assert abs(bound - 0.2) == pytest.approx(1.96 * deviation, 1e-4)
    assert "20.0%, with a 95% interval of 5.7% to 51.0%" in output


@pytest.mark.slow
def test_a_cluster_gives_the_same_result_and_videos_as_one_worker(tmp_path, dataset):
    (weights := tmp_path / "chance").write_text("0.5")
    args = ["--policy", f"{SUBJECTS}:Gambler", "--weights", weights, "--action-steps", 2]
    args += ["--episodes", 5, "--seed", 20, "--dataset", dataset]
    alone, _ = evaluate(
        tmp_path, *args, "--workers", 1, "--videos", tmp_path / "a", run=run_in_process
    )
    with local_cluster(workers=1, threads=2) as cluster:
        shared, _ = evaluate(
            tmp_path, *args, "--scheduler", cluster.address, "--videos", tmp_path / "b"
        )
    assert shared == alone
    assert 0 < alone["successes"] < 5
    assert [*alone["failures"]] == ["fell short"]
    assert alone["outcomes"][0]["seed"] == FIRST + 20
    for each in alone["outcomes"]:
        name = f"{each['seed']}-{'success' if each['success'] else 'failure'}.mp4"
        frames = frames_of(tmp_path / "a" / name)
        assert len(frames) == round(10 * each["seconds"]) + 1
        red, _, blue = frames[0, :50, -100:].mean(axis=(0, 1))  # the gripper's camera
        assert (red > blue) == ("red" in each["instruction"])
        assert np.array_equal(frames, frames_of(tmp_path / "b" / name))


@pytest.mark.parametrize("has_our_files", [True, False])
def test_a_policy_sees_what_its_dataset_holds(dataset, tmp_path, has_our_files):
    stored = Dataset(dataset)
    if has_our_files:
        conditions = conditions_for(dataset=dataset)
        assert not conditions.shadows
    else:
        shutil.copytree(dataset / "meta", tmp_path / "meta")
        conditions = conditions_for(dataset=tmp_path, tool="pg4", shadows=False)
    with Observer(TASK, conditions) as observer:
        observer.rollout.reset(seeds.collection_seed(0, 0))
        seen = observer.observe()
    assert observer.rollout.fps == 10
    assert seen.keys() == {k for k in stored.info["features"] if k.startswith("observation.")}
    for key in ("observation.state", "observation.lidar"):
        assert seen[key] == pytest.approx(stored.column(key)[0], abs=1e-5)
    for key in (HEAD, GRIPPER):
        assert np.abs(seen[key] - stored.frames(key, 0)[0].astype(int)).mean() < 6
    assert np.array_equal(seen[f"{GRIPPER}_depth"][..., 0], stored.depths(0)[0])


@pytest.mark.slow
def test_a_policy_sees_and_acts_in_the_layout_of_its_dataset(tmp_path):
    options = "--episodes 1 --workers 1 --size 64x64 --layout stretch4"
    run_in_process(
        "collect", "--task", task := f"{SUBJECTS}:ReachIfLight", "--out", tmp_path, *options.split()
    )
    stored = Dataset(tmp_path)
    with Observer(task, conditions_for(dataset=tmp_path)) as observer:
        observer.rollout.reset(seeds.collection_seed(0, 0))
        first = observer.observe()
        for _ in range(8):
            observer.step(observer.to_dataset_units(observer.rollout.expert_action()))
        state = observer.observe()["observation.state"]
    assert state == pytest.approx(stored.column("observation.state")[8], abs=1e-3)
    for key in stored.videos:
        assert np.abs(first[key] - stored.frames(key, 0)[0].astype(int)).mean() < 6


def test_a_redrawn_dataset_still_names_its_tool_and_leaves_the_robot_to_the_task(dataset, tmp_path):
    run_in_process(
        "replay", dataset, "--out", tmp_path, "--cameras", "none", "--no-depth", "--workers", 1
    )
    assert conditions_for(dataset=tmp_path, robot="stretch4").tool.endswith("pg4")
    conditions = conditions_for(dataset=tmp_path)
    with Observer(f"{SUBJECTS}:ReachWithAClock", conditions) as observer:
        assert observer.rollout.robot.tool_name.endswith("pg4")
        assert "clock" in [each.name for each in observer.rollout.robot.sensors]


def test_a_checkpoint_names_its_cameras_and_finds_its_rate_in_its_dataset(dataset, tmp_path):
    inputs = {"observation.state": [9], HEAD: [3, 64, 40]}
    folder = write_checkpoint(tmp_path / "near", dataset, inputs)
    assert checkpoint_folder(tmp_path / "near") == checkpoint_folder(folder.parent) == folder
    found = conditions_for(checkpoint=folder)
    assert (found.cameras, found.size, found.fps) == (("head_left",), (64, 40), 10)
    assert dict(found.features)[HEAD] == (64, 40, 3)

    renamed = {"observation.state": [9], "observation.images.camera1": [3, 256, 256]}
    names = {HEAD: "observation.images.camera1"}
    found = conditions_for(checkpoint=write_checkpoint(tmp_path / "new", dataset, renamed, names))
    assert dict(found.features)[HEAD] == (64, 40, 3)
    assert found.cameras == ("head_left",)

    folder = write_checkpoint(tmp_path / "far", tmp_path / "gone", inputs)
    with pytest.raises(RobotSimError, match="does not hold its rate"):
        conditions_for(checkpoint=folder)
    assert conditions_for(checkpoint=folder, dataset=dataset).fps == 10
    assert conditions_for(checkpoint=folder, fps=15).cameras == ("head_left",)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("--policy no/such/folder", "'expert', module:function, or the folder"),
        ("--policy expert --weights {data}", "Weights go with"),
        ("--policy a:b --weights nothing.pt", "no weights at"),
        ("--policy expert --dataset {data}/videos", "not a dataset"),
        ("--policy expert --dataset {data} --cameras gripper", "decides the cameras"),
        ("--policy expert --json {data}", "is a folder"),
        ("--policy expert --videos {data}/meta/info.json", "Cannot write"),
        ("--policy expert --seed 999999999 --episodes 2", "seeds 0 to 999,999,999"),
        (f"--policy {SUBJECTS}:mody", "Did you mean 'moody'"),
    ],
)
def test_a_mistake_is_an_error_and_no_success_rate(dataset, args, words):
    with pytest.raises(RobotSimError, match=words):
        run_in_process("eval", "--task", TASK, "--workers", 1, *args.format(data=dataset).split())


@pytest.mark.parametrize("content", ["", "[]", '{"features": 3}', '{"features": {"action": {}}}'])
def test_a_damaged_description_is_named(tmp_path, content):
    (tmp_path / "meta").mkdir()
    for name, source in (("meta/info.json", "dataset"), ("config.json", "checkpoint")):
        (tmp_path / name).write_text(content)
        with pytest.raises(RobotSimError, match=f"{name} is damaged"):
            conditions_for(**{source: tmp_path})


def test_data_of_another_robot_is_refused():
    with pytest.raises(RobotSimError, match=r"action of the shape \(6,\).*has the shape \(9,\)"):
        Observer(TASK, Conditions().with_features({"action": (6,)}))


def test_a_collection_steps_around_the_seeds_of_evaluation(monkeypatch):
    usual = seeds.collection_seed(3, 0)
    monkeypatch.setattr(seeds, "EVALUATION_SEEDS", range(usual - 5, usual + 5))
    assert seeds.collection_seed(3, 0) not in seeds.EVALUATION_SEEDS


@pytest.mark.filterwarnings("ignore:.*Box")
def test_lerobot_finds_the_instruction_and_the_limit_on_the_environment_itself():
    conditions = Conditions(fps=10, size=(32, 20))
    with gymnasium.make(robot_sim.lerobot_plugin.__name__, task=TASK, conditions=conditions) as env:
        check_env(env, skip_close_check=True)
        observation, _ = env.reset(seed=4)
        assert env.rollout.draws.seed == FIRST + 4
        assert env.task_description.startswith("Reach for the")
        assert observation["pixels"]["overview"].shape == (20, 32, 3)
        stay = np.array([0, 0, 0, 0.6, 0.1, 0, 0, 0, 0], np.float32)
        ends = [env.step(stay)[3] for _ in range(env._max_episode_steps)]
        assert ends == [False] * 11 + [True]
