"""A long drive in real time, with every camera and sensor being read."""

import os
import random
import time
from pathlib import Path

from robot_sim import StretchMujocoSimulator
from soaking.watch import Footprint, require, steady

_SIZE = (96, 60)
_READS_A_SECOND = 30
_MOVE_SECONDS = 5.0  # simulated; enough for the lift's longest move here


def drive(seconds: int, rng: random.Random, _: Path) -> str:
    cameras = StretchMujocoSimulator().get_all_cameras()
    with StretchMujocoSimulator(cameras_to_use=cameras, camera_size=_SIZE, renderer="cpu") as sim:
        sim.start(headless=True)
        end = time.monotonic() + seconds
        ours, theirs, frame_times, frames, moves = [], [], [0.0], 0, 0
        while time.monotonic() < end:
            sim.lift.move_to(goal := rng.uniform(0.5, 0.9))
            sim.base.rotate_by(rng.uniform(-1, 1))
            due = sim.pull_status().time + _MOVE_SECONDS
            while sim.pull_status().time < due:
                time.sleep(1 / _READS_A_SECOND)
                sim.pull_sensor_data()
                frame_times = [frame_times[-1], sim.pull_camera_data().time]
                require(frame_times[0] <= frame_times[1], "torn read: frames went back in time")
                frames += frame_times[0] < frame_times[1]
            sim.pull_lidar_points()
            seen = sim.pull_observation()
            times = {seen.status.time, seen.sensors.time, seen.cameras.time}
            require(len(times) == 1, f"torn read: one observation has the times {times}")
            require(abs(seen.status.lift.pos - goal) < 0.005, "lost command: the lift is elsewhere")
            require(frame_times[1] > due - _MOVE_SECONDS, "hang: the cameras have stopped")
            moves += 1
            ours.append(Footprint.of(os.getpid()))
            theirs.append(Footprint.of(sim.pid))
        simulated = sim.pull_status().time
    return (
        f"{simulated:.0f} simulated seconds, {moves} moves, {frames} frames from each of "
        f"{len(cameras)} cameras; {steady('simulator', theirs)}; {steady('client', ours)}"
    )
