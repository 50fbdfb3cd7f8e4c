"""Bringing the gripper to a pose: what to solve for, and in which order to move."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.clients.robot import RobotClient
from robot_sim.clients.target import Target
from robot_sim.core import checks
from robot_sim.errors import InvalidValueError
from robot_sim.robots.stretch.base import wrap_angle
from robot_sim.robots.stretch.description import ARM, Description
from robot_sim.robots.stretch.kinematics import (
    BASE,
    Configuration,
    Kinematics,
    Solution,
    configuration_of,
)

Floats = NDArray[np.float64]

_CARRIAGE = ("lift", "arm")
# In metres and radians. A pose that was read from the robot carries its sag, and must pass.
_SOLVED, _ARRIVED = (0.002, 0.02), (0.01, 0.05)
_WAYS_TO_DRIVE = (
    ("base_theta",),
    ("base_x",),
    ("base_x", "base_y"),
    ("base_x", "base_theta"),
    BASE,
)
_METRES_A_RADIAN = 0.25
_BASE_ROUNDS = 2  # the second mends what the wheels slipped in the first


class Reach:
    """One call of `move_ee_to`."""

    def __init__(
        self, target: Target, robot: Description, position: object, orientation: Any
    ) -> None:
        self._sim: RobotClient[Any, Any, Any] = RobotClient(target)
        self._command, self._drive = target.command, robot.drive
        orientation, self._is_turned = checks.plain(orientation), orientation is not None
        self._target = np.eye(4)
        self._target[:3, 3] = checks.vector(position, "position", 3)
        if self._is_turned:
            self._target[:3, :3] = _rotation(orientation)
        self._kinematics = Kinematics(
            target.session.model, target.robot or next(iter(target.session.kinds))
        )

    def run(self, use_base: bool, timeout: float | None) -> bool:
        sim, solution = self._sim, self._solve(use_base)
        if not _is_within(solution, _SOLVED):
            raise InvalidValueError(self._refusal(solution, use_base))
        deadline = None if timeout is None else sim.pull_status().time + timeout

        def wait() -> bool:
            left = None if deadline is None else max(deadline - sim.pull_status().time, 0)
            return sim.wait_command(left)

        for _ in range(_BASE_ROUNDS):
            if not (legs := self._legs(solution.configuration)):
                break
            for ahead, left, turn in legs:
                if turn:
                    self._command("rotate_by", turn)
                else:
                    self._command("translate_by", ahead, left)
                if not wait():
                    return False
            solution = self._solve(use_base)
        for name in ARM:
            sim.move_to(name, getattr(solution.configuration, name))
        return wait() and self._has_arrived()

    def _solve(self, use_base: bool) -> Solution:
        """Return the solution, in the base's frame, that needs the least motion."""
        sim = self._sim
        target = np.linalg.inv(sim.get_link_pose("base_footprint")) @ self._target
        goal = target if self._is_turned else target[:3, 3]
        start = configuration_of(sim.pull_status())._replace(base_x=0, base_y=0, base_theta=0)
        tried = []
        # Without an orientation, the wrist keeps its own for as long as that can be.
        for arm in [ARM] if self._is_turned else [_CARRIAGE, ARM]:
            found = [self._kinematics.solve(goal, start, arm)]
            if use_base and not _is_within(found[0], _SOLVED):
                found += (
                    self._kinematics.solve(goal, seed, base + arm, restart=False)
                    for base in _WAYS_TO_DRIVE
                    for seed in _seeds(start, "base_theta" in base)
                )
            if solved := [each for each in found if _is_within(each, _SOLVED)]:
                return min(solved, key=lambda each: self._effort(start, each.configuration))
            tried += found
        return min(tried, key=lambda each: math.hypot(each.position_error, each.angle_error))

    def _effort(self, start: Configuration, goal: Configuration) -> float:
        """Return the metres to drive, with a price on turns of the base and the wrist."""
        legs = self._legs(goal)
        turns = sum(abs(turn) for _, _, turn in legs) + abs(goal.wrist_yaw - start.wrist_yaw)
        return sum(math.hypot(ahead, left) for ahead, left, _ in legs) + _METRES_A_RADIAN * turns

    def _legs(self, goal: Configuration) -> list[tuple[float, float, float]]:
        """Return the base's moves, each ahead, to the left or a turn."""
        ahead, left, turn = goal[: len(BASE)]
        bearing = 0.0
        if left and not self._drive.goes_sideways:
            bearing = math.remainder(math.atan2(left, ahead), math.pi)  # it may reverse
            ahead, left = ahead * math.cos(bearing) + left * math.sin(bearing), 0.0
        legs = [(0.0, 0.0, bearing), (ahead, left, 0.0), (0.0, 0.0, wrap_angle(turn - bearing))]
        return [leg for leg in legs if any(leg)]

    def _has_arrived(self) -> bool:
        pose = self._sim.get_ee_pose()
        cosine = (np.trace(pose[:3, :3].T @ self._target[:3, :3]) - 1) / 2
        is_near = math.dist(pose[:3, 3], self._target[:3, 3]) < _ARRIVED[0]
        return is_near and (not self._is_turned or bool(cosine > math.cos(_ARRIVED[1])))

    def _refusal(self, closest: Solution, use_base: bool) -> str:
        where = tuple(self._target[:3, 3].round(3).tolist())
        miss = f"{closest.position_error:.3g} m"
        miss += f" and {closest.angle_error:.3g} rad" if self._is_turned else ""
        fix = "Choose another height or orientation." if use_base else "Try use_base=True."
        return f"The gripper cannot reach {where}: at best it misses by {miss}. {fix}"


def _seeds(start: Configuration, may_turn: bool) -> Iterator[Configuration]:
    """The solver finds only what lies downhill, so start it from every side."""
    for quarter in range(4 if may_turn else 1):
        yield start._replace(base_theta=wrap_angle(quarter * math.pi / 2))


def _is_within(solution: Solution, tolerances: Sequence[float]) -> bool:
    return solution.position_error < tolerances[0] and solution.angle_error < tolerances[1]


def _rotation(orientation: Any) -> Floats:
    if _is_nested(orientation):
        rows = np.array([checks.vector(row, "A row of orientation", 3) for row in orientation])
        if not checks.is_rotation(rows):
            raise InvalidValueError("orientation must be a rotation matrix, or a quaternion.")
        return rows
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, checks.quaternion(orientation, "orientation"))
    return matrix.reshape(3, 3)


def _is_nested(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 3 and all(map(np.iterable, value))
