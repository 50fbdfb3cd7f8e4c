"""Where the base is by the turns of its wheels alone, which slip and are never quite to size."""

import cmath
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from robot_sim.robots.stretch.base import Pose, wrap_angle
from robot_sim.robots.stretch.description import Description


class Odometry:
    def __init__(
        self, robot: Description, true_pose: Callable[[], Pose], dt: float, error: float, seed: int
    ) -> None:
        """`error` is the standard deviation of the share by which a radius is misjudged."""
        wheels = np.array(list(robot.drive.wheels.values()))
        rng = np.random.default_rng([seed, zlib.crc32(robot.instance.encode())])
        radii = 1 + error * rng.standard_normal(len(wheels))
        ahead, left, turn = (np.linalg.pinv(wheels) * radii * dt).tolist()
        self._set_travel([list(each) for each in zip(ahead, left, turn, strict=True)])
        self._true_pose = true_pose
        self.restart()

    def restart(self) -> None:
        """Take the true pose, as it is when the wheels next turn."""
        self._place: complex | None = None
        self._heading = 0.0

    @property
    def pose(self) -> Pose:
        if (place := self._place) is None:
            return self._true_pose()
        return place.real, place.imag, wrap_angle(self._heading)

    def advance(self, speeds: Sequence[float]) -> None:
        """Count one period. As x + iy, a position takes a third of the time."""
        way, turn = 0j, 0.0
        for speed, (along, around) in zip(speeds, self._per_speed):  # noqa: B905 (slow)
            way += speed * along
            turn += speed * around
        if self._place is None:
            x, y, self._heading = self._true_pose()
            self._place = complex(x, y)
        self._place += way * cmath.rect(1.0, self._heading + turn / 2)
        self._heading += turn

    def get_state(self) -> dict[str, Any]:
        place = self._place
        pose = None if place is None else [place.real, place.imag, self._heading]
        return {"pose": pose, "travel": self._travel}

    def set_state(self, state: dict[str, Any]) -> None:
        self.restart()
        if pose := state.get("pose"):
            self._place, self._heading = complex(*pose[:2]), pose[2]
        self._set_travel(state.get("travel", self._travel))

    def _set_travel(self, travel: list[list[float]]) -> None:
        """For each wheel: ahead, to the left and the turn in one period, for each rad/s."""
        self._travel = travel
        self._per_speed = [(complex(ahead, left), turn) for ahead, left, turn in travel]
