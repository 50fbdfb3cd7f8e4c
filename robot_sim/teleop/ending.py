"""Telling a simulator that somebody stopped from one that was lost."""

import contextlib
from collections.abc import Iterator

from robot_sim.clients.client import AnyRobot
from robot_sim.errors import NotRunningError


@contextlib.contextmanager
def until_stopped(sim: AnyRobot) -> Iterator[None]:
    """End the block quietly on `sim.stop()` or the closing of its viewer, but not on a crash."""
    try:
        yield
    except NotRunningError:
        try:
            connection = sim.connection
        except NotRunningError:
            return
        connection.raise_if_failed()
