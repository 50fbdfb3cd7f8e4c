"""MuJoCo's window, opened through the client on a virtual screen."""

import math
import os
import signal
import sys

import numpy as np
import psutil
import pytest

from robot_sim import Actuators, RobotSimError, Simulation
from robot_sim.viewer.config import ViewerConfig, python_for
from tests.support import eventually, is_gone, python, require
from tests.viewer.screen import GREEN_BOX, PATIENCE, Window, centre_of, is_paused


@pytest.fixture
def screen(display, monkeypatch):
    """Make the simulators of this process use the virtual screen."""
    monkeypatch.setenv("DISPLAY", display["DISPLAY"])
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return display


def ball_x(sim):
    return sim.get_body_pose("ball")[0][0]


def is_central(image, colour):
    centre = centre_of(image, colour)
    return centre and np.allclose(centre, np.divide(image.shape[1::-1], 2), atol=5)


@pytest.mark.slow
def test_a_drag_pushes_a_body_and_closing_the_window_ends_the_simulator(sim, screen, capfd):
    sim.start(viewer_look_at_body="ball")
    window, pid = Window(screen).shrink(), sim.pid
    assert sim.viewer_address is None
    window.find("magenta")
    eventually(lambda: not window.image()[5, 5].any(), PATIENCE)  # the wall leaves the sky black
    window.drag_right("magenta", until=lambda: ball_x(sim) > 0.05)
    window.close()
    eventually(lambda: not sim.is_running() and is_gone(pid), PATIENCE)
    with pytest.raises(ConnectionError, match="has ended"):
        sim.pull_status()
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_frames_are_drawn_with_their_rotation_however_many_there_are(sim, screen):
    sim.start(viewer_look_at_body="ball", lockstep=True)
    window = Window(screen).shrink(600, 400)
    for index in range(400):
        sim.add_world_frame((index, -50, 0))
    # Rolled and then yawed by a quarter turn, x points away, y up and z to the right.
    sim.add_world_frame((0.2, 6, 1), (math.pi / 2, 0, math.pi / 2))
    (y_right, y_down), (z_right, z_down) = window.find("green"), window.find("blue")
    pixels_per_metre = 200 / math.tan(math.radians(45 / 2))  # at the camera's distance of 1 m
    assert y_right == pytest.approx(300 + 0.2 * pixels_per_metre, abs=4)
    assert z_down == pytest.approx(200, abs=4)
    assert 200 - y_down == pytest.approx(0.085 * pixels_per_metre, rel=0.25)
    assert z_right - y_right == pytest.approx(0.085 * pixels_per_metre, rel=0.25)


@pytest.mark.slow
def test_a_window_tracks_a_body_and_keeps_its_frames_while_others_come_and_go(sim, screen, capfd):
    sim.start(viewer_track_body="ball", viewer_look_at_body="crate")
    window = Window(screen).shrink()
    sim.add_world_frame((-0.3, 6, 1), (math.pi / 2, 0, math.pi / 2))
    eventually(lambda: is_central(window.image(), "magenta"), PATIENCE)
    axis = window.find("blue")
    sim.remove_body("first")
    sim.add_body("box", GREEN_BOX, (0.3, 6, 1))
    eventually(lambda: centre_of(window.image()[:, 200:], "green"), PATIENCE)
    assert is_central(window.image(), "magenta")
    assert window.find("blue") == pytest.approx(axis, abs=2)
    window.drag_right("magenta", until=lambda: ball_x(sim) > 0.05)
    eventually(lambda: is_central(window.image(), "magenta"), PATIENCE)
    sim.remove_body("ball")  # which is tracked and selected
    eventually(lambda: not centre_of(window.image(), "magenta"), PATIENCE)
    sim.reset()
    window.find("magenta")
    sim.add_body("box", GREEN_BOX, (0.3, 6, 1))
    window.close()
    eventually(lambda: not sim.is_running(), PATIENCE)
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_a_passive_window_changes_no_bit_and_a_frozen_one_holds_nothing_up(
    stretch, ball_scene, screen
):
    sim = stretch

    def run(sim=sim):
        sim.move_to(Actuators.lift, 0.8)
        sim.step(0.5)
        return sim.get_state()

    with Simulation(ball_scene, robots={"stretch4": "stretch4"}) as unwatched:
        expected = run(unwatched), run(unwatched)
    sim.start(viewer_look_at_body="ball", lockstep=True)
    window = Window(screen).shrink()
    window.find("magenta")
    assert run() == expected[0]
    window.press("BackSpace")
    window.press("space")
    window.press("0")  # which hides the ball, and so shows that the keys have arrived
    eventually(lambda: not centre_of(window.image(), "magenta"), PATIENCE)
    sim.add_world_frame((0, 6, 1))
    window.find("red")
    (server,) = [child for child in psutil.Process().children() if child.name() == "Xvfb"]
    os.kill(server.pid, signal.SIGSTOP)
    try:
        assert run() == expected[1]
    finally:
        os.kill(server.pid, signal.SIGCONT)


