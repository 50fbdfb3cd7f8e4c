"""The two-box study with telemetry, as a share of the speed of bare `mj_step`, and its memory.

To measure MuJoCo Mojo in the same way, run this in `scripts/` with an environment that has it:
`python -m benchmarks.runtime`.
"""

import functools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mujoco
from benchmarks.figure import Figure

TWO_BOXES = """
<mujoco><option timestep="0.001" gravity="0 0 0"/><worldbody>
  <body name="box1" pos="-0.5 0 0">
    <freejoint/><geom type="box" size=".5 .5 .5"/><site name="centre" euler="45 45 45"/>
    <site name="pz_base" pos=".4 0 .5"/><site name="mz_base" pos=".4 0 -.5"/>
  </body>
  <body name="box2" pos="0.5 0 0">
    <freejoint/><geom type="box" size=".5 .5 .5"/>
    <site name="pz_tip" pos="-.4 0 .5"/><site name="mz_tip" pos="-.4 0 -.5"/>
  </body>
</worldbody></mujoco>"""
PRELOADS = {"pz": 1000, "mz": 750}
SITES = ("pz_base", "pz_tip", "mz_base", "mz_tip", "centre")
OF_BODIES = ["ke_total", "ke_rot", "xpos", "xvelp", "xvelr"]
STEPS = 2001

SetUp = Callable[[Path], Any]
"""Returns a runtime manager with the study's springs and requests."""


def measure() -> Iterator[Figure]:
    yield from _speed("study", _set_up, rounds=100, at_least=15)
    *shares, _warm = _speed("Python springs", functools.partial(_set_up, in_python=True), 20)
    yield from shares
    yield _memory()


def _set_up(path: Path, in_python: bool = False) -> Any:
    import robot_sim.runtime as rt

    signals = rt.SignalManager(path, record_decimation=10)
    rm = rt.RuntimeManager(signals)
    for side, preload in PRELOADS.items():
        spring = rt.PointToPointForce.stroke_compression_spring(
            side, f"{side}_base", f"{side}_tip", stiffness=100, preload=preload, max_stroke=1
        )
        if in_python:
            spring.magnitude_func = spring.magnitude_func.__call__
        spring.register_to_rm(rm).request(signals)
    for site in SITES:
        signals.request("Sites", site)
    for body in ("box1", "box2"):
        signals.request("Bodies", body, OF_BODIES)
    return rm


def _set_up_mojo(path: Path) -> Any:
    import mujoco_mojo as mojo
    import mujoco_mojo.runtime as rt

    signals = rt.SignalManager(path, record_decimation=10)
    rm = rt.RuntimeManager(signals, playback_speed=0)
    sites = {name: mojo.SiteSphere(name=name, size=0.1) for name in SITES}
    for side, preload in PRELOADS.items():
        ends = sites[f"{side}_base"], sites[f"{side}_tip"]
        rt.PointToPointForce.stroke_compression_spring(
            side, *ends, stiffness=100, preload=preload, max_stroke=1
        ).register_to_rm(rm).request(signals)
    for site in sites.values():
        site.request(signals)
    for body in ("box1", "box2"):
        mojo.Body(name=body).request(signals, attrs=OF_BODIES)
    return rm


def _speed(
    name: str, set_up: SetUp, rounds: int, at_least: float | None = None
) -> Iterator[Figure]:
    """Time the study in turn with two bare loops, after one round that imports and compiles."""
    import pyarrow.parquet as pq

    model = mujoco.MjModel.from_xml_string(TWO_BOXES)
    data = mujoco.MjData(model)

    def study(path: Path) -> None:
        with set_up(path) as rm:
            while data.time < 2.0:
                rm.step(model, data)

    def bare() -> None:
        while data.time < 2.0:
            mujoco.mj_step(model, data)

    def timed(work: Callable[[], None], gap: float = 0.0) -> float:
        mujoco.mj_resetData(model, data)
        data.qpos[7] += gap
        mujoco.mj_forward(model, data)
        start = time.process_time()
        work()
        return time.process_time() - start

    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for index in range(rounds + 1):
            path = Path(folder, f"{index}.parquet")
            seconds.append((timed(functools.partial(study, path)), timed(bare), timed(bare, 4.0)))
        table = pq.read_table(path)
        assert table.shape == (201, 125)
        assert abs(table["Bodies/box2/xpos:x"][-1].as_py() - 2.57227081) < 1e-7
    ours, touching, apart = zip(*seconds[1:], strict=True)
    # Without springs the boxes stay in contact, which costs MuJoCo more than the study's steps.
    for label, loop in (("bare mj_step", touching), ("the same, boxes apart", apart)):
        share = statistics.median(100 * a / b for a, b in zip(loop, ours, strict=True))
        rates = (STEPS / statistics.median(each) for each in (ours, loop))
        detail = "{:,.0f} against {:,.0f} steps/s".format(*rates)
        yield Figure(f"{name} / {label}", share, "%", at_least, detail=detail)
    yield Figure(f"{name}: first run in this process", seconds[0][0], "s")


def _memory(rows: int = 500_000) -> Figure:
    import psutil

    model = mujoco.MjModel.from_xml_string(TWO_BOXES)
    data, resident = mujoco.MjData(model), []
    with tempfile.TemporaryDirectory() as folder, _set_up(Path(folder, "long.parquet")) as rm:
        rm.signal_manager.record_decimation = 1
        for _ in range(10):
            for _ in range(rows // 10):
                rm.step(model, data)
            resident.append(psutil.Process().memory_info().rss / 1e6)
    detail = f"while {0.9 * rows * 125 * 8 / 1e6:.0f} MB of rows were recorded"
    return Figure("growth of memory", max(resident) - resident[0], "MB", at_most=25, detail=detail)


if __name__ == "__main__":
    for figure in _speed("MuJoCo Mojo", _set_up_mojo, rounds=7):
        print(figure)
