"""How well simulated time keeps to the wall clock: in the threaded scene, and beside a viewer."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from unittest import mock

import glfw
from benchmarks.figure import Figure

from robot_sim import StretchMujocoSimulator
from robot_sim.core.paths import MODELS
from robot_sim.scene import mujoco_scene

SECONDS = 5.0


def measure() -> Iterator[Figure]:
    with mujoco_scene(MODELS / "room.xml", headless=True) as scene:

        def clock() -> float:
            return scene.data.time

        scene.mj_capture_camera()
        yield _pace("scene", clock)
        yield _pace("scene, beside a busy Python loop", clock, lambda: sum(range(100)))
        yield _pace("scene, while capturing flat out", clock, scene.mj_capture_camera)
    if shutil.which("Xvfb"):
        with _virtual_screen():
            with mujoco_scene(MODELS / "room.xml", show_camera=[-1], headless=False) as scene:
                yield _pace("scene, with both windows on Xvfb", lambda: scene.data.time)
            with StretchMujocoSimulator() as sim:
                sim.start()
                yield _pace("Stretch, with the viewer on Xvfb", lambda: sim.pull_status().time)


def _pace(
    name: str, clock: Callable[[], float], work: Callable[[], object] = lambda: time.sleep(0.05)
) -> Figure:
    time.sleep(1)
    simulated, start = clock(), time.monotonic()
    while time.monotonic() - start < SECONDS:
        work()
    ratio = (clock() - simulated) / (time.monotonic() - start)
    return Figure(f"pace error: {name}", 100 * abs(ratio - 1), "%", at_most=2)


@contextlib.contextmanager
def _virtual_screen() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "-noreset"], text=True, **pipes) as server:
        try:
            with mock.patch.dict(os.environ, DISPLAY=f":{server.stdout.readline().strip()}"):
                os.environ.pop("WAYLAND_DISPLAY", None)
                yield
        finally:
            glfw.terminate()  # at exit, it would end the process for want of this screen
            server.terminate()
