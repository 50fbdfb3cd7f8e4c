"""Bringing the end effector to a pose without touching anything."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np

from robot_sim.core import checks
from robot_sim.core.bodies import require_within
from robot_sim.errors import InvalidTypeError, UnknownNameError
from robot_sim.planning.geoms import Floats
from robot_sim.planning.manipulation.collisions import (
    TOUCHING,
    Obstacles,
    held_body,
    without_margins,
)
from robot_sim.planning.manipulation.paths import find_path
from robot_sim.planning.manipulation.ways import Way, WayFinder, travel
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.robots.manipulator import Manipulator, angles_of, rotation_of, turn_between
from robot_sim.robots.space import ConfigurationSpace, Path, is_solved

_ARRIVED = 0.01, 0.05  # m and rad
_MAX_GOALS, _MAX_ARM_GOALS = 16, 4
_PITCHES = (0.0, 0.9, math.pi / 2)

T = TypeVar("T")


class Goals:
    """The collision-free configurations that put the tool at a pose.

    `space` must be posed at `start`.
    """

    def __init__(
        self,
        space: ConfigurationSpace,
        start: Floats,
        position: Floats,
        rotation: Floats | None,
        *,
        use_base: bool,
    ) -> None:
        self.start = start
        self._space, self._position, self._rotation = space, position, rotation
        self.use_base = use_base and bool(space.base_size)
        self.obstacles = Obstacles(space, held_body(space))
        self._blocker: str | None = None
        self._has_any = False

    def __iter__(self) -> Iterator[Floats]:
        """Yield first those for which the base need not move."""
        self._space.pose(self.start)
        exact = without_margins(self._space, self.obstacles.held)
        roomy = self.obstacles.tolerating(self.start)
        tight = roomy.tolerating()
        tight.set_margin(tight.arm, None, 0.002)
        tight.set_margin(np.append(tight.hand, tight.load), None, TOUCHING)
        for solutions in (self._standing(), self._driving()):
            cramped: Path = []
            for values in solutions:
                if blocker := exact.blocker(values) or tight.blocker(values):
                    self._blocker = self._blocker or blocker
                elif roomy.is_free(values):
                    self._has_any = True
                    yield values
                else:
                    cramped.append(values)
            self._has_any |= bool(cramped)
            yield from cramped

    def reachable(self) -> Iterator[Floats]:
        """Yield the solutions without regard to obstacles."""
        return itertools.chain(self._standing(), self._driving())

    def failure(self) -> MotionFailed:
        """Return the reason why none of them could be used."""
        where = tuple(self._position.round(3).tolist())
        if self._has_any:
            return MotionFailed(f"there is no free way to {where}")
        if self._blocker:
            return MotionFailed(f"at {where} the robot would hit {self._blocker}")
        return MotionFailed(f"{where} is out of reach")

    def _standing(self) -> Iterator[Floats]:
        space, start = self._space, self.start
        fits = space.fits(self._position, self._rotation, start)
        low, high = np.minimum(space.usual[0], start), np.maximum(space.usual[1], start)
        seen: Path = []
        # The first attempts start from the present posture, and are usually enough.
        for batch in itertools.chain([list(itertools.islice(fits, 1))], _batches(fits, 7)):
            solved = [space.unwound(fit.values, start) for fit in batch if is_solved(fit)]
            for values in sorted(solved, key=lambda each: space.seconds(start, each)):
                is_usual = ((low - 0.01 <= values) & (values <= high + 0.01))[
                    space.base_size :
                ].all()
                is_new = all(space.seconds(each, values) > 0.1 for each in seen)
                if is_new and (is_usual or self._rotation is not None):
                    seen.append(values)
                    yield values

    def _driving(self) -> Iterator[Floats]:
        if not self.use_base:
            return
        space, start, rotations = self._space, self.start, []
        if self._rotation is not None:
            rotations = [self._rotation]
        else:
            space.pose(start)
            heading, pitch, roll = angles_of(space.tool_frame()[1])
            # What it holds keeps its attitude.
            attitudes = [
                (pitch, roll),
                *((p, 0.0) for p in _PITCHES if self.obstacles.held is None),
            ]
            turns = [eighth * math.pi / 4 for eighth in (0, 1, -1, 2, -2, 3, -3, 4)]
            rotations = [rotation_of((heading + t, *each)) for each in attitudes for t in turns]
        for batch in _batches(rotations, 8):
            found = [q for each in batch for q in space.candidates(self._position, each, start)]
            yield from sorted(found, key=lambda each: space.effort(start, each))


def solve_ik(goals: Goals, *, avoid_obstacles: bool) -> dict[str, float] | None:
    """Return the best of the goals by name, with the base's place if that may change."""
    if (values := next(iter(goals) if avoid_obstacles else goals.reachable(), None)) is None:
        return None
    space = goals.obstacles.space
    first = 0 if goals.use_base else space.base_size
    return dict(zip(space.names[first:], values[first:].tolist(), strict=True))


