"""Coordinate frames, drawn as three arrows."""

from collections import deque
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.render.markers import Marker, axis_arrows

_LENGTH, _WIDTH = 0.15, 0.007  # metres


class FrameQueue:
    """Takes frames from any thread, and hands their arrows to the thread that draws."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[NDArray[np.float64], NDArray[np.float64]]] = deque()

    def add(self, position: NDArray[np.float64], rpy: NDArray[np.float64]) -> None:
        """Queue a frame in the world: metres, and radians about the fixed x, y and z in turn."""
        self._waiting.append((position, rpy))

    def take_arrows(self) -> Iterator[Marker]:
        """Yield the x, y and z arrows of each frame that has come since the last call."""
        quat, rotation = np.empty(4), np.empty(9)
        for _ in range(len(self._waiting)):
            position, rpy = self._waiting.popleft()
            mujoco.mju_euler2Quat(quat, rpy, "XYZ")
            mujoco.mju_quat2Mat(rotation, quat)
            yield from axis_arrows(position, rotation.reshape(3, 3).T, _LENGTH, _WIDTH)
