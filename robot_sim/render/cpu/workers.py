"""Threads that draw the tiles of some images together."""

import contextlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.render.cpu.kernel import draw_tiles
from robot_sim.render.cpu.layout import (
    CANVAS,
    Array,
    Job,
    aligned_zeros,
)

_MOST_BY_DEFAULT = 8
_MOST = 256


class Workers:
    """The calling thread, and `threads - 1` that help it."""

    def __init__(self, threads: int | None) -> None:
        if threads is None:
            threads = min(_usable_cores(), _MOST_BY_DEFAULT)
        if isinstance(threads, bool) or not isinstance(threads, int | np.integer):
            raise InvalidTypeError(f"threads must be a whole number or None, got {threads!r}.")
        if not 1 <= threads <= _MOST:
            raise InvalidValueError(f"threads must be from 1 to {_MOST}, got {threads}.")
        self._canvases = [aligned_zeros((1,), CANVAS) for _ in range(threads)]
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), thread_name_prefix="render")

    def run(self, jobs: Sequence[Job]) -> None:
        """Draw the jobs, in no particular order, and return when all are done."""
        counters = [np.zeros(1, np.int64) for _ in jobs]

        def work(canvas: Array) -> None:
            for counter, job in zip(counters, jobs, strict=True):
                if counter[0] < len(job.optics.tiles):
                    draw_tiles(canvas, counter, job)

        tiles = sum(len(job.optics.tiles) for job in jobs)
        helpers = []
        try:
            with contextlib.suppress(RuntimeError):  # no thread can start once Python is exiting
                for canvas in self._canvases[1:tiles]:
                    helpers.append(self._pool.submit(work, canvas))
            work(self._canvases[0])
        finally:
            # One that has not started by now has nothing left to do, or did not survive a fork.
            for helper in helpers:
                if not helper.cancel():
                    helper.result()

    def close(self) -> None:
        """End the helping threads."""
        self._pool.shutdown()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
