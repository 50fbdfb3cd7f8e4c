"""The engine that runs jobs on a Dask cluster."""

import asyncio
import contextlib
import itertools
import logging
import re
import sys
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import distributed
from distributed.comm.core import CommClosedError

from robot_sim.errors import InvalidValueError, RobotSimError
from robot_sim.jobs.calls import unpack_outcome
from robot_sim.jobs.errors import ClusterError, JobError, WorkerDiedError
from robot_sim.jobs.installation import this_installation

_CONNECT_SECONDS = 10.0
_SILENCE_SECONDS = 60.0
_CLOSE_SECONDS = 1.0
_POLL_SECONDS = 0.25
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:.]+\]):(?P<port>\d{1,5})")


class ClusterEngine:
    """A Dask client on an event loop of its own, where every wait can be given a deadline."""

    def __init__(self, address: str, *, background: bool, attempts: int) -> None:
        parts = _ADDRESS.fullmatch(address)
        if not parts or not 0 < int(parts["port"]) < 65536:
            raise InvalidValueError(
                f"{address!r} is not a scheduler's address. "
                "Give the one that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            )
        self.capacity = 0
        self._address = address
        pool_options = {"background": background, "attempts": attempts}
        self._installation = this_installation()
        self._task = _portable_task(self._installation.digest, uuid.uuid4().hex, pool_options)
        self._numbers = itertools.count()
        self._jobs: set[asyncio.Task[Any] | None] = set()
        self._client: Any = None
        self._connected: Future[asyncio.AbstractEventLoop] = Future()
        self._closing: Future[None] = Future()
        self._lost: asyncio.Future[str]
        self._thread = threading.Thread(
            target=self._run_loop, name="robot_sim cluster", daemon=True
        )
        self._thread.start()
        try:
            self._loop = self._connected.result()
        except BaseException:
            self.close()
            raise

    def submit(self, call: bytes) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(self._run(call, next(self._numbers)), self._loop)

    def close(self) -> None:
        if not self._closing.done():
            self._closing.set_result(None)
        self._thread.join(2 * _CLOSE_SECONDS)

    def _run_loop(self) -> None:
        # Dask logs tracebacks about a lost connection, which would bury our own error.
        def is_from_elsewhere(record: logging.LogRecord) -> bool:
            return record.thread != self._thread.ident

        with contextlib.ExitStack() as cleanup:
            for log in map(logging.getLogger, ["distributed.client", "distributed.batched"]):
                log.addFilter(is_from_elsewhere)
                cleanup.callback(log.removeFilter, is_from_elsewhere)
            asyncio.run(self._serve())

    async def _serve(self) -> None:
        self._lost = asyncio.get_running_loop().create_future()
        watching = asyncio.create_task(self._connect_and_watch())
        await asyncio.wrap_future(self._closing)
        for task in filter(None, [watching, *self._jobs]):
            task.cancel()
        await self._disconnect()

    async def _connect_and_watch(self) -> None:
        try:
            self._client = distributed.Client(  # type: ignore[no-untyped-call]
                self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
            )
            async with asyncio.timeout(_CONNECT_SECONDS):
                await self._client
                await self._count_workers()
        except Exception as error:
            failure = ClusterError(
                f"No Dask scheduler answers at {self._address}: {str(error) or 'timed out'}. "
                "Check the address, and that `dask scheduler` is running there."
            )
            self._connected.set_exception(failure)
            return
        self._connected.set_result(asyncio.get_running_loop())
        self._lost.set_result(await self._watch())
        await self._disconnect()

    async def _watch(self) -> str:
        """Follow the size of the cluster until its scheduler is lost, and return how it was."""
        was_empty = False
        # Dask would reconnect to a restarted scheduler, which knows nothing of our jobs.
        stream = self._client.scheduler_comm
        while stream is not None and self._client.scheduler_comm is stream and not stream.closed():
            if not self.capacity and not was_empty:
                with contextlib.suppress(OSError):
                    print(f"Waiting for workers to join {self._address} ...", file=sys.stderr)
            was_empty = not self.capacity
            await asyncio.sleep(_POLL_SECONDS)
            try:
                async with asyncio.timeout(_SILENCE_SECONDS):
                    await self._count_workers()
            except TimeoutError:
                return f"has not answered for {_SILENCE_SECONDS:g} s"
            except Exception:
                break
        return "has gone away"

    async def _count_workers(self) -> None:
        self.capacity = sum((await self._client.nthreads()).values())

    async def _disconnect(self) -> None:
        if self._client is not None:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._client.close(), _CLOSE_SECONDS)

    async def _run(self, call: bytes, number: int) -> Any:
        self._jobs.add(this := asyncio.current_task())
        outcome = asyncio.create_task(self._outcome_of(call, number))
        try:
            endings: list[asyncio.Future[Any]] = [outcome, self._lost]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            if outcome.done() and (packed := outcome.result()) is not None:
                return unpack_outcome(packed)
        finally:
            outcome.cancel()
            self._jobs.discard(this)
        how = self._lost.result() if self._lost.done() else "has gone away or dropped our jobs"
        raise ClusterError(
            f"The Dask scheduler at {self._address} {how}. Check on it, then run this again."
        )

    async def _outcome_of(self, call: bytes, number: int) -> bytes | None:
        """Return None if the scheduler no longer has the job."""
        if self._client.status != "running":
            return None
        job = self._client.submit(self._task, call, pure=False, priority=-number)
        try:
            outcome = await job
        except distributed.KilledWorker as error:
            raise WorkerDiedError(
                f"Every Dask worker that took a job died ({error.allowed_failures + 1} in all, the "
                f"last at {error.last_worker.address}). Look in their logs for a time or memory "
                "limit."
            ) from None
        except (distributed.CancelledError, CommClosedError):
            return None
        except RobotSimError:
            raise
        except Exception as error:
            raise JobError(f"A Dask worker could not run a job: {error!r}") from error
        finally:
            job.release()
        if isinstance(outcome, str):
            raise ClusterError(
                f"{outcome} This program has {self._installation.description}. Install the same "
                "commit of robot_sim, with any edits of yours, here and for every worker."
            )
        return bytes(outcome)


def _portable_task(
    digest: str, runner_id: str, pool_options: dict[str, Any]
) -> Callable[[bytes], object]:
    """Return the function that Dask runs. It gives an outcome, or says why the worker is unfit.

    Dask sends a nested function whole and not by name, so this one can report on a worker that
    lacks robot_sim, and the scheduler needs none. It must use no globals of this module.
    """

    def robot_sim_job(call: bytes) -> bytes | str:
        import socket

        try:
            from robot_sim.jobs.dask_worker import installation_for, run_job
        except ImportError as error:
            host = socket.gethostname()
            return f"The Dask worker on {host} has no robot_sim, or an older one: {error}."
        if (found := installation_for(runner_id)).digest != digest:
            return f"A Dask worker has different code: {found.description}."
        return run_job(runner_id, pool_options, call)

    return robot_sim_job
