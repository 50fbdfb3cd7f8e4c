"""Finding an OpenGL that works, and staying away from one that does not."""

import shutil
import sys
from contextlib import closing

import pytest

from robot_sim.errors import UnavailableError, UnknownNameError
from robot_sim.render import backends
from robot_sim.render.backends import GlStatus, choose_gl, open_renderer, probe_gl
from tests.render.scenes import SCENES, load
from tests.support import require

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's platforms")

DRAW = """
import os, mujoco
from robot_sim.render.backends import open_renderer
from robot_sim.render.views import View
from tests.render.scenes import FISHEYE, load, scene

model, data = load(scene('<geom type="plane" size="9 9 1" pos="0 0 -2"/>', camera=""))
if "MUJOCO_GL" in os.environ:  # the process has used OpenGL already
    with mujoco.Renderer(model) as earlier:
        earlier.render()
before = dict(os.environ)
renderer, view = open_renderer(model, "gl"), View(0, FISHEYE, "depth")
renderer.render(data, [view], [depth := view.empty()])
renderer.close()
print(renderer.name, f"{depth[round(FISHEYE.cy), round(FISHEYE.cx)]:.2f}", before == os.environ)
"""


@pytest.fixture
def model():
    return load(SCENES["primitives"])[0]


@pytest.fixture
def driver(monkeypatch, tmp_path):
    """Pretend that there is a GPU, whose driver runs some code as it loads."""

    def install(code):
        (tmp_path / "OpenGL.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setenv("MUJOCO_GL", "egl")
        monkeypatch.setattr(backends, "may_have_gpu", lambda: True)

    return install


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["egl", "osmesa", "glfw", None])
def test_gl_draws_through_each_platform(gl_status, python, platform):
    prefix = ()
    if platform == "glfw":
        require(shutil.which("xvfb-run"), "GLFW needs xvfb-run for a display")
        prefix = ("xvfb-run", "-a")
    else:
        require(gl_status[platform or "osmesa"].works, f"{platform or 'OSMesa'} does not work here")
    chosen = {"MUJOCO_GL": platform} if platform else {}
    assert python("-c", DRAW, prefix=prefix, **chosen) == "gl 2.00 True"


@pytest.mark.slow
def test_auto_passes_over_software_gl(gl_status, monkeypatch):
    require(gl_status["egl"].works, "EGL does not work here")
    monkeypatch.setattr(backends, "may_have_gpu", lambda: True)
    monkeypatch.setenv("MUJOCO_GL", "egl")
    assert (choose_gl("auto") is None) == ("llvmpipe" in gl_status["egl"].renderer)


def test_hardware_is_preferred(monkeypatch):
    found = [
        GlStatus("egl", problem="no", fix="do"),
        GlStatus("osmesa", renderer="llvmpipe"),
        GlStatus("glfw", renderer="AMD Radeon RX 6600 (radeonsi, LLVM 15.0.7)"),
    ]
    monkeypatch.delenv("MUJOCO_GL", raising=False)
    monkeypatch.setattr(backends, "may_have_gpu", lambda: True)
    monkeypatch.setattr(backends, "probe_gl", lambda platforms: found)
    assert choose_gl("auto") == choose_gl("gl") == found[2]


def test_auto_starts_no_process_without_a_gpu(model, monkeypatch):
    monkeypatch.setattr(backends, "may_have_gpu", lambda: False)
    monkeypatch.setattr(backends, "probe_gl", lambda platforms: pytest.fail("it probed"))
    with closing(open_renderer(model, "auto")) as renderer:
        assert renderer.name == "cpu"


@pytest.mark.slow
def test_a_driver_that_crashes_is_survived(model, driver):
    driver("import os, signal; os.kill(os.getpid(), signal.SIGKILL)")
    with closing(open_renderer(model, "auto")) as renderer:
        assert renderer.name == "cpu"
    with pytest.raises(UnavailableError, match=r"egl: the driver crashed.*libegl1"):
        open_renderer(model, "gl")


@pytest.mark.slow
def test_a_driver_that_hangs_is_given_up_on(driver):
    driver("import time; time.sleep(600)")
    (status,) = probe_gl(["egl"], timeout=2)
    assert not status.works
    assert "did not answer within 2 s" in status.problem


def test_gl_that_is_turned_off_says_so(model, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    with pytest.raises(UnavailableError, match="MUJOCO_GL turns OpenGL off"):
        open_renderer(model, "gl")


def test_an_unknown_choice_lists_the_others(model):
    with pytest.raises(UnknownNameError, match="auto, cpu, gl"):
        open_renderer(model, "gpu")
