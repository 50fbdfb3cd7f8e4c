"""Recording a dataset while a person, or any program, drives a running simulator."""

import contextlib
import os
import warnings
import weakref
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal, Self

import numpy as np

from robot_sim.clients.client import AnyRobot
from robot_sim.datasets.episode import Episode, storable_text
from robot_sim.datasets.layout import Settings
from robot_sim.datasets.spec import DEFAULT_CAMERAS, DatasetSpec
from robot_sim.errors import DatasetError, InvalidValueError, NotRunningError, UnsupportedError
from robot_sim.robots.stretch.enums import StretchCameras
from robot_sim.simulation.logbook import Log, checked_fps
from robot_sim.tasks.camera_names import DEFAULT_SIZE


class Recorder:
    """Adds episodes to the LeRobot dataset in `folder`, which is made if it is not there.

    The simulator logs states and commands. A process of low priority draws and encodes each kept
    episode afterwards, so driving is not slowed. `close` waits for that.
    """

    def __init__(
        self,
        sim: AnyRobot,
        folder: str | os.PathLike[str],
        instruction: str,
        *,
        cameras: Iterable[StretchCameras | str] | None = None,
        camera_size: tuple[int, int] = DEFAULT_SIZE,
        fps: int = 30,
        depth: bool = False,
        lidar: bool = False,
        actions: Literal["command", "measured"] = "command",
    ) -> None:
        """`sim` must be running. `cameras` need not be among its `cameras_to_use`.

        By default they are Stretch's head and gripper cameras, or another robot's `cameras_to_use`.
        """
        from robot_sim.datasets.replay import render_stored  # loads pyarrow
        from robot_sim.datasets.writer import open_writer
        from robot_sim.jobs.runner import open_runner

        self._sim, self._render = sim, render_stored
        self.instruction = _checked(instruction)
        """What is asked of the robot, in words. It may be changed between episodes."""
        served = sim.connection.description
        if cameras is None:
            cameras = DEFAULT_CAMERAS.get(served["kind"], served["cameras"])
        self._spec = DatasetSpec(
            robot=served["kind"],
            state_names=served["state_names"],
            action_names=served["action"]["names"],
            fps=fps,
            cameras=cameras,  # type: ignore[arg-type]
            size=camera_size,
            depth=depth,
            lidar=lidar,
            actions=actions,
        )
        for camera in self._spec.videos().values():
            sim.get_camera_intrinsics(camera)
        checked_fps(fps, served["timestep"])
        archive, self._edits = sim.connection.call("store_scene")
        self._recording = False
        self._unsaved: Log | None = None
        self._jobs: list[Future[None]] = []
        with contextlib.ExitStack() as stack:
            settings = Settings({"source": "recording", "tool": served["tool"]}, self._spec)
            self._writer = writer = stack.enter_context(open_writer(folder, settings))
            self._runner = stack.enter_context(open_runner(background=True))
            self._background = ThreadPoolExecutor(1, thread_name_prefix="robot_sim recorder")
            stack.callback(self._background.shutdown, wait=False, cancel_futures=True)
            self._scene = writer.add_scene(archive)
            self._episodes = writer.episodes
            # Episodes that were kept, but whose drawing was cut off.
            for log in writer.layout.pending_logs():
                if int(log.stem) < writer.episodes:
                    log.unlink()
                else:
                    self._queue(log)
            self._resources = stack.pop_all()
        self._owner = os.getpid()
        self._release = weakref.finalize(self, _close_if_owner, self._resources, self._owner)

    @property
    def episodes(self) -> int:
        """How many episodes the dataset has, counting those that are still being drawn."""
        return self._episodes

    @property
    def is_recording(self) -> bool:
        """Whether an episode is waiting for `keep` or `discard`, also after a failed `keep`."""
        return self._recording or self._unsaved is not None

    def start(self) -> None:
        """Begin an episode now."""
        self._require_open()
        if self.is_recording:
            raise UnsupportedError("An episode is under way. Call keep() or discard() first.")
        for job in self._jobs:
            if job.done():
                job.result()  # or a person would go on recording what cannot be drawn
        self._sim.connection.call("open_log", self._spec.fps)
        self._recording = True

    def keep(self, success: bool = True) -> None:
        """End the episode and add it to the dataset. From here on, no crash loses it.

        A `reset` or `set_state` in the meantime has ended it at that point.
        """
        instruction = _checked(self.instruction)
        log = self._end()
        if len(log.frames["step"]) < 2:
            raise InvalidValueError("The episode is shorter than a frame. Let time pass in it.")
        episode = Episode(
            scene=self._scene,
            edits=self._edits,
            log=log,
            actions=log.frames["commanded"][1:].astype(np.float32),
            instruction=instruction,
            success=bool(success),
        )
        path = self._writer.layout.pending / f"{self._episodes:09d}.zip"
        try:
            self._writer.put(path, episode.to_bytes())
        except OSError as error:
            self._unsaved = log
            raise DatasetError(
                f"Cannot write {path}: {error.strerror}. Mend that, and keep the episode again."
            ) from None
        self._queue(path)

    def discard(self) -> None:
        """End the episode and forget it."""
        self._end()

    def close(self) -> None:
        """Wait until all kept episodes are in the dataset. One that is under way is dropped."""
        if os.getpid() != self._owner or not self._release.detach():
            return
        with self._resources:
            if self._recording:
                with contextlib.suppress(NotRunningError, UnsupportedError):
                    self._finish_log()
                warnings.warn("The episode under way was not kept.", stacklevel=2)
            for job in self._jobs:
                job.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _end(self) -> Log:
        self._require_open()
        if not self.is_recording:
            raise UnsupportedError("No episode is under way. Call start() first.")
        log = self._finish_log() if self._recording else self._unsaved
        self._unsaved = None
        assert log is not None
        return log

    def _finish_log(self) -> Log:
        self._recording = False
        log: Log = self._sim.connection.call("close_log")
        return log

    def _require_open(self) -> None:
        if not self._release.alive:
            raise UnsupportedError("This recorder is closed.")
        if os.getpid() != self._owner:
            raise UnsupportedError("A recorder works only in the process that made it, not a fork.")

    def _queue(self, log: Path) -> None:
        writer, index = self._writer, self._episodes

        def add() -> None:
            if writer.episodes == index:  # otherwise an earlier one failed, and order matters
                job = (writer.layout, log, self._spec, writer.scratch)
                writer.add(self._runner.submit(self._render, *job).result())
                log.unlink()

        self._jobs.append(self._background.submit(add))
        self._episodes += 1


def _close_if_owner(resources: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child that exits must not end its parent's workers
        resources.close()


def _checked(instruction: object) -> str:
    if not isinstance(instruction, str) or not instruction.strip():
        raise InvalidValueError(f"The instruction must say what to do, got {instruction!r}.")
    if (text := storable_text(instruction)) != instruction:
        warnings.warn(f"The instruction is not UTF-8, and is stored as: {text}", stacklevel=3)
    return text
