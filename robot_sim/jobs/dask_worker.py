"""What runs inside a Dask worker.

Each of its threads hands jobs to a process of our own. So jobs never share an interpreter, one
that crashes does not take the Dask worker with it, and one that is cancelled really stops.
"""

import contextlib
import functools
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

from distributed import Reschedule, get_worker

from robot_sim.jobs.installation import Installation, this_installation
from robot_sim.jobs.pool import WorkerPool

_IDLE_SECONDS = 30.0


@dataclass
class _Lease:
    pool: WorkerPool
    jobs: int = 0
    expiry: threading.Timer | None = None


# Runners share no processes, so each run imports the user's modules as they are now.
_leases: dict[str, _Lease] = {}
_lock = threading.Lock()


@functools.lru_cache(maxsize=64)
def installation_for(runner_id: str) -> Installation:
    """Read the files once for each run, so that an update needs no restart of the cluster."""
    return this_installation()


def run_job(runner_id: str, pool_options: dict[str, Any], call: bytes) -> bytes:
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())

    def is_abandoned() -> bool:
        return task is None or task.state == "cancelled"

    with _pool_of(runner_id, pool_options) as pool:
        try:
            return pool.run(call, is_abandoned)
        except CancelledError:
            # Dask drops this if the task is still cancelled, and retries if it is wanted again.
            raise Reschedule from None


@contextlib.contextmanager
def _pool_of(runner_id: str, options: dict[str, Any]) -> Iterator[WorkerPool]:
    with _lock:
        lease = _leases.setdefault(runner_id, _Lease(WorkerPool(**options)))
        lease.jobs += 1
        if lease.expiry:
            lease.expiry.cancel()
    try:
        yield lease.pool
    finally:
        with _lock:
            lease.jobs -= 1
            if not lease.jobs:
                # A runner that was killed cannot say that it is done.
                lease.expiry = threading.Timer(_IDLE_SECONDS, _expire, [runner_id])
                lease.expiry.daemon = True
                lease.expiry.start()


def _expire(runner_id: str) -> None:
    with _lock:
        if runner_id in _leases and not _leases[runner_id].jobs:
            _leases.pop(runner_id).pool.stop_idle()