@pytest.mark.slow
def test_the_managed_window_has_panels_and_pauses_and_resets(sim, screen):
    sim.start(show_viewer_ui=True, use_passive_viewer=False, viewer_look_at_body="ball")
    window = Window(screen).shrink(800, 300)
    window.find("magenta")
    with_panels = window.image()
    window.press("Tab")
    eventually(lambda: (window.image() != with_panels)[:, :150].mean() > 0.5, PATIENCE)
    sim.add_body("box", GREEN_BOX, (0.15, 6, 1.15))
    window.find("green")
    window.press("space")
    eventually(lambda: is_paused(sim), PATIENCE)
    assert sim.model.body("box")
    window.press("BackSpace")
    eventually(lambda: sim.pull_status().time == 0, PATIENCE)
    eventually(lambda: not centre_of(window.image(), "green"), PATIENCE)
    window.press("space")
    eventually(lambda: sim.pull_status().time > 0, PATIENCE)


@pytest.mark.slow
def test_a_script_that_ends_with_the_window_open_exits_cleanly(ball_scene, display, capfd):
    script = python(
        """
        import sys, robot_sim
        sim = robot_sim.Simulator(sys.argv[1])
        sim.start()
        print(sim.pid)
        """,
        ball_scene,
        env=display,
    )
    pid = int(script.communicate()[0])
    assert script.returncode == 0
    eventually(lambda: is_gone(pid))
    assert capfd.readouterr().err == ""


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["no display", "dead display", "no OpenGL"])
def test_a_window_that_cannot_open_names_the_alternatives(sim, screen, monkeypatch, fault):
    require(sys.platform == "linux", "needs X11")
    if fault == "no display":
        monkeypatch.delenv("DISPLAY")
    elif fault == "dead display":
        monkeypatch.setenv("DISPLAY", screen["DISPLAY"] + ".7")  # a screen that the server lacks
    else:
        monkeypatch.setenv("GALLIUM_DRIVER", "missing")
        monkeypatch.setenv("LIBGL_DRIVERS_PATH", "/nonexistent")
    with pytest.raises(RobotSimError, match=r'headless=True, or viewer="web"'):
        sim.start()
    assert not sim.is_running()


@pytest.mark.slow
@pytest.mark.parametrize("option", ["viewer_track_body", "viewer_look_at_body"])
def test_an_unknown_body_is_refused(sim, screen, option):
    with pytest.raises(KeyError, match="Did you mean 'ball'"):
        sim.start(**{option: "bal"})


def test_macos_gets_mjpython_for_a_window_only(tmp_path, monkeypatch):
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sys.platform", "darwin")
    assert python_for(ViewerConfig("web")) == sys.executable
    with pytest.raises(RobotSimError, match="needs mjpython"):
        python_for(ViewerConfig("passive"))
    (tmp_path / "mjpython").touch(0o755)
    assert python_for(ViewerConfig("passive")) == str(tmp_path / "mjpython")
