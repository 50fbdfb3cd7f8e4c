"""Killing and stalling `robot-sim collect`, or its workers."""

import contextlib
import json
import random
import signal
import subprocess
import time
from pathlib import Path

import psutil

from robot_sim.datasets.inspection import inspect
from soaking.watch import PATIENCE, Fault, is_gone, kill, program, require, stalled, until
from tests.datasets.reader import Dataset

# Episodes of a second and tiny frames, so that much of the time goes into writing files.
_STRETCH = "tests.datasets.quick:Stretch --size 64x40 --cameras gripper,head_left --depth"
_OWN_SCENES = "tests.datasets.shelves:Shelves --size 32x32 --cameras front"
_ENDLESS = 10**6
_MOST_WORK = 0.5  # s; about what an episode takes
_EARLY_EVERY = 3  # each third victim dies before its first episode
_MAX_STALL = 3.0  # s
_EPISODES_A_RUN = 12
# Packing replaces a file in each of four folders and then its index, and removes the loose files.
_REPLACING_STEPS, _PACKING_STEPS = 5, 5 + 4 * _EPISODES_A_RUN


def kill_workers(kills: int, rng: random.Random, folder: Path) -> str:
    """The run goes on, and makes the same dataset."""
    out, start_seconds = folder / "disturbed", 0.0
    with _collector(out, _ENDLESS, 1) as collector:
        for number in range(1, kills + 1):
            worker = _workers_of(collector)[0]
            if number % _EARLY_EVERY:
                start_seconds = _await_episode(collector, out)
                time.sleep(rng.uniform(0, _MOST_WORK))
            else:
                time.sleep(rng.uniform(0, start_seconds))
            kill(worker)
        _await_episode(collector, out)
        collector.terminate()
        collector.wait(PATIENCE)
    return f"{kills} killed; {_finish_and_compare(out)}"


def kill_collectors(kills: int, rng: random.Random, folder: Path) -> str:
    """No worker outlives it, no finished episode is lost, and it resumes to the same dataset."""
    out, start_seconds, slowest = folder / "disturbed", 0.0, 0.0
    for number in range(1, kills + 1):
        with _collector(out, _ENDLESS, 2) as collector:
            if number % _EARLY_EVERY:
                start_seconds = _await_episode(collector, out)
                time.sleep(rng.uniform(0, _MOST_WORK))
            else:
                time.sleep(rng.uniform(0, start_seconds))
            require(collector.poll() is None, "the collector failed; its error is above")
            finished = _episodes(out)
            slowest = max(slowest, kill(psutil.Process(collector.pid)))
        require(_episodes(out) >= finished, "damaged dataset: a finished episode is gone")
    return f"{kills} killed; workers ended within {slowest:.2f} s; {_finish_and_compare(out)}"


def stall_workers(stalls: int, rng: random.Random, folder: Path) -> str:
    """One of two workers is stopped, so their episodes arrive far out of order."""
    out = folder / "disturbed"
    with _collector(out, _ENDLESS, 2, _OWN_SCENES) as collector:
        for _ in range(stalls):
            _await_episode(collector, out)
            with stalled(rng.choice(_workers_of(collector)).pid):
                time.sleep(rng.uniform(0, _MAX_STALL))
        _await_episode(collector, out)
        collector.terminate()
        collector.wait(PATIENCE)
    return f"{stalls} stalls; {_finish_and_compare(out, _OWN_SCENES)}"


def kill_packers(kills: int, rng: random.Random, folder: Path) -> str:
    """What each kill leaves must open as LeRobot opens it, and resume to the same dataset."""
    out, replacing = folder / "disturbed", 0
    for number in range(kills):
        step = rng.randrange(_PACKING_STEPS if number % 3 else _REPLACING_STEPS)
        before, start = _episodes(out), ("-m", "soaking.user", "packer", step)
        with _collector(out, before + _EPISODES_A_RUN, 1, _OWN_SCENES, start) as collector:
            collector.stdout.read()
            require(collector.wait() == -signal.SIGKILL, "the collector failed; its error is above")
        try:
            finished = len(Dataset(out, killed=True).episodes)
        except (AssertionError, OSError) as error:
            raise Fault(f"damaged dataset: it does not open after step {step}") from error
        require(finished >= before, "damaged dataset: a finished episode is gone")
        replacing += step < _REPLACING_STEPS
    return (
        f"{kills} killed, {replacing} while replacing files; "
        f"{_finish_and_compare(out, _OWN_SCENES)}"
    )


def require_same_dataset(dataset: Path, reference: Path) -> int:
    """Return the number of files."""
    ours, theirs = (
        {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}
        for root in (dataset, reference)
    )
    differing = sorted(str(name) for name in ours | theirs if ours.get(name) != theirs.get(name))
    require(not differing, f"damaged dataset: {differing[:5]} differ from an undisturbed run's")
    problems = inspect(dataset).problems
    require(not problems, f"damaged dataset: {problems}")
    return len(ours)


def _finish_and_compare(out: Path, task: str = _STRETCH) -> str:
    episodes, reference = _episodes(out) + 1, out.with_name("undisturbed")
    for dataset in (out, reference):
        with _collector(dataset, episodes, 1, task) as collector:
            collector.stdout.read()
            require(collector.wait() == 0, "damaged dataset: it does not resume")
    files = require_same_dataset(out, reference)
    return f"{episodes} episodes in {files} files equal an undisturbed run's"


def _collector(
    out: Path,
    episodes: int,
    workers: int,
    task: str = _STRETCH,
    start: tuple[object, ...] = ("-m", "robot_sim"),
) -> "contextlib.AbstractContextManager[subprocess.Popen[bytes]]":
    options = ["--out", out, "--episodes", episodes, "--workers", workers]
    return program(*start, "collect", "--task", *task.split(), *options, folder=out.parent)


def _episodes(out: Path) -> int:
    info = out / "meta/info.json"
    return json.loads(info.read_bytes())["total_episodes"] if info.exists() else 0


def _await_episode(collector: "subprocess.Popen[bytes]", out: Path) -> float:
    before = _episodes(out)

    def has_grown() -> bool:
        require(collector.poll() is None, "the collector failed; its error is above")
        return _episodes(out) > before

    return until(has_grown, PATIENCE, "hang: no episode has been added")


def _workers_of(collector: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    found = []

    def look() -> bool:
        require(collector.poll() is None, "the collector failed; its error is above")
        for child in psutil.Process(collector.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if not is_gone(child) and "worker_main" in " ".join(child.cmdline()):
                    found.append(child)
        return bool(found)

    until(look, PATIENCE, "hang: no worker has started")
    return found
