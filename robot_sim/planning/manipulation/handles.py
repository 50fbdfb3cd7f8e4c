"""Opening and shutting a door or a drawer by its handle, with a robot that drives.

The handle's travel is divided into *stops*. The base keeps its heading throughout: it and the arm
together carry the hand from stop to stop, while the wrist turns.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.core import checks
from robot_sim.core.bodies import require_within
from robot_sim.core.parts import id_of
from robot_sim.errors import InvalidValueError
from robot_sim.planning.geoms import UP, Floats, Ids, free_bodies
from robot_sim.planning.manipulation.collisions import Obstacles, held_body
from robot_sim.planning.manipulation.following import Follower
from robot_sim.planning.manipulation.visits import GRAZING, NEAR, Visit, straight, way_to
from robot_sim.planning.manipulation.ways import Way, WayFinder, travel
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.catalog import space_of
from robot_sim.robots.manipulator import Manipulator, angles_of
from robot_sim.robots.space import ConfigurationSpace, Path, about_z

_ATTEMPTS = 3
_MAX_WAYS = 6
_CARE = 0.55  # of the usual speeds, at which the base can keep up even on a sill
_HINGE_STEP, _SLIDE_STEP = 0.12, 0.1  # rad and m between the points of a path
_ARRIVED = 0.04  # of the joint's range
_BAR, _GAP = 0.02, 0.06  # m between the fingers, on the bar and around it
_LOOSE = 0.035
_STANDOFFS = (0.09, 0.06)
_BEARINGS = (0.0, 0.35, -0.35, 0.7, -0.7, 1.1, -1.1)  # of the arm, from the hand's mean heading
_EXTENSIONS = (0.46, 0.3, 0.14)  # m, at the start
# An upright bar can turn in the fingers. At the start and the end, the hand is so many radians
# behind the door's turn.
_SLIPS = ((0.0, 0.0), (-0.3, 0.3), (0.0, 0.5), (0.3, 0.6), (-0.5, 0.0))


class _Approach(NamedTuple):
    bearing: float | None
    """None keeps the base on its present line, which is all that some can drive along."""
    extension: float
    slips: tuple[float, float]
    side: int
    """Which way up the hand takes a level bar."""


def move_handle(hand: Manipulator, dt: float, site: str, position: float) -> Motion:
    """Take a bar, move the joint that carries it to a position, and let go.

    The site is in the middle of the bar, with x out of the front and z along the bar.
    """
    if not hand.twist_size:
        raise hand.cannot_drive()
    space = space_of(hand.robot)
    planner = _Planner(hand, space, site, checks.finite(position, "position"))
    if (held := held_body(space)) is not None:
        raise MotionFailed(f"the gripper holds {space.model.body(held).name!r}")
    for _ in range(_ATTEMPTS):
        if planner.has_arrived():
            return
        follower, path, (visit, swing) = yield from travel(hand, dt, space, planner.plan)
        yield from follower.follow(path[: len(path) - len(visit.entry) + 1], settle=False)
        yield from follower.grip(_GAP)
        yield from follower.follow(visit.entry)
        # A door that is pushed open is not gripped, since the base may rock on its sill.
        yield from follower.grip(_LOOSE if planner.pushes_open() else 0)
        usual, space.speeds = space.speeds, space.speeds * _CARE
        try:
            yield from follower.follow(swing)
        except MotionFailed:  # it lets go where it is, and plans again from there
            yield from Follower(hand, space, dt).grip(_GAP)
            continue
        finally:
            space.speeds = usual
        yield from follower.grip(_GAP)
        yield from follower.follow(visit.exit, settle=False)
    if not planner.has_arrived():
        raise MotionFailed(f"{site!r} did not follow the hand in {_ATTEMPTS} tries")


class _Planner:
    def __init__(
        self, hand: Manipulator, space: ConfigurationSpace, site: str, goal: float
    ) -> None:
        self._hand, self._space, self._name, self._goal = hand, space, site, goal
        model = space.model
        self._site = id_of(model, "site", site)
        self._body = body = model.body_weldid[model.site_bodyid[self._site]]
        self._joint = joint = model.joint(model.body_jntadr[body] if body else 0)
        if model.body_dofnum[body] != 1 or not joint.limited or hand.robot.bodies[body]:
            raise InvalidValueError(
                f"{site!r} is no handle. That is a site on a body of the scene that has one hinge "
                "or slide joint, with a range."
            )
        require_within(joint.name or site, goal, *joint.range)
        self._is_hinge = joint.type == mujoco.mjtJoint.mjJNT_HINGE
        self._own = np.flatnonzero(model.body_weldid[model.geom_bodyid] == body)
        self._last: _Approach | None = None

    def has_arrived(self) -> bool:
        now = self._hand.robot.data.qpos[self._joint.qposadr].item()
        return bool(abs(now - self._goal) < _ARRIVED * np.ptp(self._joint.range))

    def pushes_open(self) -> bool:
        """Tell whether the last plan opens a door by pushing it."""
        (here, axes), (next_stop, _) = self._handles[:2]
        is_opening = abs(self._goal) > abs(self._stops[0])
        return bool(self._is_hinge and is_opening and (next_stop - here) @ axes[:, 0] < 0)

    def plan(self, start: Floats, finder: WayFinder) -> tuple[Way, float, tuple[Visit, Path]]:
        hand, space = self._hand, self._space
        now = space.data.qpos[self._joint.qposadr].item()
        count = math.ceil(abs(self._goal - now) / (_HINGE_STEP if self._is_hinge else _SLIDE_STEP))
        self._stops, self._start = np.linspace(now, self._goal, count + 1), start
        self._contents = self._find_contents()
        self._obstacles = functools.cache(self._new_obstacles)
        self._handles = [self._handle_at(stop) for stop in range(count + 1)]
        space.tool = hand.pads(_BAR)
        self._grasp = functools.cache(self._find_grasp)
        self._blocker: str | None = None
        for approach, visit, swing in itertools.islice(self._options(), _MAX_WAYS):
            self._pose(0, _GAP)
            if way := way_to(finder, Obstacles(space), start, visit):
                self._last = approach
                return way, _GAP, (visit, swing)
            self._blocker = "something on its way there"
        why = f"the robot would hit {self._blocker}" if self._blocker else "it is out of reach"
        raise MotionFailed(f"{self._name!r} cannot be moved to {self._goal:.3g}: {why}")

    def _options(self) -> Iterator[tuple[_Approach, Visit, Path]]:
        """Yield the collision-free plans: first the one chosen before a drive, then by cost."""
        space, is_upright = self._space, abs(self._handles[0][1][2, 2]) > 0.7
        slips, sides = _SLIPS if self._is_hinge else _SLIPS[:1], (1,) if is_upright else (1, -1)
        stances: list[tuple[float | None, float]] = [(None, _EXTENSIONS[1])] * (
            not space.goes_sideways
        )
        stances += itertools.product(_BEARINGS, _EXTENSIONS)
        approaches = (
            _Approach(a, b, c, d) for (a, b), c, d in itertools.product(stances, slips, sides)
        )
        rough = [(approach, path) for approach in approaches if (path := self._swing(approach))]
        rough.sort(
            key=lambda each: (each[0].bearing is not None, each[0] != self._last, self._cost(*each))
        )
        for approach, path in rough:
            if self._is_free(path) and (swing := self._refined(path, approach)):
                entry = self._withdrawal(0, swing[0], approach)
                leaving = entry and self._withdrawal(len(swing) - 1, swing[-1], approach)
                if entry and leaving and all(map(space.slides_to, swing, swing[1:])):
                    yield approach, Visit(entry[::-1], leaving, _GAP, 0.0, 0), swing

    def _cost(self, approach: _Approach, path: Path) -> float:
        seconds = sum(map(self._space.seconds, path, path[1:]))
        return (
            seconds
            + 2 * abs(approach.bearing or 0)
            + 2 * max(map(abs, approach.slips))
            + (approach.side < 0)
        )

    def _find_grasp(
        self, stop: int, slips: tuple[float, float], side: int
    ) -> tuple[Floats, Floats]:
        """Return the tool's position and axes."""
        position, axes = self._handles[stop]
        ahead, bar = -axes[:, 0], axes[:, 2] * (side if axes[2, 2] > -0.7 else -1)
        if self._is_hinge and abs(bar[2]) > 0.7:
            turn = np.cross(self._handles[0][1][:, 0], self._handles[-1][1][:, 0])[2]
            slip = np.interp(stop, (0, len(self._handles) - 1), slips)
            ahead = about_z(-math.copysign(1, turn) * float(slip)) @ ahead
        return position, np.column_stack([ahead, np.cross(bar, ahead), bar])

    def _swing(self, approach: _Approach) -> Path | None:
        """Return a configuration for each stop, from the lengths of the links alone."""
        hand, space, posture = self._hand, self._space, self._hand.posture()
        grasps = [
            self._grasp(stop, approach.slips, approach.side) for stop in range(len(self._stops))
        ]
        bearing, line = self._start[2] + hand.arm_bearing, self._start[:2]
        if approach.bearing is not None:
            bearing = angles_of(grasps[len(grasps) // 2][1])[0] + approach.bearing
        facing = self._start[2] + wrap_angle(bearing - hand.arm_bearing - self._start[2])
        out, path = about_z(bearing)[:2, 0], list[Floats]()
        for position, rotation in grasps:
            angles, stance = angles_of(rotation), (0.0, 0.0, facing)
            place, joints = hand.solve(position, angles, stance, posture, approach.extension)
            if not path and approach.bearing is not None:
                line = np.array(place[:2])
            arm = approach.extension + float((place[:2] - line) @ out)  # which does what it can
            place, joints = hand.solve(position, angles, stance, posture, max(arm, 0.02))
            if approach.bearing is None and abs((place[:2] - line) @ out) > 0.001:
                return None
            reached = hand.angles_at(place, joints)[0]
            if abs(wrap_angle(reached - angles[0])) > 0.01:
                return None
            path.append(np.array([*place, *joints[: len(space.names) - 3]]))
        return path

    def _refined(self, path: Path, approach: _Approach) -> Path | None:
        """Correct a path for the lean of the base."""
        space, refined = self._space, []
        for stop, values in enumerate(path):
            position, _ = self._grasp(stop, approach.slips, approach.side)
            space.pose(values)
            if not (line := space.line(values, position - space.tool_frame()[0])):
                return None
            refined.append(line[-1])
        return refined

    def _is_free(self, path: Path) -> bool:
        last = len(path) - 1
        for stop in sorted(range(last + 1), key=lambda each: -abs(each - last / 2)):
            self._pose(stop, _BAR)
            if blocker := self._obstacles(stop).blocker(path[stop]):
                self._blocker = self._blocker or blocker
                return False
        return True

    def _withdrawal(self, stop: int, values: Floats, approach: _Approach) -> Path | None:
        self._pose(stop, _GAP)
        back = -self._grasp(stop, approach.slips, approach.side)[1][:, 0]
        return straight(self._obstacles(stop), values, ([far * back] for far in _STANDOFFS))

    def _find_contents(self) -> Ids:
        """Return the geoms of what lies in a drawer, and so will not stay where it is now."""
        model, data, hit = self._space.model, self._space.data, np.zeros(1, np.int32)
        is_near = np.linalg.norm(data.xipos - data.xipos[self._body], axis=1) < 1
        borne = []
        for body in np.flatnonzero(free_bodies(model) & is_near).tolist():
            mujoco.mj_ray(model, data, data.xipos[body], -UP, None, True, body, hit)
            borne += [body] * (hit[0] in self._own)
        return np.flatnonzero(np.isin(model.body_rootid[model.geom_bodyid], borne))

    def _new_obstacles(self, stop: int) -> Obstacles:
        data, own, obstacles = self._space.data, self._own, Obstacles(self._space)
        apart = np.linalg.norm(data.geom_xpos[own] - self._handles[stop][0], axis=1)
        obstacles.set_margin(obstacles.hand, None, NEAR)
        obstacles.set_margin(obstacles.hand, own, GRAZING)
        obstacles.set_margin(obstacles.hand, own[apart < _BAR], -math.inf)
        obstacles.set_margin(obstacles.arm, self._contents, -math.inf)
        return obstacles

    def _handle_at(self, stop: int) -> tuple[Floats, Floats]:
        self._pose(stop, _BAR)
        data = self._space.data
        return data.site_xpos[self._site].copy(), data.site_xmat[self._site].reshape(3, 3).copy()

    def _pose(self, stop: int, gap: float) -> None:
        self._space.data.qpos[self._joint.qposadr] = self._stops[stop]
        self._hand.pose_fingers(self._space.data, gap)
        self._space.pose(self._start)
