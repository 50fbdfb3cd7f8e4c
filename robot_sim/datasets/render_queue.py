"""Rendering kept episodes into a dataset: at low priority while recording, then at full speed."""

import contextlib
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from robot_sim.datasets.episode import Episode
from robot_sim.datasets.rendering import frames_rendered
from robot_sim.datasets.replay import render_stored
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.writer import DatasetWriter
from robot_sim.errors import DatasetError
from robot_sim.jobs.progress import progress
from robot_sim.jobs.runner import open_runner


class RenderQueue:
    """Each episode waits in a file, so the next queue can finish what this one could not."""

    def __init__(self, writer: DatasetWriter, spec: DatasetSpec) -> None:
        self._writer, self._spec, self._resources = writer, spec, contextlib.ExitStack()
        self._runner = self._resources.enter_context(open_runner(background=True))
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="robot_sim recorder")
        self._jobs: list[Future[None]] = []
        self._is_closed, self._adding = False, threading.RLock()
        self.episodes = writer.episodes
        """The number of episodes in the dataset, including those that wait."""
        for log in writer.layout.pending_logs():
            if int(log.stem) < writer.episodes:
                log.unlink()
            else:
                self._queue(log)

    def add(self, episode: Episode) -> None:
        path = self._writer.layout.pending / f"{self.episodes:09d}.zip"
        try:
            self._writer.put(path, episode.to_bytes())
        except OSError as error:
            raise DatasetError(
                f"Cannot write {path}: {error.strerror}. Fix that, and keep the episode again."
            ) from None
        self._queue(path)

    def raise_if_failed(self) -> None:
        for job in self._jobs:
            if job.done() and not job.cancelled():
                job.result()

    def finish(self) -> None:
        """Render the rest now. A process cannot raise its priority, so a new one takes over."""
        self.close()
        self.raise_if_failed()
        writer, done = self._writer, 0
        logs = [each for each in writer.layout.pending_logs() if int(each.stem) >= writer.episodes]
        if not logs:
            return
        total, scratch = (
            sum(len(Episode.read(log)) for log in logs),
            tempfile.mkdtemp(dir=writer.scratch),
        )
        with open_runner() as runner, progress(total, 0, "frames rendered") as show:
            for log in logs:
                job = runner.submit(render_stored, writer.layout, log, self._spec, Path(scratch))
                while not wait([job], 0.2).done:
                    show(done + frames_rendered(Path(scratch)), "")
                writer.add(rendered := job.result())
                log.unlink()
                show(done := done + rendered.length, "")

    def close(self) -> None:
        with self._adding:
            self._is_closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)
        # On a busy machine, a process of low priority takes seconds even to die.
        with contextlib.suppress(RuntimeError):  # at exit, when the worker ends with us anyway
            threading.Thread(target=self._resources.pop_all().close, daemon=True).start()

    def _queue(self, log: Path) -> None:
        self.episodes += 1
        self._jobs.append(self._thread.submit(self._render, log, self.episodes - 1))

    def _render(self, log: Path, index: int) -> None:
        writer = self._writer
        if writer.episodes != index:  # an earlier one failed, and order matters
            return
        try:
            job = self._runner.submit(render_stored, writer.layout, log, self._spec, writer.scratch)
            rendered = job.result()
        except Exception:
            if self._is_closed:
                return
            raise
        with self._adding:
            if not self._is_closed:
                writer.add(rendered)
                log.unlink()
