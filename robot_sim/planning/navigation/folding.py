"""Pulling the arm in over the base, with whatever it holds."""

import copy
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.bodies import subtree
from robot_sim.planning.geoms import Floats, bounding_boxes, obstacle_geoms
from robot_sim.planning.motion import Motion, MotionFailed, standing_still
from robot_sim.planning.navigation.carrying import arm_bodies
from robot_sim.planning.navigation.footprint import Footprint
from robot_sim.planning.navigation.shapes import points_of
from robot_sim.robots.manipulator import Manipulator
from robot_sim.robots.profile import advance

_MARGIN = 0.015  # m
_CHECKS_PER_TOLERANCE = 0.35  # so a check every 1.4 cm or 0.09 rad
_PATIENCE = 4.0  # s beyond the time that the commands take


class Fold(NamedTuple):
    postures: list[Floats]
    """The postures to pass through. Each differs from the one before in one joint."""
    footprint: Footprint


def plan_fold(hand: Manipulator, carried: Sequence[int]) -> Fold | None:
    """Plan a motion to the narrowest posture within reach. Return None if none is narrower."""
    checker, start = _PostureChecker(hand, carried), hand.posture()
    present = checker.radius(start)
    ways = [way for way in hand.ways_to_fold(start) if checker.radius(way[-1]) < present - 0.015]
    # The sort is stable, so among those that are about as narrow, the shortest motion comes first.
    for way in sorted(ways, key=lambda way: round(checker.radius(way[-1]) / 0.03)):
        if all(map(checker.is_free, [start, *way], way)):
            return Fold(way, Footprint(hand, checker.posed(way[-1]), carried))
    return None


def fold(hand: Manipulator, dt: float, postures: Sequence[Floats]) -> Motion:
    """Move through postures, with the base at rest and the grip unchanged."""
    before, action = hand.posture(), standing_still(hand)
    for posture in postures:
        joint = int(np.abs(posture - before).argmax())
        (speed, accel, tolerance), before = hand.paces[joint], posture
        command, rate, waited = float(hand.posture()[joint]), 0.0, 0.0
        while abs(hand.posture()[joint] - posture[joint]) > 2 * tolerance:
            command, rate = advance(command, rate, posture[joint], speed, accel, dt)
            if (waited := waited + dt * (abs(rate) < 1e-6)) > _PATIENCE:
                raise MotionFailed("something kept the arm from coming in")
            action[hand.twist_size + joint] = command
            yield action.copy()
        action[hand.twist_size + joint] = posture[joint]
    yield action


class _PostureChecker:
    """Checks postures in a copy of the data, in which what is held moves with the hand."""

    def __init__(self, hand: Manipulator, carried: Sequence[int]) -> None:
        self._hand, self._model = hand, (model := hand.robot.model)
        self._data = data = copy.copy(hand.robot.data)
        mujoco.mj_kinematics(model, data)
        self._radii: dict[bytes, float] = {}
        self._is_free: dict[bytes, bool] = {}
        axes = data.xmat[hand.hand_body].reshape(3, 3)
        held = [body for body in carried if math.dist(data.xipos[body], hand.position()) < 0.3]
        self._grips = [
            (
                model.jnt_qposadr[model.body_jntadr[body]],
                (data.xpos[body] - data.xpos[hand.hand_body]) @ axes,
                axes.T @ data.xmat[body].reshape(3, 3),
            )
            for body in held
        ]
        solid, of_geom = obstacle_geoms(model), model.geom_bodyid
        is_held, is_arm = np.isin(model.body_rootid, held)[of_geom], arm_bodies(hand)[of_geom]
        is_hand = subtree(model, hand.hand_body)[of_geom] | is_held
        is_robot = hand.robot.bodies[of_geom]
        self._moving = np.flatnonzero(solid & (is_arm | is_held))
        self._base = np.flatnonzero(solid & is_robot & ~is_arm)
        # The hand and what it holds can meet the robot's other parts, but for the wrist.
        self._pairs = (solid & ~is_robot & ~is_held)[None] | (
            is_hand[self._moving, None] & (solid & is_robot & ~is_hand & ~self._wrist()[of_geom])
        )
        self._base_radius = self._radius_of(self._base)
        self._first = self._distances()

    def posed(self, posture: Floats) -> mujoco.MjData:
        model, data, body = self._model, self._data, self._hand.hand_body
        self._hand.pose_arm(data, posture)
        mujoco.mj_kinematics(model, data)
        axes = data.xmat[body].reshape(3, 3)
        for at, offset, turn in self._grips:
            data.qpos[at : at + 3] = data.xpos[body] + axes @ offset
            mujoco.mju_mat2Quat(data.qpos[at + 3 : at + 7], (axes @ turn).ravel())
        if self._grips:
            mujoco.mj_kinematics(model, data)
        return data

    def radius(self, posture: Floats) -> float:
        """Return the radius of the circle that the robot sweeps as it turns."""
        if (key := posture.tobytes()) not in self._radii:
            self.posed(posture)
            self._radii[key] = max(self._radius_of(self._moving), self._base_radius)
        return self._radii[key]

    def is_free(self, start: Floats, end: Floats) -> bool:
        """Tell whether the arm keeps its margin between two postures, or else comes no nearer."""
        if (key := start.tobytes() + end.tobytes()) not in self._is_free:
            self._is_free[key] = all(
                distance >= self._first.get(pair, _MARGIN) - 0.003
                for _ in map(self.posed, self._between(start, end))
                for pair, distance in self._distances().items()
            )
        return self._is_free[key]

    def _between(self, start: Floats, end: Floats) -> Iterator[Floats]:
        tolerances = np.array([pace.tolerance for pace in self._hand.paces])
        count = math.ceil((np.abs(end - start) / tolerances).max() * _CHECKS_PER_TOLERANCE)
        return iter(np.linspace(start, end, count + 1)[1:])

    def _distances(self) -> dict[tuple[int, int], float]:
        """Return the distance of each pair of geoms that is nearer than the margin."""
        model, data, moving = self._model, self._data, self._moving
        lows, highs = bounding_boxes(model, data)
        near = np.flatnonzero(
            (
                (lows < highs[moving].max(axis=0) + _MARGIN)
                & (highs > lows[moving].min(axis=0) - _MARGIN)
            ).all(axis=1)
        )
        overlap = (lows[moving, None] < highs[near] + _MARGIN) & (
            highs[moving, None] > lows[near] - _MARGIN
        )
        ours, theirs = np.nonzero(overlap.all(axis=2) & self._pairs[:, near])
        pairs = zip(moving[ours].tolist(), near[theirs].tolist(), strict=True)
        found = {pair: mujoco.mj_geomDistance(model, data, *pair, _MARGIN, None) for pair in pairs}
        return {pair: distance for pair, distance in found.items() if distance < _MARGIN}

    def _radius_of(self, geoms: NDArray[np.intp]) -> float:
        points = np.vstack([points_of(self._model, self._data, geom) for geom in geoms])
        return float(np.hypot(*(points[:, :2] - self._hand.stance()[:2]).T).max())

    def _wrist(self) -> NDArray[np.bool_]:
        """Return which bodies the three joints before the hand move."""
        model, body, joints = self._model, self._hand.hand_body, 0
        while (joints := joints + model.body_jntnum[body]) < 3:
            body = model.body_parentid[body]
        return subtree(model, body)
