"""Each script in examples/orbit, judged by where its physics ends up."""

import runpy
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from robot_sim.render.video import import_av
from tests.orbit.scenes import body_momentum

EXAMPLES = Path(__file__).parents[2] / "examples" / "orbit"


@pytest.fixture
def example(request, tmp_path, monkeypatch):
    """Run the script that the test is named after, and return its variables."""
    name = request.node.name.removeprefix("test_")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    variables = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert ElementTree.parse(f"{name}.svg").findall(".//{*}polyline")
    return SimpleNamespace(**variables)


def changed_pixels(video):
    with import_av().open(video) as container:
        first, *_, last = (each.to_ndarray(format="gray") for each in container.decode(video=0))
    return (np.abs(first.astype(int) - last) > 40).sum()


def test_every_example_has_a_test():
    scripts = {path.stem for path in EXAMPLES.glob("*.py")} - {"charts"}
    assert {name for name in scripts if f"test_{name}" not in globals()} == set()


def test_free_drift(example):
    drift_per_orbit = 2 * np.pi * (6 * 10 + 3 * -0.021 / example.n)
    assert example.ahead[-1] == pytest.approx(-2 * drift_per_orbit, abs=1)
    assert example.gap.max() < 1  # mm


def test_detumble(example):
    assert example.speeds[0] > 8
    # The law leaves the spin at which the field itself turns: twice an orbit, or 0.13 deg/s.
    assert np.degrees(np.linalg.norm(example.data.qvel[3:6])) < 0.25


def test_slew(example):
    data = example.data
    assert np.degrees(2 * np.arccos(min(abs(data.qpos[3:7] @ example.goal), 1))) < 0.05
    # While it coasts, the wheels hold the opposite of the body's momentum.
    coasting = example.inertia * example.TOP_RATE * np.array([1, 2, 2]) / 3
    assert 0.002 * np.min(example.speeds, axis=1) == pytest.approx(-coasting, rel=0.02)


@pytest.mark.slow
def test_arm_reach(example):
    data = example.data
    assert example.distances[0] > 1.5
    assert np.linalg.norm(data.site("hand").xpos - data.site("handle").xpos) < 0.03
    assert example.turns[-1] < -10
    assert np.linalg.norm(body_momentum(data)) < 0.1  # the arm alone had about 7 N·m·s
    assert changed_pixels("arm_reach.mp4") > 1000


@pytest.mark.slow
def test_stretch_reach(example):
    assert example.distances[0] > 0.25
    assert np.linalg.norm(example.data.body("grasp_center_link").xpos - example.GOAL) < 0.03
    assert changed_pixels("stretch_reach.mp4") > 300
