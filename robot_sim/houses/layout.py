"""Placing furniture in one room, so that nothing overlaps and a robot can get everywhere."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import scipy  # which loads its parts on first use
from numpy.typing import NDArray

from robot_sim.houses.geometry import QUARTER, Box, Pose, Span, inset, length, middle
from robot_sim.houses.pieces import ROBOT_HEIGHT, RUG_HEIGHT, Piece, Placed
from robot_sim.houses.plan import RoomPlan, Wall
from robot_sim.houses.records import Point

PASSAGE = 0.45
"""Half the width of a passage. The stowed radius is 0.25 m for Stretch 4, 0.34 m for Stretch 3."""
SKIRTING_GAP = 0.02

_TURNING_ROOM = 0.7  # in its home pose Stretch 4 reaches 0.59 m
_WHEELBASE = 0.4
_CELL = 0.05
_STEP = 0.15
_MAX_SEARCHES = 14  # connectivity checks for one piece, since each is slow

Mask = NDArray[np.bool_]
Preference = Literal["middle", "corner", "anywhere"] | Point


class Layout:
    """A room and the pieces in it. Trying a piece that does not fit changes nothing.

    It keeps three lists of boxes: those that pieces have taken, those that must stay clear, and the
    stands, to which a robot must be able to drive.
    """

    def __init__(self, room: RoomPlan, rng: np.random.Generator) -> None:
        self.room, self._rng = room, rng
        self.placed: list[Placed] = []
        self._taken: list[Box] = []
        self._clear: list[Box] = []
        self._stands: list[Box] = []
        x, y, _ = room.inside
        self._x = np.arange(x[0] + _CELL / 2, x[1], _CELL)[:, None]
        self._y = np.arange(y[0] + _CELL / 2, y[1], _CELL)[None, :]
        self._clearance = np.minimum(
            np.minimum(self._x - x[0], x[1] - self._x), np.minimum(self._y - y[0], y[1] - self._y)
        )
        self._is_bare = np.ones(self._clearance.shape, bool)
        self._searches = 0

    def copy(self) -> "Layout":
        """Return an independent copy. A shallow one will do, as no list is changed in place."""
        return copy.copy(self)

    def reserve(self, taken: Sequence[Box], clear: Sequence[Box], stand: Box) -> bool:
        """Reserve the space of a doorway, and return whether it fits with the others."""
        return self._commit(taken, clear, [stand])

    def is_at_wall(self, placed: Placed) -> bool:
        x, y, _ = placed.pose.point(-2 * SKIRTING_GAP, 0)
        return not self.room.inside.holds(Box((x, x), (y, y), (0, 0)))

    def put(self, *group: Placed) -> bool:
        """Add all of these pieces or none. They are not checked against each other."""
        inside, taken = self.room.inside, []
        for piece, pose in group:
            x, y, z = piece.bounds
            # What is built into the wall counts only as far as it stands out.
            taken.append(box := pose.box(Box((0, x[1]) if piece.opening else x, y, z)))
            has_gap = z[0] < 0.1 and piece.opening is None
            if not inside.holds(box, 0.015 * has_gap) or self._is_taken(box):
                return False
        clear = [pose.box(box) for piece, pose in group for box in piece.clear]
        stands = [pose.box(box) for piece, pose in group for box in piece.stands]
        if not self._commit(taken, clear, stands):
            return False
        self.placed = [*self.placed, *group]
        return True

    def against_wall(
        self,
        piece: Piece,
        prefer: Preference = "anywhere",
        *,
        company: Sequence[Placed] = (),
        walls: Iterable[Wall] | None = None,
        within: float = math.inf,
        margin: float = 0.0,
    ) -> Placed | None:
        """Put a piece with its back to a wall. Return None if it fits nowhere.

        Args:
            piece: What to put.
            prefer: The part of a wall to try first, or an (x, y) to be near to.
            company: Pieces that go with it, placed in its frame.
            walls: The walls to try, by default all.
            within: How many metres it may be from the preferred place.
            margin: How many metres of wall must stay free on each side.
        """
        is_flush = piece.opening is not None or piece.bounds.z[0] >= 0.1
        ends, options = inset(piece.bounds.y, -margin), []
        half = max(map(abs, ends)) + SKIRTING_GAP
        for wall in self.room.walls if walls is None else walls:
            bias = self._rng.random()
            for span in (
                [inset(each, 0.25) for each in wall.outer] if piece.opening else [wall.span]
            ):
                steps = _steps(inset(span, half))
                if steps and not isinstance(prefer, str):
                    steps.append(min(max(prefer[1 - wall.axis], steps[0]), steps[-1]))
                for along in steps:
                    pose = wall.pose(along, 0.0 if is_flush else SKIRTING_GAP)
                    if prefer == "anywhere":
                        cost = self._rng.random()
                    elif prefer == "middle":
                        cost = abs(along - middle(span)) + 0.6 * bias
                    elif prefer == "corner":
                        cost = min(along - span[0], span[1] - along) + 0.1 * self._rng.random()
                    else:
                        cost = math.dist(pose[:2], prefer)
                    options.append((cost, pose))
        wide = piece.bounds._replace(y=ends)
        poses = (p for p in _best(options, within) if not (margin and self._is_taken(p.box(wide))))
        return self._first_fit(piece, company, poses)

    def standing_free(
        self, piece: Piece, company: Sequence[Placed] = (), *, within: float = 1.2
    ) -> Placed | None:
        """Put a piece as near to the room's middle as it fits, at most `within` metres away."""
        x, y, _ = self.room.inside
        margin, back = length(piece.bounds.x) / 2 + 0.4, -middle(piece.bounds.x)
        options = [
            (
                math.hypot(a - middle(x), b - middle(y)) + 0.2 * self._rng.random(),
                Pose(a, b, 0, turn),
            )
            for a in _steps(inset(x, margin), 2 * _STEP)
            for b in _steps(inset(y, margin), 2 * _STEP)
            for turn in (-QUARTER, 0, QUARTER, 2 * QUARTER)
        ]
        return self._first_fit(piece, company, (pose.at(back) for pose in _best(options, within)))

    def beside(self, other: Placed, side: int, *pieces: Piece, gap: float = 0.0) -> list[Placed]:
        """Put a row of pieces beside another, on its +y or -y side. Return [] if one fails."""
        row, end = [other], side > 0
        for piece in pieces:
            y = row[-1].piece.bounds.y[end] + side * gap - piece.bounds.y[not end]
            row.append(Placed(piece, row[-1].pose.at(y=y)))
        return row[1:] if self.put(*row[1:]) else []

    def hang(self, above: Placed, piece: Piece) -> bool:
        """Hang a piece on the wall, above one that stands against that wall."""
        return self.put(Placed(piece, above.pose.at(-SKIRTING_GAP)._replace(z=0.0)))

    def center(self) -> Point:
        """Return the point of bare floor, with room to turn, that is nearest to the middle."""
        _, spots = _reached(self._clearance, self._is_bare)
        x, y, _ = self.room.inside
        costs = np.hypot(self._x - middle(x), self._y - middle(y)) - 2 * self._clearance
        row, column = np.unravel_index(
            np.where(spots, costs, np.inf).round(6).argmin(), spots.shape
        )
        return float(self._x[row, 0]), float(self._y[0, column])

    def _is_taken(self, box: Box) -> bool:
        return _meets(box, self._taken)

    def _first_fit(
        self, piece: Piece, company: Sequence[Placed], poses: Iterable[Pose]
    ) -> Placed | None:
        # On a rug that comes with it, the piece stands as high as the rug.
        has_rug = any(each.piece.category == "rug" and _lies_under(each, piece) for each in company)
        limit = self._searches + _MAX_SEARCHES
        for pose in poses:
            placed = Placed(piece, pose.at(z=RUG_HEIGHT * has_rug))
            if self.put(placed, *(each.within(pose) for each in company)):
                return placed
            if self._searches >= limit:
                break
        return None

    def _commit(self, taken: Sequence[Box], clear: Sequence[Box], stands: Sequence[Box]) -> bool:
        if any(_meets(box, self._clear) for box in taken):
            return False
        if any(self._is_taken(box) or not self.room.inside.holds(box) for box in clear):
            return False
        clearance, is_bare = self._clearance, self._is_bare
        for box in taken:
            if box.z[1] < 2 * RUG_HEIGHT:
                is_bare = is_bare & (self._distances(box) >= _WHEELBASE)
            elif box.z[0] < ROBOT_HEIGHT:
                clearance = np.minimum(clearance, self._distances(box))
        all_stands = [*self._stands, *stands]
        self._searches += 1
        if not self._is_connected(clearance, is_bare, all_stands):
            return False
        self._clearance, self._is_bare, self._stands = clearance, is_bare, all_stands
        self._taken, self._clear = [*self._taken, *taken], [*self._clear, *clear]
        return True

    def _is_connected(
        self, clearance: NDArray[np.float64], is_bare: Mask, stands: list[Box]
    ) -> bool:
        """Tell whether a robot has room to turn somewhere, and a way from there to every stand."""
        reached, (x, y) = _reached(clearance, is_bare)[0], self.room.inside[:2]
        cells = (reached[_cells(box.x, x[0]), _cells(box.y, y[0])] for box in stands)
        return bool(reached.any()) and all(each.any() for each in cells)

    def _distances(self, box: Box) -> NDArray[np.float64]:
        x = np.maximum(np.abs(self._x - middle(box.x)) - length(box.x) / 2, 0)
        y = np.maximum(np.abs(self._y - middle(box.y)) - length(box.y) / 2, 0)
        return np.asarray(np.sqrt(x * x + y * y).round(6))


