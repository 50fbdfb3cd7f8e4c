"""The main program of a worker process.

It is run by its path, so that it watches its owner before the slow import of robot_sim begins.
"""

import contextlib
import fcntl
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection


def main(owner: int, niceness: int, jobs_fd: int, lifeline_fd: int) -> None:
    os.nice(niceness)
    # A program that a job starts must not keep our sockets open once we are gone.
    os.set_inheritable(jobs_fd, False)
    os.set_inheritable(lifeline_fd, False)
    _end_with_owner(lifeline_fd, owner)
    # We are outside the terminal's foreground group, where printing could otherwise stop us.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    from robot_sim.jobs.calls import run_call

    with contextlib.suppress(EOFError, ConnectionError), Connection(jobs_fd) as jobs:
        while True:
            outcome = run_call(jobs.recv_bytes())
            _flush_output()
            jobs.send_bytes(outcome)
    _end()


def _end_with_owner(lifeline_fd: int, owner: int) -> None:
    # On Linux the lifeline's closing sends a fatal SIGIO, even while a job holds the GIL.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(lifeline_fd, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline_fd, fcntl.F_SETFL, os.O_ASYNC)

    # macOS ignores that signal, and a child that the owner forked keeps the lifeline open.
    def watch() -> None:
        while os.getppid() == owner:
            time.sleep(0.2)
        _end()

    threading.Thread(target=watch, name="robot_sim owner", daemon=True).start()


def _flush_output() -> None:
    """Workers end by being killed, which would lose what a job has printed."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
        sys.stderr.flush()


def _end() -> None:
    """End this process and any that its jobs started."""
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
