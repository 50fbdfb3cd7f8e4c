import json
import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from robot_sim.datasets import replay
from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.opening import open_writer
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import DatasetError
from robot_sim.tasks.rollout import TaskRollout
from tests.datasets.in_process import run_in_process
from tests.datasets.reader import ROOT, Dataset, contents_of, robot_sim
from tests.jobs.cluster import local_cluster
from tests.support import eventually, is_gone

pytestmark = pytest.mark.usefixtures("no_workers")
QUICK = "tests.datasets.quick:Stretch"
SMALL = DatasetSpec(cameras=("gripper",), size=(64, 40))


@pytest.fixture(scope="module")
def dataset(collected):
    return Dataset(collected)


def episodes_in(folder):
    try:
        return json.loads((folder / "meta/info.json").read_text())["total_episodes"]
    except FileNotFoundError:
        return 0


def launch(*args):
    command = [sys.executable, "-m", "robot_sim", *map(str, args)]
    return subprocess.Popen(
        command, cwd=ROOT, stdout=-1, stderr=-2, text=True, start_new_session=True
    )


@pytest.mark.slow
def test_features_have_the_stretch_4_names_and_upright_frames(dataset):
    features = dataset.info["features"]
    assert features["action"]["names"] == features["observation.state"]["names"]
    assert " ".join(features["action"]["names"]) == (
        "base_vx base_vy base_omega lift arm wrist_yaw wrist_pitch wrist_roll grip_mm"
    )
    assert features["observation.images.gripper"]["shape"] == [40, 64, 3]
    assert features["observation.images.head_left"]["shape"] == [64, 40, 3]
    assert "observation.images.side_view" in features
    assert (dataset.info["robot_type"], dataset.info["total_episodes"]) == ("stretch4", 8)
    assert sorted(dataset.tasks) == [f'Reach for the {c} wall <é & "so">' for c in ("blue", "red")]


def test_row_k_holds_one_instant_and_the_command_given_from_it(dataset, collected):
    index = 5
    cameras = ["gripper", "head_left", "gripper_depth"]
    videos = {name: dataset.frames(f"observation.images.{name}", index) for name in cameras[:2]}
    columns = ("observation.state", "action", "observation.lidar", "sim_time", "next.success")
    rows = zip(
        *(dataset.column(name, index) for name in columns), dataset.depths(index), strict=True
    )
    with TaskRollout(QUICK, cameras=cameras, camera_size=(64, 40), renderer="cpu") as rollout:
        rollout.reset(Episode.read(Layout(collected).log(index)).seed)
        for k, (state, action, lidar, sim_time, success, depth) in enumerate(rows):
            seen = rollout.images()
            assert np.array_equal(state, rollout.simulation.robot.measured())
            assert sim_time == pytest.approx(k / 30, abs=1e-9)
            assert lidar == pytest.approx(
                rollout.simulation.measuring.pull("sensor_data").lidar, abs=1e-5
            )
            assert np.abs(depth - seen["gripper_depth"] * 1000).max() <= 0.501
            for name, frames in videos.items():
                assert np.abs(frames[k].astype(int) - seen[name]).mean() < 12
            rollout.step(action)
            assert success == rollout.success
        assert rollout.success


def test_statistics_are_those_of_all_rows(dataset):
    for key in ("observation.state", "action", "observation.lidar", "index", "task_index"):
        values = dataset.column(key).reshape(len(dataset.rows), -1).astype(float)
        stats = {name: np.array(each) for name, each in dataset.stats[key].items()}
        least = [0.01] * 8 + [1] if key in ("observation.state", "action") else 0.01
        assert stats["mean"] == pytest.approx(values.mean(axis=0), abs=1e-9)
        assert stats["std"] == pytest.approx(np.maximum(values.std(axis=0), least), abs=1e-9)
        for low, high, share in (("min", "max", 0), ("q01", "q99", 0.01), ("q10", "q90", 0.1)):
            true = np.quantile(values, (share, 1 - share), axis=0)
            span, moves = stats[high] - stats[low], np.ptp(true, axis=0) > np.multiply(2, least)
            assert span == pytest.approx(np.maximum(np.ptp(true, axis=0), np.multiply(2, least)))
            assert stats[low][moves] == pytest.approx(true[0, moves], abs=1e-9)
        assert dataset.stats[key]["count"] == [len(values)]
    key = "observation.images.gripper"
    pixels = np.concatenate([dataset.frames(key, index) for index in range(8)]) / 255
    for name in ("mean", "std"):
        measured = getattr(pixels, name)(axis=(0, 1, 2))
        assert np.ravel(dataset.stats[key][name]) == pytest.approx(measured, abs=0.02)
    for name, share in (("q10", 0.1), ("q50", 0.5), ("q90", 0.9)):
        measured = np.quantile(pixels, share, axis=(0, 1, 2))
        assert np.ravel(dataset.stats[key][name]) == pytest.approx(measured, abs=0.04)
    depths = np.concatenate([dataset.depths(index) for index in range(8)])
    mean = dataset.stats["observation.images.gripper_depth"]["mean"]
    assert np.ravel(mean) == pytest.approx([depths.mean()], rel=0.02)


