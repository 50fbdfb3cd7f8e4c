"""An episode's video: the scene from outside, and beside it what the policy's cameras show."""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_sim.evaluation.observer import Observer
from robot_sim.render.video import VideoWriter

_HEIGHT = 300


class EpisodeVideo:
    """It ends as bytes, so that a worker needs no folder in common with the command."""

    def __init__(self, observer: Observer, cleanup: contextlib.ExitStack) -> None:
        self._observer, rollout = observer, observer.rollout
        self._cameras = rollout.simulation.feeds.cameras
        view = self._cameras.view("overview")
        width = round(_HEIGHT * view.intrinsics.width / view.intrinsics.height)
        self._overview = replace(view, intrinsics=view.intrinsics.scaled(width, _HEIGHT))
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self._writer = cleanup.enter_context(VideoWriter(folder / "episode.mp4", rollout.fps))

    def add_frame(self) -> None:
        now, pictures = self._observer.rollout.simulation.instant(), self._observer.pictures()
        parts = [self._cameras.image(now, self._overview)]
        for key in self._observer.spec.video_keys:
            # No smoothing, so that it shows how little the policy has to go by.
            height, width, _ = pictures[key].shape
            rows = np.arange(_HEIGHT) * height // _HEIGHT
            columns = np.arange(width * _HEIGHT // height) * height // _HEIGHT
            parts.append(pictures[key][rows][:, columns])
        self._writer.write(np.hstack(parts))

    def finish(self) -> bytes:
        self._writer.close()
        return self._writer.path.read_bytes()
