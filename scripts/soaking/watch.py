"""Watching processes for hangs, orphans and growth."""

import contextlib
import os
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120.0
"""Seconds for anything that has no promised time, such as a start on a busy machine."""
NOTICE = 5.0
"""Seconds within which a death must have had its effects."""
_MOST_GROWTH_MB = 5.0


class Fault(AssertionError):
    """A promise of the product is broken."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Fault(otherwise)


@contextlib.contextmanager
def deadline(seconds: float, what: str) -> Iterator[None]:
    """Interrupt the main thread's block, whatever it waits for."""

    def expire(*_: object) -> None:
        raise Fault(f"hang: {what} took more than {seconds:g} s")

    before = signal.signal(signal.SIGUSR1, expire)
    timer = threading.Timer(seconds, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGUSR1, before)


def until(condition: Callable[[], object], seconds: float, otherwise: str) -> float:
    """Wait for a condition, and return the seconds that it took."""
    began = time.monotonic()
    while not condition():
        require(time.monotonic() - began < seconds, f"{otherwise} after {seconds:g} s")
        time.sleep(0.005)
    return time.monotonic() - began


def in_background(function: Callable[..., T], *args: Any) -> Future[T]:
    """Run on a thread that cannot keep the program from ending, as an executor's would."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextlib.contextmanager
def program(
    *args: object, folder: Path, python: str | Path = sys.executable
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run Python with these arguments, and `folder` as its temporary one, for the block."""
    paths = os.pathsep.join([str(ROOT), str(ROOT / "scripts")])
    with subprocess.Popen(
        [python, *map(str, args)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths, "TMPDIR": str(folder)},
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill(psutil.Process(process.pid))


@contextlib.contextmanager
def server(*options: object, folder: Path) -> Iterator[tuple[str, Path]]:
    """Run `robot-sim serve`, as "soak" for programs in `folder`. Yield its address and key."""
    command = ["-m", "robot_sim", "serve", "--name", "soak", "--listen", 0, "--renderer", "cpu"]
    with program(*command, *options, folder=folder) as process:
        address, key_file = line_after("Listening on ", process).split(". Key file: ")
        yield address, Path(key_file)


def line_after(start: str, process: "subprocess.Popen[bytes]") -> str:
    """Wait for a program to print a line that begins so, and return the rest of it."""
    for line in map(bytes.decode, process.stdout):
        if line.startswith(start):
            return line.removeprefix(start).strip()
    raise Fault(f"a program ended before it printed {start!r}; its error is above")


@contextlib.contextmanager
def stalled(pid: int) -> Iterator[None]:
    """Stop a process of ours for the block."""
    (process := psutil.Process(pid)).suspend()
    try:
        yield
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()


def kill(victim: psutil.Process, patience: float = NOTICE) -> float:
    """Kill a process of ours. Return the seconds until all that it had started were gone too."""
    victim.suspend()  # so that it starts nothing between the listing and its death
    try:
        family = victim.children(recursive=True)
    finally:
        victim.kill()
    return _await_end([victim, *family], patience)


@contextlib.contextmanager
def no_process_left(patience: float = NOTICE) -> Iterator[None]:
    before = psutil.Process().children(recursive=True)
    try:
        yield
    finally:
        after = psutil.Process().children(recursive=True)
        _await_end([each for each in after if each not in before], patience)


def is_gone(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _await_end(processes: Sequence[psutil.Process], patience: float) -> float:
    try:
        return until(lambda: all(map(is_gone, processes)), patience, "orphan: a process lives on")
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


class Footprint(NamedTuple):
    megabytes: float
    descriptors: float
    threads: float

    @classmethod
    def of(cls, pid: int | None) -> "Footprint":
        process = psutil.Process(pid)
        return cls(process.memory_info().rss / 1e6, process.num_fds(), process.num_threads())


def steady(who: str, samples: Sequence[Footprint]) -> str:
    """Require that the last quarter of the samples is no larger than the second, and say both.

    The first quarter is the warm-up, in which buffers and pools of connections fill.
    """
    quarter = max(len(samples) // 4, 1)
    early, late = (
        Footprint(*map(statistics.median_low, zip(*span, strict=True)))
        for span in (samples[quarter : 2 * quarter] or samples, samples[-quarter:])
    )
    change = f"{who} {early.megabytes:.1f} to {late.megabytes:.1f} MB"
    require(late.megabytes - early.megabytes < _MOST_GROWTH_MB, f"growth: {change}")
    # A connection that is being opened or closed holds up to two descriptors and a thread.
    require(
        late.descriptors <= early.descriptors + 2 and late.threads <= early.threads + 1,
        f"growth: {who} went from {early} to {late}",
    )
    return change
