"""A robot with a gripper, as tasks see it: a hand that goes to poses, whatever carries it.

The hand is the middle of the finger pads. Its x axis points out of the gripper, and the fingers
close along its y axis. It is turned by a heading about the world's z, then pitched down, then
rolled about its length.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.errors import UnsupportedError
from robot_sim.robots.robot import Floats, Robot
from robot_sim.robots.space import quat_of

Stance = tuple[float, float, float]
"""x, y and heading of the base in the world."""
Angles = tuple[float, float, float]
"""The hand's heading, pitch and roll."""
Twist = tuple[float, float, float]
"""Ahead and to the left in m/s, and counter-clockwise in rad/s, in the base's frame."""

_VERTICAL = 0.05  # rad


class Pace(NamedTuple):
    """How a script moves one joint's command, in the action's units."""

    speed: float
    accel: float
    tolerance: float


class Manipulator(ABC):
    """Computes a hand's poses and actions from the present state. It moves nothing itself.

    An action is the base's twist, if it has one, and then a posture: a position for each joint.
    """

    fingers: tuple[Sequence[int], Sequence[int]]
    """The geoms of each of the two sides that grip."""
    hand_body: int
    """The body that carries the fingers."""
    grip: int
    """The gripper's place in a posture."""
    widest: float
    """The largest gap between the pads, in metres."""
    paces: Sequence[Pace]
    cameras: tuple[str, str]
    """The short names of a camera that sees the workspace, and of a camera on the hand."""
    grasp_pitch: float
    """The pitch at which it best takes things from a table."""
    holds_corners = False
    """Whether its pads hold a box at any angle, so that they need not turn to its faces."""
    twist_size = 0
    """3 for a robot that drives."""
    goes_sideways = False
    highest_step = 0.0
    """The height in metres of the highest step that its wheels climb."""
    arm_bearing = 0.0
    """The direction in which the arm reaches, from the base's x axis."""
    reach: float
    """How far from its base, seen from above, the hand best works, in metres."""
    payload = math.inf
    """The kilograms that its fingers hold with ease."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self._root_position, self._root_axes = (
            robot.data.xpos[robot.root],
            robot.data.xmat[robot.root],
        )

    def stance(self) -> Stance:
        x, y, _ = self._root_position.tolist()
        return x, y, math.atan2(self._root_axes[3], self._root_axes[0])

    @abstractmethod
    def end_effector(self) -> Floats:
        """Return the (3,) position of the robot's end effector, as a view of the data."""

    @abstractmethod
    def position(self) -> Floats:
        """Return the hand's (3,) position in the world."""

    @abstractmethod
    def rotation(self) -> Floats:
        """Return the (3, 3) matrix whose columns are the hand's axes."""

    @abstractmethod
    def gap(self) -> float:
        """Return the metres between the pads."""

    def held_width(self) -> float:
        """Return the metres between the pads, also where fingers bend around what they squeeze."""
        return self.gap()

    @abstractmethod
    def posture(self) -> Floats:
        """Return the posture that would hold the joints where they are."""

    @abstractmethod
    def grip_for(self, gap: float) -> float:
        """Return the gripper's action for a gap in metres. For 0 it is the hardest squeeze."""

    @abstractmethod
    def pads(self, gap: float) -> tuple[Floats, Floats]:
        """Return the hand's point and (3, 3) axes at a gap, in the frame of `hand_body`."""

    @abstractmethod
    def pose_fingers(self, data: mujoco.MjData, gap: float) -> None:
        """Write the fingers' positions for a gap into the `qpos` of a copy of the state."""

    @abstractmethod
    def angles_at(self, stance: Stance, posture: Floats) -> Angles: ...

    @abstractmethod
    def solve(
        self,
        point: Floats,
        angles: Angles,
        stance: Stance,
        posture: Floats,
        arm: float | None = None,
    ) -> tuple[Stance, Floats]:
        """Return the stance and posture, nearest to the given ones, that best reach a hand pose.

        The base keeps the heading of `stance`. `arm` is the extension of an arm that slides out.
        """

    @abstractmethod
    def toward(self, point: Floats, angles: Angles, gap: float, facing: float, dt: float) -> Floats:
        """Return the next action on the way to a pose and a gap, for a frame of `dt` seconds."""

    @abstractmethod
    def noise(self, dt: float) -> Floats:
        """Return, for each number of the action, a scale of noise from which an expert recovers."""

    def steer(self, stance: Stance, dt: float) -> Twist:
        """Return the twist that brings the base to rest at a stance."""
        raise self.cannot_drive()

    def cruise(self, bearing: float, distance: float, dt: float) -> Twist:
        """Return the twist that follows a path in this direction, with `distance` metres left."""
        raise self.cannot_drive()

    def start_joints(
        self, height: float, extension: float, pitch: float, *, to_drive: bool = False
    ) -> dict[str, float]:
        """Return, for a robot that drives, the joints that raise, extend and pitch its hand.

        A head that can turn looks at the hand. With `to_drive`, it looks at the floor ahead.
        """
        raise self.cannot_drive()

    def ways_to_fold(self, posture: Floats) -> list[list[Floats]]:
        """Return ways to retract the arm for driving, the simplest first.

        Each is a list of postures that differ from the one before in a single joint. None of them
        tilts the hand, so it can carry something.
        """
        raise self.cannot_drive()

    def pose_arm(self, data: mujoco.MjData, posture: Floats) -> None:
        """Write a posture's arm and wrist into the `qpos` of a copy of the data."""
        raise self.cannot_drive()

    def scanner(self) -> Callable[[], tuple[Floats, float]]:
        """Return a function that gives the lidars' (n, 3) hits in the world, and their noise."""
        raise self.cannot_drive()

    def cannot_drive(self) -> UnsupportedError:
        return UnsupportedError(f"{self.robot.title} has no base that drives.")

    def treads(self) -> Sequence[int]:
        """Return the geoms on which it rolls."""
        return ()


def rotation_of(angles: Angles) -> Floats:
    (ch, cp, cr), (sh, sp, sr) = map(math.cos, angles), map(math.sin, angles)
    return np.array(
        [
            [ch * cp, ch * sp * sr - sh * cr, ch * sp * cr + sh * sr],
            [sh * cp, sh * sp * sr + ch * cr, sh * sp * cr - ch * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def angles_of(rotation: Floats) -> Angles:
    """Return the angles of a hand. A steep one may be pitched past the vertical, to roll less."""
    (xx, yx, _), (xy, yy, _), (xz, yz, zz) = rotation.tolist()
    if (level := math.hypot(xx, xy)) < _VERTICAL:  # heading and roll are the same turn
        heading = math.atan2(-yx, yy)
        return heading, math.atan2(-xz, xx * math.cos(heading) + xy * math.sin(heading)), 0.0
    sign = -1 if level < 0.7 and zz < 0 else 1
    return (
        math.atan2(sign * xy, sign * xx),
        math.atan2(-xz, sign * level),
        math.atan2(sign * yz, sign * zz),
    )


def turn_between(start: Floats, end: Floats) -> Floats:
    """Return the rotation vector, in the world, that takes one (3, 3) orientation to another."""
    mujoco.mju_quat2Vel(turn := np.empty(3), quat_of(end @ start.T), 1)
    return turn


def limited(vector: Floats, length: float) -> Floats:
    return vector / max(math.hypot(*vector.tolist()) / length, 1)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value
