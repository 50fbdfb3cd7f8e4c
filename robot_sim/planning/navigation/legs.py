"""The parts of a route."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robot_sim.planning.geoms import Floats
from robot_sim.planning.navigation.footprint import ROOMY, FreeSpace

_STEP = 0.025  # m that any point of the robot moves between two checks


class Leg(NamedTuple):
    """A turn on the spot, a straight move at one heading, or a cruise."""

    points: Floats
    """(n, 2), with the same point twice for a turn."""
    headings: tuple[float, float] | None
    """At the start and the end, not wrapped. None for a cruise, which has room for any heading."""

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())

    @property
    def turn(self) -> float:
        return self.headings[1] - self.headings[0] if self.headings else 0.0

    def stances(self, radius: float) -> Floats:
        """Return (n, 3) stances all along it, for a robot of this radius. A cruise's have NaN."""
        along = np.concatenate([[0], np.hypot(*np.diff(self.points, axis=0).T).cumsum()])
        shares = np.linspace(0, 1, math.ceil(max(along[-1], abs(self.turn) * radius) / _STEP) + 1)
        x, y = (np.interp(shares * along[-1], along, each) for each in self.points.T)
        first = self.headings[0] if self.headings else math.nan
        return np.column_stack([x, y, first + shares * self.turn])


def clearances(space: FreeSpace, stances: Floats, enough: float = ROOMY) -> Floats:
    """Return the clearance at (n, 3) stances. A heading of NaN stands for any."""
    is_any, found = np.isnan(stances[:, 2]), np.empty(len(stances))
    found[is_any] = space.while_turning(stances[is_any, :2]).clip(max=enough)
    found[~is_any] = space.at(stances[~is_any], enough)
    return found


def least_clearances(space: FreeSpace, ways: Sequence[Sequence[Leg]], enough: float) -> Floats:
    """Return the least clearance along each of several ways, none of them empty."""
    radius = space.footprint.radius
    stances = [np.vstack([leg.stances(radius) for leg in legs]) for legs in ways]
    starts = np.cumsum([0, *map(len, stances)])[:-1]
    return np.asarray(np.minimum.reduceat(clearances(space, np.vstack(stances), enough), starts))


def direct_ways(start: Floats, end: Floats, goes_sideways: bool) -> list[list[Leg]]:
    """Return the ways from one (3,) stance to another along a straight line, the best first.

    A heading of NaN stands for any.
    """
    line, (dx, dy) = np.array([start[:2], end[:2]]), (end[:2] - start[:2]).tolist()
    first, last, distance = float(start[2]), float(end[2]), math.hypot(dx, dy)
    bearing = math.atan2(dy, dx)
    given = [each for each in (first, last) if not math.isnan(each)]
    if distance < 0.004 or goes_sideways:
        options = [bearing] * (distance > 1) + given or [bearing]
    else:
        # Turning costs as much as reversing for half as many metres as radians.
        def effort(heading: float, extra: float) -> float:
            return extra + sum(abs(math.remainder(heading - each, math.tau)) for each in given)

        is_forward = effort(bearing, 0) <= effort(bearing + math.pi, 4 * distance)
        options = [bearing, bearing + math.pi][:: 1 if is_forward else -1]
    ways = []
    for heading in dict.fromkeys(options):
        legs = [*_turn(line[0], first, heading), Leg(line, (heading, heading))]
        ways.append(legs + _turn(line[1], heading, last))
    return ways


def _turn(point: Floats, start: float, end: float) -> list[Leg]:
    turn = math.remainder(end - start, math.tau) if not math.isnan(end - start) else 0.0
    return [Leg(np.array([point, point]), (start, start + turn))] if abs(turn) > 1e-3 else []
