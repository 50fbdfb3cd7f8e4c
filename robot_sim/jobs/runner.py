"""The one way to run jobs, whichever engine is behind it."""

import contextlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol, TypeVar

from robot_sim.errors import InvalidValueError, NotRunningError, UnavailableError
from robot_sim.jobs.calls import pack_call
from robot_sim.jobs.local import LocalEngine

Result = TypeVar("Result")

# One job runs and one waits, so that a worker is not idle while the caller handles a result.
_UNFINISHED_PER_WORKER = 2
# Results that wait behind a slow job count too. This is how far the others may run ahead of it.
_WINDOW_PER_WORKER = 16
_CAPACITY_POLL_SECONDS = 0.5


class Engine(Protocol):
    capacity: int
    """How many jobs can run at once, at present."""

    def submit(self, call: bytes) -> Future[Any]: ...

    def close(self) -> None: ...


class Runner:
    """Runs module-level functions in long-lived processes, one job at a time in each.

    A job whose worker dies is run again, so it must be safe to repeat.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._is_closed = False

    def submit(self, function: Callable[..., Result], *args: Any) -> Future[Result]:
        """Queue `function(*args)`. The arguments are copied before this returns."""
        if self._is_closed:
            raise NotRunningError("The job runner is closed. Submit jobs inside its `with` block.")
        return self._engine.submit(pack_call(function, args))

    def map_in_order(
        self,
        function: Callable[..., Result],
        arguments: Iterable[tuple[Any, ...]],
        more: Callable[[int], bool] = lambda in_flight: True,
    ) -> Generator[Result, None, None]:
        """Yield `function(*args)` for each of `arguments`, which may be endless, in their order.

        `more` is given the number of jobs submitted but not yet yielded. While it returns False,
        the next arguments are taken only when that number is zero.
        """
        remaining = iter(arguments)
        window: deque[Future[Result]] = deque()
        is_exhausted = False
        try:
            while True:
                unfinished = [future for future in window if not future.done()]
                while (
                    not is_exhausted
                    and self._has_room(len(unfinished), len(window))
                    and (more(len(window)) or not window)
                ):
                    args = next(remaining, None)
                    if args is None:
                        is_exhausted = True
                    else:
                        window.append(self.submit(function, *args))
                        unfinished.append(window[-1])
                if not window:
                    return
                if window[0].done():
                    yield window.popleft().result()
                else:
                    wait(unfinished, _CAPACITY_POLL_SECONDS, FIRST_COMPLETED)
        finally:
            for future in window:
                future.cancel()

    def map_as_done(
        self, function: Callable[..., Result], queue: deque[tuple[Any, ...]]
    ) -> Generator[tuple[tuple[Any, ...], Future[Result]], None, None]:
        """Empty `queue` into `function(*args)`, and yield each `args` with its finished future.

        The caller may add to the queue meanwhile, for instance to try a job again.
        """
        running: dict[Future[Result], tuple[Any, ...]] = {}
        try:
            while queue or running:
                while queue and self._has_room(len(running), len(running)):
                    args = queue.popleft()
                    running[self.submit(function, *args)] = args
                done = wait(running, _CAPACITY_POLL_SECONDS, FIRST_COMPLETED).done
                for future in [each for each in running if each in done]:
                    yield running.pop(future), future
        finally:
            for future in running:
                future.cancel()

    def close(self) -> None:
        """Cancel the jobs that wait, and end those that run."""
        self._is_closed = True
        self._engine.close()

    def _has_room(self, unfinished: int, in_flight: int) -> bool:
        workers = max(self._engine.capacity, 1)
        return (
            unfinished < workers * _UNFINISHED_PER_WORKER
            and in_flight < workers * _WINDOW_PER_WORKER
        )


@contextlib.contextmanager
def open_runner(
    *, workers: int = 1, scheduler: str | None = None, background: bool = False, attempts: int = 4
) -> Iterator[Runner]:
    """Run jobs in `workers` local processes, or on the Dask cluster at `scheduler`.

    With `background`, they run at the lowest priority. A job is given up once its process has died
    `attempts` times.
    """
    if isinstance(workers, bool) or not isinstance(workers, int) or workers < 1:
        raise InvalidValueError(f"workers must be a whole number, 1 or more, got {workers!r}.")
    if scheduler is None:
        engine: Engine = LocalEngine(workers, background=background, attempts=attempts)
    elif workers == 1:
        engine = _connect(scheduler, background, attempts)
    else:
        raise InvalidValueError(
            "Give a number of workers or a scheduler, not both: a cluster has its own workers."
        )
    with contextlib.closing(Runner(engine)) as runner:
        yield runner


def _connect(scheduler: str, background: bool, attempts: int) -> Engine:
    try:
        from robot_sim.jobs.cluster import ClusterEngine
    except ImportError as error:
        raise UnavailableError(
            f"Running on a cluster needs Dask ({error}). "
            "Install it with: pip install 'robot_sim[cluster]'"
        ) from error
    return ClusterEngine(scheduler, background=background, attempts=attempts)
