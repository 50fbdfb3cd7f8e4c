"""A dataset takes the pictures that its policy saw, and they are those that it would draw."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from robot_sim.datasets.rendering import FrameRenderer
from robot_sim.datasets.seen_pictures import SeenPictures
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.sensors.cameras import Cameras
from robot_sim.tasks.rollout import TaskRollout

CAMERAS, SIZE = ("head_center", "gripper"), (64, 40)


@pytest.fixture(scope="module")
def rollout():
    task = "tests.datasets.quick:Stretch"
    with TaskRollout(task, cameras=CAMERAS, camera_size=SIZE, renderer="cpu") as rollout:
        yield rollout


def scribble(observation):
    observation["observation.images.gripper"][:] = 0
    return [0, 0, 0.5, 0.7, 0.3, 0, 0, 0, 0]


@pytest.mark.parametrize(("lights", "redrawn"), [({}, 0), ({"brightness": 0.5}, 2)])
def test_seen_pictures_are_not_drawn_again(rollout, tmp_path, monkeypatch, lights, redrawn):
    spec = DatasetSpec(cameras=CAMERAS, size=SIZE).fitted(rollout.simulation.call)
    spec = replace(spec, **lights)
    renderer = FrameRenderer(rollout.simulation.model, spec)
    rollout.reset(0)
    with closing(SeenPictures(spec, tmp_path)) as seen:
        rollout.simulation.logbooks.open_log(spec.fps)
        span = range(len(list(rollout.play(seen.shown_to(scribble)))))
        episode = SimpleNamespace(log=rollout.simulation.logbooks.close_log())

        def film(*more):
            frames = renderer.frames(episode, span, *more)
            return np.array([np.stack([*frame.values()]) for frame in frames])

        drawn, counts, draw = film(), set(), Cameras.draw
        monkeypatch.setattr(Cameras, "draw", lambda *args: (counts.add(len(args[2])), draw(*args)))
        assert np.array_equal(film(seen), drawn)
    assert counts == {redrawn}
    assert not np.array_equal(drawn[0], drawn[-1])
    assert not list(tmp_path.iterdir())
