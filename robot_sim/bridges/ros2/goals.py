"""The goal, feedback and result of `FollowJointTrajectory`, as plain data."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, Self

import numpy as np

SUCCESSFUL, INVALID_GOAL, INVALID_JOINTS = 0, -1, -2
PATH_TOLERANCE_VIOLATED, GOAL_TOLERANCE_VIOLATED = -4, -5


class Point(NamedTuple):
    time: float
    """Seconds from the start."""
    positions: Sequence[float]
    velocities: Sequence[float] = ()
    accelerations: Sequence[float] = ()


@dataclass(frozen=True)
class Goal:
    names: Sequence[str]
    points: Sequence[Point]
    stamp: float = 0.0
    """When it is to start, in simulated seconds, or 0 for at once."""
    path_tolerance: dict[str, float] = field(default_factory=dict)
    goal_tolerance: dict[str, float] = field(default_factory=dict)
    """By joint. A negative one means that there is none."""
    goal_time_tolerance: float = 0.0
    base_names: Sequence[str] = ()
    base_points: Sequence[Point] = ()
    """Those of the multi-DOF trajectory. Their positions are x, y and the heading."""

    @classmethod
    def from_message(cls, goal: Any) -> Self:
        joints, base = goal.trajectory, goal.multi_dof_trajectory
        path, end = (
            {each.name: each.position for each in tolerances if each.position}
            for tolerances in (goal.path_tolerance, goal.goal_tolerance)
        )
        points = [
            Point(
                _seconds(p.time_from_start),
                *map(list, (p.positions, p.velocities, p.accelerations)),
            )
            for p in joints.points
        ]
        poses = [
            Point(_seconds(p.time_from_start), [n for each in p.transforms for n in _planar(each)])
            for p in base.points
        ]
        start, patience = _seconds(joints.header.stamp), _seconds(goal.goal_time_tolerance)
        return cls(
            [*joints.joint_names], points, start, path, end, patience, base.joint_names, poses
        )


class Feedback(NamedTuple):
    names: Sequence[str]
    desired: Point
    actual: Point


class Result(NamedTuple):
    outcome: Literal["succeeded", "aborted", "canceled"]
    code: int
    text: str


class Client(Protocol):
    """Who waits for a motion."""

    @property
    def is_cancel_requested(self) -> bool: ...

    def feedback(self, time: float, feedback: Feedback) -> None: ...

    def finish(self, result: Result) -> None: ...


Steps = Generator[Feedback | None, None, Result]
"""A motion. It yields whenever time has to pass."""


def succeeded(text: str = "The goal was reached.") -> Result:
    return Result("succeeded", SUCCESSFUL, text)


def aborted(code: int, text: str) -> Result:
    return Result("aborted", code, text)


def flaw_of(points: Sequence[Point], width: int, *, is_timed: bool) -> str | None:
    """Return what is wrong with the points of a trajectory of so many joints, if anything."""
    if not points or not width:
        return "The trajectory has no points, or no joints."
    for index, (_, positions, *rates) in enumerate(points):
        if len(positions) != width or any(len(each) not in (0, width) for each in rates):
            return f"Point {index} does not have one value for each of the {width} joints."
        if not all(math.isfinite(value) for each in (positions, *rates) for value in each):
            return f"Point {index} has a value that is not finite."
    if is_timed and (points[0].time < 0 or any(np.diff([each.time for each in points]) <= 0)):
        return "The points' times must increase, from 0 or later."
    return None


def _seconds(time: Any) -> float:
    return float(time.sec + time.nanosec / 1e9)


def _planar(transform: Any) -> tuple[float, float, float]:
    place, turn = transform.translation, transform.rotation
    return place.x, place.y, 2 * math.atan2(turn.z, turn.w)
