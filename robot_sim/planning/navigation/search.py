"""Finding the legs from one stance to another."""

import itertools
import math

import numpy as np

from robot_sim.planning.geoms import Floats
from robot_sim.planning.navigation.footprint import FreeSpace
from robot_sim.planning.navigation.lattice import HEADINGS, OPEN, TIGHT, Lattice, cost_per_metre
from robot_sim.planning.navigation.legs import Leg, clearances, direct_ways, least_clearances

AT_GOAL = 0.004
"""The least clearance of a goal. The map and the footprint both err on the safe side."""
_SLACK = 0.006  # m by which a way may come nearer than its ends are, as the map is coarse
_RUN_UPS = np.array([0, 0.1, -0.1, 0.25, -0.25, 0.45, -0.45, 0.7, -0.7])  # m along the heading
_CORNER_COST = 0.05
_LONGEST_SHORTCUT = 24  # candidate corners

Links = dict[int, tuple[float, list[Leg]]]
"""By node, the cost and the legs of getting there from a start, or from there to a goal."""


class Search:
    """The shortest routes from one stance to all others, in one free space."""

    def __init__(self, space: FreeSpace, start: Floats, goes_sideways: bool) -> None:
        self._space, self._goes_sideways, self._start = space, goes_sideways, start
        self._lattice = Lattice(space, goes_sideways)
        self._first = self._links(start, is_start=True)
        sources = {node: cost for node, (cost, _) in self._first.items()}
        self._costs, self._before = self._lattice.search(sources)

    def reaches_edge(self) -> bool:
        """Tell whether the search reached the map's edge, so a larger map may have more ways."""
        points, grid = self._lattice.stances[np.isfinite(self._costs), :2], self._space.grid
        return bool(((points < grid.low + 0.25) | (points > grid.high - 0.25)).any())

    def legs_to(self, goal: Floats) -> list[Leg] | None:
        """Return the legs to a (3,) stance, whose heading may be NaN, if there are any."""
        ends = [
            (self._costs[node] + cost, node, legs)
            for stance in fitting_stances(self._space, goal)
            for node, (cost, legs) in self._links(stance, is_start=False).items()
        ]
        if not ends:
            return None
        _, node, last = min(ends, key=lambda end: end[:2])
        nodes = [node]
        while (node := int(self._before[node])) >= 0:
            nodes.insert(0, node)
        end = np.array([*goal[:2], last[-1].headings[1] if last[-1].headings else goal[2]])
        stances = [self._start, *self._lattice.stances[nodes], end]
        steps = [self._first[nodes[0]][1], *map(_step, stances[1:-2], stances[2:-1]), last]
        if math.isnan(goal[2]) and self._space.while_turning(goal[None, :2])[0] >= OPEN:
            stances[-1] = goal
        return self._simplified(np.array(stances), steps)

    def _links(self, stance: Floats, *, is_start: bool) -> Links:
        """Return the direct ways between a stance and the nodes around it."""
        space, lattice, heading = self._space, self._lattice, float(np.nan_to_num(stance[2]))
        is_open = space.while_turning(stance[None, :2])[0] >= OPEN + 0.04
        run_ups = _RUN_UPS[: 1 if is_open else None, None] * (math.cos(heading), math.sin(heading))
        points = stance[:2] + run_ups
        if self._goes_sideways and not is_open:
            points = np.vstack([points[:5], stance[:2] + run_ups[1:5, ::-1] * (-1, 1)])
        nodes = lattice.near(points, heading)
        if not is_start:
            nodes = nodes[np.isfinite(self._costs[nodes])]
        options = [
            (node, legs)
            for node, there in zip(nodes.tolist(), lattice.stances[nodes], strict=True)
            for legs in direct_ways(
                stance if is_start else there, there if is_start else stance, self._goes_sideways
            )
        ]
        if not options:
            return {}
        needed = min(TIGHT, clearances(space, stance[None])[0] - _SLACK)
        least = least_clearances(space, [legs for _, legs in options], 2 * OPEN)
        links: Links = {}
        for (node, legs), clearance in zip(options, least, strict=True):
            effort = sum(leg.length + 0.25 * abs(leg.turn) * (not is_open) for leg in legs)
            cost = effort * float(cost_per_metre(clearance) + 1.5)
            if clearance >= needed and cost < links.get(node, (math.inf,))[0]:
                links[node] = cost, legs
        return links

    def _simplified(self, stances: Floats, steps: list[list[Leg]]) -> list[Leg]:
        """Return few legs in place of the `steps` between each two stances."""
        is_open = self._space.while_turning(stances[:, :2]) >= OPEN - 1e-4
        legs: list[Leg] = []
        for cruises, group in itertools.groupby(
            range(len(steps)),
            lambda at: bool(is_open[at] and is_open[at + 1] and self._is_open(steps[at])),
        ):
            first, last = (run := list(group))[0], run[-1] + 1
            if cruises:
                legs.append(Leg(self._straightened(stances[first : last + 1, :2]), None))
            else:
                ends = stances[first : last + 1].copy()
                if first:
                    ends[0, 2] = math.nan
                if last < len(steps):
                    ends[-1, 2] = math.nan
                legs += self._shortened(ends, steps[first:last])
        if legs[-1].headings is None and not math.isnan(heading := stances[-1, 2]):
            legs.append(Leg(stances[[-1, -1], :2], (heading, heading)))
        return legs

    def _is_open(self, step: list[Leg]) -> bool:
        start, end = step[0].points[0], step[-1].points[-1]
        if math.dist(start, end) < 0.12:
            return True
        return bool(self._space.while_turning(np.linspace(start, end, 20)).min() >= OPEN - _SLACK)

    def _straightened(self, points: Floats) -> Floats:
        """Return the cheapest line that has its corners among (n, 2) points."""
        count = len(points)
        kept = np.unique([*range(0, count, 3), count - 1])
        totals, before = np.zeros(len(kept)), np.zeros(len(kept), int)
        shares = (np.arange(3 * _LONGEST_SHORTCUT)[:, None] + 0.5) / (3 * _LONGEST_SHORTCUT)
        for end in range(1, len(kept)):
            first = max(end - _LONGEST_SHORTCUT, 0)
            starts = points[kept[first:end]]
            lines = points[kept[end]] - starts
            along = starts[:, None] + shares * lines[:, None]
            room = self._space.while_turning(along.reshape(-1, 2)).reshape(len(starts), -1)
            costs = np.hypot(*lines.T) * cost_per_metre(room).mean(axis=1) + _CORNER_COST
            costs += totals[first:end] + 1e3 * (OPEN - room.min(axis=1)).clip(0)
            before[end], totals[end] = first + costs.argmin(), costs.min()
        corners = [len(kept) - 1]
        while corners[0]:
            corners.insert(0, before[corners[0]])
        return np.asarray(points[kept[corners]])

    def _shortened(self, stances: Floats, steps: list[list[Leg]]) -> list[Leg]:
        """Replace runs of steps by direct ways that come no nearer to anything."""
        enough, legs, at = 2 * OPEN, list[Leg](), 0
        least = least_clearances(self._space, steps, enough)
        while at < len(steps):
            options = [
                (end, way)
                for end in range(min(len(steps), at + 40), at, -1)
                for way in direct_ways(stances[at], stances[end], self._goes_sideways)
            ]
            found = least_clearances(self._space, [way for _, way in options], enough)
            at, way = next(
                (
                    (end, way)
                    for (end, way), clearance in zip(options, found, strict=True)
                    if clearance >= min(least[at:end].min(), OPEN + 0.02) - _SLACK / 2
                ),
                (at + 1, steps[at]),
            )
            legs += way
        return legs


def fitting_stances(space: FreeSpace, goal: Floats) -> Floats:
    """Return the goal if the robot fits there. For a heading of NaN, return some that fit."""
    stances = goal[None]
    if math.isnan(goal[2]) and space.while_turning(goal[None, :2])[0] < OPEN:
        stances = np.column_stack([np.tile(goal[:2], (len(HEADINGS), 1)), HEADINGS])
    found = clearances(space, stances)
    return np.asarray(stances[found >= max(AT_GOAL, min(found.max() - 0.02, TIGHT))])


def _step(start: Floats, end: Floats) -> list[Leg]:
    """Return the edge between two nodes as a leg."""
    line = np.array([start[:2], end[:2]])
    if not (given := [each for each in (start[2], end[2]) if not math.isnan(each)]):
        return [Leg(line, None)]
    return [Leg(line, (given[0], given[0] + math.remainder(given[-1] - given[0], math.tau)))]
