"""A task's edits to what renderers keep show in its pictures, its dataset and its replay."""

from contextlib import closing

import mujoco
import numpy as np
import pytest

from robot_sim.datasets import replay
from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.tasks import Task
from robot_sim.tasks.rollout import TaskRollout
from tests.datasets.reader import Dataset, frames_of

pytestmark = pytest.mark.usefixtures("no_workers")
SCENE = """
<mujoco>
  <asset>
    <texture name="paper" type="cube" builtin="flat" rgb1=".5 .5 .5" rgb2=".5 .5 .5" width="64"/>
    <material name="paper" texture="paper" emission="1"/>
  </asset>
  <worldbody>
    <camera name="front" pos="1 0 1" xyaxes="0 -1 0 0 0 1" fovy="60"/>
    <geom type="plane" size="5 5 1" rgba=".3 .3 .3 1"/>
    <geom type="box" pos="2.05 0 1" size=".05 .25 .25" material="paper"/>
  </worldbody>
</mujoco>"""


class Poster(Task):
    scene = mujoco.MjSpec.from_string(SCENE)
    hold_time = 0.0

    def randomize(self, stage, draws):
        channel, fovy = draws.choice("channel", [0, 1, 2]), draws.uniform("fovy", 40, 100)
        stage.model.texture("paper").data[:] = 255 * np.eye(3)[channel]
        stage.model.camera("front").fovy = fovy
        return f"{channel} {fovy}"

    def is_success(self, stage):
        return True

    def expert(self, stage, pilot):
        yield from pilot.wait(0.1)


def check_poster(image, instruction):
    channel, fovy = map(float, instruction.split())
    column = image[:, image.shape[1] // 2].astype(int)
    height = (2 * column[:, int(channel)] - column.sum(axis=1) > 100).sum()
    # Video keeps colour at half the resolution, so each edge may be off by more than a pixel.
    assert height == pytest.approx(len(image) * 0.25 / np.tan(np.radians(fovy) / 2), abs=3)


@pytest.mark.slow
def test_textures_and_lenses_reach_pictures_datasets_and_replays(tmp_path):
    spec = DatasetSpec(cameras=("front",), size=(96, 96), shadows=False)
    list(collect(CollectConfig(task=f"{__name__}:Poster"), spec, tmp_path / "made", 4))
    dataset = Dataset(tmp_path / "made")
    assert len({each[0] for each in dataset.tasks}) > 1
    for index, episode in enumerate(dataset.episodes):
        check_poster(dataset.frames("observation.images.front", index)[0], episode["tasks"][0])
    layout = Layout(tmp_path / "made")
    spec = layout.read_settings().spec
    for index in (3, 1, 0, 2):
        drawn = replay.render_stored(layout, layout.log(index), spec, tmp_path).folder
        key = "observation.images.front"
        assert np.array_equal(frames_of(drawn / f"{key}.mp4"), dataset.frames(key, index))
        assert (drawn / "log.zip").stat().st_size < 20_000
    with TaskRollout(Poster, cameras=["front"], camera_size=(96, 96), renderer="cpu") as rollout:
        for seed in range(4):
            rollout.reset(seed)
            check_poster(rollout.images()["front"], rollout.instruction)


def test_a_calibrated_lens_zooms_or_gives_way_and_an_idle_edit_warns():
    class Lens(Poster):
        def randomize(self, stage, draws):
            camera = stage.model.camera("gripper_camera_left_rgb").id
            for field, value in edits.items():
                getattr(stage.model, f"cam_{field}")[camera] = value
            return "Look"

    def focal_length(**wanted):
        edits.clear(), edits.update(wanted)
        rollout.reset(0)
        pictures.append(rollout.images()["gripper"])
        return rollout.simulation.call("get_camera_intrinsics", "gripper").fx

    edits, pictures = {}, []
    with closing(TaskRollout(Lens, cameras=["gripper"], camera_size=(64, 40))) as rollout:
        fovy = rollout.simulation.model.camera("gripper_camera_left_rgb").fovy.item()
        calibrated = focal_length()
        assert focal_length(fovy=90) == pytest.approx(calibrated * np.tan(np.radians(fovy) / 2))
        assert focal_length(sensorsize=(8, 5), intrinsic=(16, 16, 0, 0)) == pytest.approx(128)
        assert focal_length() == calibrated
        assert [np.array_equal(each, pictures[0]) for each in pictures] == [
            True,
            False,
            False,
            True,
        ]
        with pytest.warns(UserWarning, match="no sensor size"):
            focal_length(intrinsic=(16, 16, 0, 0))
