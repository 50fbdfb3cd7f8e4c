"""Threads that draw the tiles of some images together."""

import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from robot_sim.core.processes import usable_cores
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.render.cpu.direct import direct
from robot_sim.render.cpu.kernel import draw_tiles
from robot_sim.render.cpu.layout import (
    CANVAS,
    TILE_HEIGHT,
    TILE_WIDTH,
    Array,
    Job,
    aligned_zeros,
)

_MAX_DEFAULT_THREADS = 8
_MAX_THREADS = 256
_PIXELS_PER_THREAD = TILE_WIDTH * TILE_HEIGHT  # with fewer, waking it takes as long as they do

_draw_tiles = direct(draw_tiles)
# All renderers borrow from here, so a process has only as many as it has drawn with at once.
_idle_canvases: list[Array] = []


class Workers:
    """The calling thread, and up to `threads - 1` that help it."""

    def __init__(self, threads: int | None) -> None:
        if threads is None:
            threads = min(usable_cores(), _MAX_DEFAULT_THREADS)
        if isinstance(threads, bool) or not isinstance(threads, int | np.integer):
            raise InvalidTypeError(f"threads must be a whole number or None, got {threads!r}.")
        if not 1 <= threads <= _MAX_THREADS:
            raise InvalidValueError(f"threads must be from 1 to {_MAX_THREADS}, got {threads}.")
        self._threads = threads
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), thread_name_prefix="render")

    def run(self, jobs: Sequence[Job], pixels: int) -> None:
        """Draw the jobs, in no particular order, with as many threads as `pixels` are worth."""
        counters = [np.zeros(1, np.int64) for _ in jobs]
        helpers = []
        try:
            for _ in range(1, min(self._threads, pixels // _PIXELS_PER_THREAD)):
                # No thread can start once Python is exiting.
                with contextlib.suppress(RuntimeError):
                    helpers.append(self._pool.submit(_work, jobs, counters))
            _work(jobs, counters)
        finally:
            # One that has not started by now has nothing left to do, or did not survive a fork.
            for helper in helpers:
                if not helper.cancel():
                    helper.result()

    def close(self) -> None:
        """End the helping threads."""
        self._pool.shutdown()


def _work(jobs: Sequence[Job], counters: Sequence[Array]) -> None:
    try:
        canvas = _idle_canvases.pop()
    except IndexError:
        canvas = aligned_zeros((1,), CANVAS)
    for counter, job in zip(counters, jobs, strict=True):
        _draw_tiles(canvas, counter, job)
    _idle_canvases.append(canvas)
