"""Steering the base along the legs of a route."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robot_sim.planning.geoms import Floats
from robot_sim.planning.navigation.legs import Leg
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import Manipulator, Twist, clamp

_SPEED, _BRAKING = 0.3, 0.18  # m/s and m/s², a little within what the base can do
_TURN_SPEED, _TURN_BRAKING = 0.9, 0.7
_GAIN = 3.0  # 1/s
_ARRIVED, _TURNED = 0.004, 0.012  # m and rad
_LOOKAHEAD = 0.2
_CORNER_SWING = 0.11  # m/s across the new direction, which takes 2 cm to brake
_SHORT_CRUISE = 0.8  # m, for which a base that goes sideways does not turn to face the way
_STRAYED = 0.1  # m
_PATIENCE = 3.0  # s in which it must come a centimetre nearer


class OffCourse(Exception):
    """The base is not where the route has it, so that the rest of the route may not be free."""


class Stalled(Exception):
    """The base is not moving as it is told to."""

    def __init__(self, twist: Twist) -> None:
        self.twist = twist


class Follower:
    """Computes the base's velocities along a route, from where the base is at each frame."""

    def __init__(self, hand: Manipulator, dt: float, legs: Sequence[Leg]) -> None:
        self._hand, self._dt, self._legs = hand, dt, legs
        self._index, self._along = 0, 0.0

    def twists(self) -> Iterator[Twist]:
        """Yield the base's velocity for each frame, until it is at the end of the last leg."""
        for index, leg in enumerate(self._legs):
            self._index, self._along = index, 0.0
            if leg.headings is not None:
                yield from self._watched(self._turn(leg))
            if leg.length > _ARRIVED:
                yield from self._watched(self._drive(leg))

    def ahead(self, distance: float, radius: float) -> Floats:
        """Return the (n, 3) stances of the next `distance` metres, as `Leg.stances` does."""
        parts, gone = [], self._along
        for leg in self._legs[self._index :]:
            stances = leg.stances(radius)
            along = np.linspace(0, leg.length, len(stances)) - gone
            parts.append(stances[(along >= -0.03) & (along <= distance)])
            distance, gone = distance - along[-1], 0.0
        return np.vstack(parts)

    def _watched(self, steps: Iterator[tuple[Twist, float]]) -> Iterator[Twist]:
        least, waited = math.inf, 0.0
        for twist, left in steps:
            waited += self._dt
            if left < least - 0.01:
                least, waited = left, 0.0
            if waited > _PATIENCE:
                if left < 0.015:  # a wheel is against the edge of a rug
                    return
                raise Stalled(twist)
            yield twist

    def _turn(self, leg: Leg) -> Iterator[tuple[Twist, float]]:
        assert leg.headings is not None
        hand, middle = self._hand, sum(leg.headings) / 2
        # It turns in the direction that was checked. A following leg corrects what error is left.
        tolerance = _TURNED * (1 if leg is self._legs[-1] else 2)
        while True:
            x, y, heading = hand.stance()
            left = leg.turn / 2 - wrap_angle(heading - middle)
            if abs(left) < tolerance and abs(hand.robot.measured()[2]) < 0.15:
                return
            drift = _GAIN * _turned(leg.points[0] - (x, y), -heading) * hand.goes_sideways
            yield (drift[0], drift[1], _turn_rate(left)), abs(left) / 3

    def _drive(self, leg: Leg) -> Iterator[tuple[Twist, float]]:
        hand, line = self._hand, _Line(leg.points)
        is_reversing = leg.headings is not None and line.runs_against(leg.headings[0])
        following = self._legs[self._index + 1 : self._index + 2]
        final = following[0].headings[0] if following and following[0].headings else None
        while True:
            x, y, heading = hand.stance()
            here = np.array([x, y])
            self._along, aside = line.locate(here, self._along)
            if aside > _STRAYED:
                raise OffCourse
            left = line.length - self._along
            miss = math.hypot(left, aside * hand.goes_sideways)
            if miss < _ARRIVED and math.hypot(*hand.robot.measured()[:2]) < 0.03:
                return
            speed = line.speed_at(self._along)
            way = line.point_at(self._along + _LOOKAHEAD) - here
            bearing = math.atan2(way[1], way[0])
            if not hand.goes_sideways:
                turn = wrap_angle(bearing + math.pi * is_reversing - heading)
                speed *= clamp(1.25 - abs(turn) / 0.4, 0, 1) * (-1 if is_reversing else 1)
                yield (speed, 0.0, _turn_rate(turn)), abs(left) + abs(turn) / 10
                continue
            if leg.headings is not None:
                facing = leg.headings[0]
            elif line.length > _SHORT_CRUISE and left > _SHORT_CRUISE / 2:
                facing = bearing
            else:
                facing = heading if final is None else final
            turn = wrap_angle(facing - heading)
            if left < _LOOKAHEAD:
                way = leg.points[-1] - here
                speed = min(_approach(miss, _SPEED, _BRAKING), max(speed, 0.08))
            elif leg.headings is None:
                # A fast turn at full speed would carry it off the line.
                speed *= clamp(1.4 - abs(turn) / 1.2, 0.15, 1)
            ahead, sideways = _turned(way, -heading) * speed / max(math.hypot(*way), 1e-9)
            yield (ahead, sideways, _turn_rate(turn)), miss + abs(turn) / 10


