"""Wheel odometry. It drifts, because the wheels slip and their radii are not known exactly."""

import math
import zlib
from typing import Annotated, Any

import numpy as np

from robot_sim.kernels.structs import DataPointer, Pointer, Struct, struct
from robot_sim.robots.stretch.base import MAX_WHEELS, Base, Pose
from robot_sim.robots.stretch.description import Description


@struct
class Odometry(Struct):
    has_begun: bool
    """Until the wheels next turn, the pose is the true one."""
    pose: Pose
    """Its heading is not wrapped."""
    wheel_count: int
    travel: Annotated[Pointer[float], 3 * MAX_WHEELS]
    """For each wheel: ahead, to the left and the turn in one period, for each rad/s."""

    def describe(self, robot: Description, dt: float, error: float, seed: int) -> None:
        """`error` is the standard deviation of the relative error in each wheel's radius."""
        wheels = np.array(list(robot.drive.wheels.values()))
        rng = np.random.default_rng([seed, zlib.crc32(robot.instance.encode())])
        radii = 1 + error * rng.standard_normal(len(wheels))
        self.wheel_count = len(wheels)
        self.set_state({"travel": (np.linalg.pinv(wheels) * radii * dt).T.tolist()})

    def get_state(self) -> dict[str, Any]:
        travel = [[self.travel[3 * i + axis] for axis in range(3)] for i in range(self.wheel_count)]
        return {"pose": list(self.pose) if self.has_begun else None, "travel": travel}

    def set_state(self, state: dict[str, Any]) -> None:
        self.has_begun, self.pose = bool(state.get("pose")), state.get("pose") or (0.0, 0.0, 0.0)
        for index, value in enumerate(each for row in state.get("travel", ()) for each in row):
            self.travel[index] = value

    def advance(self, d: DataPointer, base: Base, true_pose: Pose) -> None:
        """Integrate the wheels' speeds over one control period."""
        ahead = left = turn = 0.0
        for index in range(self.wheel_count):
            speed = d.actuator_velocity[base.wheels[index].output]
            ahead += speed * self.travel[3 * index]
            left += speed * self.travel[3 * index + 1]
            turn += speed * self.travel[3 * index + 2]
        x, y, heading = self.pose if self.has_begun else true_pose
        cos, sin = math.cos(heading + turn / 2), math.sin(heading + turn / 2)
        self.pose = x + (ahead * cos - left * sin), y + (ahead * sin + left * cos), heading + turn
        self.has_begun = True
