"""`collect --from`: many episodes from a few."""

import math
import shutil

import numpy as np
import pytest

from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.mimic.shapes import symmetries
from robot_sim.datasets.mimic.source import Mimic, Source
from robot_sim.datasets.replay import _verify_episode
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import DatasetError, InvalidValueError
from robot_sim.tasks.rollout import TaskRollout
from tests.datasets.reader import contents_of, robot_sim
from tests.datasets.stored import stored_dataset

pytestmark = pytest.mark.usefixtures("no_workers")
CLUMSY = "tests.datasets.clumsy"


def collected(folder, episodes, task, **config):
    config = CollectConfig(task=task, **config)
    *_, last = collect(config, DatasetSpec(cameras=()), folder, episodes)
    return last


def successes(rollout, mimic, seeds):
    found = []
    for seed in seeds:
        rollout.reset(seed)
        for _ in rollout.play(mimic.policy()):
            pass
        found += [rollout.instruction] * rollout.success
    return found


@pytest.fixture(scope="module")
def picks(tmp_path_factory):
    collected(folder := tmp_path_factory.mktemp("picks"), 2, "pick_cube")
    return folder


@pytest.mark.slow
def test_new_episodes_need_no_expert_and_are_the_same_however_they_are_run(picks, tmp_path):
    alone, source = f"{CLUMSY}:PickAlone", Source.of(picks)
    assert collected(tmp_path / "whole", 3, alone, demonstrations=source).failures <= 1
    collected(tmp_path / "resumed", 1, alone, demonstrations=source)
    moved = shutil.copytree(picks, tmp_path / "moved")
    options = "--cameras", "none", "--episodes", 3, "--workers", 2, "--out", tmp_path / "resumed"
    robot_sim("collect", "--from", moved, "--task", alone, *options)
    assert contents_of(tmp_path / "resumed") == contents_of(tmp_path / "whole")
    new, old = Layout(tmp_path / "whole"), Layout(picks)
    assert Episode.read(new.log(0)).seed != Episode.read(old.log(0)).seed
    assert _verify_episode(new, "stretch4", 2).outcome == "same"
    with pytest.raises(DatasetError, match="was made with demonstrations '2 episodes"):
        collected(new.root, 4, alone, demonstrations=Source.of(new.root))


@pytest.mark.slow
def test_pauses_detours_and_a_dropped_cube_are_left_out(tmp_path):
    assert collected(tmp_path, 1, f"{CLUMSY}:PlaceClumsily").frames > 30 * 30
    with TaskRollout("place_in_bowl") as rollout:
        mimic = Mimic(Source.of(tmp_path), rollout)
        assert [piece.body for piece in mimic._demonstrations[0].pieces] == ["cube", "bowl"]
        assert len(successes(rollout, mimic, range(2))) == 2
        rollout.reset(0)
        quarter = math.pi / 2
        assert symmetries(rollout.stage, "cube") == pytest.approx(quarter * np.arange(-2, 2))
        assert symmetries(rollout.stage, "table") == pytest.approx([-math.pi, 0])
        assert len(symmetries(rollout.stage, "bowl")) == 72


@pytest.mark.slow
def test_a_push_is_moved_to_the_body_that_the_instruction_names(tmp_path):
    collected(tmp_path, 1, f"{CLUMSY}:Press")
    source = Source.of(tmp_path)
    with TaskRollout(source.task, robot=source.robot, tool_name=source.tool) as rollout:
        pressed = successes(rollout, Mimic(source, rollout), range(4))
    assert len(pressed) == 4
    assert len(set(pressed)) == 2


@pytest.mark.slow
def test_sources_that_cannot_serve_are_refused(picks, tmp_path):
    with pytest.raises(DatasetError, match="is not a dataset"):
        Source.of(tmp_path)
    with pytest.raises(InvalidValueError, match="--policy or --from"):
        CollectConfig(task="pick_cube", policy="a:b", demonstrations=Source.of(picks))
    with pytest.raises(DatasetError, match="other parts than PlaceInBowl"):
        collected(tmp_path / "out", 1, "place_in_bowl", demonstrations=Source.of(picks))
    assert not (tmp_path / "out").exists()
    collected(tmp_path / "idle", 1, quick := "tests.datasets.quick:Stretch")
    with pytest.raises(DatasetError, match="grasp or push"):
        collected(tmp_path / "out", 1, quick, demonstrations=Source.of(tmp_path / "idle"))
    old = Source.of(stored_dataset("format_1_collected", tmp_path / "old"))
    with pytest.raises(DatasetError, match="first release"):
        collected(tmp_path / "out", 1, quick, demonstrations=old)
