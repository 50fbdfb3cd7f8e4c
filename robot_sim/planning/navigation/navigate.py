"""Driving to a place: planning, following, and planning again when the world is not as planned."""

import contextlib
import math
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.planning.geoms import Floats
from robot_sim.planning.motion import Motion, MotionFailed, standing_still
from robot_sim.planning.navigation.carrying import carried_bodies, name_of
from robot_sim.planning.navigation.folding import fold
from robot_sim.planning.navigation.following import Follower, OffCourse, Stalled
from robot_sim.planning.navigation.footprint import Footprint, FreeSpace
from robot_sim.planning.navigation.grid import Grid
from robot_sim.planning.navigation.legs import clearances
from robot_sim.planning.navigation.maps import LidarMap, Map, TrueMap
from robot_sim.planning.navigation.planner import Planner, Route
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import Manipulator

_MAX_PLANS, _MAX_STALLS, _MAX_WAITS = 60, 4, 7
_LOOK_SECONDS = 0.4
_LOOK_AHEAD = 1.5  # m
_SAFE = 0.07  # m of clearance, above which a change in the map is no reason to stop
_NEAR_ENOUGH = 0.025, 0.04  # m and rad
_DROPPED = 0.15  # m


def navigate(
    hand: Manipulator, dt: float, x: float, y: float, theta: float | None = None, map: str = "true"
) -> Motion:
    """Drive to a stance in the world. Wrong arguments raise at once, not at the first action."""
    _goal(x, y, theta)
    _require_arguments(hand, map)

    def motion() -> Motion:
        navigator = Navigator(hand, dt, map)
        yield from navigator.follow(navigator.plan(x, y, theta))

    return motion()


class Navigator:
    """Serves one drive. It can plan several routes, and then follow one of them."""

    def __init__(self, hand: Manipulator, dt: float, map: str = "true") -> None:
        _require_arguments(hand, map)
        self._hand, self._dt, self._carried = hand, dt, carried_bodies(hand)
        self._map: Map = TrueMap(hand, self._carried) if map == "true" else LidarMap(hand)
        self._planner = self._new_planner()

    def plan(self, x: float, y: float, theta: float | None = None) -> Route:
        """Return a route from where the robot stands, or raise `MotionFailed`. Nothing moves."""
        return self._planner.route_to(_goal(x, y, theta))

    def clearance(self, stances: ArrayLike) -> Floats:
        """Return the metres from obstacles, up to 0.3, at (n, 3) stances with the arm pulled in."""
        return self._planner.clearance(stances)

    def follow(self, route: Route) -> Motion:
        """Drive along a route, plan again if need be, and come to rest at its goal."""
        stalls = 0
        for _ in range(_MAX_PLANS):
            if route.postures:
                yield from fold(self._hand, self._dt, route.postures)
            try:
                yield from self._drive(route)
            except OffCourse:
                pass
            except Stalled as stall:
                if (stalls := stalls + 1) >= _MAX_STALLS:
                    x, y, _ = self._hand.stance()
                    raise MotionFailed(f"the base is stuck at ({x:.2f}, {y:.2f})") from None
                self._map.bumped(route.space.footprint, stall.twist)
            yield from self._stop()
            if self._has_arrived(route.goal):
                return
            route = yield from self._plan_again(route.goal)
        raise MotionFailed(f"it has not arrived after {_MAX_PLANS} plans")

    def _new_planner(self) -> Planner:
        footprint = Footprint(self._hand, self._hand.robot.data, self._carried)
        self._map.update(footprint)
        return Planner(self._hand, self._carried, self._map, footprint)

    def _plan_again(self, goal: Floats) -> Generator[NDArray[np.float32], None, Route]:
        """Plan again, and wait a while if that fails, since an obstacle may be about to leave."""
        for _ in range(_MAX_WAITS if isinstance(self._map, TrueMap) else 0):
            with contextlib.suppress(MotionFailed):
                return self._new_planner().route_to(goal)
            yield from self._wait(1.0)
        return self._new_planner().route_to(goal)

    def _drive(self, route: Route) -> Motion:
        hand, action = self._hand, standing_still(self._hand)
        follower, loads = Follower(hand, self._dt, route.legs), self._loads()
        frames, is_outdated = max(round(_LOOK_SECONDS / self._dt), 1), False
        for frame, twist in enumerate(follower.twists(), 1):
            if frame % frames == 0:
                self._require_carried(loads)
                is_outdated |= self._map.update(route.space.footprint)
                if is_outdated and self._is_obstructed(follower, route.space):
                    return
            action[:3] = twist
            yield action.copy()
        self._require_carried(loads)

    def _is_obstructed(self, follower: Follower, planned: FreeSpace) -> bool:
        stances = follower.ahead(_LOOK_AHEAD, planned.footprint.radius)
        border = planned.footprint.radius + 2 * _SAFE
        grid = Grid.covering(
            stances[:, :2].min(axis=0) - border, stances[:, :2].max(axis=0) + border
        )
        now = clearances(FreeSpace(self._map.voxels(grid), planned.footprint), stances, _SAFE)
        return bool((now < clearances(planned, stances, _SAFE + 0.015) - 0.0151).any())

    def _loads(self) -> Floats:
        """Return how far each carried body is from the hand."""
        offsets = self._hand.robot.data.xipos[self._carried] - self._hand.position()
        return np.asarray(np.linalg.norm(offsets, axis=1))

    def _require_carried(self, loads: Floats) -> None:
        for body, change in zip(self._carried, self._loads() - loads, strict=True):
            if abs(change) > _DROPPED:
                raise MotionFailed(f"it dropped {name_of(self._hand.robot.model, body)}")

    def _stop(self) -> Motion:
        still_for = 0.0  # one look is not enough, since the base rocks as it stops
        for action in self._wait(3.0):
            yield action
            is_still = np.abs(self._hand.robot.measured()[:3]).max() < 0.005
            if (still_for := (still_for + self._dt) * is_still) > 0.09:
                return

    def _wait(self, seconds: float) -> Iterator[NDArray[np.float32]]:
        action = standing_still(self._hand)
        return (action.copy() for _ in range(math.ceil(seconds / self._dt)))

    def _has_arrived(self, goal: Floats) -> bool:
        *place, heading = self._hand.stance()
        turn = 0.0 if math.isnan(goal[2]) else wrap_angle(goal[2] - heading)
        return math.dist(place, goal[:2]) < _NEAR_ENOUGH[0] and abs(turn) < _NEAR_ENOUGH[1]


def _goal(x: float, y: float, theta: float | None) -> Floats:
    heading = math.nan if theta is None else wrap_angle(checks.finite(theta, "theta"))
    return np.array([checks.finite(x, "x"), checks.finite(y, "y"), heading])


def _require_arguments(hand: Manipulator, map: str) -> None:
    checks.one_of(map, "map", ("true", "lidar"))
    if not hand.twist_size:
        raise hand.cannot_drive()
