"""All of the robot's senses at once, in real time."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.service import live

from robot_sim import StretchCameras, StretchMujocoSimulator


def measure() -> Iterator[Figure]:
    for name, size, lidars, least in (
        ("six cameras at 384 x 240", (384, 240), False, 29),
        ("six cameras at full size and all lidars", None, True, 8),
    ):
        sim = StretchMujocoSimulator(cameras_to_use=StretchCameras.all(), camera_size=size)

        def read_lidars(sim=sim, lidars=lidars):
            if lidars:
                sim.pull_sensor_data(), sim.pull_lidar_points()

        with sim:
            sim.start(headless=True)
            pace, frames, cores = live(sim, read_lidars)
            scans = f", lidars at {sim.pull_sensor_data().fps:.1f} Hz" if lidars else ""
        detail = f"{cores:.2f} cores{scans}"
        yield Figure(f"{name}: new frames", frames, "a second", least, None, detail)
        yield Figure(f"{name}: pace", pace, "x real time", 0.98)
