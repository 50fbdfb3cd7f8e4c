"""Forking a program that holds a simulator, a recorder and a dataset that it is collecting."""

import contextlib
import os
import random
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from robot_sim.datasets import Recorder
from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.spec import DatasetSpec
from soaking import collecting, tally, user
from soaking.watch import in_background, program, require
from tests.datasets.reader import Dataset

_COMMANDS = 5  # of the parent, and of its child, in each episode
_FPS, _SECONDS = 10, 1
_ENDINGS = ("exits", "exits at once", "is killed", "lingers")


def fork(forks: int, rng: random.Random, folder: Path) -> str:
    """Children end in any way. Their commands count, and their parent's datasets are unharmed."""
    endings = rng.sample((_ENDINGS * forks)[:forks], forks)
    with program("-m", "soaking.forks", *endings, folder=folder) as parent:
        require(parent.wait() == 0, "the forking program failed; its error is above")
    recorded = Dataset(folder / "recorded")
    lengths = [each["length"] for each in recorded.episodes]
    require(lengths == [_FPS * _SECONDS] * forks, f"damaged dataset: episodes of {lengths} frames")
    for episode in range(forks):
        counted = round(recorded.column("observation.state", episode)[-1, 0] / tally.NOTCH)
        tally.require_count(counted, 2 * _COMMANDS * (episode + 1), under_way=0)
    for _ in _collecting(folder / "undisturbed", forks):
        pass
    files = collecting.require_same_dataset(folder / "collected", folder / "undisturbed")
    return (
        f"{forks} forks; {counted} commands; {forks} whole recordings; "
        f"{files} collected files equal an undisturbed run's"
    )


def _collecting(out: Path, episodes: int) -> Any:
    spec = DatasetSpec(cameras=("front",), size=(32, 32))
    return collect(CollectConfig(task="tests.datasets.shelves:Shelves"), spec, out, episodes)


def _forking_program(endings: list[str], folder: Path) -> None:
    def recorder() -> Recorder:
        return Recorder(sim, folder / "recorded", "Count", cameras=[], fps=_FPS)

    def end(child: int) -> None:
        if os.getpid() == parent:
            os.kill(child, signal.SIGKILL)

    parent, done = os.getpid(), threading.Event()
    with contextlib.ExitStack() as lingering, tally.simulator(folder) as sim:
        sim.start(headless=True, lockstep=True)
        reading = in_background(_read_until, sim, done)  # so that forks come in the middle of calls
        collected = contextlib.closing(_collecting(folder / "collected", len(endings)))
        with recorder() as recording, collected as progress:
            for ending in endings:
                next(progress)
                recording.start()
                if child := _fork_child(sim, ending):
                    lingering.callback(end, child)
                sim.step(_SECONDS)
                recording.keep()
            for _ in progress:
                pass
        done.set()
        reading.result()
        recorder().close()  # which is refused if a child has kept the folder's lock


def _fork_child(sim: Any, ending: str) -> int | None:
    """Send commands from both sides of a fork. Return the child's id if it lives on."""
    if child := os.fork():
        user.send(sim, _COMMANDS)
        _, status = os.waitpid(child, os.WUNTRACED)
        if os.WIFSTOPPED(status):
            return child
        code = os.waitstatus_to_exitcode(status)
        require(code in (0, -signal.SIGKILL), "a child failed; its error is above")
        return None
    user.send(sim, _COMMANDS)
    if ending == "exits":
        sys.exit()  # through each of its parent's `with` blocks, and the exit handlers
    if ending != "exits at once":
        os.kill(os.getpid(), signal.SIGKILL if ending == "is killed" else signal.SIGSTOP)
    os._exit(0)


def _read_until(sim: Any, done: threading.Event) -> None:
    while not done.is_set():
        tally.read_everything(sim)


if __name__ == "__main__":
    _forking_program(sys.argv[1:], Path.cwd())
