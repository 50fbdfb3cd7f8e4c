"""Keeping the state at each of a feed's instants, so that a reader gets every one of them."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import mujoco

from robot_sim.core.world import World

_MAX_BACKLOG_BYTES = 64 * 2**20


class Subscription:
    """A component that is due at the physics step nearest to each measurement.

    Only the state is kept. It is measured when the reader asks, and away from the physics.
    """

    def __init__(
        self, world: World, rate_hz: float, capture: Callable[[], Any], client: str | None
    ) -> None:
        self._world, self._capture, self.client = world, capture, client
        self._steps_apart = max(1 / rate_hz / world.model.opt.timestep, 1)
        self.backlog: deque[Any] = deque()
        self._room = max(_MAX_BACKLOG_BYTES // (world.physics_state().nbytes + 1024), 2)
        self.dropped = 0
        """How many of the oldest were given up, because the reader fell too far behind."""
        self.reset(world.data)

    def update(self, data: mujoco.MjData) -> None:
        self.backlog.append(self._capture())
        if len(self.backlog) > self._room:
            self.backlog.popleft()
            self.dropped += 1
        self.reset(data)

    def reset(self, data: mujoco.MjData) -> None:
        now = self._world.step_count
        count = math.floor((now + 0.5) / self._steps_apart) + 1
        # As a period, this step count is due just once: no earlier one is a multiple of it.
        self.period = max(math.ceil(count * self._steps_apart - 0.5 - 1e-6), now + 1)

    def get_state(self) -> None:
        return None

    def set_state(self, state: None) -> None:
        pass
