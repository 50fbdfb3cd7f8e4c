"""The kernel's cache on disk: shared by processes, never stale, and never required."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import robot_sim
from robot_sim.render import CpuRenderer
from robot_sim.render.cpu.kernel import draw_tiles
from tests.render.scenes import SCENES, load

pytestmark = pytest.mark.slow

STATE = """
import sys; sys.path.insert(0, sys.argv[1])
from robot_sim.render.backends import is_compiled
print(is_compiled())
"""
DRAW = (
    STATE
    + """
from robot_sim.render import CpuRenderer
from robot_sim.render.cpu.kernel import draw_tiles
from tests.render.scenes import SCENES, load

model, data = load(SCENES["transparency"])
with CpuRenderer(model) as renderer:
    renderer.update_scene(data)
    print(renderer.render().sum(), len(draw_tiles.stats.cache_hits))
"""
)
KEPT = "render/cpu/__pycache__"
SMALL = """
from robot_sim.kernels.compiler import entry_point

@entry_point
def double(x):
    return 2 * x

print(double(21), double.stats.cache_path)
"""


def test_processes_share_a_cold_cache(python, tmp_path):
    (script := tmp_path / "script.py").write_text(SMALL + "print(len(double.stats.cache_hits))")

    def run(_):
        return python(str(script), PYTHONPATH=".", NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()

    with ThreadPoolExecutor(3) as pool:
        rivals = list(pool.map(run, range(3)))
    assert {each[0] for each in rivals} == {"42"}
    assert "0" in {each[-1] for each in rivals}
    assert run(None)[::2] == ["42", "1"]
    assert len(list(tmp_path.glob("cache/*/*"))) == 1


def test_the_renderer_comes_from_the_cache_until_an_edit_outdates_it(python, tmp_path):
    """Compiling it takes a minute, so the copy of the package has what this process compiled."""
    model, data = load(SCENES["transparency"])
    with CpuRenderer(model) as renderer:
        renderer.update_scene(data)
        total = str(renderer.render().sum())
    package = tmp_path / "robot_sim"
    shutil.copytree(Path(robot_sim.__file__).parent, package)
    shutil.copytree(draw_tiles.stats.cache_path, package / KEPT, dirs_exist_ok=True)

    def run(code, cache=""):
        return python("-c", code, str(tmp_path), NUMBA_CACHE_DIR=cache).split()

    assert run(STATE, str(tmp_path / "empty")) == ["False"]
    assert run(DRAW) == ["True", total, "1"]

    with (package / "render/cpu/texturing.py").open("a") as stage:
        stage.write("# An upgrade changed this stage, but not the file of the entry point.\n")
    hidden = (
        "from robot_sim.render.cpu.kernel import draw_tiles; print(draw_tiles.py_func.__qualname__)"
    )
    compiled, name = run(STATE + hidden)
    assert compiled == "False"
    assert not list((package / KEPT).glob(f"*{name}*"))


EVERY_KERNEL = """
import sys, zlib
import numpy as np
from robot_sim import Simulation
from robot_sim.render.cpu.conversions import yuv420

cameras = ["cam_gripper_rgb", "cam_gripper_depth"]
options = {"robots": {"r": "stretch4"}, "camera_size": (64, 48), "effects": "realistic"}
with Simulation(None, cameras, **options) as sim:
    images, lidar = sim.pull_camera_data().get_all(), sim.pull_sensor_data().lidar
    rgb = next(each for each in images.values() if each.ndim == 3)
    print([zlib.crc32(np.array(a)) for a in (*images.values(), lidar, yuv420(rgb, 1))])
print("numba.np.arraymath" in sys.modules)
"""


def test_cached_kernels_load_and_run_without_numbas_compiler(python):
    with_compiler = "import numba; numba.njit(lambda: 0)()\n" + EVERY_KERNEL
    expected, was_loaded = python("-c", with_compiler).splitlines()
    assert was_loaded == "True"
    assert python("-c", EVERY_KERNEL).splitlines() == [expected, "False"]


def test_kernels_compile_where_nothing_can_be_written(python, tmp_path):
    # Files in the way of the cache's folders stop even root.
    (blocked := tmp_path / "__pycache__").touch()
    (script := tmp_path / "script.py").write_text(SMALL)
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert python(str(script), PYTHONPATH=".", **places) == "42 None"
