"""Camera effects in collected, redrawn and old datasets, and in evaluation."""

import contextlib
import json
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from robot_sim import CameraEffects, Simulation
from robot_sim.core.model_edits import ModelEdits
from robot_sim.datasets import Recorder, replay
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.evaluation.conditions import Conditions, conditions_for
from robot_sim.evaluation.observer import Observer
from robot_sim.simulation.composition import stored_model_like
from robot_sim.simulation.variation import distractors
from robot_sim.tasks.rollout import TaskRollout
from tests.datasets.in_process import run_in_process
from tests.datasets.reader import Dataset, contents_of
from tests.datasets.stored import stored_dataset
from tests.datasets.test_labels import masks_of, project

pytestmark = pytest.mark.usefixtures("no_workers")
TASK = "tests.datasets.test_labels:Ball"
EFFECTS = "randomized,rotation_jitter=0.1,lens_jitter=0.15"
CAMERAS = ("head_right", "side_view")
COLLECT = f"collect --task {TASK} --episodes 2 --fps 5 --size 128x80 --labels --depth"
COLLECT += " --cameras head_right,side/view"


def run(command, *args):
    run_in_process(*command.split(), *args, "--workers", 1)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    run(COLLECT, "--effects", EFFECTS, "--out", folder := tmp_path_factory.mktemp("varied"))
    return folder


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    run(COLLECT, "--out", folder := tmp_path_factory.mktemp("plain"))
    return folder


def pictures_of(folder):
    return {k: v for k, v in contents_of(folder).items() if k.startswith(("videos", "data"))}


@pytest.mark.slow
def test_replay_adds_and_removes_effects_to_the_bit(varied, plain, tmp_path):
    run("replay", plain, "--effects", EFFECTS, "--out", tmp_path / "added")
    run("replay", varied, "--effects", "plain", "--out", tmp_path / "removed", "--verify")
    assert pictures_of(tmp_path / "added") == pictures_of(varied) != pictures_of(plain)
    assert pictures_of(tmp_path / "removed") == pictures_of(plain)
    assert Layout(tmp_path / "added").read_settings().spec.effects == CameraEffects.parse(EFFECTS)


@pytest.mark.slow
def test_an_episode_does_not_depend_on_those_that_its_worker_drew_before(varied, tmp_path):
    layout = Layout(varied)
    spec = layout.read_settings().spec
    made = [replay.render_stored(layout, layout.log(n), spec, tmp_path).folder for n in (1, 0, 1)]
    assert contents_of(made[0]) == contents_of(made[2]) != contents_of(made[1])


@pytest.mark.parametrize("camera", CAMERAS)
def test_labels_tell_the_jittered_lens_and_pose(varied, plain, camera):
    dataset, nominal = Dataset(varied), Dataset(plain)
    keys = f"labels.camera_pose.{camera}", f"labels.intrinsics.{camera}"
    frames = np.concatenate([dataset.frames(f"observation.images.{camera}", n) for n in (0, 1)])
    centres = dataset.column("labels.object_poses")[:, 7:10]
    off = []
    for row, (mask, frame) in enumerate(zip(masks_of(dataset, camera), frames, strict=True)):
        seen = np.argwhere(mask == 2).mean(axis=0)[::-1]
        told, unjittered = (
            project(centres[row], *(each.column(key)[row] for key in keys))
            for each in (dataset, nominal)
        )
        assert told == pytest.approx(seen, abs=0.7)
        assert frame[mask == 2].mean(axis=0).argmax() == 1
        off.append(np.linalg.norm(unjittered - seen))
    assert max(off) > 3


@pytest.mark.slow
def test_evaluation_shows_a_policy_its_datasets_pictures(varied, tmp_path):
    layout, conditions = Layout(varied), conditions_for(dataset=varied)
    assert conditions.effects == CameraEffects.parse(EFFECTS)
    # Without the whole episode to go by, distractors stand elsewhere.
    effects, episode = replace(conditions.effects, distractors=0), Episode.read(layout.log(1))
    frames = replay._frames(layout, episode, replace(layout.read_settings().spec, effects=effects))
    with Observer(TASK, replace(conditions, effects=effects)) as observer:
        observer.rollout.reset(episode.seed)
        for stored, action in zip(frames, episode.actions, strict=True):
            key = "observation.images.side_view"  # whose camera is "side/view"
            assert np.array_equal(observer.pictures()[key], stored[key])
            observer.step(action)
    key = "observation.images.side_view_depth"
    with Observer(TASK, Conditions(fps=5).with_features({key: (40, 64, 1)})) as observer:
        assert observer.observe()[key].any()
    report = tmp_path / "report.json"
    run(f"eval --task {TASK} --policy expert --episodes 1 --effects noise=3 --json", report)
    assert json.loads(report.read_text())["effects"]["noise"] == 3


