"""Starting fresh interpreters, which import the same packages as this one."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def spawn(
    *arguments: object,
    channels: int = 0,
    python: str = sys.executable,
    env: Mapping[str, str] = os.environ,
    **options: Any,
) -> tuple[subprocess.Popen[bytes], list[socket.socket]]:
    """Start `python *arguments`, with the `options` of `Popen`.

    Return it, and our end of each of `channels` socket pairs. It gets the descriptors of the other
    ends as its last arguments.
    """
    with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
        kept, given = [], []
        for _ in range(channels):
            own, other = socket.socketpair()
            kept.append(ours.enter_context(own))
            given.append(theirs.enter_context(other).fileno())
            own.setblocking(True)  # whatever default timeout the host program has set
            other.setblocking(True)
        options = {"stdin": subprocess.DEVNULL, "pass_fds": given, **options}
        command = [python, "-P", *map(str, [*arguments, *given])]
        process = subprocess.Popen(command, env=_with_our_path(env), **options)
        ours.pop_all()
    return process, kept


def run_python(
    *arguments: object, env: Mapping[str, str] = os.environ, timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    """Run `python *arguments` to its end, and return what it printed."""
    return subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        env=_with_our_path(env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )


def exit_status(process: subprocess.Popen[bytes], patience: float) -> int | None:
    """Return how a process ended, or None if it has not within `patience` seconds."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    return process.returncode


def _with_our_path(env: Mapping[str, str]) -> dict[str, str]:
    paths = []
    for path in sys.path:
        # A relative entry leads nowhere once the working folder has been deleted.
        with contextlib.suppress(FileNotFoundError):
            paths += [os.path.abspath(path)] if isinstance(path, str) else []
    return {**env, "PYTHONPATH": os.pathsep.join(paths)}


def usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
