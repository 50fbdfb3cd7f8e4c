"""Monte Carlo jobs of the two-box study: trials a second, and what the job adds to a trial.

To measure MuJoCo Mojo on the same study, run this in `scripts/` with an environment that has it:
`python -m benchmarks.trials`.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from benchmarks.figure import Figure

if __name__ == "__main__":
    import mujoco_mojo as mojo
    import mujoco_mojo.runtime as rt
else:
    import robot_sim.runtime as rt
    import robot_sim.trials as mojo

SPRINGS = {"pz": (0.5, 1000), "mz": (-0.5, 750)}  # height and preload


class Handoff(mojo.UserData):
    springs: dict[str, tuple[mojo.AnySite, mojo.AnySite, float, float]]


def generate(model, *_):
    def draw(name: str, mean: float, **spread: float) -> float:
        law = mojo.TruncatedNormalDistribution(name=name, nominal=mean, mu=mean, **spread)
        return float(model.sample_dist(law).squeeze())

    def at(x: float, z: float):
        return mojo.PoseQuat(pos=np.array([x, 0, z]))

    left, right = (
        mojo.Body(
            name=name,
            pose=at(x, 0),
            freejoints=[mojo.FreeJoint()],
            geoms=[mojo.GeomBox(size=np.full(3, 0.5))],
        )
        for name, x in (("box1", -0.5), ("box2", 0.5))
    )
    springs = {}
    for side, (z, _preload) in SPRINGS.items():
        left.sites.append(mojo.SiteSphere(name=f"{side}_base", size=0.1, pose=at(0.4, z)))
        right.sites.append(mojo.SiteSphere(name=f"{side}_tip", size=0.1, pose=at(-0.4, z)))
        stiffness = draw(f"{side}_stiffness", 100, sigma=20, low=0)
        stroke = draw(f"{side}_stroke", 1, sigma=0.1, low=0.8, high=1.2)
        springs[side] = left.sites[-1], right.sites[-1], stiffness, stroke
    left.sites.append(mojo.SiteSphere(name="centre", size=0.2))
    model.mjcf.options = [mojo.Option(timestep=0.001, gravity=np.zeros(3))]
    model.mjcf.worldbody = mojo.WorldBody(bodies=[left, right])
    model.user_data = Handoff(springs=springs)
    return model


def runtime(model, manager, mj_model, mj_data, *_):
    manager.playback_speed = 0  # MuJoCo Mojo would wait for the wall clock
    with manager:
        signals = manager.signal_manager
        signals.record_decimation = 10
        for side, (*ends, stiffness, stroke) in model.get_user_data(Handoff).springs.items():
            rt.PointToPointForce.stroke_compression_spring(
                side, *ends, stiffness=stiffness, preload=SPRINGS[side][1], max_stroke=stroke
            ).register_to_rm(manager).request(signals)
        for box in model.mjcf.worldbody.bodies:
            box.request(signals, attrs=["ke_total", "ke_rot", "xpos", "xvelp", "xvelr"])
            for site in box.sites:
                site.request(signals)
        while mj_data.time < 2.0:
            manager.step(mj_model, mj_data)
    return model


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        _direct(Path(folder), 1)  # which may compile the kernels
        small, large, direct = [], [], []
        for each in range(3):
            small.append(_job(Path(folder, f"small{each}"), 2, progress=False))
            large.append(_job(job := Path(folder, f"large{each}"), 202, progress=False))
            direct.append(_cpu_seconds(lambda: _direct(Path(folder), 50)) / 50)
        trial = (statistics.median(large) - statistics.median(small)) / 200
        yield Figure("trials in a second of CPU, owner and worker", 1 / trial, "1/s")
        share = 100 * statistics.median(direct) / trial
        yield Figure("job / the two functions called in a loop", share, "%", at_least=50)
        yield Figure("CPU time of a job of two trials", statistics.median(small), "s")
        report = _cpu_seconds(lambda: mojo.write_report(job))
        yield Figure("report / its job, of 202 trials", 100 * report / large[-1], "%", at_most=100)


def _direct(folder: Path, trials: int) -> None:
    for trial in range(trials):
        model = generate(mojo.MojoModel(seed=0, trial_num=trial))
        manager = rt.RuntimeManager(rt.SignalManager(folder / "direct.parquet"))
        runtime(model, manager, *model.mjcf.prep_for_sim())


def _job(folder: Path, trials: int, **options: object) -> float:
    import pyarrow.parquet as pq

    config = mojo.utils.MonteCarloConfig(n_trial=trials, n_proc=1, **options)
    runner = mojo.utils.MojoRunner(
        generator=generate, runtime=runtime, seed=0, workdir=folder, config=config
    )
    seconds = _cpu_seconds(runner.run)
    files = sorted(folder.glob("trials/*/telemetry.parquet"))
    nominal = pq.read_table(files[0])
    assert (len(files), nominal.shape) == (trials, (201, 125))
    assert abs(nominal["Bodies/box2/xpos:x"][-1].as_py() - 2.57227081) < 1e-7
    return seconds


def _cpu_seconds(work: Callable[[], object]) -> float:
    """Return the CPU time of this process and of the workers that ended meanwhile."""
    before = time.process_time() + sum(os.times()[2:4])
    work()
    return time.process_time() + sum(os.times()[2:4]) - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _, few, many = (_job(Path(scratch, str(count)), count) for count in (1, 2, 22))
    print(Figure("MuJoCo Mojo: trials in a second of CPU", 20 / (many - few), "1/s"))
    print(Figure("MuJoCo Mojo: CPU time of a job of two trials", few, "s"))
