"""The calls through which a client runs a planned motion. The planning happens in the client."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.calls import query
from robot_sim.core.world import World
from robot_sim.errors import UnsupportedError
from robot_sim.robots.robot import Robot
from robot_sim.sensors.sensor import SensorNoise
from robot_sim.simulation.config import Config
from robot_sim.simulation.group import Groups
from robot_sim.simulation.owners import CommandOwners

_LEASE_SECONDS = 0.3  # simulated, so that it never lapses in lockstep


class Simulated(Protocol):
    world: World
    groups: Groups
    config: Config
    generation: int

    @property
    def call(self) -> Callable[..., Any]: ...


class Ticket(NamedTuple):
    """The right to drive a robot, until anything else commands it."""

    robot: str
    number: int
    noise: SensorNoise
    seed: int


class MotionState(NamedTuple):
    generation: int
    step_count: int
    physics: NDArray[np.float64]
    components: dict[str, Any]
    """The state of the robot's own components, if that was asked for."""


class MotionAccess:
    def __init__(self, simulation: Simulated, owners: CommandOwners) -> None:
        self._simulation, self._owners = simulation, owners
        self._numbers = itertools.count()

    @query
    def begin_motion(self, robot: str = "") -> Ticket:
        """Take a robot over from any motion that is under way."""
        config, name = self._simulation.config, self._robot(robot).name
        self._owners.tickets[name] = number = next(self._numbers)
        return Ticket(name, number, config.noise, config.seed)

    @query
    def get_motion_state(self, robot: str, with_memory: bool = False) -> MotionState:
        world = self._simulation.world
        components = self._robot(robot).components if with_memory else {}
        memory = {name: each.get_state() for name, each in components.items()}
        return MotionState(
            self._simulation.generation, world.step_count, world.physics_state(), memory
        )

    @query
    def continue_motion(self, robot: str, ticket: int, action: object, is_last: bool) -> bool:
        """Carry out an action and return True, unless something else has commanded the robot.

        The base brakes if the next action is late. A recording sees an ordinary `act`.
        """
        if self._owners.tickets.get(robot) != ticket:
            return False
        self._simulation.call(f"{robot}/act", action)
        if not is_last:
            self._owners.tickets[robot] = ticket
            self._owners.lease_simulated((robot, "base"), _LEASE_SECONDS)
        elif self._robot(robot).has_part("base"):
            self._simulation.call(f"{robot}/halt", "base")  # which brakes harder
        return True

    def _robot(self, name: str) -> Robot:
        return only_robot(self._simulation.groups, name)


def only_robot(groups: Groups, name: str) -> Robot:
    """Return the robot that a call is meant for."""
    group = groups[name]
    if group.main is None:
        raise UnsupportedError(
            f"That is a call of one robot. Use sim.robots[{group.robot_names[0]!r}]."
        )
    return group.main
