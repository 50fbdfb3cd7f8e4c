import json

import numpy as np
import pytest

from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.tasks.rollout import TaskRollout
from tests.datasets.reader import Dataset, contents_of

pytestmark = pytest.mark.usefixtures("no_workers")
QUICK = CollectConfig(task="tests.datasets.quick:Stretch")
SMALL = DatasetSpec(cameras=("head_left", "gripper"), size=(96, 64), shadows=False)


@pytest.mark.slow
def test_the_stretch_4_layout_has_its_features_crops_units_and_codec(tmp_path):
    for name, counts in (("whole", [2]), ("resumed", [1, 2])):
        for count in counts:
            list(collect(QUICK, SMALL, tmp_path / name, count, layout="stretch4"))
    folder = tmp_path / "whole"
    assert contents_of(tmp_path / "resumed") == contents_of(folder)
    dataset, episode = Dataset(folder), Episode.read(Layout(folder).log(1))
    assert " ".join(dataset.info["features"]) == (
        "observation.images.head_left observation.images.gripper observation.state action "
        "timestamp frame_index episode_index index task_index"
    )
    assert all(b"av01" in path.read_bytes() for path in folder.glob("videos/*/*/*"))
    states, actions = (dataset.column(key, 1) for key in ("observation.state", "action"))
    assert np.array_equal(actions[:-3], states[3:])
    gaps = episode.log.frames["state"][:-1, 8]
    assert states[:, 8] == pytest.approx(np.interp(gaps, (0, 177), (39, 150)), abs=0.1)
    cameras = json.loads((folder / "meta/stretch4.json").read_text())["cameras"]
    assert [each["camera"] for each in cameras.values()] == ["head_left", "gripper_right"]
    # The whole frames, at the scale of the crops.
    for key, camera, size, part in (
        ("head_left", "head_left", (154, 96), np.s_[45:109]),
        ("gripper", "gripper_right", (102, 64), np.s_[:, 3:99]),
    ):
        with TaskRollout(QUICK.task, camera_size=size, shadows=False, renderer="cpu") as rollout:
            rollout.reset(episode.seed)
            frame = dataset.frames(f"observation.images.{key}", 1)[0].astype(int)
            error, other = (
                np.abs(frame - rollout.image(each)[part]).mean()
                for each in (camera, {"head_left": "head_right", "gripper": "gripper_left"}[key])
            )
            assert error < min(5, other / 2)
    assert inspect(folder).problems == []


def test_what_the_layout_cannot_hold_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has no labels"):
        next(collect(QUICK, SMALL, tmp_path, 1, layout="stretch4", labels=True))
    with pytest.raises(KeyError, match="head_center"):
        next(collect(QUICK, DatasetSpec(cameras=["head_center"]), tmp_path, 1, layout="stretch4"))
