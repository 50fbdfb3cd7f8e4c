"""Data collection beside a plain loop of mj_step, mujoco.Renderer and the same encoder."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from benchmarks.figure import Figure

from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.spec import DatasetSpec

SCRIPTS = Path(__file__).parents[1]
# Pinhole cameras, since mujoco.Renderer has no fisheye.
CAMERAS = {"gripper": "gripper_camera_left_rgb", "head_center": "camera_center_link"}
PLAIN_LOOP = """
import os, sys, time
os.environ["MUJOCO_GL"] = "osmesa"
import mujoco
from robot_sim.datasets.rendering import ENCODING
from robot_sim.render.video import VideoWriter
from robot_sim.tasks.rollout import TaskRollout

folder, shadows, *cameras = sys.argv[1:]
rollout = TaskRollout("pick_cube")
rollout.reset(0)
model, data, controls = rollout.simulation.model, rollout.simulation.world.data, []
start = rollout.simulation.get_state()
while not rollout.success:
    rollout.step(rollout.expert_action())
    controls.append(data.ctrl.copy())
rollout.simulation.set_state(start)
model.vis.quality.offsamples = 0
with mujoco.Renderer(model, 240, 384) as renderer:
    renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows == "True"
    renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
    videos = [VideoWriter(f"{folder}/{camera}.mp4", 30, ENCODING) for camera in cameras]
    renderer.update_scene(data), renderer.render()
    began = time.process_time()
    for ctrl in controls:
        for camera, video in zip(cameras, videos):
            renderer.update_scene(data, camera)
            video.write(renderer.render())
        data.ctrl = ctrl
        mujoco.mj_step(model, data, 10)
    for video in videos:
        video.close()
    print(len(controls) / (time.process_time() - began))
"""


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> float:
    return sum(sum(each.cpu_times()[:2]) for each in family())


def run(spec: DatasetSpec, episodes: int, workers: int) -> tuple[float, float]:
    """Return frames per CPU second and per wall second, once every worker has started."""
    with tempfile.TemporaryDirectory() as folder:
        marks = []
        goal = episodes + 2 * workers
        for progress in collect(
            CollectConfig(task="pick_cube"), spec, folder, goal, workers=workers
        ):
            marks.append((progress.frames, cpu_seconds(), time.perf_counter()))
        frames, cpu, wall = (b - a for a, b in zip(marks[2 * workers], marks[-1], strict=True))
        return frames / cpu, frames / wall


def thousand_episodes() -> Iterator[Figure]:
    """The episodes are brief and their frames tiny, so that storing them is most of the work."""
    config = CollectConfig(task="benchmarks.long_tasks:Brief", keep_failures=True)
    spec = DatasetSpec(cameras=("gripper",), size=(32, 20), fps=10, shadows=False)
    with tempfile.TemporaryDirectory() as folder:
        # The writer's own time, since a worker's episode does not depend on those before.
        seconds = [time.process_time() for _ in collect(config, spec, folder, 1000)]
        seconds.append(time.process_time())
        count = sum(path.is_file() for path in Path(folder).rglob("*"))
    early, late = seconds[301] - seconds[101], seconds[-1] - seconds[801]  # each packs twice
    detail = f"{5 * late:.0f} ms beside {5 * early:.0f} ms"
    yield Figure("storing episodes 800-1000 beside 100-300", late / early, "x", None, 1.25, detail)
    yield Figure("files at 1,000 episodes", count, "", None, 99)


def peak_megabytes(task: str, episodes: int) -> float:
    command = [sys.executable, "-m", "robot_sim", "collect", "--task", task, "--workers", "1"]
    command += ["--episodes", str(episodes), "--keep-failures", "--depth", "--lidar"]
    command += ["--cameras", "gripper", "--size", "192x120"]
    peak = 0
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with psutil.Popen([*command, "--out", folder], cwd=SCRIPTS, **quiet) as process:
            while process.poll() is None:
                try:
                    peak = max(
                        peak, sum(p.memory_info().rss for p in [process, *process.children()])
                    )
                except psutil.NoSuchProcess:
                    break
                time.sleep(0.05)
            if process.wait():
                raise RuntimeError(f"{' '.join(command)} failed")
    return peak / 1e6


def measure() -> Iterator[Figure]:
    for shadows, bound in ((False, 3), (True, 6)):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-c", PLAIN_LOOP, folder, str(shadows), *CAMERAS.values()]
            plain = float(subprocess.check_output(command))
        ours, _ = run(DatasetSpec(cameras=tuple(CAMERAS), shadows=shadows), 6, workers=1)
        name = f"frames per CPU second beside a plain loop, shadows {'on' if shadows else 'off'}"
        yield Figure(name, ours / plain, "x", bound, None, f"{ours:.0f} beside {plain:.1f}")
    (_, one), (_, two) = (run(DatasetSpec(), 8 * workers, workers) for workers in (1, 2))
    detail = f"{two:.0f} frames a second beside {one:.0f}, with three cameras"
    yield Figure("two workers beside one", two / one, "x", 1.7, None, detail)
    yield from thousand_episodes()
    usual = peak_megabytes("benchmarks.long_tasks:Usual", 3)
    for name, task, episodes in (("episodes", "Usual", 30), ("length", "TenfoldLonger", 3)):
        peak = peak_megabytes(f"benchmarks.long_tasks:{task}", episodes)
        detail = f"{peak:.0f} MB beside {usual:.0f} MB"
        yield Figure(f"peak memory at ten times the {name}", peak / usual, "x", None, 1.1, detail)
