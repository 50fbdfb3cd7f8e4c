"""Moving a piece of a demonstration to where its body is now, and joining it to the hand."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from robot_sim.datasets.mimic.cutting import Piece
from robot_sim.datasets.mimic.shapes import size_of
from robot_sim.robots.angles import wrap_angle
from robot_sim.tasks.stage import Floats, Stage

SPACING = 0.0025
"""Metres between waypoints. Pauses thus leave no trace."""
LEVER = 0.15
"""The metres that a turn of one radian counts as."""

# How far the hand may trail its waypoint, in metres: where the fingers open or close, near a body,
# and on the way between pieces.
_EXACT, _CLOSE, _LOOSE = 0.005, 0.02, 0.08


class Waypoint(NamedTuple):
    point: Floats
    rotation: Floats
    gap: float
    holds: str | None
    """The body that the fingers squeeze."""
    tolerance: float


class Route(NamedTuple):
    waypoints: list[Waypoint]
    facing: float
    """The base's heading."""
    twist: float
    """How far the hand is turned from the demonstration's, beyond what the base explains."""


def moved(piece: Piece, stage: Stage, start: Waypoint, twist: float) -> Route:
    """Return the way from `start` through a piece. Its turn stays as near `twist` as it can."""
    hand, origin = stage.hand, stage.position(piece.body)
    change = stage.rotation(piece.body) @ piece.axes.T
    heading = math.atan2(change[1, 0] - change[0, 1], change[0, 0] + change[1, 1])
    # An arm on a fixed base swings round to a thing, and its hand turns along.
    natural = 0.0
    if not hand.twist_size:
        natural = _bearing(origin, hand.stance()) - _bearing(piece.origin, piece.stance)
    twist += min((wrap_angle(heading + each - natural - twist) for each in piece.turns), key=abs)
    turn = Rotation.from_rotvec([0, 0, natural + twist]).as_matrix()
    points = origin + (piece.points - piece.origin) @ turn.T
    gaps = piece.gaps
    if piece.grasped is not None:
        gaps = gaps + 2 * max(size_of(stage, piece.grasped)[0] - piece.radius, 0)
    if piece.carried_at is not None and piece.grasped is not None:
        # It is the held body that has to arrive, however it sits in the fingers this time.
        then = turn @ (piece.points[piece.holds][-1] - piece.carried_at)
        points += hand.position() - stage.position(piece.grasped) - then
    is_closing = np.abs(np.gradient(gaps)) > 0.0001 if len(gaps) > 1 else np.zeros(1, bool)
    is_low = np.linalg.norm(points - points[_moment_of_contact(piece)], axis=1) < _CLOSE
    own = [
        Waypoint(point, turn @ rotation, gap, piece.grasped if holds else None, tolerance)
        for point, rotation, gap, holds, tolerance in zip(
            points,
            piece.rotations,
            gaps.tolist(),
            piece.holds,
            np.where(is_closing & is_low, _EXACT, _CLOSE).tolist(),
            strict=True,
        )
    ]
    facing = piece.stance[2] + (0.0 if piece.is_loose else natural + twist)
    return Route(_evenly([*_join(start, own[0]), *own[1:]]), facing, twist)


def _moment_of_contact(piece: Piece) -> int:
    """Return the point at which the fingers take hold or let go, or else the last."""
    changes = np.flatnonzero(np.diff(piece.holds))
    return int(changes[0]) if changes.size else -1


def _bearing(point: Floats, stance: tuple[float, float, float]) -> float:
    return math.atan2(point[1] - stance[1], point[0] - stance[0])


def _join(start: Waypoint, end: Waypoint) -> list[Waypoint]:
    """Return the corners of a way that goes across at the height of its higher end."""
    height = max(start.point[2], end.point[2])
    up, over = (np.append(each.point[:2], height) for each in (start, end))
    return [
        start,
        start._replace(point=up, tolerance=2 * _CLOSE),
        end._replace(point=over, tolerance=_LOOSE),
        end._replace(tolerance=_LOOSE),
        end,
    ]


def _evenly(corners: list[Waypoint]) -> list[Waypoint]:
    """Return waypoints `SPACING` apart, each with the hold and tolerance of the corner ahead."""
    points, gaps = np.array([c.point for c in corners]), np.array([c.gap for c in corners])
    rotations = Rotation.from_matrix([each.rotation for each in corners])
    steps = np.max(
        [
            np.linalg.norm(np.diff(points, axis=0), axis=1),
            LEVER * (rotations[1:] * rotations[:-1].inv()).magnitude(),
            np.abs(np.diff(gaps)) / 2,
        ],
        axis=0,
    )
    along = np.append(0, np.cumsum(steps + 1e-9))
    # A change of hold or tolerance keeps a waypoint of its own, however little the hand moves.
    marks = [along[i] for i in range(1, len(corners)) if corners[i][3:] != corners[i - 1][3:]]
    samples = np.unique([*np.arange(0, along[-1], SPACING), *marks, along[-1]])
    columns = np.column_stack([np.interp(samples, along, each) for each in (*points.T, gaps)])
    turned = Slerp(along, rotations)(samples).as_matrix()
    return [
        Waypoint(row[:3], rotation, float(row[3]), *corners[ahead][3:])
        for row, rotation, ahead in zip(columns, turned, along.searchsorted(samples), strict=True)
    ]
