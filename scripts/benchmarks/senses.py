"""All of the robot's senses at once, in real time."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.service import live

from robot_sim import StretchCameras, StretchMujocoSimulator


def measure() -> Iterator[Figure]:
    cameras = StretchCameras.all()
    slow_centre = {camera.name: 10 for camera in cameras if "center" in camera.name}
    for name, size, rates, lidars, least in (
        ("six cameras at 384 x 240", (384, 240), 30, False, 29),
        ("six at full size and all lidars", None, 30, True, 8),
        ("the same, the centre one at 10 Hz", None, slow_centre, True, 22),
    ):
        sim = StretchMujocoSimulator(cameras_to_use=cameras, camera_size=size, camera_hz=rates)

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
