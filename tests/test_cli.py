import os
import shutil
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest

from robot_sim import models_path
from robot_sim.render.video import VideoWriter, import_av


def robot_sim(*args, cwd):
    """Run the command with no display, and with OpenGL out of reach."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [Path(sys.executable).with_name("robot-sim"), *args]
    environment["MUJOCO_GL"] = "disabled"
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def frames_of(path):
    with import_av().open(str(path)) as film:
        yield from (frame.to_ndarray(format="rgb24") for frame in film.decode(video=0))


def test_the_demo_films_the_cube_arriving(tmp_path):
    result = robot_sim("demo", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "[6/6]" in result.stdout
    assert [each.name for each in tmp_path.iterdir()] == ["demo.mp4"]
    columns = []
    for frame in frames_of(tmp_path / "demo.mp4"):
        red, green, _ = np.moveaxis(frame[220:330, 450:680].astype(int), -1, 0)
        columns.append(np.nonzero((red > 110) & (red > 2.5 * green))[1])
    assert len(columns) > 15 * 30
    assert columns[-1].mean() < columns[0].mean() - 60, "the cube ends further to the left"


def test_the_demo_fails_if_the_cube_does_not_arrive(tmp_path):
    room = shutil.copytree(models_path, tmp_path / "models") / "room.xml"
    icy = 'mass="0.08" priority="2" friction="0.001"'
    room.write_text(room.read_text().replace('mass="0.08"', icy))
    result = robot_sim("demo", "--scene", room, "--tool", "pg4", cwd=tmp_path)
    assert (result.returncode, "did NOT arrive" in result.stdout) == (1, True)


def test_export_writes_a_model(tmp_path):
    result = robot_sim("export", "out", "--tool", "pg4", cwd=tmp_path)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / result.stdout.strip()))
    assert model.joint("finger_left_joint")


def test_the_doctor_says_what_will_be_used(tmp_path):
    result = robot_sim("doctor", cwd=tmp_path)
    assert result.returncode == 0
    for words in ("uses the CPU renderer", "MUJOCO_GL turns OpenGL off", "starts, steps and draws"):
        assert words in result.stdout


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("demo", "--video", "film.txt"), ".mp4"),
        (("demo", "--scene", "gone.xml"), "gone.xml does not exist"),
        (("serve", "--name", "a", "--size", "big"), "WIDTHxHEIGHT"),
        (("serve", "--name", "a", "--listen", "99999"), "HOST:PORT"),
    ],
)
def test_a_mistake_gets_one_line_and_no_traceback(tmp_path, args, words):
    result = robot_sim(*args, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert words in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_video_of_odd_size_keeps_its_frames_and_colours(tmp_path):
    colors = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
    with VideoWriter(tmp_path / "a film.mp4", 30) as video:
        for color in colors:
            video.write(np.full((33, 47, 3), color, np.uint8))
    read = [frame.mean(axis=(0, 1)) for frame in frames_of(tmp_path / "a film.mp4")]
    assert np.array(read) == pytest.approx(np.array(colors), abs=5)
