"""The threaded scene's windows, on a virtual screen."""

import json
import subprocess

import psutil
import pytest

from tests.support import eventually, is_gone, python, write_scene
from tests.viewer.screen import PATIENCE, Window, centre_of

pytestmark = pytest.mark.slow

BALL = """
<camera name="above" pos="0 0 2"/>
<body name="ball" gravcomp="1">
  <joint type="slide" axis="1 0 0" damping="5"/>
  <joint type="slide" axis="0 0 1" damping="5"/>
  <geom name="ball" size="0.1" mass="1" rgba="1 0 1 1"/>
</body>
<body name="target" mocap="true" pos="-0.2 0 0.3"><geom size="0.08" rgba="0 1 0 1"/></body>
"""
VIEW = """
<statistic center="0 0 0" extent="1"/>
<visual><global azimuth="90" elevation="0"/><headlight ambient="0.5 0.5 0.5"/></visual>
"""
SCRIPT = """
import json, sys
from robot_sim.scene import mujoco_scene
scene = mujoco_scene(sys.argv[1], show_camera=sys.argv[2:], headless=False)
for line in sys.stdin:
    print(json.dumps(eval(line)), flush=True)
"""


@pytest.fixture
def start(display, tmp_path):
    """Give a function that starts a script with a scene, and returns a way to ask it things."""
    scripts = []

    def start(*cameras):
        file = write_scene(tmp_path, BALL, VIEW)
        scripts.append(script := python(SCRIPT, file, *cameras, env=display, stdin=subprocess.PIPE))

        def ask(expression):
            print(expression, file=script.stdin, flush=True)
            return json.loads(script.stdout.readline())

        assert ask("scene.viewer.is_running()")
        return ask, script

    yield start
    for script in scripts:
        with script:
            script.kill()


def test_the_keys_pause_reset_and_quit(start, display):
    ask, _ = start()
    window = Window(display).shrink()
    window.press("space")
    eventually(lambda: ask("scene.pause"), PATIENCE)
    assert ask("scene.data.time") > 0
    window.press("BackSpace")
    eventually(lambda: ask("scene.data.time") == 0, PATIENCE)
    window.press("space")
    eventually(lambda: ask("scene.data.time") > 0, PATIENCE)
    window.press("q")
    eventually(lambda: not ask("scene.visual_thread.is_alive()"), PATIENCE)
    eventually(lambda: not window.exists(), PATIENCE)
    assert ask("scene.viewer") is None


def test_the_mouse_pushes_and_places_bodies_and_leaves_the_users_force_alone(start, display):
    ask, _ = start()
    window = Window(display).shrink()
    ask("scene.data.xfrc_applied[1].put(1, 2.5)")
    window.drag_right("magenta", until=lambda: ask("scene.data.qpos[0]") > 0.05)
    eventually(lambda: abs(ask("scene.data.qvel[0]")) < 1e-3, PATIENCE)
    ask("scene.mj_pause()")
    assert ask("scene.data.xfrc_applied[1].tolist()") == [0, 2.5, 0, 0, 0, 0]
    window.drag_right("green", until=lambda: ask("scene.data.mocap_pos[0, 0]") > -0.15)


def test_every_window_follows_the_scene_and_goes_when_the_viewer_is_closed(start, display):
    ask, script = start("above")
    viewer, feed = Window(display).shrink(), Window(display, "^Camera above$")
    helpers = psutil.Process(script.pid).children()
    assert feed.find("magenta") == pytest.approx((240, 180), abs=3)
    ask("scene.mj_pause(), scene.model.geom('ball').rgba.put(0, 0)")
    for window in (viewer, feed):
        window.find("blue")
        assert not centre_of(window.image(), "magenta")
    viewer.close()
    eventually(lambda: not ask("scene.visual_thread.is_alive()"), PATIENCE)
    eventually(lambda: not viewer.exists() and not feed.exists(), PATIENCE)
    assert [is_gone(helper.pid) for helper in helpers] == [True]


def test_it_outlives_a_camera_window_restarts_and_exits_cleanly_while_open(start, display):
    ask, script = start("above")
    Window(display).shrink()
    feed = Window(display, "^Camera above$")
    feed.close()
    eventually(lambda: not feed.exists(), PATIENCE)
    ask("scene.mj_wait(0.3)")
    ask("scene.restart_simulation()")
    Window(display).shrink().find("magenta")
    feed = Window(display, "^Camera above$")
    script.communicate()
    assert script.returncode == 0
    assert not feed.exists()


def test_a_second_scene_runs_without_a_window_until_the_first_has_stopped(start):
    ask, _ = start()
    assert ask("(second := mujoco_scene(sys.argv[1])).viewer") is None
    ask("second.mj_wait(0.01), scene.stop_simulation(), second.restart_simulation()")
    assert ask("second.viewer.is_running()")


def test_a_dead_display_is_an_error_only_for_those_who_insist(display, tmp_path):
    script = python(
        """
        import sys, pytest
        from robot_sim.scene import mujoco_scene
        with pytest.raises(RuntimeError, match="cannot open.*headless=True"):
            mujoco_scene(sys.argv[1], headless=False)
        with pytest.warns(UserWarning, match="without a window"):
            scene = mujoco_scene(sys.argv[1])
        scene.mj_wait(0.01)
        assert scene.viewer is None
        """,
        write_scene(tmp_path, BALL),
        env=display | {"DISPLAY": display["DISPLAY"] + ".7"},  # a screen that the server lacks
    )
    script.communicate()
    assert script.returncode == 0
