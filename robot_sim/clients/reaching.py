"""The implementation of `move_ee_to`, for Stretch and for other arms."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.clients.motions import run_motion
from robot_sim.clients.target import Target
from robot_sim.core import checks
from robot_sim.errors import InvalidValueError
from robot_sim.planning.motion import MotionMaker
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.arm import ReachPlan
from robot_sim.robots.catalog import space_of
from robot_sim.robots.stretch.description import ARM
from robot_sim.robots.stretch.family import robot_named
from robot_sim.robots.stretch.kinematics import (
    BASE,
    Configuration,
    Kinematics,
    Solution,
    configuration_of,
)
from robot_sim.simulation.owners import Part

Floats = NDArray[np.float64]

_CARRIAGE = ("lift", "arm")
# In metres and radians. A pose that was read from the robot includes its sag, and must be solvable.
_SOLVED, _ARRIVED = (0.002, 0.02), (0.01, 0.05)
_CLOSE = (0.001, 0.01)  # an arm that is no farther off than this is not corrected
_CORRECTIONS = 6
_MAX_CORRECTION = 0.25  # seconds of travel; an arm that is farther off has been stopped
_RAMP_SECONDS = 0.25
_POINT_SECONDS = 0.05  # between the points of a planned trajectory
_WAYS_TO_DRIVE = (
    ("base_theta",),
    ("base_x",),
    ("base_x", "base_y"),
    ("base_x", "base_theta"),
    BASE,
)
_METRES_PER_RADIAN = 0.25
_BASE_ROUNDS = 2  # the second corrects for the wheels' slip in the first


def reach(
    target: Target,
    position: object,
    orientation: Any,
    *,
    use_base: bool,
    avoid_obstacles: bool,
    timeout: float | None,
) -> bool:
    """Carry out one call of `move_ee_to`."""
    target.call("get_ee_pose")  # which refuses unless there is one robot, with an end effector
    name = target.name
    if target.session.kinds[name]:
        stretch = _StretchReach(target, name, position, orientation, timeout)
        return stretch.run_planned(use_base) if avoid_obstacles else stretch.run(use_base)
    return _ArmReach(target, name, position, orientation, timeout).run(avoid_obstacles)


def reaching_motion(position: Floats, rotation: Floats | None, *, use_base: bool) -> MotionMaker:
    """Return the motion that brings an end effector to a pose around obstacles."""
    from robot_sim.planning.manipulation import reaching  # `import robot_sim` need not wait

    return lambda hand, dt: reaching.reach(
        hand, dt, space_of(hand.robot), position, rotation, use_base=use_base
    )


class _Reach:
    def __init__(
        self, target: Target, name: str, position: object, orientation: Any, timeout: float | None
    ) -> None:
        self._robot, self._name = target, name
        self._is_turned, self._goal = orientation is not None, np.eye(4)
        self._goal[:3, 3] = checks.vector(position, "position", 3)
        if self._is_turned:
            self._goal[:3, :3] = checks.rotation(orientation, "orientation")
        self._timeout = timeout
        self._deadline: float | None = None

    def _wait(self, is_awaited: Callable[[Part], bool]) -> bool:
        """Wait for rest. The timeout counts from the first wait, and not while solving."""
        left = None
        if self._timeout is not None:
            now = self._robot.pull("progress")[0]
            self._deadline = now + self._timeout if self._deadline is None else self._deadline
            left = max(self._deadline - now, 0)
        return self._robot.wait_for_rest(is_awaited, left, 0.1, 0.001)

    def _pose(self) -> tuple[Floats, Floats | None]:
        return self._goal[:3, 3], self._goal[:3, :3] if self._is_turned else None

    def _errors(self) -> tuple[float, float]:
        """Return the end effector's distance and angle from the goal, in metres and radians."""
        pose = self._robot.call("get_ee_pose")
        cosine = (np.trace(pose[:3, :3].T @ self._goal[:3, :3]) - 1) / 2
        angle = math.acos(min(max(cosine, -1), 1)) * self._is_turned
        return math.dist(pose[:3, 3], self._goal[:3, 3]), angle

    def _require_solved(self, closest: Solution | ReachPlan, fix: str) -> None:
        if not _is_solved(closest):
            where = tuple(self._goal[:3, 3].round(3).tolist())
            miss = f"{closest.position_error:.3g} m"
            miss += f" and {closest.angle_error:.3g} rad" if self._is_turned else ""
            raise InvalidValueError(
                f"The gripper cannot reach {where}: at best it misses by {miss}. {fix}"
            )