def _reached(clearance: NDArray[np.float64], is_bare: Mask) -> tuple[Mask, Mask]:
    """Return the cells that connect to the roomiest one, and those of them with room to turn."""
    spots = (clearance >= _TURNING_ROOM) & is_bare
    if not spots.any():
        return spots, spots
    labels, _ = scipy.ndimage.label(clearance >= PASSAGE)
    reached = labels == labels.flat[np.argmax(clearance * spots)]
    return reached, reached & spots


def _best(options: list[tuple[float, Pose]], limit: float) -> list[Pose]:
    """Return the poses that cost no more than a limit, the cheapest first."""
    # Rounded, so that ties do not depend on how a machine computes sines.
    ranked = sorted(options, key=lambda option: round(option[0], 6))
    return [pose for cost, pose in ranked if cost <= limit]


def _meets(box: Box, others: list[Box]) -> bool:
    return any(map(box.overlaps, others))


def _lies_under(rug: Placed, piece: Piece) -> bool:
    return rug.pose.box(rug.piece.bounds).holds(piece.bounds)


def _steps(span: Span, step: float = _STEP) -> list[float]:
    """Return points along a span, among them its ends and its middle."""
    count = 2 * math.ceil(length(span) / step / 2 - 1e-6)
    if count <= 0:
        return []
    return [span[0] + length(span) * index / count for index in range(count + 1)]


def _cells(span: Span, start: float) -> slice:
    low, high = (max(math.floor((end - start) / _CELL + 0.500001), 0) for end in span)
    return slice(low, high)
