"""Steering the hand through the moved pieces of a demonstration, as fast as the robot follows."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from robot_sim.datasets.mimic.cutting import Piece
from robot_sim.datasets.mimic.moving import LEVER, SPACING, Waypoint, moved
from robot_sim.robots.manipulator import angles_of
from robot_sim.tasks.stage import Floats, Stage

_SPEED = 0.35  # m/s, at which the waypoint moves on at most
_STUCK_SECONDS, _STUCK_METRES = 0.3, 0.0007
"""An error that shrinks by less in that time is as small as the robot can make it."""
_SQUEEZE_SECONDS = 2.0  # for which closing fingers are given to find their body


def follow(pieces: Sequence[Piece], stage: Stage, dt: float) -> Iterator[Floats]:
    """Yield an action for each frame, without end. Each piece is placed when its turn comes."""
    hand, twist = stage.hand, 0.0
    goal = Waypoint(hand.position(), hand.rotation(), hand.gap(), None, math.inf)
    facing = hand.stance()[2]

    def action() -> Floats:
        angles = angles_of(goal.rotation)
        return hand.toward(goal.point, angles, 0.0 if goal.holds else goal.gap, facing, dt)

    for piece in pieces:
        waypoints, facing, twist = moved(piece, stage, goal, twist)
        lag, allowance = _Lag(stage, dt), 0.0
        for waypoint in waypoints:
            takes_hold, goal = waypoint.holds and not goal.holds, waypoint
            for _ in range(round(_SQUEEZE_SECONDS / dt) if takes_hold else 0):
                if stage.is_held(str(goal.holds)):
                    break
                yield action()
            while allowance < SPACING or lag.beyond_reach(goal) > goal.tolerance:
                yield action()
                allowance = min(allowance, SPACING) + _SPEED * dt
                lag.note(goal)
            allowance -= SPACING
    while True:
        yield action()


class _Lag:
    """How far the hand is behind a waypoint in position, orientation and opening, in metres."""

    def __init__(self, stage: Stage, dt: float) -> None:
        self._hand = stage.hand
        self._recent: deque[Floats] = deque(maxlen=max(round(_STUCK_SECONDS / dt), 1) + 1)
        self._noted: Waypoint | None = None
        self._forgiven = np.zeros(3)
        """The error that a joint limit, a missing joint or a contact makes unavoidable."""

    def note(self, goal: Waypoint) -> None:
        """Call this once a frame."""
        errors, recent = self._errors(goal), self._recent
        if goal is not self._noted:
            recent.clear()
        self._noted, self._forgiven = goal, np.minimum(self._forgiven, errors)
        recent.append(errors)
        if len(recent) == recent.maxlen and np.ptp(recent, axis=0).max() < _STUCK_METRES:
            self._forgiven = errors

    def beyond_reach(self, goal: Waypoint) -> float:
        return float((self._errors(goal) - self._forgiven).max())

    def _errors(self, goal: Waypoint) -> Floats:
        hand = self._hand
        cosine = (float(np.vdot(hand.rotation(), goal.rotation)) - 1) / 2
        opening = 0.0 if goal.holds else abs(hand.gap() - min(goal.gap, hand.widest)) / 2
        turn = LEVER * math.acos(min(max(cosine, -1), 1))
        return np.array([math.dist(hand.position(), goal.point), turn, opening])
