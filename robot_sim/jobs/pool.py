"""Long-lived worker processes that each run one job at a time."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from multiprocessing.connection import Connection
from pathlib import Path

from robot_sim.core.processes import exit_status, spawn
from robot_sim.jobs.errors import WorkerDiedError

_POLL_SECONDS = 0.1
_LOWEST_PRIORITY = 19
_MAIN = str(Path(__file__).with_name("worker_main.py"))
_THREAD_LIMITS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class WorkerPool:
    """Lends a process to each thread that calls `run`, and starts one if none is idle."""

    def __init__(self, *, background: bool, attempts: int) -> None:
        self._attempts = attempts
        self._niceness = _LOWEST_PRIORITY if background else 0
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def run(self, call: bytes, is_abandoned: Callable[[], bool]) -> bytes:
        """Return the outcome of a packed call. End its process once `is_abandoned()` is true."""
        for _ in range(self._attempts):
            if is_abandoned():
                raise CancelledError
            worker = self._borrow()
            try:
                outcome = worker.run(call, is_abandoned)
            except (EOFError, OSError):
                ending = worker.why_gone()
                worker.stop(just_died=True)
            except BaseException:
                worker.stop()
                raise
            else:
                with self._lock:
                    self._idle.append(worker)
                return outcome
        if self._attempts == 1:
            raise WorkerDiedError(f"The worker process {ending}.")
        raise WorkerDiedError(
            f"A job's worker died {self._attempts} times in a row; the last one {ending}. "
            "Look on its stderr for a crash, or use fewer workers if memory ran out."
        )

    def stop_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.stop()

    def _borrow(self) -> "_Worker":
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.is_alive():
                    return worker
                worker.stop()
        return _Worker(self._niceness)


class _Worker:
    """A fresh interpreter that lives no longer than this process."""

    def __init__(self, niceness: int) -> None:
        self._process, channels = spawn(
            *(_MAIN, os.getpid(), niceness),
            channels=2,
            env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),  # each core has a worker already
            # Out of Ctrl-C's reach. A new session would do too, but Linux shares the CPU
            # evenly between sessions, whatever their priority.
            process_group=0,
        )
        self._jobs, self._lifeline = (Connection(each.detach()) for each in channels)

    def run(self, call: bytes, is_abandoned: Callable[[], bool]) -> bytes:
        self._jobs.send_bytes(call)
        while not self._jobs.poll(_POLL_SECONDS):
            if is_abandoned():
                raise CancelledError
            if not self.is_alive():  # a child that its job forked may hold the socket open
                raise EOFError
        return self._jobs.recv_bytes()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def why_gone(self) -> str:
        match exit_status(self._process, 1.0):
            case None:
                return "stopped answering"
            case code if code < 0:
                return f"ended on signal {-code} ({signal.strsignal(-code)})"
            case code:
                return f"exited with status {code}"

    def stop(self, *, just_died: bool = False) -> None:
        """End the process and any that its jobs started."""
        with self._jobs, self._lifeline:
            if just_died or self.is_alive():  # the id of a process long gone may be another's
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
