"""Putting down what the gripper holds."""

import functools
import itertools
import math
from collections.abc import Iterator

import mujoco
import numpy as np

from robot_sim.core import checks
from robot_sim.core.bodies import subtree
from robot_sim.core.parts import names_of
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.planning.geoms import UP, Floats, solid_geoms
from robot_sim.planning.manipulation.collisions import Obstacles, held_body
from robot_sim.planning.manipulation.shapes import Shape, geoms_of
from robot_sim.planning.manipulation.spots import Spots, is_walled, spot_under, spots_on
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
from robot_sim.robots.manipulator import Manipulator, angles_of
from robot_sim.robots.space import ConfigurationSpace, Path, about_z, quat_of

_MAX_POSES = 500  # that are checked for collisions of the hand and its load alone
_MAX_SOLVED = 48  # that are checked for the whole robot
_TURNS = np.arange(16) * math.pi / 8
_DROPS = (0.002, 0.008, 0.02, 0.04, 0.07, 0.11)
"""Metres above the surface to let go at. The last four are only used inside containers."""
_ROOMS = (0.035, 0.014)  # m by which the fingers open
_MAX_RIGHTING = 0.5  # rad by which a thing that hangs askew is turned upright
_SETTLING_SECONDS = 0.3
_OVER_HAND = 0.03  # m from the middle of the hand's highest part to its top


def place(hand: Manipulator, dt: float, target: object) -> Motion:
    """Put what is held on or in a body, or at a site or a (3,) point, and withdraw the hand."""
    space = space_of(hand.robot)
    where = _Target(space, target)
    if (held := held_body(space)) is None:
        raise MotionFailed("the gripper holds nothing")
    planner = _Planner(hand, space, held, where)
    follower, path, visit = yield from travel(hand, dt, space, planner.plan)
    yield from follower.follow(path)
    space.refresh()
    if held_body(space) != held:
        raise slipped(hand, held, "on the way")
    yield from follower.grip(visit.gap)
    yield from follower.wait(_SETTLING_SECONDS)
    yield from follower.follow(visit.exit)
    space.refresh()
    if not planner.has_stayed():
        raise MotionFailed(f"{space.model.body(held).name!r} did not stay where it was put")


class _Target:
    """Where to put a thing: a body, or else a site or a point."""

    def __init__(self, space: ConfigurationSpace, target: object) -> None:
        self._space, model = space, space.model
        self.body = self._site = -1
        if not isinstance(target, str):
            self._point = checks.vector(target, "target", 3)
            self.name = str(tuple(self._point.round(3).tolist()))
            return
        self.name = repr(target)
        self.body = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, target)
        self._site = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, target)
        if self.body < 0 and self._site < 0:
            known = [*names_of(model, "body"), *names_of(model, "site")]
            raise UnknownNameError.among("body or site", target, filter(None, known))
        if self.body == 0 or (self.body > 0 and space.robot.bodies[self.body]):
            raise InvalidValueError(
                f"Nothing can be put on {target!r}. Name a body of the scene, or give a site or a "
                "point."
            )
        if self.body > 0 and not len(geoms_of(model, self.body)):  # it only marks a place
            self._point, self.body = space.data.xpos[self.body], -1

    def spots(self, held: int, radius: float) -> tuple[Spots, Shape]:
        model, data = self._space.model, self._space.data
        others = ~(self._space.robot.bodies | subtree(model, held))
        if self.body >= 0:
            if not others[self.body]:
                raise InvalidValueError(f"{self.name} is in the gripper. Name another body.")
            # A cabinet's drawers and doors are places of their own.
            geoms = geoms_of(model, self.body)
            own = model.body_weldid[model.geom_bodyid[geoms]] == model.body_weldid[self.body]
            geoms = geoms[own] if own.any() else geoms
            if (planes := model.geom_rbound[geoms] == 0).all():
                raise InvalidValueError(f"{self.name} is an endless plane. Give a point on it.")
            shape = Shape(model, data, geoms[~planes])
            return spots_on(shape, radius), shape
        point = self._point if self._site < 0 else data.site_xpos[self._site]
        geoms = np.flatnonzero(solid_geoms(model) & others[model.geom_bodyid])
        return spot_under(model, data, geoms, point)


