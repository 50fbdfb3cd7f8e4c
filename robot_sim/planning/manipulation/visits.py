"""What picking and placing share: a way to a pose, a straight line in, and a straight line out."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from robot_sim.planning.geoms import Floats
from robot_sim.planning.manipulation.collisions import Obstacles
from robot_sim.planning.manipulation.ways import Way, WayFinder
from robot_sim.planning.motion import MotionFailed
from robot_sim.robots.manipulator import Manipulator
from robot_sim.robots.space import Path

NEAR, GRAZING = 0.005, 0.001
"""The metres that the hand keeps at its goal from other things, and from what lies under it."""
COST_PER_SECOND = 0.04
MAX_STANCES = 3
"""How many free configurations of one pose are tried for a way in and out."""
_MAX_BATCHES, _COMPARED = 6, 3


class Visit(NamedTuple):
    entry: Path
    """It ends where the fingers close or open."""
    exit: Path
    gap: float
    """Between the fingers, while they are open."""
    cost: float
    choice: int
    """The grasp or the spot."""


def straight(
    obstacles: Obstacles, start: Floats, options: Iterable[Iterable[Floats]]
) -> Path | None:
    """Return the first free path among some options, each a sequence of shifts of the tool."""
    for shifts in options:
        path: Path | None = [start]
        for shift in shifts:
            line = path and obstacles.space.line(path[-1], shift)
            path = path + line[1:] if path and line and obstacles.allows(line) else None
        if path:
            return path
    return None


class Search:
    """Orders the visits of one plan, and keeps the reason why the most promising one failed."""

    def __init__(self, reason: str) -> None:
        self._reason, self._stage = reason, 0

    def note(self, reason: str, stage: int) -> None:
        if stage > self._stage:
            self._reason, self._stage = reason, stage

    def failure(self) -> MotionFailed:
        return MotionFailed(self._reason)

    @staticmethod
    def in_order(tries: Iterator[Visit | None], *, is_settled: bool) -> Iterator[Visit]:
        """Yield the visits by cost, in small batches since each takes planning. Skip any None.

        With `is_settled`, the base has already driven to suit the first visit, so that is not
        compared with others.
        """
        for batch in range(_MAX_BATCHES):
            if (first := next(filter(None, tries), None)) is None:
                return
            more = itertools.islice(tries, 0 if is_settled and not batch else _COMPARED)
            yield from sorted([first, *filter(None, more)], key=lambda visit: visit.cost)


def slipped(hand: Manipulator, body: int, when: str) -> MotionFailed:
    """Return the failure that a body has slipped. It says so if the body is too heavy."""
    model = hand.robot.model
    reason = f"{model.body(body).name!r} slipped out of the fingers {when}"
    if (mass := model.body_subtreemass[body]) > hand.payload:
        reason += f". It weighs {mass:.2g} kg, and this gripper is sure of {hand.payload:.2g} kg"
    return MotionFailed(reason)


def way_to(finder: WayFinder, obstacles: Obstacles, start: Floats, visit: Visit) -> Way | None:
    """Return the way that ends with a visit's entry."""
    way = finder.find(obstacles, start, visit.entry[0])
    return way if way is None or way.drive else Way(way.path + visit.entry[1:])
