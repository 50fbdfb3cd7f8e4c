"""Coordinate frames, drawn as three arrows."""

from collections import deque
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

_LENGTH, _WIDTH = 0.15, 0.007  # metres
_COLOURS = np.array([(0.9, 0.1, 0.1, 1), (0.1, 0.75, 0.15, 1), (0.15, 0.3, 1, 1)], np.float32)

Arrow = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float32]]
"""Tail, tip and colour."""


class FrameQueue:
    """Takes frames from any thread, and hands their arrows to the thread that draws."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[NDArray[np.float64], NDArray[np.float64]]] = deque()

    def add(self, position: NDArray[np.float64], rpy: NDArray[np.float64]) -> None:
        """Queue a frame in the world: metres, and radians about the fixed x, y and z in turn."""
        self._waiting.append((position, rpy))

    def take_arrows(self) -> Iterator[Arrow]:
        """Yield the x, y and z arrows of each frame that has come since the last call."""
        quat, rotation = np.empty(4), np.empty(9)
        for _ in range(len(self._waiting)):
            position, rpy = self._waiting.popleft()
            mujoco.mju_euler2Quat(quat, rpy, "XYZ")
            mujoco.mju_quat2Mat(rotation, quat)
            for axis, colour in zip(rotation.reshape(3, 3).T, _COLOURS, strict=True):
                yield position, position + _LENGTH * axis, colour


def shape_arrow(geom: mujoco.MjvGeom, arrow: Arrow) -> None:
    """Make `geom` that arrow."""
    tail, tip, colour = arrow
    kind = mujoco.mjtGeom.mjGEOM_ARROW
    mujoco.mjv_initGeom(geom, kind, np.zeros(3), tail, np.eye(3).ravel(), colour)
    # MuJoCo draws an arrow only half of the way between its two points.
    mujoco.mjv_connector(geom, kind, _WIDTH, tail, 2 * tip - tail)
    geom.emission = 0.5
