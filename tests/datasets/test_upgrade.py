import json
import shutil

import mujoco
import numpy as np
import pytest

from robot_sim import StretchMujocoSimulator
from robot_sim.core.archive import unpack_scene
from robot_sim.datasets import Recorder, files, replay
from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.opening import open_writer
from robot_sim.datasets.upgrade import upgrade
from robot_sim.simulation.engine import Engine
from tests.datasets import quick
from tests.datasets.in_process import run_in_process
from tests.datasets.reader import Dataset, contents_of, robot_sim
from tests.datasets.stored import stored_dataset
from tests.support import stretch_config

pytestmark = pytest.mark.usefixtures("no_workers")
ROLL = 7
AS_RECORDED = {"cameras": ["gripper"], "camera_size": (32, 20), "fps": 5, "depth": True}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The wrist rolls to 1 in a finished episode, and on to 2 in one that is not yet drawn."""
    return stored_dataset("format_1_recorded", tmp_path_factory.mktemp("recorded") / "old")


@pytest.fixture(scope="module")
def upgraded(recorded):
    folder = shutil.copytree(recorded, recorded.with_name("upgraded"))
    said = robot_sim("upgrade", folder, "--workers", 1)
    assert "Upgraded 2 episodes" in said
    assert "1 of them roll the wrist farther" in said
    return folder


@pytest.mark.slow
def test_only_the_roll_changes_and_means_the_same_pose_on_todays_robot(recorded, upgraded):
    old, new = Dataset(recorded), Dataset(upgraded)
    for key in ("observation.state", "action"):
        rows = new.column(key, 0)
        assert np.array_equal(rows * np.where(np.arange(9) == ROLL, -1, 1), old.column(key))
        assert new.episodes[0][f"stats/{key}/min"] == rows.min(axis=0).tolist()
        assert new.episodes[0][f"stats/{key}/q10"] == np.quantile(rows, 0.1, axis=0).tolist()
        assert new.stats[key]["q10"][ROLL] == np.quantile(new.column(key)[:, ROLL], 0.1)
    assert new.column("action", 1)[-1, ROLL] == -2
    assert np.array_equal(new.depths(0), old.depths(0))
    depths = np.concatenate([new.depths(0), new.depths(1)])
    median = new.stats["observation.images.gripper_depth"]["q50"]
    assert np.ravel(median) == pytest.approx([np.median(depths)], rel=0.1)

    def hand(model, qpos):
        data = mujoco.MjData(model)
        data.qpos = qpos
        mujoco.mj_kinematics(model, data)
        return data.body("grasp_center_link").xmat

    episode = Episode.read(Layout(upgraded).log(0))
    then = unpack_scene(Layout(upgraded).scene(episode.scene).read_bytes())
    today = Engine(stretch_config())
    today.world.data.joint("wrist_roll_joint").qpos = new.column("observation.state", 0)[-1, ROLL]
    assert hand(today.model, today.world.data.qpos) == pytest.approx(
        hand(then, episode.log.frames["qpos"][-2]), abs=0.02
    )
    assert inspect(upgraded).problems == []


@pytest.mark.slow
def test_upgrading_again_changes_nothing(upgraded):
    times = {path: path.stat().st_mtime_ns for path in upgraded.rglob("*")}
    assert "up to date" in run_in_process("upgrade", upgraded)
    assert {path: path.stat().st_mtime_ns for path in upgraded.rglob("*")} == times


@pytest.mark.slow
def test_an_old_dataset_opens_and_redraws_with_the_right_sign(recorded, upgraded, tmp_path):
    assert "robot-sim upgrade" in inspect(recorded).advice
    list(replay.redraw(recorded, tmp_path, Layout(recorded).read_settings().spec))
    assert Dataset(tmp_path).rows["action"].equals(Dataset(upgraded).rows["action"][:5])
    assert Dataset(tmp_path).stats["action"]["q50"][ROLL] == -1
    assert upgrade(tmp_path) is None
    assert inspect(tmp_path).problems == []


@pytest.mark.slow
def test_old_episodes_are_never_called_different(upgraded, monkeypatch):
    layout = Layout(upgraded)
    assert replay._verify_episode(layout, "stretch4", 1).outcome != "different"
    monkeypatch.setattr(Engine, "call", lambda *_: None)  # another controller
    verdict = replay._verify_episode(layout, "stretch4", 1)
    assert verdict.outcome == "unverifiable"
    assert "earlier robot_sim" in verdict.reason


@pytest.mark.slow
def test_a_crash_between_any_two_renames_is_noticed_and_resumes(
    recorded, upgraded, tmp_path, monkeypatch
):
    folder, move, crashed = shutil.copytree(recorded, tmp_path / "a"), files.move, []

    def move_and_copy(source, target):
        """Each copy is what a kill would leave. Work in the scratch folder counts for nothing."""
        if "scratch" not in target.parts:
            crashed.append(shutil.copytree(folder, tmp_path / str(len(crashed))))
        move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(files, "move", move_and_copy)
        upgrade(folder)
    assert len(crashed) > 10
    rows = Dataset(recorded).rows
    for each in crashed:
        if json.loads((each / "meta/info.json").read_text())["codebase_version"] == "v3.0":
            assert Dataset(each).rows.equals(rows)
        else:
            assert "was cut off. Run `robot-sim upgrade" in inspect(each).problems[0]
        upgrade(each)
        assert contents_of(each) == contents_of(upgraded), each


@pytest.mark.slow
def test_damage_is_found_before_anything_changes(recorded, tmp_path):
    folder = shutil.copytree(recorded, tmp_path / "torn")
    (video,) = folder.glob("videos/*/*/*")
    video.write_bytes(video.read_bytes()[:500])
    before = contents_of(folder)
    with pytest.raises(ValueError, match=r"file-000\.mp4"):
        upgrade(folder)
    assert contents_of(folder) == before | {"robot_sim/lock": b""}


@pytest.mark.slow
def test_a_recorder_extends_it_only_after_the_upgrade(recorded, upgraded, tmp_path):
    old, new = (shutil.copytree(each, tmp_path / each.name) for each in (recorded, upgraded))
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True, lockstep=True)
        with pytest.raises(ValueError, match="robot-sim upgrade"):
            Recorder(sim, old, "Roll back", **AS_RECORDED)
        with Recorder(sim, new, "Roll back", **AS_RECORDED) as recorder:
            recorder.start(), sim.move_to("wrist_roll", 0.5), sim.step(0.4), recorder.keep()
    assert [Dataset(new).column("action", k)[-1, ROLL] for k in range(3)] == [-1, -2, 0.5]
    assert inspect(new).problems == []


@pytest.mark.slow
def test_collect_extends_it_with_todays_robot_unless_the_task_was_edited(tmp_path, monkeypatch):
    folder = stored_dataset("format_1_collected", tmp_path / "old")
    config, spec = (
        CollectConfig(task="tests.datasets.quick:Stretch"),
        Layout(folder).read_settings().spec,
    )
    with pytest.raises(ValueError, match="robot-sim upgrade"):
        list(collect(config, spec, folder, 2))
    upgrade(folder)
    before, randomize = contents_of(folder), quick.Stretch.randomize

    def elsewhere(self, stage, draws):
        stage.place_robot(0.05, 0)
        return randomize(self, stage, draws)

    wider = mujoco.MjSpec.from_string(quick.SCENE.replace(".05 2 1", ".05 3 1"))
    for edit, words in ((("scene", wider), "body_mass"), (("randomize", elsewhere), "last seed")):
        with monkeypatch.context() as patch:
            patch.setattr(quick.Stretch, *edit)
            with pytest.raises(ValueError, match=f"edited.*{words}"):
                list(collect(config, spec, folder, 2))
    assert contents_of(folder) == before
    list(collect(config, spec, folder, 2))
    assert len(Dataset(folder).episodes) == 2
    assert inspect(folder).problems == []
    monkeypatch.setattr(quick.Stretch, "scene", wider)
    with pytest.raises(ValueError, match="edited"):
        list(collect(config, spec, folder, 3))


@pytest.mark.parametrize("name", ["format_2", "format_3"])
def test_a_later_format_opens_and_redraws(name, tmp_path):
    folder = stored_dataset(name, tmp_path / "old")
    assert inspect(folder).problems == []
    list(replay.redraw(folder, tmp_path / "new", Layout(folder).read_settings().spec))
    old, new = Dataset(folder), Dataset(tmp_path / "new")
    assert new.rows["action"].equals(old.rows["action"])
    assert new.stats["action"] == old.stats["action"]
    assert (upgrade(folder) is None) == (name == "format_3")


@pytest.mark.slow
def test_a_writer_packs_a_dataset_of_format_2_and_changes_no_value(tmp_path):
    folder = stored_dataset("format_2", tmp_path / "old")
    old, layout = Dataset(folder), Layout(folder)
    settings, log = layout.read_settings(), layout.log(0).read_bytes()
    with open_writer(folder, settings) as writer:
        assert Dataset(folder).stats == old.stats
        writer.add(replay.render_stored(layout, layout.log(0), settings.spec, writer.scratch))
    new = Dataset(folder)
    assert (layout.format(), len(new.episodes), layout.log(0).read_bytes()) == (3, 2, log)
    assert new.rows[: len(old.rows)].equals(old.rows)
    assert np.array_equal(new.frames(old.videos[0], 0), old.frames(old.videos[0], 0))
    assert not list(folder.glob("robot_sim/histograms"))
    assert inspect(folder).problems == []
