"""Every script in examples/, run as a user would."""

import importlib.util
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.datasets.in_process import run_command, run_in_process
from tests.support import eventually, require
from tests.teleop import virtual_pad
from tests.teleop.rig import Program, Screen, Terminal, without_display

EXAMPLES = Path(__file__).parents[1] / "examples"


def command(name):
    return sys.executable, str(EXAMPLES / f"{name}.py")


def output_of(name, environment):
    with Program(*command(name), env=environment) as program:
        assert program.exit_code() == 0
        assert "Traceback" not in program.output
        return program.output


def numbers(pattern, text):
    return [float(each) for each in re.search(pattern.replace("#", r"(-?[\d.]+)"), text).groups()]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_example_has_a_test():
    assert [
        path.name for path in EXAMPLES.glob("*.py") if f"test_{path.stem}" not in globals()
    ] == []


def test_any_robot():
    dip, left = numbers("by # mm, and ended # mm", output_of("any_robot", without_display()))
    assert dip > 3 > 0.5 > left
    assert Path("gust.mp4").stat().st_size > 1000


@pytest.mark.slow
def test_custom_robot():
    output = output_of("custom_robot", without_display())
    assert numbers("x = #, y = # m", output) == pytest.approx([0.2, -1.2], abs=0.005)
    assert numbers("lift is at # m", output) == pytest.approx([1.0], abs=0.01)


@pytest.mark.slow
def test_custom_sensor():
    seconds, force = numbers(
        "after # s, with up to # N", output_of("custom_sensor", without_display())
    )
    assert 0.5 < seconds < 2.5
    assert force > 5


@pytest.mark.slow
def test_custom_task():
    assert "Success." in output_of("custom_task", without_display())


@pytest.mark.slow
def test_train_policy():
    """The whole loop in small: the policy learns a task whose goal only its camera tells."""
    require(importlib.util.find_spec("torch"), "needs PyTorch")
    task, data, weights = (
        "tests.evaluation.subjects:ReachIfLight",
        Path.cwd() / "data",
        Path("w.pt"),
    )
    options = "--episodes 16 --fps 10 --action-noise 1 --cameras gripper --size 32x20 --workers 1"
    run_in_process("collect", "--task", task, "--out", data, *options.split())
    training = [*command("train_policy"), data, weights, "--steps", "150", "--batch-size", "32"]
    subprocess.run(training, check=True, env={**os.environ, "OMP_NUM_THREADS": "1"})
    policy = "--policy", "examples.train_policy:load", "--weights", weights.absolute()
    output = run_command(
        "eval", "--task", task, *policy, "--dataset", data, "--episodes", 12, "--workers", 1
    )
    assert "12 of 12 episodes succeeded" in output


@pytest.mark.slow
def test_draw_circles():
    radii = numbers("# to # mm", output_of("draw_circles", without_display()))
    assert radii == pytest.approx([100, 100], abs=3)


@pytest.mark.slow
def test_laser_scan():
    output = output_of("laser_scan", without_display())
    assert output.count("#") > 50
    assert numbers("wall is # m", output) == pytest.approx([0.5], abs=0.02)


@pytest.mark.slow
def test_satellite():
    output = output_of("satellite", without_display())
    assert numbers("points #°", output)[0] < 1
    assert numbers("added # m/s", output) == pytest.approx([10 * 5 / 50], abs=0.02)


@pytest.mark.slow
def test_camera_feeds(display):
    screen = Screen(display)
    with Program(*command("camera_feeds"), env=display) as program:
        screen.focus("cam_gripper_depth")
        eventually(lambda: screen.count((0, 0, 200), 60) > 500)
        assert program.exit_code() == 0
        assert "Traceback" not in program.output


@pytest.mark.slow
def test_keyboard_teleop():
    with Terminal(*command("keyboard_teleop")) as terminal:
        terminal.says("forward, back")
        terminal.repeat("s", until=lambda: "\x1b[K-0.1" in terminal.output)
        terminal.type(".")
        assert terminal.exit_code() == 0
        terminal.says("heading")
        assert numbers("x = # m", terminal.output)[0] <= -0.1


@pytest.mark.slow
def test_gamepad_teleop():
    python, script = command("gamepad_teleop")
    with Program(
        python,
        virtual_pad.__file__,
        script,
        "--headless",
        env=without_display(),
        stdin=subprocess.PIPE,
    ) as program:
        program.says("Gamepad: ")
        program.tell("dpup 1")
        program.says("Leaving")
        program.tell("dpup 0")
        program.says("rests at")
        program.process.send_signal(signal.SIGINT)
        assert program.exit_code() == 0


@pytest.mark.slow
def test_world_frames(display):
    output_of("world_frames", display)


@pytest.mark.slow
def test_threaded_scene(display):
    output_of("threaded_scene", display)
