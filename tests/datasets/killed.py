"""A program that writes a dataset again and again, and is killed one step later each time.

python -m tests.datasets.killed DRAWN FOLDER leaves FOLDER/0, FOLDER/1 and so on.
"""

import dataclasses
import itertools
import os
import pickle
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from unittest import mock

from robot_sim.datasets.opening import open_writer
from robot_sim.render.video import import_av


def write(drawn, folder, episodes):
    """Bring a dataset up to so many episodes, which are copies of those that were drawn."""
    settings, scene, rendered, limits = pickle.loads(drawn.read_bytes())
    with (
        mock.patch.multiple("robot_sim.datasets.packing", **limits),
        open_writer(folder, settings) as writer,
    ):
        writer.add_scene(scene)
        for index in range(writer.episodes, episodes):
            episode, copy = rendered[index % len(rendered)], tempfile.mkdtemp(dir=writer.scratch)
            shutil.copytree(episode.folder, copy, dirs_exist_ok=True)
            writer.add(dataclasses.replace(episode, folder=Path(copy)))


def die_at(step):
    steps = itertools.count()

    def hook(event, args):
        if event in ("os.rename", "os.remove"):
            path = Path(args[event == "os.rename"])
            if path.is_absolute() and "scratch" not in path.parts and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


if __name__ == "__main__":
    drawn, folder = map(Path, sys.argv[1:])
    import_av()
    import pyarrow.compute  # noqa: F401  # once, and not in each child

    for step in itertools.count():
        shutil.copytree(folder / "begun", folder / str(step))
        if not os.fork():
            die_at(step)
            write(drawn, folder / str(step), 3)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            sys.exit(status)
