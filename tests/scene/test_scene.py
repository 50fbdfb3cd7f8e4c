"""The threaded scene without windows."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim import RobotSimError, UnstablePhysicsError
from robot_sim.render import CpuRenderer
from robot_sim.scene import mujoco_scene
from tests.support import eventually, python
from tests.viewer.screen import centre_of

XML = """
<mujoco>
  <option gravity="0 0 0"/>
  <worldbody>
    <camera name="above" pos="0 0 2"/>
    <body name="puck">
      <joint name="slide" type="slide" axis="1 0 0"/>
      <geom name="puck" size="0.1" mass="2" rgba="1 0 0 1"/>
    </body>
  </worldbody>
  <actuator><motor joint="slide"/></actuator>
  <keyframe><key time="7" qpos="0.5"/></keyframe>
</mujoco>
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "puck.xml").write_text(XML)
    return tmp_path / "puck.xml"


@pytest.fixture
def scene(file):
    with mujoco_scene(str(file), headless=True) as scene:
        yield scene


def now(scene):
    with scene.lock():
        return scene.data.time


def test_it_runs_from_construction_and_has_no_viewer_without_a_display(file, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with mujoco_scene(file, show_camera=("above", 0)) as scene:
        eventually(lambda: now(scene) > 0)
        assert isinstance(scene.spec, mujoco.MjSpec)
        assert (scene.pause, scene.synchronized, scene.viewer) == (False, True, None)
        assert scene.show_camera == ["above", 0]
        assert scene.visual_thread.daemon
    with pytest.raises(RuntimeError, match="headless=True"):
        mujoco_scene(file, headless=False)


def test_a_model_wins_over_a_file():
    model = mujoco.MjModel.from_xml_string(XML)
    with mujoco_scene("missing.xml", model, headless=True) as scene:
        scene.restart_simulation()
        assert scene.model is model
        assert scene.spec is None


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"model_xml_file": None}, ValueError, "needs a model_xml_file or a model"),
        ({"model_xml_file": "missing.xml"}, ValueError, "does not exist"),
        ({"model": "puck.xml"}, TypeError, "MjModel"),
        ({"show_camera": ["abov"]}, KeyError, "Did you mean 'above'"),
        ({"show_camera": [1]}, ValueError, "No camera 1"),
        ({"show_camera": [0.0]}, TypeError, "names and ids"),
        ({"show_camera": "above"}, TypeError, "must be a list"),
        ({"headless": "yes"}, ValueError, "headless must be"),
    ],
)
def test_bad_arguments_are_named_and_start_nothing(file, options, error, words):
    before = set(threading.enumerate())
    with pytest.raises(error, match=words) as raised:
        mujoco_scene(**{"model_xml_file": file, "headless": True} | options)
    assert isinstance(raised.value, RobotSimError)
    assert set(threading.enumerate()) <= before


def test_it_is_never_ahead_of_the_wall_clock_unless_unsynchronized(file):
    start = time.monotonic()
    with mujoco_scene(file, headless=True) as scene:
        scene.mj_wait(0.3)
        assert now(scene) <= time.monotonic() - start + 0.004
        scene.synchronized = False
        eventually(lambda: now(scene) > time.monotonic() - start + 5)


def test_pausing_halts_time_at_once(scene):
    scene.mj_pause()
    halted = scene.data.time
    time.sleep(0.05)
    assert scene.pause
    assert scene.data.time == halted
    scene.pause = False
    eventually(lambda: now(scene) > halted)


@pytest.mark.parametrize("synchronized", [True, False])
def test_a_wait_is_never_short(scene, synchronized):
    scene.synchronized = synchronized
    for seconds in np.linspace(0.0005, 0.02, 30):
        start = scene.data.time
        scene.mj_wait(seconds)
        assert scene.data.time - start >= seconds - 1e-8


def test_a_wait_inside_the_lock_steps_and_keeps_the_users_forces(scene):
    with scene.lock(), scene.lock():
        scene.mj_reset()
        scene.data.ctrl[0], scene.data.xfrc_applied[1, 0] = 1, 3
        scene.mj_wait(0.2)
        assert 0.2 - 1e-9 <= scene.data.time <= 0.22
        assert_allclose(scene.data.qvel[0], (1 + 3) / 2 * scene.data.time)


