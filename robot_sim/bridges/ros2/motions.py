"""The ways in which drivers follow a trajectory."""

import cmath
import itertools
import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence

import numpy as np

from robot_sim.bridges.ros2.commander import Commander
from robot_sim.bridges.ros2.goals import Feedback, Point
from robot_sim.bridges.ros2.joints import Joint
from robot_sim.bridges.ros2.spline import Spline

VELOCITY_TIMEOUT = 0.5  # s

_AHEAD_GAIN, _HEADING_GAIN, _SIDEWAYS_GAIN = 2.0, 3.0, 20.0
_ANY_ACCEL = 100.0  # the simulator grants its highest
_SAMPLE_SECONDS, _MAX_SAMPLES = 0.05, 16
_EARLIEST_SAMPLE = 0.1  # s; before that, the sag of a servo would ask for a great speed


class Motion:
    """Some joints, from the moment at which they were given a goal."""

    def __init__(self, commander: Commander, joints: Mapping[str, Joint]) -> None:
        self._commander, self.names, self.joints = commander, list(joints), list(joints.values())
        self._began = commander.time

    @property
    def elapsed(self) -> float:
        return self._commander.time - self._began

    def actual(self) -> Point:
        positions = [joint.position for joint in self.joints]
        return Point(self.elapsed, positions, [joint.velocity for joint in self.joints])

    def feedback(self, desired: Point) -> Feedback:
        return Feedback(self.names, desired, self.actual())

    def off_target(
        self, desired: Point, tolerances: Mapping[str, float] | None = None
    ) -> list[str]:
        """Return the joints that are not at a point, by these tolerances or else their own."""
        if tolerances is None:
            tolerances = {n: j.tolerance for n, j in zip(self.names, self.joints, strict=True)}
        return [
            name
            for name, joint, goal in zip(self.names, self.joints, desired.positions, strict=True)
            if 0 < tolerances.get(name, 0) < abs(joint.position - goal)
        ]

    def move_to(self, point: Point) -> None:
        """The point's velocities and accelerations are the limits of the move."""
        values = itertools.zip_longest(*point[1:], fillvalue=0.0)
        for joint, goal_and_limits in zip(self.joints, values, strict=True):
            joint.move_to(*goal_and_limits)

    def wait(
        self, point: Point, is_over: Callable[[], object], deadline: float
    ) -> Generator[Feedback, None, bool]:
        """Return whether it was over by `deadline`, in seconds from the start."""
        while self.elapsed <= deadline:
            for joint in self.joints:
                joint.steer()
            if is_over():
                return True
            yield self.feedback(point)
        return bool(is_over())

    def send_to_controller(self, spline: Spline) -> None:
        """Have the simulator's controller follow the spline, which no delay here can disturb."""
        pieces = (
            np.linspace(a, b, min(math.ceil((b - a) / _SAMPLE_SECONDS), _MAX_SAMPLES) + 1)[1:]
            for a, b in itertools.pairwise(spline.times)
        )
        earliest = min(self.elapsed + _EARLIEST_SAMPLE, spline.duration)
        times = [time for piece in pieces for time in piece.tolist() if time >= earliest]
        ways = zip(*(spline.at(time).positions for time in times), strict=True)
        positions = {
            joint.part: [joint.in_part_units(joint.clamped(each)) for each in way]
            for joint, way in zip(self.joints, ways, strict=True)
        }
        from_now = [max(time - self.elapsed, 1e-3) for time in times]
        self._commander.command("follow_trajectory", from_now, positions)

    def track(self, spline: Spline, gain: float, accels: Sequence[float]) -> Iterator[Feedback]:
        """Command the spline's velocity, plus `gain` times the error, for as long as is asked."""
        while True:
            desired = spline.at(self.elapsed)
            for joint, goal, rate, accel in zip(self.joints, *desired[1:3], accels, strict=True):
                joint.set_velocity(rate + gain * (goal - joint.position), VELOCITY_TIMEOUT, accel)
            yield self.feedback(desired)


class BasePath:
    """Steers a base with two wheels along timed poses, which are relative to where it is now."""

    def __init__(self, commander: Commander, points: Sequence[Point]) -> None:
        headings = np.unwrap([each.positions[2] for each in points]).tolist()
        poses = [
            Point(p.time, [*p.positions[:2], h]) for p, h in zip(points, headings, strict=True)
        ]
        self.spline = Spline(poses, Point(0, (0, 0, 0)))
        base, self._commander = commander.status.base, commander
        self._origin, self._heading = complex(base.x, base.y), base.theta

    def steer(self, time: float) -> None:
        base, desired = self._commander.status.base, self.spline.at(time)
        (x, y, heading), (vx, vy, turn) = desired.positions, desired.velocities
        # Complex numbers stand for vectors in the plane, so a product turns one.
        to_world, to_base = cmath.rect(1, self._heading), cmath.rect(1, -base.theta)
        error = (self._origin + complex(x, y) * to_world - complex(base.x, base.y)) * to_base
        speed = (complex(vx, vy) * to_world * to_base).real
        off_course = math.remainder(self._heading + heading - base.theta, math.tau)
        ahead = speed + _AHEAD_GAIN * error.real
        turn += _HEADING_GAIN * off_course + _SIDEWAYS_GAIN * speed * error.imag
        self._commander.drive((ahead, 0, turn), VELOCITY_TIMEOUT, (_ANY_ACCEL, _ANY_ACCEL))