def test_what_we_store_holds_no_path_of_this_machine(collected):
    from robot_sim.core.archive import unzip_bytes

    for path in (collected / "robot_sim").rglob("*.zip"):
        members = list(unzip_bytes(path.read_bytes()).items())
        for name, content in members:
            members += unzip_bytes(content).items() if name.endswith(".zip") else ()
            assert sys.prefix.strip("/").encode() not in name.encode() + content


def test_a_policy_sees_pictures_and_its_failures_can_be_kept(tmp_path):
    config = CollectConfig(
        task=QUICK, policy="tests.datasets.quick:reach_if_red", keep_failures=True
    )
    spec = DatasetSpec(cameras=("gripper",), size=(64, 40), actions="measured", fps=20)
    *_, last = collect(config, spec, tmp_path, 6)
    dataset = Dataset(tmp_path)
    red = ["red" in episode["tasks"][0] for episode in dataset.episodes]
    assert [dataset.column("next.success", index).any() for index in range(6)] == red
    assert 0 < last.failures == red.count(False) < 6
    states, actions = (dataset.column(name, 0) for name in ("observation.state", "action"))
    assert np.array_equal(actions[:-3], states[3:])
    assert np.diff(dataset.column("sim_time", 0)) == pytest.approx(0.05)


@pytest.mark.slow
def test_without_cameras_rows_have_the_state_and_noise_leaves_the_label_clean(tmp_path):
    config = CollectConfig(task=QUICK, robot="tests.datasets.quick:WITH_A_CLOCK", action_noise=1)
    list(collect(config, spec := DatasetSpec(cameras=()), tmp_path, 1))
    dataset, episode = Dataset(tmp_path), Episode.read(Layout(tmp_path).log(0))
    key, taken = "observation.environment_state", [args[0] for *_, args in episode.log.commands]
    with TaskRollout(QUICK) as rollout:
        assert dataset.info["features"][key]["names"] == list(rollout.environment_names)
        rollout.reset(episode.seed)
        for state, label, action in zip(*map(dataset.column, (key, "action")), taken, strict=True):
            assert np.array_equal(state, rollout.states()[1])
            assert np.array_equal(label, rollout.expert_action())
            rollout.step(action)
    assert dataset.column("observation.clock") == pytest.approx(dataset.column("sim_time"))
    assert np.abs(taken - dataset.column("action"))[:, 3].max() > 0.003
    assert replay._verify_episode(Layout(tmp_path), "stretch4", 0).outcome == "same"
    assert inspect(tmp_path).problems == []
    with pytest.raises(ValueError, match=r"action_noise 1\.0, not None"):
        next(collect(CollectConfig(task=QUICK), spec, tmp_path, 2))


@pytest.mark.slow
def test_kills_and_ctrl_c_resume_to_the_same_bytes(collected, dataset, command, tmp_path):
    rng = np.random.default_rng(0)
    for ending in (signal.SIGKILL, signal.SIGINT):
        goal = episodes_in(tmp_path) + 2
        with launch(*command, "--out", tmp_path, "--workers", 2) as run:
            eventually(lambda n=goal: episodes_in(tmp_path) >= n or run.poll() is not None, 200)
            time.sleep(rng.uniform(0, 0.02))
            if run.poll() is None:
                workers = psutil.Process(run.pid).children()
                os.kill(run.pid, ending)
                eventually(lambda workers=workers: all(is_gone(each.pid) for each in workers))
            assert "Traceback" not in run.stdout.read()
        finished = Dataset(tmp_path, killed=True).rows
        assert finished.equals(dataset.rows[: len(finished)])
    summary = run_in_process(*command, "--out", tmp_path, "--workers", 2)
    assert contents_of(tmp_path) == contents_of(collected)
    attempts = Episode.read(Layout(collected).log(7)).attempt + 1
    assert attempts > 8
    assert f"Failed attempts: {attempts - 8}, left out" in summary