class _ArmReach(_Reach):
    """Moves all joints together, and then corrects the error that load or friction has left."""

    def run(self, avoid_obstacles: bool) -> bool:
        plan = self._plan()
        fix = (
            "Choose another orientation, or none."
            if self._is_turned
            else "Choose another position."
        )
        self._require_solved(plan, fix)
        goals = self._go_around() if avoid_obstacles else plan.goals
        if goals is None or not (avoid_obstacles or self._move(plan, goals)):
            return False
        for _ in range(_CORRECTIONS):
            if (miss := _error_ratio(self._errors(), _CLOSE)) < 1:
                break
            plan = self._plan()
            if not _is_solved(plan) or plan.seconds > _MAX_CORRECTION:
                break
            if not self._move(plan, goals + plan.change):
                return False
            if _error_ratio(self._errors(), _CLOSE) > 0.9 * miss:
                self._move(plan, goals)  # something is in the way, so push no harder
                break
            goals = goals + plan.change
        has_arrived = _error_ratio(errors := self._errors(), _ARRIVED) < 1
        if avoid_obstacles and not has_arrived:
            self._fail(
                f"it stopped {errors[0]:.3f} m short. Something has moved into the way, or a motor "
                "is too weak to hold the arm there"
            )
        return has_arrived

    def _fail(self, reason: str) -> None:
        self._robot.session.warn(f"{self._robot.whose(self._name)}move_ee_to failed: {reason}.")

    def _go_around(self) -> Floats | None:
        """Follow a path that is free of obstacles. Return its last commands, if it got there."""
        robot = self._robot
        found = robot.ask("plan_arm_trajectory", *self._pose(), _POINT_SECONDS)
        if isinstance(found, str):
            self._fail(found)
            return None
        limits = robot.call("pull_joint_limits")
        points = {name: each[1:].clip(*limits[name]) for name, each in found.items()}
        count = len(next(iter(points.values())))
        robot.command("follow_trajectory", _POINT_SECONDS * np.arange(2, count + 2), points)
        if not self._wait(lambda part: part[0] == self._name and part[1] in points):
            for name in points:
                robot.command("set_velocity", name, 0)
            self._fail(f"it timed out after {self._timeout:g} s")
            return None
        return np.array([each[-1] for each in points.values()])

    def _plan(self) -> ReachPlan:
        mujoco.mju_mat2Quat(quat := np.empty(4), self._goal[:3, :3].flatten())
        facing = quat if self._is_turned else None
        plan: ReachPlan = self._robot.call("plan_reach", self._goal[:3, 3], facing)
        return plan

    def _move(self, plan: ReachPlan, goals: Floats) -> bool:
        limits = self._robot.call("pull_joint_limits")
        ends = {
            name: [float(np.clip(goal, *limits[name]))]
            for name, goal in zip(plan.motors, goals, strict=True)
        }
        # A smooth move's top speed is 1.5 times its mean.
        self._robot.command("follow_trajectory", [_RAMP_SECONDS + 1.5 * plan.seconds], ends)
        return self._wait(lambda part: part[0] == self._name and part[1] in ends)


