"""Getting the whole robot to a configuration: by its arm, a short move of the base or a drive."""

import functools
import itertools
import math
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from robot_sim.planning.geoms import Floats
from robot_sim.planning.manipulation.collisions import Obstacles
from robot_sim.planning.manipulation.following import Follower
from robot_sim.planning.manipulation.paths import find_path, simple_path
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.planning.navigation.navigate import Navigator
from robot_sim.planning.navigation.search import AT_GOAL
from robot_sim.robots.manipulator import Manipulator
from robot_sim.robots.space import ConfigurationSpace, Path, about_z

_SHORT_MOVE = 1.5  # m
_MAX_DRIVES = 3
_MAX_SEARCHES, _MAX_ROUTES = 6, 24
_STAGING = (0.0, 0.15, 0.35)  # m short of a stance, where a drive to it may end

T = TypeVar("T")


class Way(NamedTuple):
    path: Path
    drive: Callable[[], Motion] | None = None
    """Navigation to a place to stand, if that is needed. The path is then planned on arrival."""


class WayFinder:
    """Finds the ways for one plan, and limits the number of searches that it makes."""

    def __init__(self, hand: Manipulator, dt: float, space: ConfigurationSpace) -> None:
        self._hand, self._dt, self._space = hand, dt, space
        self._searches, self._routes = _MAX_SEARCHES, _MAX_ROUTES

    def find(self, obstacles: Obstacles, start: Floats, goal: Floats) -> Way | None:
        """Return a way, if any. A pair that is too near at either end may stay that near."""
        space, base = self._space, self._space.base_size
        obstacles = obstacles.tolerating(start, goal)
        if np.allclose(start[:base], goal[:base], rtol=0, atol=1e-3):
            path = self._arm_path(obstacles, start, goal)
            return Way(path) if path else None
        if math.dist(start[:2], goal[:2]) < _SHORT_MOVE and space.slides_to(start, goal):
            if path := simple_path(obstacles, start, goal):
                return Way(path)
            postures = [_at(start, goal), start, *self._folded(obstacles, start, goal, 2)]
            for posture in postures:
                ends = posture, _at(goal, posture)
                if obstacles.allows_line(*ends) and (
                    legs := self._legs(obstacles, start, *ends, goal)
                ):
                    return Way(legs[0] + legs[1])
        return self._driving(obstacles, start, goal)

    def can_park(self, start: Floats, goal: Floats) -> bool:
        """Tell whether the base can slide to the goal, or else has room to end a drive there."""
        slides = self._space.slides_to(start, goal)
        return slides or bool(self._navigator.clearance(goal[:3])[0] >= AT_GOAL)

    @functools.cached_property
    def _navigator(self) -> Navigator:
        return Navigator(self._hand, self._dt)

    def _driving(self, obstacles: Obstacles, start: Floats, goal: Floats) -> Way | None:
        navigator = self._navigator
        for near in self._staging(goal):
            if self._routes <= 0 or not obstacles.allows_line(near, goal):
                break
            self._routes -= 1
            try:
                route = navigator.plan(*near[:3].tolist())
            except MotionFailed:
                continue
            arriving = near.copy()
            arriving[3:] = route.postures[-1][: len(near) - 3] if route.postures else start[3:]
            if self._arm_path(obstacles.tolerating(arriving), arriving, near):
                return Way([start], functools.partial(navigator.follow, route))
        return None

    def _staging(self, stance: Floats) -> Iterator[Floats]:
        """Yield a configuration, and the same with the base farther and farther back."""
        heading = stance[2] + self._hand.arm_bearing
        for back in _STAGING if self._space.goes_sideways else (0.0,):
            values = stance.copy()
            values[:2] -= back * about_z(heading)[:2, 0]
            yield values

    def _folded(self, obstacles: Obstacles, start: Floats, goal: Floats, count: int) -> Path:
        """Return the most compact postures that are free at both places."""
        postures = self._space.driving_postures(start, goal, is_loaded=obstacles.held is not None)
        free = (p for p in postures if obstacles.is_free(p) and obstacles.is_free(_at(goal, p)))
        return list(itertools.islice(free, count))

    def _legs(
        self, obstacles: Obstacles, start: Floats, leaving: Floats, arriving: Floats, goal: Floats
    ) -> tuple[Path, Path] | None:
        """Return the arm's paths before and after a move of the base."""
        before = self._arm_path(obstacles, start, leaving)
        after = before and self._arm_path(obstacles, arriving, goal)
        return (before, after) if before and after else None

    def _arm_path(self, obstacles: Obstacles, start: Floats, goal: Floats) -> Path | None:
        if (path := simple_path(obstacles, start, goal)) or self._searches <= 0:
            return path
        self._searches -= 1
        return find_path(obstacles, start, goal)


def travel(
    hand: Manipulator,
    dt: float,
    space: ConfigurationSpace,
    plan: Callable[[Floats, WayFinder], tuple[Way, float | None, T]],
) -> Generator[NDArray[np.float32], None, tuple[Follower, Path, T]]:
    """Plan and drive until the rest needs no drive. Return a follower, the path and the result.

    `plan` takes the present configuration. It returns a way, the gap to open the fingers to, and a
    result of its own.
    """
    for _ in range(_MAX_DRIVES + 1):
        way, gap, result = plan(space.refresh(), WayFinder(hand, dt, space))
        if way.drive is None:
            follower = Follower(hand, space, dt)
            if gap is not None:
                follower.set_gap(gap)
            return follower, way.path, result
        yield from way.drive()
    raise MotionFailed("the base did not get to a place to stand")


def _at(stance: Floats, posture: Floats) -> Floats:
    """Return the configuration with the base of one and the arm of another."""
    return np.concatenate([stance[:3], posture[3:]])
