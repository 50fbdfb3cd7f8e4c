"""The graph of stances in which routes are searched.

An *open* cell has room to turn, and is one node. A *tight* cell has a node for each heading that
fits there. The search therefore costs little more than for a round robot, and still uses the true
shape in narrow places.
"""

import math

import numpy as np
import scipy
from numpy.typing import NDArray

from robot_sim.planning.geoms import Floats
from robot_sim.planning.navigation.footprint import ROOMY, FreeSpace

Ints = NDArray[np.int32]

OPEN = 0.06
"""The metres of clearance, at any heading, that a cruise needs."""
TIGHT = 0.025
"""The least clearance elsewhere."""
_EIGHTH = [(1, 0), (2, 1), (1, 1), (1, 2)]
_HALF = [*_EIGHTH, *((-y, x) for x, y in _EIGHTH)]
_MOVES = [*_HALF, *((-x, -y) for x, y in _HALF)]
HEADINGS = np.array([math.atan2(y, x) for x, y in _MOVES])
_COUNT = len(_MOVES)
_BORDER = 2  # cells, so that no move leaves the arrays
_TIGHT_COST = 1.5  # for each metre, as tight legs are slow
_ENTRY_COST, _TURN_COST = 0.6, 0.25  # in metres, for entering a tight place and per radian


def cost_per_metre(clearance: Floats) -> Floats:
    """Return a cost that keeps routes to the middle of passages, and away from corners."""
    return np.asarray(1 + 8 * (1 - np.clip(clearance, 0, ROOMY) / ROOMY) ** 3)


class Lattice:
    """The graph on every second cell of a map. The open nodes come first, then the tight ones."""

    def __init__(self, space: FreeSpace, goes_sideways: bool) -> None:
        self._grid = grid = space.grid
        turning, self._spacing = space.turning[::2, ::2], 2 * grid.resolution
        inside = np.zeros(turning.shape, bool)
        inside[_BORDER:-_BORDER, _BORDER:-_BORDER] = True
        is_open = inside & (turning >= OPEN)
        opens, tights = (
            np.nonzero(is_open),
            np.nonzero(inside & ~is_open & (space.at_best[::2, ::2] >= TIGHT)),
        )
        self.open_count = count = len(opens[0])
        open_points, points = (
            grid.centers(2 * rows, 2 * columns) for rows, columns in (opens, tights)
        )
        stances = np.column_stack([points.repeat(_COUNT, axis=0), np.tile(HEADINGS, len(points))])
        found = space.at(stances, 2 * OPEN).reshape(-1, _COUNT)
        fits = found >= TIGHT
        self._open = np.full(turning.shape, -1, np.int32)
        self._open[opens] = np.arange(count)
        self._row = np.full(turning.shape, -1, np.int32)
        self._row[tights] = np.arange(len(points))
        self._tight = np.full(
            (len(points) + 1, _COUNT), -1, np.int32
        )  # a row of -1 indexes the last
        self._tight[:-1][fits] = count + np.arange(fits.sum())
        self.stances = np.vstack(
            [np.column_stack([open_points, np.full(count, np.nan)]), stances[fits.ravel()]]
        )
        """The (n, 3) stances of the nodes. An open node has the heading NaN."""
        self._costs = cost_per_metre(np.concatenate([turning[opens], found[fits]]))
        self._costs[count:] += _TIGHT_COST
        self._edges: list[tuple[Ints, Ints, Floats]] = []
        for dx, dy in _HALF[::2]:
            self._join(self._open[opens], self._open[opens[0] + dy, opens[1] + dx], dx, dy)
        for heading in range(_COUNT):
            rows, columns = (each[fits[:, heading]] for each in tights)
            here = self._tight[:-1][fits[:, heading], heading]
            along = [_MOVES[heading], _MOVES[heading - _COUNT // 2]]
            for dx, dy in dict.fromkeys(along + _MOVES[::2] * goes_sideways):
                self._join(here, self._nodes(rows + dy, columns + dx, heading), dx, dy)
            self._join_turns(space, heading)

    def near(self, points: Floats, heading: float) -> Ints:
        """Return the nodes of the four cells around each (n, 2) point, at the headings nearest."""
        below = np.floor((points - self._grid.centers(0, 0)) / self._spacing).astype(int)
        cells = (below[:, None] + [(0, 0), (0, 1), (1, 0), (1, 1)]).reshape(-1, 2)
        columns, rows = cells.clip(0, np.subtract(self._open.shape[::-1], 1)).T
        nearest = np.argsort(-np.cos(HEADINGS - heading), kind="stable")[:2]
        nodes = np.unique([self._nodes(rows, columns, each) for each in nearest])
        return np.asarray(nodes[nodes >= 0])

    def search(self, sources: dict[int, float]) -> tuple[Floats, Ints]:
        """Return the cost of reaching each node, and its predecessor.

        `sources` maps the first nodes to the cost of getting to each. Their predecessor is -1.
        """
        start = len(self.stances)
        first = np.full(len(sources), start, np.int32), np.array([*sources], np.int32)
        edges = [*self._edges, (*first, np.array([*sources.values()]) + 1e-6)]
        tails, heads, costs = map(np.concatenate, zip(*edges, strict=True))
        graph = scipy.sparse.csr_array((costs, (tails, heads)), shape=(start + 1, start + 1))
        totals, before = scipy.sparse.csgraph.dijkstra(
            graph, directed=False, indices=start, return_predecessors=True
        )
        return totals[:-1], np.where(before == start, -1, before)[:-1]

    def _nodes(self, rows: NDArray[np.intp], columns: NDArray[np.intp], heading: int) -> Ints:
        tight = self._tight[self._row[rows, columns], heading]
        return np.asarray(np.maximum(self._open[rows, columns], tight))

    def _join(self, tails: Ints, heads: Ints, dx: int, dy: int) -> None:
        # Two tight nodes find each other from both sides, and one edge is enough.
        is_tight = tails >= self.open_count
        keep = (heads >= 0) & ~(is_tight & (heads >= self.open_count) & (heads < tails))
        tails, heads = tails[keep], heads[keep]
        costs = (self._costs[tails] + self._costs[heads]) / 2 * self._spacing * math.hypot(dx, dy)
        costs += _ENTRY_COST * (is_tight[keep] & (heads < self.open_count))
        self._edges.append((tails, heads, costs))

    def _join_turns(self, space: FreeSpace, heading: int) -> None:
        tails, heads = self._tight[:, heading - 1], self._tight[:, heading]
        tails, heads = (each[(tails >= 0) & (heads >= 0)] for each in (tails, heads))
        turn = (HEADINGS[heading] - HEADINGS[heading - 1]) % math.tau
        parts = math.ceil(turn * space.footprint.radius / 0.09)
        for part in range(1, parts):
            between = np.add(self.stances[tails], (0, 0, turn * part / parts))
            fits = space.at(between, TIGHT) >= TIGHT
            tails, heads = tails[fits], heads[fits]
        self._edges.append((tails, heads, turn * _TURN_COST * self._costs[tails]))
