"""Picking a loose thing up."""

import itertools
import math
from collections.abc import Iterator

import mujoco
import numpy as np

from robot_sim.core.parts import id_of
from robot_sim.errors import InvalidValueError
from robot_sim.planning.geoms import UP, Floats, free_bodies
from robot_sim.planning.manipulation.collisions import Obstacles, held_body
from robot_sim.planning.manipulation.grasps import Grasps, find_grasps
from robot_sim.planning.manipulation.shapes import Shape, geoms_of
from robot_sim.planning.manipulation.visits import (
    COST_PER_SECOND,
    GRAZING,
    MAX_STANCES,
    NEAR,
    Search,
    Visit,
    slipped,
    straight,
    way_to,
)
from robot_sim.planning.manipulation.ways import Way, WayFinder, travel
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.robots.catalog import space_of
from robot_sim.robots.manipulator import Manipulator
from robot_sim.robots.space import ConfigurationSpace, Path

_ATTEMPTS = 3
_MAX_GRASPS = 400  # that are checked for collisions of the hand alone
_MAX_SOLVED = 48  # that are checked for the whole robot
_ROOMS = (0.045, 0.02, 0.008)  # m by which the fingers open wider than the thing
_STANDOFF = 0.03  # m between the fingertips and the thing, where the way in begins
_LIFTS = (0.1, 0.05)
_UNSTICK = (0.015, 0.004)  # m that a thing is lifted before it is drawn out sideways


def pick(hand: Manipulator, dt: float, name: str) -> Motion:
    """Take hold of a free body and lift it. If it slips, try again with another grasp."""
    model, space = hand.robot.model, space_of(hand.robot)
    body = int(model.body_rootid[id_of(model, "body", name)])
    if not free_bodies(model)[body] or hand.robot.bodies[body] or not len(geoms_of(model, body)):
        raise InvalidValueError(
            f"{name!r} cannot be picked up. That takes a body with a <freejoint/> and a colliding "
            "geom, which is not the robot."
        )
    if (held := held_body(space)) == body:
        return
    if held is not None:
        raise MotionFailed(f"the gripper already holds {model.body(held).name!r}")
    planner = _Planner(hand, space, body, name)
    for attempt in range(_ATTEMPTS):
        try:
            follower, path, visit = yield from travel(hand, dt, space, planner.plan)
        except MotionFailed as failure:
            if attempt:
                raise slipped(hand, body, f"at first, and then {failure}") from None
            raise
        lead_in = len(path) - len(visit.entry) + 1
        if abs(hand.gap() - visit.gap) > 0.02 and space.seconds(path[0], path[lead_in - 1]) < 1:
            yield from follower.grip(visit.gap)  # or it would not be open in time
        yield from follower.follow(path)
        yield from follower.grip(0)
        if _holds(space, body):
            yield from follower.follow(visit.exit, settle=False)
            yield from follower.wait(0.2)
            if _holds(space, body):
                return
        else:
            yield from follower.grip(visit.gap)
            yield from follower.follow(visit.entry[::-1], settle=False)
        yield from follower.wait(0.5)  # for it to come to rest
        planner.avoid_last()
    raise slipped(hand, body, f"{_ATTEMPTS} times")


