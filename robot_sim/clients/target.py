"""Commanding, and waiting for, one robot or a whole simulation."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from robot_sim.clients.session import Session
from robot_sim.core import checks
from robot_sim.robots.robot import Progress
from robot_sim.simulation.config import SCENE
from robot_sim.simulation.owners import Part

Progresses = dict[Part, Progress]


@dataclass(frozen=True)
class Target:
    """The recipient of a client's calls: one robot, or the whole simulation."""

    session: Session
    robot: str
    """The robot's name, or "" for the whole simulation."""
    client: Callable[[], Any] = lambda: None
    """A weak reference to the client, so that `status` uses a subclass's `pull_status`."""

    @property
    def name(self) -> str:
        """The name of the robot, or for the whole simulation that of its first robot."""
        return self.robot or next(iter(self.session.kinds))

    def status(self) -> Any:
        client = self.client()
        return self.pull("status") if client is None else client.pull_status()

    def call(self, method: str, *args: object) -> Any:
        return self.session.connection.call(method, *args, robot=self.robot)

    def ask(self, method: str, *args: object) -> Any:
        """Make a call of the whole simulation that takes the robot as its last argument."""
        return self.session.connection.call(method, *args, self.robot)

    def pull(self, feed: str) -> Any:
        return self.session.connection.pull(feed, self.robot)

    def command(self, method: str, *args: object) -> None:
        answer = self.call(method, *args)
        for receipt in answer if isinstance(answer, list) else [answer]:
            parts = (receipt.part, *receipt.replaces)
            self.session.commanded.update((receipt.robot, part) for part in parts)
            if receipt.warning:
                self.session.warn(self.whose(receipt.robot) + receipt.warning, once=True)

    def whose(self, robot: str) -> str:
        """Return the prefix that names a robot in a warning, if there are several."""
        return f"{robot}: " if len(self.session.kinds) > 1 and robot != SCENE else ""

    def is_awaited(self, part: Part) -> bool:
        """A scene's fan or conveyor delays a robot's wait only if this client has commanded it."""
        return part[0] in self.session.kinds or part in self.session.commanded

    def wait_for_rest(
        self,
        is_awaited: Callable[[Part], bool],
        timeout: float | None,
        interval: float,
        tolerance: float,
        what: str = "A move",
    ) -> bool:
        tolerance = checks.non_negative(tolerance, "position_tolerance")
        before, is_at_rest = None, False
        for everything in self.ticks(timeout, interval):
            now = {part: each for part, each in everything.items() if is_awaited(part)}
            if not any(each.is_moving for each in now.values()):
                is_at_rest = timeout == 0 if before is None else _travel(before, now) <= tolerance
                if is_at_rest:
                    break
            before = everything
        self.warn_of_setbacks(now, now, what)
        return is_at_rest

    def warn_of_setbacks(self, progress: Progresses, parts: Collection[Part], what: str) -> None:
        """Warn once about each of this client's moves that was cut short."""
        commanded = self.session.commanded
        ended = [part for part in parts if part in commanded and not progress[part].is_moving]
        commanded.difference_update(ended)
        if setbacks := [
            f"{self.whose(robot)}{name} {setback}"
            for robot, name in ended
            if (setback := progress[robot, name].setback)
        ]:
            self.session.warn(f"{what} ended short: {', and '.join(setbacks)}.")

    def ticks(self, timeout: float | None, interval: float) -> Iterator[Progresses]:
        """Yield the progress now and then every `interval`, for `timeout` simulated seconds."""
        connection, timestep = self.session.connection, self.session.timestep
        left = math.inf if timeout is None else checks.non_negative(timeout, "timeout")
        interval = max(checks.positive(interval, "check_interval"), timestep)
        time, progress = connection.pull("progress", self.robot)
        yield progress
        while left > timestep / 2:
            wait, before = min(interval, left), time
            steps = max(round(min(wait, 1e9) / timestep), 1)
            while steps:
                steps = connection.call("advance", 0, steps, True)
            time, progress = connection.pull("progress", self.robot)
            left -= max(wait, time - before)
            yield progress


def _travel(before: Progresses, after: Progresses) -> float:
    """Return the farthest that any part has moved. A heading may have wrapped round."""
    steps = (
        abs(math.remainder(new - old, math.tau))
        for part, now in after.items()
        for old, new in zip(before.get(part, now).position, now.position, strict=True)
    )
    return max(steps, default=0.0)
