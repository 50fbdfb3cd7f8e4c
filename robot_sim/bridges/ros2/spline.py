"""A cubic spline through the points of a ROS trajectory, which may give their velocities."""

from collections.abc import Sequence

import numpy as np

from robot_sim.bridges.ros2.goals import Point


class Spline:
    """Cubic pieces. Where a point gives no velocities, they are chosen so that none overshoots."""

    def __init__(self, points: Sequence[Point], start: Point) -> None:
        """Unless the first point is at time 0, the spline begins at `start`."""
        points = [start, *points] if points[0].time > 0 else points
        self.times = np.array([each.time for each in points])
        self._positions = np.array([each.positions for each in points], float)
        slopes = np.diff(self._positions, axis=0) / np.diff(self.times)[:, None]
        agree, self._velocities = slopes[:-1] * slopes[1:], np.zeros_like(self._positions)
        np.divide(2 * agree, slopes[:-1] + slopes[1:], self._velocities[1:-1], where=agree > 0)
        for row, point in zip(self._velocities, points, strict=True):
            if len(point.velocities):
                row[:] = point.velocities
        self.duration = float(self.times[-1])

    def at(self, time: float) -> Point:
        if time >= self.duration:
            return Point(time, self._positions[-1].tolist(), [0.0] * self._positions.shape[1])
        piece = max(int(np.searchsorted(self.times, time, "right")) - 1, 0)
        span, (start, end) = self.times[piece + 1] - self.times[piece], self._positions[piece:][:2]
        first, last = self._velocities[piece : piece + 2] * span
        share, rise = (time - self.times[piece]) / span, end - start
        square, cube = 3 * rise - 2 * first - last, first + last - 2 * rise
        positions = start + share * (first + share * (square + share * cube))
        velocities = (first + share * (2 * square + 3 * share * cube)) / span
        return Point(time, positions.tolist(), velocities.tolist())