class _Planner:
    def __init__(self, hand: Manipulator, space: ConfigurationSpace, body: int, name: str) -> None:
        self._hand, self._space, self._body, self._name = hand, space, body, name
        self._geoms = geoms_of(space.model, body)
        self._last: Floats | None = None
        """The position and axes of the grasp that was last chosen, as one row."""
        self._failed: list[Floats] = []

    def avoid_last(self) -> None:
        assert self._last is not None
        self._failed.append(self._last)
        self._last = None

    def plan(self, start: Floats, finder: WayFinder) -> tuple[Way, float, Visit]:
        space = self._space
        self._shape = Shape(space.model, space.data, self._geoms)
        obstacles = Obstacles(space)
        self._close = close = obstacles.tolerating(start)
        close.set_margin(close.hand, None, NEAR)
        close.set_margin(close.hand, self._geoms, 2 * GRAZING)
        close.set_margin(close.hand, close.below(self._shape.points[:, 2].min() + NEAR), GRAZING)
        self._closed = close.tolerating()
        self._closed.set_margin(close.hand, self._geoms, -math.inf)
        grasps = self._grasps(start)
        self._search = Search(f"no part of {self._name!r} fits between the fingers")
        for visit in Search.in_order(
            self._visits(grasps, start, finder), is_settled=self._last is not None
        ):
            self._hand.pose_fingers(space.data, visit.gap)
            if way := way_to(finder, obstacles, start, visit):
                self._last = _rows(grasps)[visit.choice]
                return way, visit.gap, visit
            self._search.note(f"there is no free way to {self._name!r}", 5)
        raise self._search.failure()

    def _grasps(self, start: Floats) -> Grasps:
        hand, space, model = self._hand, self._space, self._space.model
        hand.pose_fingers(space.data, 0.02)
        space.tool = hand.pads(0.02)
        space.pose(start)
        mujoco.mj_comPos(model, space.data)
        origin, axes = space.tool_frame()
        sides = np.intersect1d(np.concatenate(hand.fingers), self._close.hand)
        self._fingers = (Shape(model, space.data, sides).points - origin) @ axes * (1, 0, 1)
        center, mass = space.data.subtree_com[self._body], model.body_subtreemass[self._body]
        grasps = find_grasps(hand, self._fingers, self._shape, center, mass)
        # The hand most easily comes from where the robot is.
        outward = (center - space.data.xpos[hand.robot.root])[:2]
        outward /= max(np.linalg.norm(outward), 1e-6)
        ahead, up = grasps.rotations[:, :, 0], grasps.rotations[:, :, 2]
        costs = grasps.costs + 0.25 * (1 - (ahead - up * ahead[:, 2:])[:, :2] @ outward)
        rows = _rows(grasps)
        for other in self._failed:
            costs += 0.6 * (np.abs(rows - other).max(axis=1) < 0.5)
        if self._last is not None:  # the base has driven to where this one suits it
            costs -= 2 * (np.abs(rows - self._last).max(axis=1) < 0.05)
        return grasps._replace(costs=costs)

    def _visits(self, grasps: Grasps, start: Floats, finder: WayFinder) -> Iterator[Visit | None]:
        """Yield visits for the best grasps. A failure lowers the rank of similar grasps."""
        space, hand = self._space, self._hand
        ranks, rows, solved = grasps.costs.copy(), _rows(grasps), 0
        ranks[~space.may_turn_to(grasps.rotations)] = math.inf
        for _ in range(_MAX_GRASPS):
            if not np.isfinite(ranks).any() or solved == _MAX_SOLVED:
                return
            choice = int(ranks.argmin())
            position, rotation, width, cost = (each[choice] for each in grasps)
            apart = np.abs(rows - rows[choice])
            ranks[choice] = math.inf
            # A jaw that does not move has to end up beside the thing.
            space.tool = hand.pads(width + _ROOMS[-1])
            if (gap := self._opening(position, rotation, width, start)) is None:
                ranks += 0.15 * (apart.max(axis=1) < 0.3)
                continue
            solved += 1
            ranks += 0.15 * (apart[:, 3:].max(axis=1) < 0.5)
            self._search.note(f"{self._name!r} is out of reach", 2)
            visit = None
            stances = (q for q in space.candidates(position, rotation, start) if self._fits(q, gap))
            stances = (q for q in stances if finder.can_park(start, q))
            for values in itertools.islice(stances, MAX_STANCES):
                if paths := self._in_and_out(values, position, rotation, width):
                    cost += COST_PER_SECOND * space.effort(start, values)
                    visit = Visit(*paths, gap, cost + 5 * (width + _ROOMS[0] - gap), choice)
                    break
            yield visit

    def _opening(
        self, position: Floats, rotation: Floats, width: float, start: Floats
    ) -> float | None:
        """Return the widest gap with which the hand fits there, and can close."""
        blocker = self._blocker_at(self._closed, width, position, rotation, start)
        for room in () if blocker else _ROOMS:
            gap = min(width + room, self._hand.widest)
            if not (blocker := self._blocker_at(self._close, gap, position, rotation, start)):
                return gap
        if blocker != repr(self._space.model.body(self._body).name):
            self._search.note(f"the hand does not fit between {self._name!r} and {blocker}", 1)
        return None

    def _blocker_at(
        self, obstacles: Obstacles, gap: float, position: Floats, rotation: Floats, start: Floats
    ) -> str | None:
        self._hand.pose_fingers(self._space.data, gap)
        self._space.pose(start)
        return obstacles.blocker_of_hand(position, rotation)

    def _fits(self, values: Floats, gap: float) -> bool:
        self._hand.pose_fingers(self._space.data, gap)
        if blocker := self._close.blocker(values):
            self._search.note(f"the robot cannot reach {self._name!r} without hitting {blocker}", 3)
        return not blocker

    def _in_and_out(
        self, values: Floats, position: Floats, rotation: Floats, width: float
    ) -> tuple[Path, Path] | None:
        space, back = self._space, -rotation[:, 0]
        offsets = self._shape.points - position
        depth = max((offsets @ back).max(), 0) + self._fingers[:, 0].max() + _STANDOFF
        height = offsets[:, 2].max() - (self._fingers @ rotation[2]).min() + _STANDOFF
        depth = min(depth, 0.15)
        entry = straight(self._close, values, [[depth * back], [height * UP], [depth / 2 * back]])
        if entry is None:
            self._search.note(f"the hand has no straight way in to {self._name!r}", 4)
            return None
        self._hand.pose_fingers(space.data, width)
        space.pose(values)
        loaded = Obstacles(space, self._body, NEAR).tolerating(values)
        level = back * (1, 1, 0)
        drawn_out = [[height * UP, depth * level] for height in _UNSTICK]
        lifts = [[lift * UP] for lift in _LIFTS]
        out = straight(loaded, values, [*lifts, *drawn_out, [_UNSTICK[0] * UP]])
        if out is None:
            self._search.note(f"something is in the way of lifting {self._name!r}", 4)
            return None
        return entry[::-1], out


def _rows(grasps: Grasps) -> Floats:
    """Return numbers by which to compare grasps. 1 is about a radian, or 5 cm."""
    return np.hstack([20 * grasps.positions, grasps.rotations[:, :, 0], grasps.rotations[:, :, 1]])


def _holds(space: ConfigurationSpace, body: int) -> bool:
    space.refresh()
    return held_body(space) == body
