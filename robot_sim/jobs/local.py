"""The engine that runs jobs on this machine."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from robot_sim.jobs.calls import unpack_outcome
from robot_sim.jobs.pool import WorkerPool


class LocalEngine:
    """One thread for each worker process, which hands it jobs and waits."""

    def __init__(self, workers: int, *, background: bool, attempts: int) -> None:
        self.capacity = workers
        self._pool = WorkerPool(background=background, attempts=attempts)
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="robot_sim job")
        self._closing = threading.Event()

    def submit(self, call: bytes) -> Future[Any]:
        return self._threads.submit(self._run, call)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._closing.set()
        try:
            self._threads.shutdown()
        finally:
            self._pool.stop_idle()

    def _run(self, call: bytes) -> Any:
        return unpack_outcome(self._pool.run(call, self._closing.is_set))
