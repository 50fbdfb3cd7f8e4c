import dataclasses

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from robot_sim.core.archive import unpack_scene, unzip_bytes, zip_bytes
from robot_sim.datasets import replay
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.robots.catalog import robots_in
from robot_sim.simulation.config import Config
from robot_sim.simulation.engine import Engine
from tests.datasets.in_process import run_in_process
from tests.datasets.reader import Dataset, contents_of, frames_of, robot_sim
from tests.datasets.stored import stored_dataset

pytestmark = pytest.mark.usefixtures("no_workers")
GRIPPER = "observation.images.gripper"


def edit_episode(folder, index, change):
    log = Layout(folder).log(index)
    changed = {log.name: change(Episode.read(log)).to_bytes()}
    log.path.write_bytes(zip_bytes(unzip_bytes(log.path.read_bytes()) | changed))


@pytest.mark.slow
def test_verify_finds_the_same_bits_and_notices_the_smallest_change(copy):
    def nudge(episode):
        action = episode.log.commands[4][2][0]
        action[2] = float(np.nextafter(np.float32(action[2]), np.float32(1)))
        return episode

    edit_episode(copy, 2, nudge)
    edit_episode(copy, 6, lambda episode: dataclasses.replace(episode, mujoco_version="4.0.0"))
    said = robot_sim("replay", copy, "--verify", "--workers", 1, expect=1)
    assert "6 of 8 episodes replay to the same bits" in said
    assert "Episode 2 is different: qpos differs from frame 5 on" in said
    assert "Episode 6 is unverifiable: it was made with MuJoCo 4.0.0" in said


@pytest.mark.slow
def test_drawing_again_with_the_same_settings_gives_the_same_files(collected, tmp_path):
    said = run_in_process("replay", collected, "--verify", "--out", tmp_path, "--workers", 1)
    assert "8 of 8" in said
    old, new = contents_of(collected), contents_of(tmp_path)
    assert [name for name in old if old[name] != new[name]] == ["robot_sim/dataset.json"]


@pytest.mark.slow
def test_other_cameras_sizes_and_light_also_after_mujoco_has_changed(collected, copy, tmp_path):
    def from_another_version(episode):
        episode.edits.fields["dof_M0"] = [10**6], [0.0]  # derived fields may have any layout there
        return dataclasses.replace(episode, mujoco_version="4.0.0")

    for index in range(8):
        edit_episode(copy, index, from_another_version)
    spec = DatasetSpec(cameras=("gripper", "head_center"), size=(96, 60), brightness=0.5)
    list(replay.redraw(copy, tmp_path / "dim", spec))
    old, new = Dataset(collected), Dataset(tmp_path / "dim")
    assert new.rows["action"].equals(old.rows["action"])
    assert new.frames("observation.images.head_center", 0).shape[1:] == (96, 60, 3)
    for index in range(8):
        bright, dim = (
            each.frames(GRIPPER, index)[:, :8].mean(axis=(0, 1, 2)) for each in (old, new)
        )
        assert dim == pytest.approx(bright / 2, abs=6)


@pytest.mark.slow
def test_relighting_follows_its_seed(collected, tmp_path):
    def drawn(seed):
        layout = Layout(collected)
        spec = dataclasses.replace(layout.read_settings().spec, relight=seed)
        rendered = replay.render_stored(layout, layout.log(0), spec, tmp_path)
        return frames_of(rendered.folder / f"{GRIPPER}.mp4").tobytes()

    assert drawn(1) == drawn(1) != drawn(2)
    assert drawn(None) == Dataset(collected).frames(GRIPPER, 0).tobytes()


@pytest.mark.slow
def test_inspect_summarises_and_draws_a_sheet(collected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = run_in_process("inspect", collected)
    assert "Episodes: 8, of which 8 succeeded" in said
    assert "Problems: none" in said
    sheet = np.array(Image.open(tmp_path / f"{collected.name}-sheet.png")).astype(int)
    walls = sheet[20 :: len(sheet) // 8, 60]
    tasks = [episode["tasks"][0] for episode in Dataset(collected).episodes]
    assert (walls[:, 0] > walls[:, 2]).tolist() == ["red" in task for task in tasks]


@pytest.mark.slow
def test_the_sheet_has_the_format_of_its_suffix(tmp_path):
    folder = stored_dataset("format_3", tmp_path / "data")
    run_in_process("inspect", folder, "--sheet", sheet := tmp_path / "sheet.jpg")
    with Image.open(sheet) as picture:
        assert picture.format == "JPEG"


@pytest.mark.parametrize(
    "pattern",
    [
        *("videos/*gripper/*/file-000.mp4", "data/*/file-000.parquet", "meta/stats.json"),
        *("meta/episodes/*/file-000.parquet", "meta/tasks.parquet", "robot_sim/scenes/*"),
        *("robot_sim/episodes/*/file-000.zip", "robot_sim/packs.json"),
    ],
)
def test_inspect_names_a_torn_file(copy, pattern):
    (path,) = copy.glob(pattern)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    (problem,) = inspect(copy).problems
    assert str(path) in problem


def test_inspect_notices_swapped_columns(copy):
    (rows,) = copy.glob("data/*/*")
    table = pq.read_table(rows)
    pq.write_table(
        table.set_column(
            table.schema.get_field_index("action"), "action", table["observation.state"]
        ),
        rows,
    )
    assert "Episode 0 and 7 more" in inspect(copy).problems[0]
    assert "action is wrong" in inspect(copy).problems[0]


def test_a_newer_format_is_refused(copy):
    path = Layout(copy).settings
    path.write_text(path.read_text().replace('"format": 3', '"format": 4'))
    with pytest.raises(ValueError, match="newer robot_sim"):
        inspect(copy)


@pytest.fixture
def format_1(tmp_path):
    return stored_dataset("format_1", tmp_path / "old")


def test_a_dataset_of_format_1_opens_whole(format_1, tmp_path):
    assert inspect(format_1).problems == []
    list(replay.redraw(format_1, tmp_path / "new", Layout(format_1).read_settings().spec))
    old, new = Dataset(format_1), Dataset(tmp_path / "new")
    assert new.rows["task_index"].equals(old.rows["task_index"])
    for key in ("action", "observation.state"):
        assert np.array_equal(new.column(key) * [1, 1, 1, 1, 1, 1, 1, -1, 1], old.column(key))
    for index in range(2):
        assert (
            np.abs(new.frames(GRIPPER, index).astype(int) - old.frames(GRIPPER, index)).mean() < 3
        )


@pytest.mark.slow
def test_a_state_of_format_1_restores_and_its_commands_run(format_1):
    layout = Layout(format_1)
    episode = Episode.read(layout.log(0))
    model = unpack_scene(layout.scene(episode.scene).read_bytes())
    simulation = Engine(Config(scene=model, model=model, robots=robots_in(model)), placed=False)
    simulation.set_state(episode.log.first_state)
    for _, method, args in episode.log.commands:
        simulation.call(method, *args)
        simulation.world.step(10)
    assert simulation.robot.measured() == pytest.approx(episode.log.frames["state"][-1], abs=0.01)
