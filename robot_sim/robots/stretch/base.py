"""The mobile base: velocity and relative moves, and its contact guard."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from robot_sim.robots.stretch.description import Drive
from robot_sim.robots.stretch.footing import Footing
from robot_sim.robots.stretch.servo import EFFORT_FILTER_HZ

Pose = tuple[float, float, float]
"""x and y in metres and the heading in radians, in the world."""
Twist = tuple[float, float, float]
"""Ahead and to the left in m/s, and counter-clockwise in rad/s, in the base's frame."""

_AT_REST: Twist = (0.0, 0.0, 0.0)
_ARRIVED_METRES, _ARRIVED_RADIANS = 0.0005, 0.002
_STILL_THERE_METRES, _STILL_THERE_RADIANS = 0.005, 0.02
_STALL_SECONDS = 1.5
_RECOVERY_SECONDS = 0.5  # to regain speed, once a step has stopped rocking the base
_HEADWAY_METRES, _MAX_SPIN_METRES = 0.02, 0.1
_APPROACH_GAIN = 8.0  # 1/s
_WHEEL_INTEGRAL_GAIN = 10.0  # 1/s
_MOST_WHEEL_CORRECTION = 0.5  # rad/s


def wrap_angle(angle: float) -> float:
    """Return the same direction between -π and π."""
    return math.remainder(angle, math.tau)


def freewheel(speeds: Sequence[float]) -> list[float]:
    """Return the wheel speeds to ask for so that the base coasts, against the motors' drag."""
    return [0.98 * speed for speed in speeds]


@dataclass(slots=True)
class _Memory:
    linear: tuple[float, float]
    angular: tuple[float, float]
    """Limits of speed and acceleration."""
    corrections: list[float]
    efforts: list[float]
    mode: Literal["velocity", "translate", "rotate"] = "velocity"
    active: bool = False
    """Whether a relative move is under way."""
    wanted: Twist = _AT_REST
    twist: Twist = _AT_REST
    goal: Pose = (0.0, 0.0, 0.0)
    """Its heading is not wrapped, so that turns add up."""
    heading: float = 0.0
    """Not wrapped either."""
    axes: tuple[bool, bool] = (False, False)
    blocked: Twist | None = None
    """The motion during which the guard tripped."""
    trips: int = 0
    stood_at: Pose = (0.0, 0.0, 0.0)
    stood_for: float = 0.0
    """Seconds for which a relative move has not left `stood_at`."""
    excused_for: float = 0.0
    """Seconds for which the wheels' effort is still put down to a step."""
    climbed_to: list[float] = field(default_factory=list)
    """Where the wheels were when they last made headway on a step."""
    spun: Twist = _AT_REST
    """How far they have been driven against it since, in metres and radians."""


