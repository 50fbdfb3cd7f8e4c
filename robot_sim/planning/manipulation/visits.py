"""What picking and placing share: a way to a pose, a straight line in, and a straight line out."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from robot_sim.planning.manipulation.collisions import Obstacles
from robot_sim.planning.manipulation.ways import Way, WayFinder, batches
from robot_sim.robots.ik import Floats
from robot_sim.robots.space import Path

UP = np.array([0.0, 0.0, 1.0])
NEAR, GRAZING = 0.005, 0.001
"""The metres that the hand keeps at its goal from other things, and from what lies under it."""
COST_A_SECOND = 0.04
_BATCH, _MAX_VISITS = 4, 16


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


def in_order(visits: Iterator[Visit]) -> Iterator[Visit]:
    """Compare a few at a time, since each has a price in planning."""
    for batch in batches(itertools.islice(visits, _MAX_VISITS), _BATCH):
        yield from sorted(batch, key=lambda visit: visit.cost)


def way_to(finder: WayFinder, obstacles: Obstacles, start: Floats, visit: Visit) -> Way | None:
    """Return the way that ends with a visit's entry."""
    way = finder.find(obstacles, start, visit.entry[0])
    return way if way is None or way.drive else Way(way.path + visit.entry[1:])