class _Line:
    """A polyline through (n, 2) points. Its first and last segments extend beyond the ends."""

    def __init__(self, points: Floats) -> None:
        steps = np.diff(points, axis=0)
        lengths = np.hypot(*steps.T)
        real = lengths > 1e-9
        self._starts, self._lengths = points[:-1][real], lengths[real]
        self._directions = steps[real] / self._lengths[:, None]
        self._ends = self._lengths.cumsum()
        self.length = float(self._ends[-1])
        cosines = (self._directions[1:] * self._directions[:-1]).sum(axis=1).clip(0, 1)
        self._corner_speeds = _CORNER_SWING / np.sqrt(1.001 - cosines**2)

    def runs_against(self, heading: float) -> bool:
        return bool(self._directions[0] @ (math.cos(heading), math.sin(heading)) < 0)

    def point_at(self, along: float) -> Floats:
        piece = self._piece(along)
        gone = along - self._ends[piece] + self._lengths[piece]
        return np.asarray(self._starts[piece] + gone * self._directions[piece])

    def locate(self, point: Floats, before: float) -> tuple[float, float]:
        """Project a point near the last projection. Return the distances along and aside."""
        found = []
        for piece in range(self._piece(before), self._piece(before + _LOOKAHEAD) + 1):
            gone = float((point - self._starts[piece]) @ self._directions[piece])
            if piece < len(self._lengths) - 1:
                gone = min(gone, self._lengths[piece])
            along = float(
                self._ends[piece] - self._lengths[piece] + (max(gone, 0) if piece else gone)
            )
            found.append((math.dist(self.point_at(along), point), along))
        aside, along = min(found)
        return along, aside

    def speed_at(self, along: float) -> float:
        """Return the speed from which it can slow for each corner and stop at the end."""
        left, to_corners = self.length - along, self._ends[:-1] - along
        speeds = np.sqrt(
            self._corner_speeds**2 + 2 * _BRAKING * (np.abs(to_corners) - 0.08).clip(0)
        )
        return math.copysign(speeds.min(initial=_approach(abs(left), _SPEED, _BRAKING)), left)

    def _piece(self, along: float) -> int:
        return min(int(self._ends.searchsorted(along)), len(self._ends) - 1)


def _turned(vector: Floats, angle: float) -> Floats:
    (x, y), cos, sin = vector.tolist(), math.cos(angle), math.sin(angle)
    return np.array([cos * x - sin * y, sin * x + cos * y])


def _turn_rate(turn: float) -> float:
    return math.copysign(_approach(abs(turn), _TURN_SPEED, _TURN_BRAKING), turn)


def _approach(distance: float, speed: float, braking: float) -> float:
    """Return a speed that falls at a constant rate from afar, and exponentially near the goal."""
    knee = braking / _GAIN
    return min(speed, math.sqrt(2 * braking * distance + knee * knee) - knee)