def is_collision_free(
    space: ConfigurationSpace, start: Floats, joints: Mapping[str, object]
) -> bool:
    """Check a posture. The joints that are not named stay as they are."""
    if not isinstance(joints, Mapping):
        raise InvalidTypeError(f"joints must map names to positions, got {joints!r}.")
    values, robot = start.copy(), space.robot
    obstacles = without_margins(space, held_body(space))
    limits = {checks.plain(name): ends for name, ends in robot.pull_joint_limits().items()}
    base = space.names[: space.base_size]
    for key, given in joints.items():
        name = checks.plain(key)
        if name not in base:
            if not robot.has_part(name):
                raise UnknownNameError.among("joint", name, [*base, *limits])
            robot.require_joint(name)
            name = robot.part_named(name)
        position = checks.finite(given, f"The position of {name}")
        require_within(name, position, *limits.get(name, (-1e6, 1e6)))
        if name in space.names:
            values[space.names.index(name)] = position
        else:
            space.set_joint(name, position)
    return obstacles.is_free(values)


def plan_arm_path(goals: Goals) -> Path:
    """Return a free path to a pose, for an arm whose base stands still."""
    for goal in itertools.islice(goals, _MAX_ARM_GOALS):
        if path := find_path(goals.obstacles.tolerating(goals.start, goal), goals.start, goal):
            return path
    raise goals.failure()


def reach(
    hand: Manipulator,
    dt: float,
    space: ConfigurationSpace,
    position: Floats,
    rotation: Floats | None,
    *,
    use_base: bool,
    gap: float | None = None,
    wanted: Floats | None = None,
) -> Motion:
    """Bring the tool of `space` to a pose in the world, and the fingers to a gap on the way.

    `wanted` is a configuration with that pose, which is tried before any other.
    """
    preferred = [] if wanted is None else [wanted]

    def plan(start: Floats, finder: WayFinder) -> tuple[Way, float | None, None]:
        goals = Goals(space, start, position, rotation, use_base=use_base)
        if gap is not None and goals.obstacles.held is None:
            hand.pose_fingers(space.data, gap)
        tried = {True: 0, False: 0}
        first = [each for each in preferred if goals.obstacles.tolerating(start).is_free(each)]
        if not space.goes_sideways:  # a drive ends a little to the side of where it was meant to
            preferred.clear()
        for goal in itertools.chain(first, goals):
            stays = np.array_equal(goal[: space.base_size], start[: space.base_size])
            tried[stays] += 1
            if tried[False] > _MAX_GOALS:
                break
            is_worth_trying = not stays or tried[True] <= _MAX_ARM_GOALS
            if is_worth_trying and (way := finder.find(goals.obstacles, start, goal)):
                return way, gap, None
        raise goals.failure()

    follower, path, _ = yield from travel(hand, dt, space, plan)
    yield from follower.follow(path)
    if gap is not None:
        yield from follower.grip(gap)
    space.refresh()
    here, facing = space.tool_frame()
    askew = 0 if rotation is None else np.linalg.norm(turn_between(facing, rotation))
    if (miss := math.dist(here, position)) > _ARRIVED[0] or askew > _ARRIVED[1]:
        raise MotionFailed(f"the gripper stopped {miss:.3f} m and {askew:.2f} rad from its goal")


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(itertools.islice(iterator, size)):
        yield batch
