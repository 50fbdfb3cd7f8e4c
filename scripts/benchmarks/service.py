"""The simulator service beside plain Python and plain MuJoCo."""

import ctypes
import multiprocessing
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import mujoco
import psutil
from benchmarks.figure import Figure, side_by_side

from robot_sim import RobotSpec, Simulation, StretchCameras, StretchMujocoSimulator

GRIPPER = StretchCameras.cam_gripper_rgb
FLOOR = '<mujoco><worldbody><geom type="plane" size="9 9 1"/></worldbody></mujoco>'
FIRST_STATUS = """
from robot_sim import StretchMujocoSimulator
sim = StretchMujocoSimulator(cameras_to_use={})
sim.start(headless=True)
sim.pull_status()
"""
MEMORY = """
import os, time, psutil
from robot_sim import StretchMujocoSimulator
sim = StretchMujocoSimulator(cameras_to_use=["cam_gripper_rgb"])
sim.start(headless=True)
for _ in range(60):
    sim.pull_camera_data(), sim.pull_sensor_data(), time.sleep(1 / 30)
print(sum(psutil.Process(pid).memory_info().rss for pid in (os.getpid(), sim.pid)))
"""


def seconds_per_call(call: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def reads() -> Iterator[Figure]:
    sim = StretchMujocoSimulator(cameras_to_use=[GRIPPER], camera_size=(640, 480))
    with sim, multiprocessing.get_context("spawn").Manager() as manager:
        sim.start(headless=True)
        shared = manager.dict()
        for name, pull, field, count, bound in (
            ("pull_status().lift", sim.pull_status, "lift", 2000, 5),
            ("pull_camera_data(), 640 x 480", sim.pull_camera_data, "time", 200, 15),
        ):
            shared["value"] = pull()
            pull()
            ours, theirs = side_by_side(
                partial(seconds_per_call, lambda p=pull, f=field: getattr(p(), f), count),
                lambda count=count: seconds_per_call(lambda: shared["value"], count // 4),
            )
            detail = f"{ours * 1e6:.1f} µs beside {theirs * 1e6:.0f} µs"
            yield Figure(f"{name} beside Manager().dict()", theirs / ours, "x", bound, None, detail)


def keep_moving(sim: StretchMujocoSimulator) -> None:
    """Set the base and every joint going, for at least 10 s."""
    sim.base.set_velocity(0.1, 0.0, 0.8)
    for name in ("lift", "arm"):
        getattr(sim, name).set_velocity(0.03)
    for name in ("wrist_yaw", "wrist_pitch", "wrist_roll", "stretch_gripper"):
        getattr(sim.end_of_arm, name).set_velocity(0.05)


def lockstep() -> Iterator[Figure]:
    """In CPU time, of the client and the simulator together."""
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True, lockstep=True)
        model, seconds = sim.model, 4.0
        data, server = mujoco.MjData(model), ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(sim.pid, ctypes.byref(server))

        def used(call: Callable[[], object], count: int) -> float:
            began = time.process_time() + time.clock_gettime(server.value)
            for _ in range(count):
                call()
            return time.process_time() + time.clock_gettime(server.value) - began

        def bare() -> float:
            mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
            for wheel, speed in (("left", 0.9), ("back", 0.9), ("right", 2.4)):
                data.actuator(f"{wheel}_wheel_vel").ctrl = speed
            return used(lambda: mujoco.mj_step(model, data), round(seconds / model.opt.timestep))

        def ours(chunk: float) -> float:
            sim.reset()
            keep_moving(sim)
            return used(lambda: sim.step(chunk), round(seconds / chunk))

        for chunk, label, bound in ((1, "1", 0.9), (0.1, "0.1", 0.75), (1 / 30, "1 / 30", 0.75)):
            mine, theirs = side_by_side(lambda chunk=chunk: ours(chunk), bare, rounds=15)
            detail = f"{seconds / mine:.0f}x real time beside {seconds / theirs:.0f}x"
            name = f"lockstep step({label}) beside bare mj_step"
            yield Figure(name, theirs / mine, "of its rate", bound, None, detail)


def two_robots() -> Iterator[Figure]:
    floor = mujoco.MjSpec.from_string(FLOOR)
    specs = {name: RobotSpec("stretch4", position=(0, y, 0)) for name, y in (("a", 0), ("b", 3))}

    def seconds_for(sim: Simulation) -> float:
        sim.reset()
        for robot in sim.robots.values():
            keep_moving(robot)
        began = time.process_time()
        for _ in range(30):
            sim.step(0.1)
            for robot in sim.robots.values():
                robot.pull_status()
        return time.process_time() - began

    with Simulation(floor, robots={"a": specs["a"]}) as one, Simulation(floor, robots=specs) as two:
        both, single = side_by_side(lambda: seconds_for(two), lambda: seconds_for(one), rounds=15)
    yield Figure("two moving Stretches beside one, CPU time", both / single, "x", None, 2)


def launch() -> Iterator[Figure]:
    def run(code: str) -> float:
        return seconds_per_call(lambda: subprocess.run([sys.executable, "-c", code], check=True), 1)

    for label, cameras in (("no camera", []), ("one camera", [GRIPPER.name])):
        script = FIRST_STATUS.format(cameras)
        run(script)
        ours, theirs = side_by_side(
            lambda script=script: run(script), lambda: run("import mujoco, numba"), rounds=5
        )
        name = f"launch to exit, {label}, beside importing mujoco, numba"
        yield Figure(name, ours / theirs, "x", None, 4, f"{ours:.2f} s beside {theirs:.2f} s")
    total = int(subprocess.check_output([sys.executable, "-c", MEMORY]))
    yield Figure("memory of client and simulator, one camera", total / 1e6, "MB", None, 500)


def live(sim: StretchMujocoSimulator, also_read, seconds: float = 8.0):
    """Read cameras at 30 Hz, as a user would. Return pace, new frames a second and cores used."""
    keep_moving(sim)
    for _ in range(3):
        sim.pull_camera_data(), also_read()
    server = psutil.Process(sim.pid)
    status, began, cpu = sim.pull_status(), time.monotonic(), sum(server.cpu_times()[:2])
    frames = set()
    for tick in range(1, round(seconds * 30) + 1):
        time.sleep(max(began + tick / 30 - time.monotonic(), 0))
        frames.add(sim.pull_camera_data().time)
        if tick % 3 == 0:
            also_read()
    simulated, elapsed = sim.pull_status().time - status.time, time.monotonic() - began
    return simulated / elapsed, len(frames) / elapsed, (sum(server.cpu_times()[:2]) - cpu) / elapsed


def real_time() -> Iterator[Figure]:
    with StretchMujocoSimulator(cameras_to_use=[GRIPPER]) as sim:
        sim.start(headless=True)
        pace, frames, cores = live(sim, sim.pull_sensor_data)
        yield Figure("gripper camera and lidar: pace", pace, "x real time", 0.98)
        detail = f"{cores:.2f} cores"
        yield Figure("gripper camera and lidar: new frames", frames, "a second", 29, None, detail)


def latency() -> Iterator[Figure]:
    """How much simulated time passes between a command's return and the joint's first push."""
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True, lockstep=True)
        timestep, delays = sim.model.opt.timestep, []
        for phase in range(6):
            sim.reset()
            sim.step(0.5 + phase * timestep)
            sim.end_of_arm.wrist_roll.move_to(1.0)
            commanded = sim.pull_status().time
            # A status gives the force of the step that has just ended.
            while abs((status := sim.pull_status()).wrist_roll.effort) < 0.05:
                sim.step(timestep)
            delays.append(round(status.time - timestep - commanded, 9))
    name = "command to actuator force, worst phase"
    yield Figure(name, max(delays) * 1e3, "ms", None, 10, "the control period is 10 ms")
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True)
        trip = statistics.median(
            seconds_per_call(lambda: sim.move_to("lift", 0.7), 50) for _ in range(20)
        )
    yield Figure("a command's round trip, in real time", trip * 1e3, "ms", None, 10)


def measure() -> Iterator[Figure]:
    for part in (reads, lockstep, two_robots, launch, real_time, latency):
        yield from part()