@pytest.mark.slow
def test_a_wait_outlasts_resets(scene):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(scene.mj_wait, 1.3)
        while not waiting.done():
            scene.mj_reset()
            time.sleep(0.02)
        waiting.result()


@pytest.mark.parametrize(
    ("halt", "words"), [("mj_pause", "paused"), ("stop_simulation", "stopped")]
)
def test_a_wait_that_cannot_end_raises(scene, halt, words):
    threading.Timer(0.05, getattr(scene, halt)).start()
    for _ in ("during", "before"):
        with pytest.raises(RuntimeError, match=words):
            scene.mj_wait(1000)
    scene.mj_wait(0)


@pytest.mark.slow
def test_a_wait_notices_that_another_thread_keeps_the_lock(scene):
    with ThreadPoolExecutor() as pool, scene.lock():
        error = pool.submit(scene.mj_wait, 1).exception()
    assert isinstance(error, RuntimeError)
    assert "stood still" in str(error)


@pytest.mark.parametrize("wait", [True, "1", [1.0], None, -1, np.nan, np.inf])
def test_a_bad_wait_is_refused(scene, wait):
    with pytest.raises(ValueError if type(wait) in (int, float) else TypeError, match="wait"):
        scene.mj_wait(wait)


def test_reset_goes_to_a_keyframe_and_keeps_the_pause(scene):
    scene.mj_pause()
    scene.mj_reset(0)
    assert (scene.data.time, scene.data.body("puck").xpos[0], scene.pause) == (7, 0.5, True)
    for bad in (1, -1, True, 0.0, "home"):
        with pytest.raises(ValueError, match="keyframe"):
            scene.mj_reset(bad)
        assert scene.data.time == 7
    scene.mj_reset()
    assert (scene.data.time, scene.data.body("puck").xpos[0]) == (0, 0)