@pytest.mark.slow
def test_a_full_disk_is_named_and_the_run_resumes(collected, command, tmp_path):
    run_in_process(*command, "--out", tmp_path, "--workers", 1, "--episodes", 2)

    no_room = (resource.RLIMIT_FSIZE, (30_000, 30_000))
    arguments = (*command, "--out", tmp_path, "--workers", 1)
    at_the_start = robot_sim(*arguments, expect=1, preexec_fn=lambda: resource.setrlimit(*no_room))
    with launch(*arguments) as run:
        assert "2 episodes already" in run.stdout.readline()
        for process in (psutil.Process(run.pid), *psutil.Process(run.pid).children()):
            process.rlimit(*no_room)
        midway = run.stdout.read()
    assert run.returncode == 1
    for said in (at_the_start, midway):
        assert "Make room" in said
        assert "Traceback" not in said
    assert 2 <= len(Dataset(tmp_path).episodes) < 8
    run_in_process(*command, "--out", tmp_path, "--workers", 1)
    assert contents_of(tmp_path) == contents_of(collected)


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(collected, command, tmp_path):
    with (
        local_cluster(workers=2) as cluster,
        launch(*command, "--out", tmp_path, "--scheduler", cluster.address) as run,
    ):
        eventually(lambda: any(tmp_path.glob("robot_sim/scratch/*/*/*.zip")) or run.poll(), 200)
        os.kill(cluster.worker_pids[0], signal.SIGKILL)
        assert run.wait() == 0, run.stdout.read()
    assert contents_of(tmp_path) == contents_of(collected)


@pytest.mark.slow
def test_other_settings_a_second_writer_and_strangers_files_are_refused(copy, command, tmp_path):
    before = contents_of(copy)
    with pytest.raises(DatasetError, match="seed 3, not 4"):
        run_in_process(*command, "--out", copy, "--seed", 4)
    settings = Layout(copy).read_settings()
    with (
        open_writer(copy, settings),
        pytest.raises(ValueError, match="Another program is writing"),
        open_writer(copy, settings),
    ):
        pass
    assert contents_of(copy) == before
    with pytest.raises(ValueError, match="did not write, such as 'copy'"):
        open_writer(tmp_path, settings).__enter__()
    assert [each.name for each in tmp_path.iterdir()] == ["copy"]


@pytest.mark.parametrize("lost", ["meta/info.json", "data/chunk-000/file-000.parquet"])
def test_a_damaged_dataset_is_not_written_to(copy, lost):
    (copy / lost).unlink()
    before = contents_of(copy)
    with pytest.raises(ValueError, match="missing"):
        open_writer(copy, Layout(copy).read_settings()).__enter__()
    assert contents_of(copy) == before


@pytest.mark.parametrize(
    ("config", "spec", "words"),
    [
        ({"task": "pick_cub"}, {}, "pick_cube"),
        ({"policy": "tests.datasets.quick:nothing"}, {}, "nothing"),
        ({}, {"cameras": ["nose"]}, "No camera 'nose'"),
        ({}, {"cameras": ["nose_depth"]}, "No camera 'nose_depth"),
        ({}, {"size": (63, 40)}, "even"),
        ({"action_noise": 1}, {"actions": "measured"}, "clean label"),
        ({}, {"fps": 7}, "divide"),
    ],
)
def test_a_mistake_is_named_before_any_folder_is_made(tmp_path, config, spec, words):
    with pytest.raises((ValueError, KeyError), match=words):
        next(
            collect(
                CollectConfig(**{"task": QUICK} | config), DatasetSpec(**spec), tmp_path / "a", 1
            )
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_policys_bad_action_is_named(tmp_path):
    with pytest.raises(ValueError, match="action must be 9 numbers, got 3"):
        list(
            collect(
                CollectConfig(task=QUICK, policy="tests.datasets.quick:forgetful"),
                SMALL,
                tmp_path,
                1,
            )
        )


@pytest.mark.slow
def test_a_task_that_was_edited_does_not_resume(tmp_path, monkeypatch):
    config, spec = CollectConfig(task="tests.datasets.quick:Stretch"), DatasetSpec(cameras=())
    list(collect(config, spec, tmp_path, 1))
    monkeypatch.setattr("tests.datasets.quick.Stretch.randomize", lambda *_: "Something else")
    with pytest.raises(ValueError, match="edited"):
        list(collect(config, spec, tmp_path, 2))