@pytest.mark.slow
def test_demonstrations_serve_a_collection_with_other_effects(varied, plain):
    for source, effects in ((varied, None), (plain, "distractors=1")):
        with TaskRollout(TASK, fps=5, effects=effects) as rollout:
            model, layout = rollout.simulation.model, Layout(source)
            episode = Episode.read(layout.log(0))
            archive = layout.scene(episode.scene).read_bytes()
            episode.edits.apply(stored := stored_model_like(archive, rollout.simulation.config))
            rollout.reset(episode.seed)
            assert ModelEdits.between(stored, model).fields == {}


@pytest.mark.slow
def test_a_dataset_of_format_1_takes_every_effect(tmp_path):
    old = stored_dataset("format_1", tmp_path / "old")
    run("replay", old, "--effects", "randomized", "--out", tmp_path / "new")
    layout, new = Layout(old), Layout(tmp_path / "new")
    assert len(Dataset(new.root).rows) == len(Dataset(old).rows)
    spec, episode = new.read_settings().spec, Episode.read(layout.log(0))
    spec = replace(spec, videos=[("seen", "overview")], depths=[("far", "overview")], scans=())
    seen, far = [], []
    for effects in (None, "textures=1,distractors=20"):
        with contextlib.closing(
            replay._frames(layout, episode, replace(spec, effects=effects))
        ) as frames:
            first = next(frames)
            seen.append(first["seen"].astype(int)), far.append(first["far"].copy())
    assert (far[1] < far[0]).any(), "distractors"
    assert abs(seen[1] - seen[0])[far[1] == far[0]].mean() > 3, "textures"


SWEEPER = """<mujoco><worldbody>
  <light directional="true"/><camera name="top" pos="0 0 1.2" fovy="60"/>
  <geom type="plane" size="2 2 1"/>
  <body pos="-.6 0 .06"><joint name="x" type="slide" axis="1 0 0"/>
    <geom type="box" size=".03 .2 .05" mass="1"/></body>
</worldbody><actuator><velocity name="x" joint="x" kv="50"/></actuator></mujoco>"""
POST = '<mujoco><worldbody><body><geom type="box" size=".3 .1 .1"/></body></worldbody></mujoco>'


@pytest.mark.slow
def test_distractors_keep_clear_of_all_that_moves_or_appears_later(tmp_path, monkeypatch):
    with (
        Simulation(mujoco.MjSpec.from_string(SWEEPER), ["top"], renderer="cpu") as sim,
        Recorder(sim, tmp_path / "old", "Push the cubes", camera_size=(32, 32), fps=30) as recorder,
    ):
        recorder.start()
        for frame in range(36):
            if frame == 18:
                sim.add_body("post", POST, (0, 0.45, 0.1))
            sim.act([1.0]), sim.step(1 / 30)
        recorder.keep()
    placed, as_geoms = [], distractors.scene_geoms
    monkeypatch.setattr(
        distractors, "scene_geoms", lambda model, each: as_geoms(model, placed.append(each) or each)
    )
    run("replay", tmp_path / "old", "--effects", "distractors=25", "--out", tmp_path / "new")
    before, after = ([(*e.position, e.thing.category) for e in each] for each in placed)
    assert before == after
    assert len(before) > 15
    for thing, _, (x, y, z), _ in placed[0]:
        reach = thing.size[:2].min() / 2
        assert z == pytest.approx(0, abs=1e-9)
        assert abs(y) > 0.2 + reach or not -0.63 - reach < x < 0.55 + reach
        assert abs(y - 0.45) > 0.1 + reach or abs(x) > 0.3 + reach
        assert thing.category != "toy_block", "which could be taken for a cube"
