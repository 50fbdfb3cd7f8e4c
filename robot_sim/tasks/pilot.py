"""Smooth motions for scripted experts, as streams of actions."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.errors import UnknownNameError
from robot_sim.robots.profile import advance
from robot_sim.robots.stretch.base import wrap_angle
from robot_sim.robots.stretch.features import FEATURES
from robot_sim.robots.stretch.grippers import PG4, SG4
from robot_sim.robots.stretch.kinematics import Configuration, Kinematics
from robot_sim.robots.stretch.robot import Stretch
from robot_sim.simulation.engine import Engine

Actions = Iterator[NDArray[np.float32]]
Floats = NDArray[np.float64]

_JOINTS = FEATURES[3:]
_LIFT, _ARM, _YAW, _PITCH, _ROLL, _GRIP = range(6)
# Speed and acceleration of each joint's command. The slow joints' commands outrun them, since
# a servo brakes for its goal and would crawl behind one that is kept close.
_PACE = ((0.6, 2.0), (0.7, 2.5), (1.2, 3.0), (1.2, 3.0), (1.2, 3.0), (300.0, 1500.0))
_ARRIVED = np.array([0.005, 0.005, 0.03, 0.03, 0.03, 4.0])
_ARM_RANGE = (0.05, 0.45)  # m; the base drives where more or less would be needed
_TURN_SPEED, _TURN_ACCEL = 0.9, 1.2
_STEERING_GAIN = 4.0  # 1/s
_PATIENCE = 4.0  # s without progress, after which a blocked motion ends
# How far the middle of the pads lies behind the grasp link.
_PAD_SETBACK = {SG4.name: 0.002, PG4.name: 0.012}


class Pilot:
    """Each motion is a generator of (9,) actions, one a frame, that ends on arrival.

    Motions watch the robot and blend into one another. They do not avoid obstacles, and one that
    is blocked gives up. Positions are in metres in the world, and angles in radians.
    """

    def __init__(self, simulation: Engine, kinematics: Kinematics, fps: float) -> None:
        self._robot: Stretch = simulation.robot
        self._kinematics, self._dt = kinematics, 1 / fps
        self._low, self._high = (each[3:].astype(float) for each in self._robot.action_space[2:])
        self._look()
        self._command = np.clip(self._joints, self._low, self._high)
        self._goal = self._command.copy()
        self._rates = np.zeros(len(_JOINTS))
        self._twist = np.zeros(3)
        self._stance = self._base.copy()

    def reach(
        self,
        point: ArrayLike,
        *,
        heading: float | None = None,
        pitch: float | None = None,
        roll: float | None = None,
        grip_mm: float | None = None,
        facing: float | None = None,
        arm: float | None = None,
        within: float = 0.005,
    ) -> Actions:
        """Bring the middle of the finger pads to a (3,) point. What is None stays as it was.

        Args:
            heading: Where the gripper points, seen from above.
            pitch: How far it points down.
            roll: How far it is turned about its length.
            grip_mm: The gap between the fingertips.
            facing: The heading of the base.
            arm: The arm's extension on arrival. By default the base moves as little as it can.
            within: How near is near enough. A wide margin rounds the corner to the next motion.
        """
        target, within = checks.vector(point, "point", 3), checks.positive(within, "within")
        facing = self._stance[2] if facing is None else checks.finite(facing, "facing")
        yaw = None if heading is None else wrap_angle(checks.finite(heading, "heading") - facing)
        self._aim(wrist_yaw=yaw, wrist_pitch=pitch, wrist_roll=roll, grip_mm=grip_mm)
        start = Configuration._make((*self._stance[:2], facing, *self._goal[:_GRIP]))
        posture = self._solve(target, start)
        self._aim(lift=posture.lift, arm=np.clip(posture.arm, *_ARM_RANGE))
        self._aim(arm=arm)
        posture = self._solve(target, posture._replace(arm=self._goal[_ARM]), ("base_x", "base_y"))
        self._stance = np.array(posture[:3])

        def remaining() -> Iterator[float]:
            while True:
                pads = self._pads(*self._base, *self._joints[:_GRIP])
                turns = np.abs(self._goal - self._joints)[_YAW:_GRIP].max()
                turns = max(turns, abs(wrap_angle(facing - self._base[2])))
                opening = (self._goal[_GRIP] - self._joints[_GRIP]) / 1000
                yield max(math.dist(pads, target), turns / 6, opening / 2) / within

        return self._until(remaining())

    def move(self, **joints: float) -> Actions:
        """Move joints, named as in the action: lift, arm, wrist_yaw, ..., grip_mm."""
        self._aim(**joints)
        moved = [_JOINTS.index(name) for name in joints]

        def remaining() -> Iterator[float]:
            while True:
                yield (np.abs(self._goal - self._joints) / _ARRIVED)[moved].max(initial=0)

        return self._until(remaining())

    def grasp(self) -> Actions:
        """Close the fingers until they stop, and keep squeezing."""
        self._aim(grip_mm=0)
        first = before = self._joints[_GRIP]
        for frame in range(round(_PATIENCE / self._dt)):
            yield self._next_action()
            self._look()
            gap = self._joints[_GRIP]
            under_way = first - gap > 3 or frame * self._dt > 0.8
            if under_way and before - gap < 8 * self._dt:
                return
            before = gap

    def drive(
        self, x: float, y: float, facing: float | None = None, *, within: float = 0.01
    ) -> Actions:
        """Drive in a straight line, turning to `facing` on the way."""
        facing = self._stance[2] if facing is None else facing
        self._stance = stance = checks.vector((x, y, facing), "(x, y, facing)", 3)
        within = checks.positive(within, "within")

        def remaining() -> Iterator[float]:
            while True:
                turn = abs(wrap_angle(stance[2] - self._base[2]))
                yield max(math.dist(stance[:2], self._base[:2]), turn / 6) / within

        return self._until(remaining())

    def wait(self, seconds: float) -> Actions:
        """Let the last motion run on."""
        for _ in range(math.ceil(checks.non_negative(seconds, "seconds") / self._dt)):
            self._look()
            yield self._next_action()

    def _aim(self, **joints: float | None) -> None:
        for name, goal in joints.items():
            if name not in _JOINTS:
                raise UnknownNameError.among("joint", name, _JOINTS)
            if goal is not None:
                self._goal[_JOINTS.index(name)] = checks.finite(goal, name)
        np.clip(self._goal, self._low, self._high, out=self._goal)

    def _until(self, remaining: Iterator[float]) -> Actions:
        """Act until what remains of the way, in tolerances, is below one or no longer shrinks."""
        least, stalled_for = math.inf, 0.0
        self._look()
        while (left := next(remaining)) > 1 and stalled_for < _PATIENCE:
            stalled_for += self._dt
            if left < least - 0.1:
                least, stalled_for = left, 0.0
            yield self._next_action()
            self._look()

    def _look(self) -> None:
        qpos = self._robot.data.joint(self._robot.name).qpos
        self._base = np.array([qpos[0], qpos[1], 2 * math.atan2(qpos[6], qpos[3])])
        self._joints = self._robot.measured()[3:].astype(float)

    def _solve(
        self, pads: Floats, start: Configuration, free: tuple[str, ...] = ("lift", "arm")
    ) -> Configuration:
        """Return what brings the pads closest to a point, with the wrist as it is at `start`."""
        setback = self._kinematics.pose(start)[:3, 3] - self._pads(*start)
        return self._kinematics.solve(pads + setback, start, free, restart=False).configuration

    def _pads(self, *configuration: float) -> Floats:
        pose = self._kinematics.pose(Configuration(*configuration))
        return np.asarray(pose[:3, 3] - _PAD_SETBACK[self._robot.tool.name] * pose[:3, 0])

    def _next_action(self) -> NDArray[np.float32]:
        for joint, (speed, accel) in enumerate(_PACE):
            self._command[joint], self._rates[joint] = advance(
                self._command[joint], self._rates[joint], self._goal[joint], speed, accel, self._dt
            )
        self._steer()
        joints = np.clip(self._command, self._low, self._high)
        return np.concatenate([self._twist, joints]).astype(np.float32)

    def _steer(self) -> None:
        """Change the base's velocity towards the stance, no faster than the base can follow."""
        dx, dy, turn = self._stance - self._base
        cos, sin, turn = math.cos(self._base[2]), math.sin(self._base[2]), wrap_angle(turn)
        way = np.array([cos * dx + sin * dy, cos * dy - sin * dx])
        distance, linear = math.hypot(dx, dy), self._robot.description.drive.linear
        wanted = way * self._approach(distance, linear.speed, linear.accel) / max(distance, 1e-9)
        change = wanted - self._twist[:2]
        self._twist[:2] += change / max(math.hypot(*change) / (linear.accel * self._dt), 1)
        omega = math.copysign(self._approach(abs(turn), _TURN_SPEED, _TURN_ACCEL), turn)
        most = _TURN_ACCEL * self._dt
        self._twist[2] += min(max(omega - self._twist[2], -most), most)

    def _approach(self, distance: float, speed: float, accel: float) -> float:
        """Return a speed that brakes below `accel` from afar, and fades out close by."""
        braking = 0.85 * accel
        knee = braking / min(_STEERING_GAIN, 0.5 / self._dt)
        return min(speed, math.sqrt(2 * braking * distance + knee * knee) - knee)