class _StretchReach(_Reach):
    """The base drives first, if it has to, and then the arm moves."""

    def run_planned(self, use_base: bool) -> bool:
        self._first_solution(use_base)
        motion = reaching_motion(*self._pose(), use_base=use_base)
        return run_motion(self._robot, "move_ee_to", motion, self._timeout)

    def run(self, use_base: bool) -> bool:
        robot, solution = self._robot, self._first_solution(use_base)
        for _ in range(_BASE_ROUNDS):
            if not (legs := self._legs(solution.configuration)):
                break
            for ahead, left, turn in legs:
                if turn:
                    robot.command("rotate_by", turn)
                else:
                    robot.command("translate_by", ahead, left)
                if not self._wait(robot.is_awaited):
                    return False
            solution = self._solve(use_base)
        robot.command("move_to", {name: getattr(solution.configuration, name) for name in ARM})
        return self._wait(robot.is_awaited) and _error_ratio(self._errors(), _ARRIVED) < 1

    def _first_solution(self, use_base: bool) -> Solution:
        """Raise if the pose is out of reach."""
        session = self._robot.session
        self._drive = robot_named(session.kinds[self._name]).drive
        self._kinematics = Kinematics(session.model, self._name)
        solution = self._solve(use_base)
        fix = "Choose another height or orientation." if use_base else "Try use_base=True."
        self._require_solved(solution, fix)
        return solution

    def _solve(self, use_base: bool) -> Solution:
        """Return the solution, in the base's frame, that needs the least motion."""
        target = np.linalg.inv(self._robot.call("get_link_pose", "base_footprint")) @ self._goal
        goal = target if self._is_turned else target[:3, 3]
        now = configuration_of(self._robot.pull("status"))
        start = now._replace(base_x=0, base_y=0, base_theta=0)
        tried = []
        # Without an orientation, the wrist keeps its own for as long as that can be.
        for arm in [ARM] if self._is_turned else [_CARRIAGE, ARM]:
            found = [self._kinematics.solve(goal, start, arm)]
            if use_base and not _is_solved(found[0]):
                found += (
                    self._kinematics.solve(goal, seed, base + arm, restart=False)
                    for base in _WAYS_TO_DRIVE
                    for seed in _seeds(start, "base_theta" in base)
                )
            if solved := [each for each in found if _is_solved(each)]:
                return min(solved, key=lambda each: self._effort(start, each.configuration))
            tried += found
        return min(tried, key=lambda each: math.hypot(each.position_error, each.angle_error))

    def _effort(self, start: Configuration, goal: Configuration) -> float:
        """Return the cost of a goal: the metres to drive, plus the turns of the base and wrist."""
        legs = self._legs(goal)
        turns = sum(abs(turn) for _, _, turn in legs) + abs(goal.wrist_yaw - start.wrist_yaw)
        return sum(math.hypot(ahead, left) for ahead, left, _ in legs) + _METRES_PER_RADIAN * turns

    def _legs(self, goal: Configuration) -> list[tuple[float, float, float]]:
        """Return the base's moves, each ahead, to the left or a turn."""
        ahead, left, turn = goal[: len(BASE)]
        bearing = 0.0
        if left and not self._drive.goes_sideways:
            bearing = math.remainder(math.atan2(left, ahead), math.pi)  # it may reverse
            ahead, left = ahead * math.cos(bearing) + left * math.sin(bearing), 0.0
        legs = [(0.0, 0.0, bearing), (ahead, left, 0.0), (0.0, 0.0, wrap_angle(turn - bearing))]
        return [leg for leg in legs if any(leg)]


def _seeds(start: Configuration, may_turn: bool) -> Iterator[Configuration]:
    """The solver finds only a local minimum, so start it from each of four headings."""
    for quarter in range(4 if may_turn else 1):
        yield start._replace(base_theta=wrap_angle(quarter * math.pi / 2))


def _error_ratio(errors: Sequence[float], tolerances: Sequence[float]) -> float:
    """Return the larger of a distance and an angle, each as a multiple of its tolerance."""
    return max(errors[0] / tolerances[0], errors[1] / tolerances[1])


def _is_solved(found: Solution | ReachPlan) -> bool:
    return _error_ratio((found.position_error, found.angle_error), _SOLVED) < 1
