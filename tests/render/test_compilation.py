"""The kernel's cache on disk: shared by processes, never stale, and never required."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import robot_sim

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
UNCACHEABLE = """
from robot_sim.kernels.compiler import entry_point

@entry_point
def double(x):
    return 2 * x

print(double(21), double.stats.cache_path)
"""


def test_processes_share_a_cold_cache_and_an_edit_outdates_it(python, tmp_path):
    package = tmp_path / "robot_sim"
    shutil.copytree(
        Path(robot_sim.__file__).parent, package, ignore=shutil.ignore_patterns("__py*")
    )

    def run(code):
        return python("-c", code, str(tmp_path), NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()

    assert run(STATE) == ["False"]
    with ThreadPoolExecutor(2) as pool:
        (_, total, _), (_, same_total, _) = pool.map(run, [DRAW] * 2)
    assert total == same_total != "0"
    assert run(DRAW) == ["True", total, "1"]

    with (package / "render/cpu/texturing.py").open("a") as stage:
        stage.write("# An upgrade changed this stage, but not the file of the entry point.\n")
    hidden = (
        "from robot_sim.render.cpu.kernel import draw_tiles; print(draw_tiles.py_func.__qualname__)"
    )
    compiled, name = run(STATE + hidden)
    assert compiled == "False"
    assert not list(tmp_path.glob(f"cache/*/*{name}*"))


def test_kernels_compile_where_nothing_can_be_written(python, tmp_path):
    # Files in the way of the cache's folders stop even root.
    (blocked := tmp_path / "__pycache__").touch()
    (script := tmp_path / "script.py").write_text(UNCACHEABLE)
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert python(str(script), PYTHONPATH=".", **places) == "42 None"
