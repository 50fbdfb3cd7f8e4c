"""Telling a simulator that somebody stopped from one that was lost."""

import contextlib
from collections.abc import Iterator

from robot_sim.errors import NotRunningError
from robot_sim.service.client import SimulatorClient


@contextlib.contextmanager
def until_stopped(sim: SimulatorClient) -> Iterator[None]:
    """End the block quietly on `sim.stop()` or the closing of its viewer, but not on a crash."""
    try:
        yield
    except NotRunningError:
        if sim.pid is None:
            return
        if sim._process is None:
            raise
        sim._process.raise_if_failed()
