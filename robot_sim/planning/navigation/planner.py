"""Planning a route from where a robot stands. It moves nothing."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.planning.geoms import Floats
from robot_sim.planning.motion import MotionFailed
from robot_sim.planning.navigation.carrying import name_of
from robot_sim.planning.navigation.folding import Fold, plan_fold
from robot_sim.planning.navigation.footprint import Footprint, FreeSpace
from robot_sim.planning.navigation.grid import MAX_CELLS, RESOLUTION, Grid
from robot_sim.planning.navigation.lattice import TIGHT
from robot_sim.planning.navigation.legs import Leg, direct_ways, least_clearances
from robot_sim.planning.navigation.maps import Map
from robot_sim.planning.navigation.search import Search, fitting_stances
from robot_sim.robots.manipulator import Manipulator

_DETOURS = (2.5, 8.0, 25.0)  # m beyond the start and the goal, searched in turn
_BORDER = 1.6  # m around all obstacles, in which the robot can pass
_AMPLE = 0.12  # m of clearance, with which the arm may stay out


class Route(NamedTuple):
    goal: Floats
    """(3,) x, y and heading, which is NaN if any will do."""
    legs: list[Leg]
    postures: list[Floats]
    """The postures through which the arm is pulled in first, if it cannot stay as it is."""
    space: FreeSpace
    """The footprint on the way, and the obstacles as they were known."""

    @property
    def length(self) -> float:
        return sum(leg.length for leg in self.legs)


class Planner:
    """Caches its maps and searches, so further goals are cheap. Nothing may move meanwhile."""

    def __init__(
        self, hand: Manipulator, carried: Sequence[int], known: Map, present: Footprint
    ) -> None:
        self._hand, self._carried, self._map, self._present = hand, carried, known, present
        self._start = np.array(hand.stance())
        self._spaces: dict[Footprint, FreeSpace] = {}
        self._searches: dict[FreeSpace, Search] = {}

    def route_to(self, goal: Floats) -> Route:
        """Return a route to a (3,) stance, or raise `MotionFailed`."""
        if legs := self._direct(goal):
            return Route(goal, legs, [], self._space(self._present, goal[None], 0))
        postures, footprint = self._fold or ([], self._present)
        for detour in _DETOURS:
            space = self._space(footprint, goal[None], detour)
            if not len(fitting_stances(space, goal)):
                raise MotionFailed(self._why_not(space, goal))
            if space not in self._searches:
                self._searches[space] = Search(space, self._start, self._hand.goes_sideways)
            if legs := self._searches[space].legs_to(goal):
                if postures and self._can_stay_out(goal, legs):
                    return Route(goal, legs, [], self._spaces[self._present])
                return Route(goal, legs, postures, space)
            if not self._searches[space].reaches_edge():
                break
        stuck = " with the arm out, and no room to pull it in" * (footprint.radius > 0.45)
        raise MotionFailed(f"there is no way to {_place(goal)}{stuck}")

    def clearance(self, stances: ArrayLike) -> Floats:
        """Return the folded robot's clearance, up to 0.3 m, at (n, 3) stances."""
        at = np.reshape(np.asarray(stances, float), (-1, 3))
        footprint = self._fold.footprint if self._fold else self._present
        return self._space(footprint, at, _DETOURS[0]).at(at)

    @functools.cached_property
    def _fold(self) -> Fold | None:
        return plan_fold(self._hand, self._carried)

    def _direct(self, goal: Floats) -> list[Leg] | None:
        """Return a straight way with the arm as it is, if it is no tighter than its two ends."""
        if math.dist(goal[:2], self._start[:2]) > 3:
            return None
        space = self._space(self._present, goal[None], 0)
        for legs in direct_ways(self._start, goal, self._hand.goes_sideways):
            assert legs[-1].headings is not None
            first, last = space.at(np.array([self._start, (*goal[:2], legs[-1].headings[1])]))
            is_there = sum(leg.length + abs(leg.turn) / 3 for leg in legs) < 0.008
            needed = max(min(first, last, _AMPLE) - 0.006, TIGHT)
            if is_there or least_clearances(space, [legs], _AMPLE)[0] >= needed:
                return legs
        return None

    def _can_stay_out(self, goal: Floats, legs: list[Leg]) -> bool:
        points = np.vstack([goal[:2], *(leg.points for leg in legs)])
        folded = self._spaces[self._fold.footprint] if self._fold else None
        if folded and least_clearances(folded, [legs], _AMPLE)[0] < _AMPLE:
            return False
        space = self._space(self._present, points, 0)
        return bool(least_clearances(space, [legs], _AMPLE)[0] >= _AMPLE)

    def _space(self, footprint: Footprint, places: Floats, detour: float) -> FreeSpace:
        """Return a free space that holds the start and (n, 2 or 3) places, with room to detour."""
        points = np.vstack([self._start[:2], places[:, :2]])
        low, high = points.min(axis=0), points.max(axis=0)
        first, last = self._map.extent()
        low = np.minimum(np.maximum(low - detour, first - _BORDER), low - _BORDER)
        high = np.maximum(np.minimum(high + detour, last + _BORDER), high + _BORDER)
        known = self._spaces.get(footprint)
        if known and (known.grid.low <= low + 0.5).all() and (known.grid.high >= high - 0.5).all():
            return known
        if np.prod(high - low) > MAX_CELLS * RESOLUTION**2:
            raise MotionFailed("the goal is too far away to plan for. Go there in stages")
        space = FreeSpace(self._map.voxels(Grid.covering(low, high)), footprint)
        self._spaces[footprint] = space
        return space

    def _why_not(self, space: FreeSpace, goal: Floats) -> str:
        model, geom = self._hand.robot.model, space.nearest_geom(np.nan_to_num(goal))
        if not space.voxels.has_ground[space.grid.cells(goal[None, :2])].all():
            return f"there is no floor at {_place(goal)}"
        obstacle = "an obstacle"
        if geom >= 0:
            body = model.geom_bodyid[geom]
            obstacle = (
                name_of(model, body) if body else repr(model.geom(geom).name or f"geom {geom}")
            )
        return f"at {_place(goal)} the robot would touch {obstacle}"


def _place(goal: Floats) -> str:
    return f"({goal[0]:.2f}, {goal[1]:.2f})"
