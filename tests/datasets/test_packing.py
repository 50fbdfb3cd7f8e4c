"""Episodes share files. The limits are lowered here, so that a few of them fill one."""

import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest

from robot_sim.datasets import replay
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.rendering import ENCODING
from robot_sim.datasets.upgrade import upgrade
from tests.datasets.killed import write
from tests.datasets.reader import ROOT, Dataset, contents_of, frames_of

GRIPPER = "observation.images.gripper"


@pytest.fixture(scope="module")
def episodes(collected, tmp_path_factory):
    """Settings, a scene and three drawn episodes."""
    layout, folder = Layout(collected), tmp_path_factory.mktemp("drawn")
    settings = layout.read_settings()
    spec = settings.spec
    spec = dataclasses.replace(spec, videos=spec.videos[:1], depths=(), scans=())
    rendered = [replay.render_stored(layout, layout.log(n), spec, folder) for n in range(3)]
    (scene,) = collected.glob("robot_sim/scenes/*")
    return dataclasses.replace(settings, spec=spec), scene.read_bytes(), rendered


def with_limits(episodes, path, *, videos, **limits):
    """`videos` is about how many fit into a file."""
    size = max((each.folder / f"{GRIPPER}.mp4").stat().st_size for each in episodes[2])
    path.write_bytes(pickle.dumps((*episodes, {"VIDEO_MB": videos * size / 2**20, **limits})))
    return path


@pytest.mark.slow
def test_files_fill_up_in_the_same_way_whenever_a_run_ends(episodes, tmp_path):
    limits = {"DATA_MB": 0.016, "MAX_LOOSE": 5, "_MAX_LISTED": 10, "_GROUP": 50}
    drawn = with_limits(episodes, tmp_path / "drawn", videos=2, **limits)
    write(drawn, whole := tmp_path / "whole", 12)
    for count in (1, 4, 5, 11, 12):
        write(drawn, tmp_path / "resumed", count)
    assert contents_of(tmp_path / "resumed") == contents_of(whole)
    dataset = Dataset(whole)
    for index in range(12):
        encoded = frames_of(episodes[2][index % 3].folder / f"{GRIPPER}.mp4")
        assert np.array_equal(dataset.frames(GRIPPER, index), encoded)
    assert len(list(whole.glob("videos/*/*/*"))) == 6
    assert len(list(whole.glob("meta/episodes/*/*"))) == 2
    assert 1 < len(rows := list(whole.glob("data/*/*"))) <= 6
    assert max(each.stat().st_size for each in rows) < 0.016 * 2**20
    assert inspect(whole).problems == []


@pytest.mark.slow
def test_a_kill_at_any_step_leaves_a_dataset_that_opens_and_resumes(episodes, tmp_path):
    settings, _, rendered = episodes  # nothing here reads the scene, which is slow to copy
    drawn = with_limits((settings, b"a scene", rendered), tmp_path / "drawn", videos=2)
    write(drawn, tmp_path / "whole", 3)
    write(drawn, tmp_path / "begun", 1)
    command = [sys.executable, "-m", "tests.datasets.killed", drawn, tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    whole, counts = Dataset(tmp_path / "whole"), []
    for folder in sorted(tmp_path.glob("[0-9]*"), key=lambda path: int(path.name)):
        left = Dataset(folder, killed=True)
        counts.append(len(left.episodes))
        assert left.rows.equals(whole.rows[: len(left.rows)])
        for index in range(counts[-1]):
            assert np.array_equal(left.frames(GRIPPER, index), whole.frames(GRIPPER, index))
        write(drawn, folder, 3)
        assert contents_of(folder) == contents_of(whole.root), folder
    assert counts == sorted(counts)
    assert counts.count(3) > 12, "kills while it packs"


def test_loose_episodes_are_whole_and_upgrade_packs_them(episodes, tmp_path, monkeypatch):
    drawn = with_limits(episodes, tmp_path / "drawn", videos=9)
    write(drawn, tmp_path / "whole", 2)
    with monkeypatch.context() as patch:
        patch.setattr("robot_sim.datasets.packing.pack", lambda *_: None)
        write(drawn, loose := tmp_path / "loose", 2)
    assert len(list(loose.glob("data/*/*"))) == 2
    assert inspect(loose).problems == []
    assert upgrade(loose).episodes == 2
    for folder in (loose, tmp_path / "whole"):
        assert upgrade(folder) is None
    assert contents_of(loose) == contents_of(tmp_path / "whole")


def test_videos_from_another_encoder_begin_a_new_file(episodes, collected, tmp_path, monkeypatch):
    settings, scene, (first, *_) = episodes
    monkeypatch.setitem(ENCODING, "profile", "baseline")
    other = replay.render_stored(
        Layout(collected), Layout(collected).log(1), settings.spec, tmp_path
    )
    drawn = with_limits((settings, scene, [first, other]), tmp_path / "drawn", videos=9)
    write(drawn, tmp_path / "mixed", 2)
    dataset = Dataset(tmp_path / "mixed")
    assert np.array_equal(dataset.frames(GRIPPER, 1), frames_of(other.folder / f"{GRIPPER}.mp4"))
    assert dataset.episodes[1][f"videos/{GRIPPER}/file_index"] == 1
