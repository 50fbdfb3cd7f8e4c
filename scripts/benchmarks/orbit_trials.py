"""Whole trials in orbit, with their files and telemetry, beside a bare loop of `mjo_step`."""

import statistics
import tempfile
import time
from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.orbit import SCENE

import robot_sim.trials as mojo
from robot_sim.orbit import mjo_step

STEPS, ROUNDS = 20_000, 9


def generate(model):
    model.mjcf = mojo.Mujoco.from_xml_path(SCENE)
    area = mojo.UniformDistribution(name="area", low=0.5, high=1.5)
    model.mjcf.mjorbit.surfaces[0].area = model.sample_dist(area)


def runtime(model, manager, mj_model, mj_data, decimation):
    signals = manager.signal_manager
    signals.record_decimation = decimation
    signals.request("Orbit", "chief")
    signals.request("Bodies", "bus", ["lvlh_pos", "lvlh_vel", "quat", "xvelr"])
    signals.request("Joints", "elbow")
    signals.request("Sensors", mj_model.sensors.descriptors[0].name)
    for _ in range(STEPS):
        manager.step(mj_model, mj_data)


def measure() -> Iterator[Figure]:
    for decimation, rows in ((1, "every step"), (10, "every tenth step")):
        _job(decimation)  # which loads the kernels
        rounds = [(_job(decimation), _bare_loop()) for _ in range(ROUNDS)]
        ours, bare = (STEPS / statistics.median(each) / 1e3 for each in zip(*rounds, strict=True))
        yield Figure(
            f"a trial in orbit, with a row {rows} / a loop of mjo_step",
            100 * statistics.median(b / a for a, b in rounds),
            "%",
            at_least=50,
            detail=f"{ours:.0f}k against {bare:.0f}k steps/s of CPU time",
        )


def _job(decimation: int) -> float:
    config = mojo.MonteCarloConfig(n_trial=1, n_proc=0, progress=False)
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        runner = mojo.MojoRunner(
            generate, runtime, seed=0, workdir=folder, config=config, run_args=[decimation]
        )
        assert not runner.run()
        return time.process_time() - start


def _bare_loop() -> float:
    model, data = mojo.Mujoco.from_xml_path(SCENE).prep_for_sim()
    start = time.process_time()
    for _ in range(STEPS):
        mjo_step(model, data)
    return time.process_time() - start
