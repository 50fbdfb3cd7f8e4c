"""Where the base is by the turns of its wheels alone, which slip and are never quite to size."""

import math
import zlib
from collections.abc import Sequence
from operator import mul
from typing import Any

import numpy as np

from robot_sim.robots.stretch.base import Pose, wrap_angle
from robot_sim.robots.stretch.description import Description

_STANDING = 1e-3  # rad/s


class Odometry:
    def __init__(self, robot: Description, dt: float, error: float, seed: int) -> None:
        """`error` is the standard deviation of the share by which a radius is misjudged."""
        wheels = np.array(list(robot.drive.wheels.values()))
        rng = np.random.default_rng([seed, zlib.crc32(robot.instance.encode())])
        radii = 1 + error * rng.standard_normal(len(wheels))
        self._travel: list[list[float]] = (np.linalg.pinv(wheels) * radii * dt).tolist()
        """Ahead, to the left and the turn in one period, for each rad/s of each wheel."""
        self.pose: Pose | None = None
        """None until the wheels first turn after the base was placed, when it is the true one."""

    @staticmethod
    def is_rolling(speeds: Sequence[float]) -> bool:
        return math.hypot(*speeds) > _STANDING

    def advance(self, start: Pose, speeds: Sequence[float]) -> None:
        x, y, heading = start
        ahead, left, turn = [sum(map(mul, row, speeds)) for row in self._travel]
        cos, sin = math.cos(heading + turn / 2), math.sin(heading + turn / 2)
        x, y = x + cos * ahead - sin * left, y + sin * ahead + cos * left
        self.pose = x, y, wrap_angle(heading + turn)

    def get_state(self) -> dict[str, Any]:
        return {"pose": self.pose and list(self.pose), "travel": self._travel}

    def set_state(self, state: dict[str, Any]) -> None:
        self.pose = tuple(state["pose"]) if state.get("pose") else None
        self._travel = state.get("travel", self._travel)
