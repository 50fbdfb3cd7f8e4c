import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from robot_sim import cli, connect, models_path
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.errors import RobotSimError
from robot_sim.render.video import VideoWriter, import_av
from tests.clients.scenes import ARM, KITCHEN
from tests.support import eventually
from tests.teleop.rig import ROBOT_SIM, Program, Terminal


def robot_sim(*args, cwd):
    """Run the command with no display, and with OpenGL out of reach."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [Path(sys.executable).with_name("robot-sim"), *args]
    environment["MUJOCO_GL"] = "disabled"
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def frames_of(path):
    with import_av().open(str(path)) as film:
        yield from (frame.to_ndarray(format="rgb24") for frame in film.decode(video=0))


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_demo_fails_if_the_cube_does_not_arrive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("robot_sim.demo.cube._MAIN_SIZE", (64, 48))  # nobody watches this one
    monkeypatch.setattr("robot_sim.demo.cube._INSET_SIZE", (24, 16))
    room = shutil.copytree(models_path, tmp_path / "models") / "room.xml"
    icy = 'mass="0.08" priority="2" friction="0.001"'
    room.write_text(room.read_text().replace('mass="0.08"', icy))
    result = CliRunner().invoke(cli.app, ["demo", "--scene", str(room), "--tool", "pg4"])
    assert (result.exit_code, "did NOT arrive" in result.stdout) == (1, True)


@pytest.mark.slow
def test_export_writes_a_model(tmp_path):
    result = robot_sim("export", "out", "--tool", "pg4", cwd=tmp_path)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / result.stdout.strip()))
    assert model.joint("finger_left_joint")


def test_help_shows_no_flag_as_taking_a_value():
    for words in ([], ["serve"], ["collect"], ["trials"], ["trials", "run"]):
        shown = CliRunner().invoke(cli.app, [*words, "--help"]).output
        assert ("--help" in shown, "bool" in shown.lower()) == (True, False)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("collect", ["take_from_cupboard", "measured"]),
        ("teleop", ["pynput"]),
        ("trials run", ["latin_hypercube", "sobol", "maximize"]),
    ],
)
def test_help_shows_whole_names_in_a_terminal_of_80_columns(command, names, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = CliRunner().invoke(cli.app, [*command.split(), "--help"]).output
    assert [name for name in names if name not in shown] == []


def test_every_option_and_argument_has_help():
    commands, bare = [typer.main.get_command(cli.app)], []
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        bare += [(command.name, each.name) for each in command.params if not each.help]
    assert len(commands) > 15
    assert bare == []


@pytest.mark.slow
def test_the_doctor_says_what_will_be_used(tmp_path, monkeypatch):
    (rival := tmp_path / "opencv_python_headless-4.9.dist-info").mkdir()
    (rival / "METADATA").write_text("Name: opencv-python-headless\nVersion: 4.9\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    result = robot_sim("doctor", cwd=tmp_path)
    assert result.returncode == 0
    for words in ("uses the CPU renderer", "MUJOCO_GL turns OpenGL off", "starts, steps and draws"):
        assert words in result.stdout
    assert result.stdout.count("CLASH") == 1
    assert "uninstall -y opencv-python opencv-python-headless" in result.stdout


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("demo", "--video", "film.txt"), ".mp4"),
        (("demo", "--scene", "gone.xml"), "gone.xml does not exist"),
        (("serve", "--name", "a", "--size", "big"), "WIDTHxHEIGHT"),
        (("serve", "--name", "a", "--listen", "99999"), "HOST:PORT"),
        (("serve", "--name", "a", "--robot", "stretch5"), "Did you mean 'stretch"),
        (("run", "gone.xml", "--robot", "stretch4"), "gone.xml does not exist"),
    ],
)
def test_a_mistake_is_an_error_of_one_line(tmp_path, monkeypatch, args, words):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(cli.app, args)
    assert isinstance(result.exception, RobotSimError)
    (line,) = str(result.exception).splitlines()
    assert words in line
    assert result.stderr == ""
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_an_error_is_printed_without_a_traceback(tmp_path):
    result = robot_sim("demo", "--scene", "gone.xml", cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "gone.xml does not exist" in result.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"robots": ["stretch4", "stretch4"]}, "--robot left=stretch4"),
        ({"robots": ["a=stretch4", "b=stretch4"], "starts": ["1,1"]}, "--start a=1,1"),
        ({"robots": ["arm=stretch4"], "starts": ["arn=1,1"]}, "Did you mean 'arm'"),
        ({"robots": ["scene", "stretch4"]}, "cannot go with others"),
        ({"robots": ["scene"]}, "needs --scene"),
        ({"robots": ["arm="]}, "NAME=SOURCE"),
        ({"robots": ["a/b=stretch4"]}, "The name of a robot"),
        ({"robots": [str(ARM)], "tool": "pg4"}, "--tool is Stretch's"),
        ({"scene": KITCHEN, "starts": ["1,1"]}, "takes --keyframe"),
        ({"starts": ["1,1", "2,2"]}, "twice"),
        ({"starts": ["1"]}, "X,Y,HEADING"),
        ({"starts": ["1,2,3,4,5"]}, "X,Y,HEADING"),
        ({"starts": ["1,2,nan"]}, "finite"),
    ],
)
def test_a_mistaken_robot_or_start_is_named(options, words):
    with pytest.raises(RobotSimError, match=words):
        SimulatorOptions(**options).config()


@pytest.mark.slow
def test_robots_of_each_source_are_served_at_their_starts_and_driven_by_name(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "from robot_sim import RobotSpec\n"
        f"high = RobotSpec({str(ARM)!r}, position=(9, 9, 0.7), heading=2.0, end_effector='tool0')"
    )
    monkeypatch.chdir(tmp_path)
    name = f"test-{secrets.token_hex(4)}"
    robots = ("helper=stretch4", str(ARM), "mine:high")
    starts = ("helper=-1,2,1.5", "arm=3,0,0.4,-1", "high=3,3")
    options = [*(f"--robot={each}" for each in robots), *(f"--start={each}" for each in starts)]
    command = (*ROBOT_SIM, "serve", "--name", name, "--scene", KITCHEN, *options)
    with Program(*command, env=os.environ) as server:
        server.says("Serving")
        with connect(name) as sim:
            assert sim.robots["helper"].get_base_pose() == pytest.approx((-1, 2, 1.5), abs=0.01)
            for robot, position, heading in (("arm", (3, 0, 0.4), -1), ("high", (3, 3, 0.7), 2)):
                pose = sim.robots[robot].get_link_pose("base")
                assert pose[:3, 3] == pytest.approx(position)
                assert np.arctan2(pose[1, 0], pose[0, 0]) == pytest.approx(heading)
            with Terminal(*ROBOT_SIM, "teleop", "--connect", name, "--robot", "high") as terminal:
                terminal.says("fly the gripper")
                assert "next robot" not in terminal.output
                terminal.repeat("d", until=lambda: sim.pull_status()["high/waist"].pos > 0.1)
            with Terminal(*ROBOT_SIM, "teleop", "--connect", name) as terminal:
                terminal.says("next robot")
                terminal.type("\t")
                terminal.says("Driving arm")
                terminal.repeat("a", until=lambda: sim.pull_status()["arm/waist"].pos < -0.1)
                eventually(lambda: "arm: waist -0." in terminal.output)
            assert sim.robots["helper"].get_base_pose() == pytest.approx((-1, 2, 1.5), abs=0.01)
        server.process.terminate()
        server.exit_code()


def test_a_video_of_odd_size_keeps_its_frames_and_colours(tmp_path):
    colors = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
    with VideoWriter(tmp_path / "a film.mp4", 30) as video:
        for color in colors:
            video.write(np.full((33, 47, 3), color, np.uint8))
    read = [frame.mean(axis=(0, 1)) for frame in frames_of(tmp_path / "a film.mp4")]
    assert np.array(read) == pytest.approx(np.array(colors), abs=5)
