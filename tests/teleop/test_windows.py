"""The teleop and camera windows, and pynput, on a virtual screen."""

import importlib.util
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import eventually, require
from tests.teleop import virtual_pad
from tests.teleop.rig import ROBOT_SIM, TELEOP, Program, comes_to_rest, is_reversing, stays_at_rest

pytestmark = pytest.mark.slow

CAMERAS = "robot_sim cameras"
FAR = (0, 0, 200)  # in a depth picture
MINT = (110, 235, 200)  # the lidar's hits, and keys that are down

HAS_PYNPUT = importlib.util.find_spec("pynput") is not None  # it brings Xlib

OTHER_WINDOW = """
import cv2, numpy
cv2.imshow("other", numpy.zeros((50, 50), "uint8"))
while True:
    if (key := cv2.waitKey(20)) > 0:
        print("got", chr(key), flush=True)
"""

OWN_IMSHOW = """
import sys
import numpy, robot_sim
from robot_sim.render.video import VideoWriter

sim = robot_sim.connect(sys.argv[1])
with VideoWriter(sys.argv[2], 30) as video:
    video.write(numpy.zeros((16, 16, 3), "uint8"))
robot_sim.KeyboardTeleop(sim).start()

import cv2
while sim.is_running():
    cv2.imshow("mine", numpy.full((60, 60, 3), (3, 2, 251), "uint8"))
    cv2.waitKey(20)
"""


@pytest.fixture
def teleop(sim, name, screen):
    with Program(*ROBOT_SIM, "teleop", "--connect", name, env=screen.environment) as program:
        screen.focus(TELEOP)
        yield program


def test_the_window_shows_the_senses_and_drives_while_keys_are_down(sim, screen, teleop):
    eventually(lambda: screen.count(FAR, 60) > 500 and screen.count(MINT) > 500)
    screen.xdotool("keydown", "s", "keydown", "q")
    eventually(lambda: is_reversing(sim) and sim.base.status.theta_vel > 0.5)
    screen.xdotool("keyup", "s")
    eventually(lambda: abs(sim.base.status.x_vel) < 0.01 and sim.base.status.theta_vel > 0.5)
    screen.xdotool("keyup", "q")
    comes_to_rest(sim)

    screen.xdotool("key", "ctrl+parenleft", "keydown", "u")
    teleop.says("Keys are off")
    stays_at_rest(sim)
    screen.xdotool("keyup", "u", "key", "ctrl+parenright", "ctrl+at")
    teleop.says("Base speed: 0.3")

    screen.xdotool("windowsize", screen.focus(TELEOP), "300", "200", "key", *"ired", "Return")
    teleop.says("LED ring set")
    screen.xdotool("key", "period")
    assert teleop.exit_code() == 0


def test_a_frozen_screen_stops_the_robot(sim, screen, teleop):
    screen.xdotool("keydown", "s")
    eventually(lambda: is_reversing(sim))
    (server,) = (each for each in psutil.Process().children() if each.name() == "Xvfb")
    server.suspend()
    try:
        comes_to_rest(sim)
    finally:
        server.resume()


def test_losing_the_focus_stops_keys_and_gamepad_until_they_are_let_go(sim, name, screen):
    command = (sys.executable, virtual_pad.__file__, *ROBOT_SIM[1:], "teleop", "--connect", name)
    with (
        Program(sys.executable, "-c", OTHER_WINDOW, env=screen.environment),
        Program(*command, env=screen.environment, stdin=subprocess.PIPE) as teleop,
    ):
        screen.focus("other")
        teleop.says("Gamepad: ")
        screen.focus(TELEOP)
        screen.xdotool("keydown", "s")
        eventually(lambda: is_reversing(sim))
        teleop.tell("rightx -1")
        eventually(lambda: sim.pull_status().wrist_yaw.vel > 0.3)
        screen.focus("other")
        comes_to_rest(sim)
        assert sim.pull_status().wrist_yaw.pos < 4
        teleop.tell("rightx 0")
        stays_at_rest(sim)
        teleop.tell("lefty 1")
        eventually(lambda: is_reversing(sim))


def test_a_users_own_imshow_works_beside_a_video_and_a_background_window(
    sim, name, screen, tmp_path
):
    require(HAS_PYNPUT, "needs the teleop extra")
    command = (sys.executable, "-c", OWN_IMSHOW, name, tmp_path / "clip.mp4")
    with Program(*command, env=screen.environment) as program:
        window = screen.focus(TELEOP)
        screen.focus("mine")
        eventually(lambda: screen.count((251, 2, 3)) > 3000, 60)
        screen.focus(TELEOP)
        screen.xdotool("keydown", "s")
        eventually(lambda: is_reversing(sim))
        screen.close(window)
        assert program.exit_code() == 0
        comes_to_rest(sim)


def test_pynput_keeps_driving_keys_from_other_windows_until_it_is_turned_off(sim, name, screen):
    require(HAS_PYNPUT, "needs the teleop extra")
    command = (*ROBOT_SIM, "teleop", "--connect", name, "--keys", "pynput")
    with (
        Program(sys.executable, "-c", OTHER_WINDOW, env=screen.environment) as other,
        Program(*command, env=screen.environment) as teleop,
    ):
        screen.focus("other")
        teleop.says("forward, back")
        eventually(lambda: screen.xdotool("key", "l") or "theta" in teleop.output)
        screen.xdotool("keydown", "s")
        eventually(lambda: is_reversing(sim))
        screen.xdotool("keyup", "s")
        comes_to_rest(sim)

        screen.xdotool("key", "ctrl+parenleft")
        teleop.says("Keys are off")
        eventually(lambda: screen.xdotool("key", "w") or "got w" in other.output)
        stays_at_rest(sim)
        assert "got s" not in other.output

        eventually(lambda: screen.xdotool("key", "ctrl+parenright") or "are on" in teleop.output)
        eventually(lambda: screen.xdotool("key", "ctrl+c") or teleop.process.poll() is not None)
        assert teleop.exit_code() == 128 + signal.SIGINT


@pytest.mark.parametrize("ending", ["key", "button"])
def test_the_cameras_window_is_live_until_it_is_closed(sim, name, screen, ending):
    require(HAS_PYNPUT, "needs the teleop extra")
    with Program(*ROBOT_SIM, "cameras", "--connect", name, env=screen.environment) as program:
        window = screen.focus(CAMERAS)
        eventually(lambda: screen.count(FAR, 60) > 500 and screen.count(MINT, 30) > 20)
        before = screen.pixels()
        sim.move_to("wrist_yaw", 1.0)
        eventually(lambda: (screen.pixels() != before).any(axis=2).sum() > 50_000)
        if ending == "key":
            screen.xdotool("key", "q")
        else:
            screen.close(window)
        assert program.exit_code() == 0


@pytest.mark.parametrize(("command", "title"), [("teleop", TELEOP), ("cameras", CAMERAS)])
def test_a_command_starts_its_own_simulator_and_reports_its_death(screen, command, title):
    with Program(*ROBOT_SIM, command, env=screen.environment) as program:
        screen.focus(title)
        eventually(lambda: screen.count(FAR, 60) > 500)
        for child in psutil.Process(program.process.pid).children():
            child.kill()
        assert program.exit_code() == 1
        assert "was killed" in program.output
        assert "Traceback" not in program.output