def test_divergence_is_reported_and_a_reset_recovers(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for MuJoCo's log file
    with scene.lock():
        scene.data.qvel[0] = np.nan
    with pytest.raises(UnstablePhysicsError, match="puck"):
        scene.mj_wait(1)
    scene.mj_reset()
    scene.mj_wait(0.01)


def test_stop_and_start_are_repeatable_and_keep_the_state(scene):
    thread = scene.visual_thread
    scene.start_simulation()
    assert scene.visual_thread is thread
    scene.mj_wait(0.01)
    scene.stop_simulation()
    scene.stop_simulation()
    assert scene.visual_thread is None
    assert not thread.is_alive()
    stopped = scene.data.time
    scene.start_simulation()
    scene.mj_wait(0.002)
    assert now(scene) > stopped >= 0.01


def test_restart_compiles_the_edited_spec_and_carries_the_state(scene):
    scene.mj_pause()
    scene.mj_reset(0)
    model, data, lock, thread = scene.model, scene.data, scene.lock(), scene.visual_thread
    scene.mj_capture_camera()
    with lock:
        added = scene.spec.worldbody.add_body(pos=(-0.4, 0, 0))
        added.add_geom(size=(0.1, 0, 0), rgba=(0, 0, 1, 1))
        added.add_joint()
        scene.restart_simulation()
    assert scene.model is not model
    assert scene.data is not data
    assert scene.lock() is lock
    assert (scene.data.time, list(scene.data.qpos), scene.pause) == (7, [0.5, 0], True)
    assert centre_of(scene.mj_capture_camera("above"), "blue")
    eventually(lambda: not thread.is_alive())
    scene.mj_run()
    scene.mj_wait(0.01)


def test_a_spec_that_does_not_compile_leaves_the_scene_running(scene):
    scene.spec.worldbody.add_geom(size=(0, 0, 0))
    with pytest.raises(ValueError, match="cannot compile"):
        scene.restart_simulation()
    scene.mj_wait(0.01)


def test_render_steps_on_the_calling_thread_of_a_stopped_scene(scene):
    with pytest.raises(RuntimeError, match="already"):
        scene.render()
    scene.stop_simulation()
    stopped = scene.data.time
    with ThreadPoolExecutor() as pool:
        loop = pool.submit(scene.render)
        eventually(lambda: now(scene) > stopped)
        scene.stop_simulation()
        loop.result()


def test_a_capture_shows_the_puck_where_a_pinhole_would(scene):
    scene.mj_reset(0)
    assert scene.mj_capture_camera().shape == (240, 320, 3)
    image = scene.mj_capture_camera("above", height=200, width=300)
    focal = 100 / np.tan(np.radians(45 / 2))
    assert image.dtype == np.uint8
    assert_allclose(centre_of(image, "red"), (149.5 + focal * 0.5 / 2, 99.5), atol=1.5)
    assert_array_equal(scene.mj_capture_camera(0, height=200, width=300), image)
    hidden = mujoco.MjvOption()
    hidden.geomgroup[0] = 0
    assert not centre_of(scene.mj_capture_camera("above", hidden), "red")
    assert centre_of(scene.mj_capture_camera("above"), "red")


def test_captures_reuse_a_renderer_and_draw_outside_the_lock(scene, monkeypatch):
    drawn, render = [], CpuRenderer.render

    def watched(renderer):
        scene.mj_wait(0.004)
        drawn.append((renderer, scene.lock().is_held()))
        return render(renderer)

    monkeypatch.setattr(CpuRenderer, "render", watched)
    first, second = scene.mj_capture_camera(), scene.mj_capture_camera("above")
    assert drawn == [(drawn[0][0], False)] * 2
    assert not np.shares_memory(first, second)


def test_threads_capture_side_by_side_in_and_out_of_the_lock(scene):
    expected = scene.mj_capture_camera("above")

    def capture(index):
        if index % 2:
            with scene.lock():
                return scene.mj_capture_camera("above")
        return scene.mj_capture_camera("above")

    with ThreadPoolExecutor(4) as pool:
        for image in pool.map(capture, range(24)):
            assert_array_equal(image, expected)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"camera": "abov"}, "Did you mean 'above'"),
        ({"camera": 3}, "out of range"),
        ({"scene_option": "all"}, "MjvOption"),
        ({"hight": 10}, "no option 'hight'"),
        ({"width": 0}, "at least 1 x 1"),
    ],
)
def test_a_bad_capture_is_refused(scene, options, words):
    with pytest.raises(ValueError, match=words):
        scene.mj_capture_camera(**options)


@pytest.mark.slow
def test_a_script_may_end_with_it_running_and_loads_no_toolkit(file):
    script = python(
        """
        import sys
        from robot_sim.scene import mujoco_scene
        scene = mujoco_scene(sys.argv[1], synchronized=False, verbose=1, headless=True)
        scene.mj_wait(0.1)
        assert not {"cv2", "pygame", "av"} & set(sys.modules)
        """,
        file,
    )
    said = script.communicate()[0]
    assert script.returncode == 0
    assert [line.split()[1] for line in said.splitlines()] == ["started", "stopped"]


def test_messages_follow_the_verbosity_and_may_go_to_logging(capsys, caplog):
    with mujoco_scene(model=mujoco.MjModel.from_xml_string("<mujoco/>"), headless=True) as scene:
        pass
    assert (scene.Name, scene.GetLogLevel()) == ("pyMuJoCo", 0)
    scene.Name = "cell"
    scene.Message("unseen", 1)
    scene.DebugMessage("unseen")
    scene.WarningMessage("hot")
    scene.SetLogLevel("debug")
    scene.DebugMessage("seen")
    out, err = capsys.readouterr()
    assert re.fullmatch(r"\[RBS_DEBUG\] \[\d\d:\d\d:\d\d\] \[cell\]: seen\n", out)
    assert re.fullmatch(r"\[RBS_WARN\] \S+ \[cell\]: hot\n", err)
    scene.SetLogLevel("ERROR", logger="python")
    scene.WarningMessage("unseen")
    scene.ErrorMessage("broken")
    assert [each.message[-6:] for each in caplog.records] == ["broken"]
    assert scene.GetLogLevel() == "ERROR"
    with pytest.raises(ValueError, match="level"):
        scene.SetLogLevel("loud")
