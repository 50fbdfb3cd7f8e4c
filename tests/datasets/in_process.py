"""Running jobs and commands in the test's own process, where they are not what it tests.

A new process takes seconds to import the package, load the renderer and compile the robot.
"""

import contextlib
import threading
from concurrent.futures import CancelledError
from unittest import mock

from typer.testing import CliRunner

from robot_sim.cli import app
from robot_sim.jobs.calls import run_call
from robot_sim.jobs.pool import WorkerPool

_one_at_a_time = threading.Lock()


def _run_job(pool, call, is_abandoned):
    with _one_at_a_time:
        if is_abandoned():
            raise CancelledError
        return run_call(call)


@contextlib.contextmanager
def jobs_in_process():
    """Jobs and their results are still pickled, as they are for a worker."""
    with mock.patch.object(WorkerPool, "run", _run_job):
        yield


def run_command(*args, expect=0):
    """Return all that `robot-sim` printed. An error that it would print is raised instead."""
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


def run_in_process(*args, expect=0):
    """The same, with the command's jobs in this process too."""
    with jobs_in_process():
        return run_command(*args, expect=expect)