class _Planner:
    def __init__(
        self, hand: Manipulator, space: ConfigurationSpace, held: int, target: _Target
    ) -> None:
        self._hand, self._space, self._held, self._target = hand, space, held, target
        self._last: tuple[Floats, float] | None = None
        """The spot and the hand's heading that were last chosen."""

    def plan(self, start: Floats, finder: WayFinder) -> tuple[Way, None, Visit]:
        space, where = self._space, self._target.name
        if held_body(space) != self._held:
            raise slipped(self._hand, self._held, "on the way")
        self._gap = self._hand.held_width()
        space.tool = self._hand.pads(self._gap)
        obstacles = Obstacles(space, self._held)
        self._close = close = obstacles.tolerating(start)
        close.set_margin(close.hand, None, NEAR)
        close.set_margin(close.load, None, NEAR)
        self._measure_load()
        self._spots, self._surroundings = self._target.spots(self._held, self._radius)
        self._search = Search(f"there is no level surface at {where}")
        for visit in Search.in_order(
            self._visits(start, finder), is_settled=self._last is not None
        ):
            if way := way_to(finder, obstacles, start, visit):
                spot = self._spots.points[visit.choice % len(self._spots.points)]
                self._last = spot, self._headings.flat[visit.choice]
                return way, None, visit
            self._search.note(f"there is no free way to {where}", 5)
        raise self._search.failure()

    def has_stayed(self) -> bool:
        """Tell whether the thing is on its spot, or within the same walls, as `space` is posed."""
        assert self._last is not None
        space, spot = self._space, self._last[0]
        points = Shape.of_body(space.model, space.data, self._held).points
        lowest, middle = points[:, 2].min(), (points.min(axis=0) + points.max(axis=0)) / 2
        size = float(np.ptp(points, axis=0).max())
        is_near = math.dist(middle[:2], spot[:2]) < max(size, 0.04)
        is_inside = is_walled(self._surroundings, np.array([*middle[:2], lowest + 0.01]))
        return held_body(space) is None and lowest > spot[2] - 0.02 and (is_near or is_inside)

    def _measure_load(self) -> None:
        """Find how the hand is turned when the thing is upright, and where its underside is."""
        space, model = self._space, self._space.model
        position, rotation = space.tool_frame()
        shape = Shape.of_body(model, space.data, self._held)
        mujoco.mj_comPos(model, space.data)
        axes = space.data.xmat[self._held].reshape(3, 3).T
        axis = axes[np.abs(axes[:, 2]).argmax()]
        turn, righting = np.cross(axis * np.sign(axis[2]), UP), np.eye(3)
        if 1e-6 < (sine := np.linalg.norm(turn)) < math.sin(_MAX_RIGHTING):
            mujoco.mju_axisAngle2Quat(quat := np.empty(4), turn / sine, math.asin(sine))
            mujoco.mju_quat2Mat(righting.ravel(), quat)
        points = (shape.points - position) @ righting.T
        center = righting @ (space.data.subtree_com[self._held] - position)
        self._upright = righting @ rotation
        self._underside = np.array([*center[:2], points[:, 2].min()])
        self._radius = float(np.ptp(points[:, :2], axis=0).min()) / 2
        body = space.data.xpos[self._held], space.data.xmat[self._held].reshape(3, 3)
        self._grip = (body[0] - position) @ rotation, rotation.T @ body[1]

    def _visits(self, start: Floats, finder: WayFinder) -> Iterator[Visit | None]:
        """Yield visits for the best headings and spots. A failure demotes similar ones."""
        space, points, where = self._space, self._spots.points, self._target.name
        turns, costs = self._poses(start)
        ranks, solved, levels = costs.copy(), 0, functools.cache(self._resting_on)
        for _ in range(min(_MAX_POSES, ranks.size)):
            heading, spot = divmod(choice := int(ranks.argmin()), len(points))
            turn, point = about_z(turns[heading, spot]), points[spot]
            rotation, position = turn @ self._upright, point - turn @ self._underside
            ranks[heading, spot], close = math.inf, levels(round(point[2], 3))
            is_alike = np.cos(_TURNS - _TURNS[heading])[:, None] > 0.9
            apart = np.linalg.norm(points - point, axis=1)
            space.pose(start)
            if (drop := self._drop(close, point, position, rotation)) is None:
                ranks += (0.1 + 0.3 * is_alike) * (apart < 0.07)
                continue
            ranks += 0.15 * is_alike * (1 + (apart < 0.2))
            # So that a top which is too high does not use up all the tries.
            ranks += 0.25 * (np.abs(points[:, 2] - point[2]) < 0.01)
            self._search.note(f"{where} is out of reach", 2)
            visit, candidates = None, space.candidates(position + drop * UP, rotation, start)
            stances = filter(functools.partial(self._fits, close), candidates)
            stances = filter(functools.partial(finder.can_park, start), stances)
            for values in itertools.islice(stances, MAX_STANCES):
                if found := self._in_and_out(close, values, drop):
                    cost = costs[heading, spot] + COST_PER_SECOND * space.effort(start, values)
                    visit = Visit(*found, cost + 10 * drop, choice)
                    break
            yield visit
            if (solved := solved + 1) == _MAX_SOLVED:
                return

    def _poses(self, start: Floats) -> tuple[Floats, Floats]:
        """Return, for each heading and each spot, the hand's turn about z and a cost."""
        space, (points, costs) = self._space, self._spots
        outward = points[:, :2] - space.data.xpos[space.robot.root, :2]
        bearings = np.arctan2(outward[:, 1], outward[:, 0])
        # A base can square up to the surface. An arm of few joints points away from its base.
        first = np.full(len(points), self._surroundings.heading()) if space.base_size else bearings
        headings = first + _TURNS[:, None]
        self._headings, turns = headings, headings - angles_of(self._upright)[0]
        space.pose(start)
        position, rotation = space.tool_frame()
        near = 0.5 * np.linalg.norm(points - position, axis=1)
        costs = costs + near + 0.3 * (1 - np.cos(headings - bearings))
        # Under a shelf or in a corner, most poses have a board between the pads and the wrist.
        parts = (space.data.geom_xpos[self._close.hand] - position) @ rotation @ self._upright.T
        x, y, z = parts[parts[:, 2].argmax()] + _OVER_HAND * UP - self._underside
        cos, sin = np.cos(turns), np.sin(turns)
        to_wrist = np.stack([cos * x - sin * y, sin * x + cos * y, np.full_like(cos, z)], axis=-1)
        pads = np.broadcast_to(points - self._underside[2] * UP, to_wrist.shape)
        costs += 3 * self._surroundings.crosses(pads, points + to_wrist)
        if self._last is not None:  # the base has driven to where this one suits it
            is_there = np.linalg.norm(points - self._last[0], axis=1) < 0.01
            is_there = is_there & (np.cos(headings - self._last[1]) > 0.99)
            costs[is_there] = costs.min(initial=0) - 1
        return turns, costs

    def _resting_on(self, height: float) -> Obstacles:
        close = self._close.tolerating()
        under = close.below(height + NEAR)
        close.set_margin(np.append(close.hand, close.load), under, GRAZING / 2)
        return close

    def _drop(
        self, close: Obstacles, spot: Floats, position: Floats, rotation: Floats
    ) -> float | None:
        """Return the least height above the spot at which the hand and the thing fit."""
        for index, drop in enumerate(_DROPS):
            if index == 2 and not self._is_walled(spot, 0.01):
                break
            if index > 1 and not self._lands_inside(close, spot, position, rotation, drop):
                continue
            if not (blocker := close.blocker_of_hand(position + drop * UP, rotation)):
                return drop
        self._search.note(f"there is no room at {self._target.name}, beside {blocker}", 1)
        return None

    def _lands_inside(
        self, close: Obstacles, spot: Floats, position: Floats, rotation: Floats, drop: float
    ) -> bool:
        """Tell whether the thing falls freely from that height until it has walls around it."""
        for height in _DROPS[_DROPS.index(drop) :: -1]:
            if close.blocker_of_hand(position + height * UP, rotation, only_load=True):
                return False
            if self._is_walled(spot, height + 0.01):
                return True
        return False

    def _is_walled(self, spot: Floats, height: float) -> bool:
        return is_walled(self._surroundings, spot + height * UP)

    def _fits(self, close: Obstacles, values: Floats) -> bool:
        if blocker := close.blocker(values):
            where = self._target.name
            self._search.note(f"the robot cannot reach {where} without hitting {blocker}", 3)
        return not blocker

    def _in_and_out(
        self, close: Obstacles, values: Floats, drop: float
    ) -> tuple[Path, Path, float] | None:
        self._space.pose(values)
        back, where = -self._space.tool_frame()[1][:, 0], self._target.name
        level = 0.12 * back * (1, 1, 0)
        from_side = [[height * UP, level] for height in (0.015, 0.004)]
        entry = straight(close, values, [[0.08 * UP], [0.04 * UP], *from_side, [0.015 * UP]])
        leaving = entry and self._leaving(values, drop)
        if not (entry and leaving):
            self._search.note(f"the hand has no straight way in to {where} and out again", 4)
            return None
        return entry[::-1], *leaving

    def _leaving(self, values: Floats, drop: float) -> tuple[Path, float] | None:
        """Return the way out for the open hand, past the thing where it will then be."""
        space, model, hand = self._space, self._space.model, self._hand
        space.pose(values)
        (position, rotation), kept = space.tool_frame(), space.data.qpos.copy()
        free = space.data.joint(model.body_jntadr[self._held]).qpos
        free[:3] = position + rotation @ self._grip[0] - drop * UP
        free[3:] = quat_of(rotation @ self._grip[1])
        space.pose(values)
        shape, back = Shape.of_body(model, space.data, self._held), -rotation[:, 0]
        offsets = shape.points - position
        depth, height = min((offsets @ back).max() + 0.05, 0.15), offsets[:, 2].max() + 0.05
        depth, height = max(depth, 0.04), max(height, 0.04)
        level = back * (1, 1, 0) / max(math.hypot(*back[:2]), 0.5)
        options = [[depth * back], [height * UP], [depth * level]]
        obstacles = Obstacles(space, margin=2 * GRAZING)
        obstacles.set_margin(obstacles.hand, obstacles.below(shape.points[:, 2].min() + NEAR), 0)
        try:
            for room in _ROOMS:
                hand.pose_fingers(space.data, gap := min(self._gap + room, hand.widest))
                # A jaw that does not move still touches the thing.
                beside = obstacles.tolerating()
                beside.set_margin(obstacles.hand, geoms_of(model, self._held), -0.003)
                if out := straight(beside, values, options):
                    return out, gap
            return None
        finally:
            space.data.qpos[:] = kept
