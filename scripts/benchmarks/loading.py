"""What loading costs: as meshes grow, and the second time, beside the same robot as plain MJCF."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import mujoco
import trimesh
from benchmarks.figure import Figure, side_by_side

from robot_sim import load_model
from robot_sim.core.processes import run_python
from robot_sim.loading.export import write_mjcf

TRIANGLES = 25_000
LINKS = 12

# It prints the CPU seconds and the bytes that one load takes, in a process that has done no other.
_LOAD = """
import json, sys, time
import mujoco, psutil, robot_sim
how, file = sys.argv[1:]
if how == "first":
    import collada, robot_sim.loading.meshes.converting
before, start = psutil.Process().memory_info().rss, time.process_time()
(mujoco.MjSpec.from_file if how == "plain" else robot_sim.load_model)(file).compile()
seconds = time.process_time() - start
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
print(json.dumps([seconds, peak * 1024 - before]))
"""
_ARM = """<robot name="arm" xmlns:xacro="http://ros.org/wiki/xacro"><link name="l0"/>
<xacro:macro name="part" params="n"><link name="l${{n + 1}}">
<inertial><mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01"/></inertial>
<visual><geometry><mesh filename="${{n}}.dae"/></geometry></visual>
<collision><geometry><mesh filename="${{n}}.stl"/></geometry></collision></link>
<joint name="j${{n}}" type="continuous"><parent link="l${{n}}"/><child link="l${{n + 1}}"/>
<origin xyz="0 0 .2"/></joint></xacro:macro>{}</robot>"""


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        yield from _second_load(folder)
        for kind in ("stl", "obj", "ply", "dae", "glb"):
            costs = []
            for count in (TRIANGLES, 10 * TRIANGLES):
                _ring(count).export(file := folder / f"ring.{kind}")
                costs.append(_load("first", file, XDG_CACHE_HOME=str(folder / f"{kind}{count}")))
            (time_1, size_1), (time_10, size_10) = costs
            name, sizes = f"ten times the triangles, {kind}", f"{size_1 >> 20}, {size_10 >> 20} MB"
            times = f"{time_1:.2f} s, {time_10:.2f} s"
            yield Figure(f"{name}: time", time_10 / time_1, "x", at_most=13, detail=times)
            yield Figure(f"{name}: memory", size_10 / size_1, "x", at_most=13, detail=sizes)


def _second_load(folder: Path) -> Iterator[Figure]:
    for n in range(LINKS):
        _ring(10_000 + 500 * n).export(folder / f"{n}.dae")
        _ring(300 + 50 * n).export(folder / f"{n}.stl")
    parts = "".join(f'<xacro:part n="{n}"/>' for n in range(LINKS))
    (ours := folder / "arm.xacro").write_text(_ARM.format(parts))
    write_mjcf(load_model(ours), plain := folder / "arm.xml")
    time.sleep(2)  # files that have only just been written are read again each time

    def here(read, file: Path) -> float:
        start = time.process_time()
        read(str(file)).compile()
        return time.process_time() - start

    pairs = {
        "a new process": side_by_side(
            lambda: _load("second", ours)[0], lambda: _load("plain", plain)[0], 3
        ),
        "the same process": side_by_side(
            lambda: here(load_model, ours), lambda: here(mujoco.MjSpec.from_file, plain)
        ),
    }
    for where, (second, usual) in pairs.items():
        name = f"second load beside plain MJCF, in {where}"
        detail = f"{second * 1000:.0f} ms, {usual * 1000:.0f} ms"
        yield Figure(name, second / usual, "x", at_most=2, detail=detail)


def _ring(triangles: int) -> trimesh.Trimesh:
    sections = round((triangles / 2) ** 0.5)
    return trimesh.creation.torus(0.05, 0.02, sections, sections)


def _load(how: str, file: Path, **variables: str) -> tuple[float, int]:
    result = run_python("-c", _LOAD, how, file, env=os.environ | variables)
    result.check_returncode()
    return tuple(json.loads(result.stdout))