class Base:
    """Turns base commands into wheel speeds. Each command returns False if the guard forbids it."""

    def __init__(self, drive: Drive, dt: float, footing: Footing) -> None:
        self._drive, self._wheels = drive, list(drive.wheels.values())
        self._goes_sideways = drive.goes_sideways
        self.now = self._at_rest(0, None)
        self._dt, self._footing = dt, footing
        self._smoothing = 1 - math.exp(-2 * math.pi * EFFORT_FILTER_HZ * dt)
        self._trip_torque = drive.guard.effort_fraction * drive.torque_limit

    def set_velocity(self, twist: Twist, accel: float | None, turn_accel: float | None) -> bool:
        if not self._unblock(twist):
            return False
        now = self.now
        now.mode, now.active, now.wanted = "velocity", False, twist
        now.linear = self._drive.linear.granted(None, accel)
        now.angular = self._drive.angular.granted(None, turn_accel)
        return True

    def translate_by(
        self, pose: Pose, ahead: float, left: float, speed: float | None, accel: float | None
    ) -> bool:
        if not self._unblock((ahead, left, 0.0)):
            return False
        now = self.now
        axes = now.axes if now.active and now.mode == "translate" else (False, False)
        x, y, heading = self._begin("translate", pose)
        cos, sin = math.cos(heading), math.sin(heading)
        now.goal = (x + cos * ahead - sin * left, y + sin * ahead + cos * left, heading)
        now.axes = (axes[0] or ahead != 0, axes[1] or left != 0)
        now.linear = self._drive.linear.granted(speed, accel)
        return True

    def rotate_by(self, pose: Pose, angle: float, speed: float | None, accel: float | None) -> bool:
        angle = wrap_angle(angle)
        if not self._unblock((0.0, 0.0, angle)):
            return False
        x, y, heading = self._begin("rotate", pose)
        self.now.goal = (x, y, heading + angle)
        self.now.angular = self._drive.angular.granted(speed, accel)
        return True

    def abandon(self) -> None:
        """Drop the command at once, without a ramp."""
        self.now = self._at_rest(self.now.trips, self.now.blocked)

    def steer(self, pose: Pose) -> None:
        """Choose the velocity that brings a relative move to its goal. Call it while active."""
        now = self.now
        x, y, theta = pose
        now.heading += wrap_angle(theta - now.heading)
        dx, dy, turn = now.goal[0] - x, now.goal[1] - y, now.goal[2] - now.heading
        if not self._goes_sideways:  # it has to leave what is to one side
            ahead = dx * math.cos(theta) + dy * math.sin(theta)
            dx, dy = ahead * math.cos(theta), ahead * math.sin(theta)
        distance = math.hypot(dx, dy)
        if distance < _ARRIVED_METRES and abs(turn) < _ARRIVED_RADIANS:
            vx, vy, omega = now.twist
            if math.hypot(vx, vy) < 0.01 and abs(omega) < 0.04:
                now.active, now.wanted = False, _AT_REST
                return
        if self._has_stalled(pose):
            # This close to a goal the wheels push too gently to trip on their torque.
            is_there = distance < _STILL_THERE_METRES and abs(turn) < _STILL_THERE_RADIANS
            self.now = self._at_rest(now.trips + (not is_there), None if is_there else now.wanted)
            return
        scale = _approach_speed(distance, *now.linear) / distance if distance else 0.0
        cos, sin = math.cos(theta) * scale, math.sin(theta) * scale
        omega = math.copysign(_approach_speed(abs(turn), *now.angular), turn)
        now.wanted = (cos * dx + sin * dy, (cos * dy - sin * dx) * self._goes_sideways, omega)

    def update(
        self, speeds: Sequence[float], torques: Sequence[float], patience: float
    ) -> list[float]:
        """Return the wheels' next speeds (rad/s), from their measured speeds and torques."""
        now = self.now
        if now.blocked:
            met = self._footing.is_rocking() and self._footing.resistance(now.blocked)
            if met and (met.kerb or met.lifted):
                return [0.0] * len(speeds)  # coasting would carry it up, or tip it over
            return freewheel(speeds)
        if now.twist != now.wanted:
            self._ramp()
        driven, most_effort = now.twist != _AT_REST, self._trip_torque * patience
        if now.excused_for:
            now.excused_for = max(now.excused_for - self._dt, 0.0)
        if driven and (max(map(abs, torques)) > most_effort / 2 or self._footing.is_rocking()):
            obstacle, _, crossing, pressing, lifted = self._footing.resistance(now.twist)
            if pressing and lifted:  # pushed high up, it tips with less torque than would trip
                return self._trip(speeds)
            if obstacle:
                now.excused_for = 0.0
            elif crossing is not None and not self._climb(crossing):
                return self._trip(speeds)
            elif now.excused_for and self._footing.is_rocking():
                now.excused_for = _RECOVERY_SECONDS
        vx, vy, omega = now.twist
        guarded = driven and not now.excused_for
        corrections, efforts = now.corrections, now.efforts
        commands = []
        for wheel, (per_vx, per_vy, per_omega) in enumerate(self._wheels):
            wanted = per_vx * vx + per_vy * vy + per_omega * omega
            # Without this integral the base would creep on a slope.
            correction = corrections[wheel] + (
                _WHEEL_INTEGRAL_GAIN * self._dt * (wanted - speeds[wheel])
            )
            if -_MOST_WHEEL_CORRECTION < correction < _MOST_WHEEL_CORRECTION:
                corrections[wheel] = correction
            commands.append(wanted + corrections[wheel])
            effort = efforts[wheel] + self._smoothing * (torques[wheel] - efforts[wheel])
            efforts[wheel] = effort
            if guarded and abs(effort) > most_effort and effort * wanted > 0:
                return self._trip(speeds)
        return commands

    def get_state(self) -> dict[str, Any]:
        return asdict(self.now)

    def set_state(self, state: dict[str, Any]) -> None:
        self.now = _Memory(**state)
        for name in ("wanted", "twist", "spun"):  # a state that was stored as JSON has lists
            setattr(self.now, name, tuple(getattr(self.now, name)))

    def _at_rest(self, trips: int, blocked: Twist | None) -> _Memory:
        linear, angular = self._drive.linear, self._drive.angular
        limits = (linear.speed, linear.accel), (angular.speed, angular.accel)
        zeros = [0.0] * len(self._wheels)
        return _Memory(*limits, zeros, zeros.copy(), trips=trips, blocked=blocked)

    def _begin(self, mode: Literal["translate", "rotate"], pose: Pose) -> Pose:
        """Start a relative move, and return the pose that it is relative to.

        That is the goal of the last move of the same kind, so that n moves go n times as far.
        """
        now = self.now
        x, y, heading = now.goal
        still_there = (
            math.hypot(x - pose[0], y - pose[1]) < _STILL_THERE_METRES
            and abs(wrap_angle(heading - pose[2])) < _STILL_THERE_RADIANS
        )
        if now.mode != mode or not (now.active or still_there):
            now.goal, now.heading = pose, pose[2]
            now.linear = self._drive.linear.granted(None, None)
            now.angular = self._drive.angular.granted(None, None)
        now.mode, now.active, now.stood_for = mode, True, 0.0
        return now.goal

    def _trip(self, speeds: Sequence[float]) -> list[float]:
        self.now = self._at_rest(self.now.trips + 1, self.now.twist)
        return freewheel(speeds)

    def _climb(self, crossing: float) -> bool:
        """Take a step slowly, with the guard on torque off. Return False if it is not gaining.

        A sill takes more torque than would push the robot over at a table, so no threshold will do.
        """
        now, wheels = self.now, self._footing.wheel_positions()
        now.excused_for = _RECOVERY_SECONDS
        scale = self._drive.climb_speed / max(crossing, self._drive.climb_speed)
        vx, vy, omega = (scale * each for each in now.twist)
        now.twist = (vx, vy, omega)
        if not now.climbed_to or math.dist(wheels, now.climbed_to) > _HEADWAY_METRES:
            now.climbed_to, now.spun = wheels, _AT_REST
        ahead, left, turn = now.spun
        now.spun = (ahead + vx * self._dt, left + vy * self._dt, turn + omega * self._dt)
        return self._length(now.spun) < _MAX_SPIN_METRES

    def _length(self, motion: Twist) -> float:
        """Return the size of a motion, counting a turn by how far it moves a wheel."""
        return math.hypot(motion[0], motion[1], motion[2] * self._drive.reach)

    def _has_stalled(self, pose: Pose) -> bool:
        now = self.now
        moved = math.dist(pose[:2], now.stood_at[:2]) > min(_ARRIVED_METRES, now.linear[0] / 2)
        turned = abs(wrap_angle(pose[2] - now.stood_at[2])) > min(
            _ARRIVED_RADIANS, now.angular[0] / 2
        )
        if moved or turned:
            now.stood_at, now.stood_for = pose, 0.0
        now.stood_for += self._dt
        return now.stood_for > _STALL_SECONDS

    def _unblock(self, motion: Twist) -> bool:
        """Clear the guard, unless `motion` heads on into the obstacle."""
        if blocked := self.now.blocked:
            onward = motion[0] * blocked[0] + motion[1] * blocked[1]
            onward += motion[2] * blocked[2] * self._drive.reach**2
            if onward > 0.1 * (self._length(motion) * self._length(blocked)):
                return False
            self.now.blocked = None
        return True

    def _ramp(self) -> None:
        now = self.now
        vx, vy, omega = now.twist
        wanted_x, wanted_y, wanted_omega = now.wanted
        gap, most = math.hypot(wanted_x - vx, wanted_y - vy), now.linear[1] * self._dt
        if gap > most:
            wanted_x = vx + (wanted_x - vx) * most / gap
            wanted_y = vy + (wanted_y - vy) * most / gap
        most = now.angular[1] * self._dt
        now.twist = (wanted_x, wanted_y, min(max(wanted_omega, omega - most), omega + most))


def _approach_speed(distance: float, speed: float, accel: float) -> float:
    """Brake a little below `accel` from afar, and in proportion to `distance` close by."""
    knee = 0.9 * accel / _APPROACH_GAIN
    return min(speed, math.sqrt(1.8 * accel * distance + knee * knee) - knee)
