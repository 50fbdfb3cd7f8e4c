"""Turning requests into commands to the simulator, and braking when they stop coming."""

import contextlib
import math
import time
from collections.abc import Mapping
from typing import Literal, Self

from robot_sim.errors import RobotSimError
from robot_sim.robots import description as robot
from robot_sim.robots.kinematics import Kinematics, configuration_of
from robot_sim.stretch.simulator import StretchMujocoSimulator
from robot_sim.stretch.subsystems import JointSubsystem
from robot_sim.teleop.flying import fly
from robot_sim.teleop.request import BASE_AXES, Action, Light, Velocities

_WRIST = ("wrist_yaw", "wrist_pitch", "wrist_roll")
_MOTIONS = {joint.name: joint.motion for joint in robot.ARM_JOINTS} | {
    "gripper": robot.GRIPPER_MOTION
}
_SENSITIVITIES: tuple[Literal["default", "high", "low"], ...] = ("default", "high", "low")
_SWAP_SPEED = 1.0  # rad/s


class Driver:
    """Commands only what changes, so the rest of the robot stays free for other programs.

    The simulator brakes the robot if `move` is not called for `patience` seconds, so that also
    holds if this whole program is suspended.
    """

    def __init__(self, sim: StretchMujocoSimulator, patience: float) -> None:
        self._sim, self._patience = sim, patience
        self._joints = {name: JointSubsystem(sim, name) for name in _MOTIONS}
        self._sent: Velocities = {}
        self._posing: set[str] = set()
        self._heard_at = time.monotonic()
        self._kinematics: Kinematics | None = None
        self._sensitivity = 0
        status = sim.pull_status()
        self._is_left_handed = all(status[name].pos > math.pi / 2 for name in _WRIST)
        self.is_flying = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        with contextlib.suppress(RobotSimError):
            self.halt()

    def move(self, asked: Velocities) -> None:
        """Move at these velocities until the next call."""
        velocities = dict(asked)
        if self._is_left_handed and "wrist_pitch" in velocities:
            velocities["wrist_pitch"] *= -1  # the joint is upside down
        if self.is_flying and velocities:
            assert self._kinematics is not None
            now = configuration_of(self._sim.pull_status())
            velocities = fly(self._kinematics, now, velocities, self._is_left_handed)
        may_have_lapsed = time.monotonic() - self._heard_at > self._patience
        self._heard_at = time.monotonic()
        self._send(velocities, again=may_have_lapsed)
        if velocities:
            parts = {"base" if axis in BASE_AXES else axis for axis in velocities}
            self._sim._call("lease", sorted(parts), self._patience)

    def halt(self) -> None:
        """Brake all that this driver has set in motion."""
        self._send({})
        while self._posing:
            self._joints[self._posing.pop()].set_velocity(0)

    def perform(self, action: Action | Light) -> str | None:
        """Start an action without waiting for it. Return what to tell the person."""
        match action:
            case Light(color, animation):
                self._sim.set_led_ring(color, animation)
                return "LED ring set."
            case Action.STOP:
                self.halt()
            case Action.HOME | Action.STOW:
                self._is_left_handed = False
                self._pose({"gripper": 0.0} | robot.POSES[action.name.lower()])
                return "Going home." if action is Action.HOME else "Stowing."
            case Action.SWAP_HANDS:
                # Half a turn of all three joints points ahead again, from the arm's other side.
                self._is_left_handed = not self._is_left_handed
                self._pose(dict.fromkeys(_WRIST, math.pi * self._is_left_handed), _SWAP_SPEED)
                return f"The wrist is {'left' if self._is_left_handed else 'right'}-handed."
            case Action.TOGGLE_FLYING:
                self._kinematics = self._kinematics or Kinematics(self._sim.model)
                self.is_flying = not self.is_flying
                if self.is_flying:
                    return "Flying the gripper: forward is where it points."
                return "Driving the base."
            case Action.NEXT_SENSITIVITY:
                self._sensitivity = (self._sensitivity + 1) % len(_SENSITIVITIES)
                level = _SENSITIVITIES[self._sensitivity]
                self._sim.set_contact_sensitivity(level)
                return f"Contact sensitivity: {level}."
        return None

    def _pose(self, goals: Mapping[str, float], speed: float | None = None) -> None:
        for name, goal in goals.items():
            self._posing.add(name)
            self._joints[name].set_velocity(0)  # clears a tripped guard
            self._joints[name].move_to(goal, speed)

    def _send(self, velocities: Velocities, again: bool = False) -> None:
        """Accelerate as hard as the robot may, so that letting go stops it soon."""
        before = self._sent
        axes = {*before, *velocities}
        changed = axes if again else {a for a in axes if before.get(a, 0) != velocities.get(a, 0)}
        # If Ctrl-C cuts this short, `halt` must know all that may be moving.
        self._sent = before | velocities
        if not changed.isdisjoint(BASE_AXES):
            forward, left, turn = (velocities.get(axis, 0.0) for axis in BASE_AXES)
            linear, angular = robot.LINEAR_MOTION, robot.ANGULAR_MOTION
            scale = linear.speed / max(math.hypot(forward, left), linear.speed)
            turn = min(max(turn, -angular.speed), angular.speed)
            self._sim.base.set_velocity(
                forward * scale, left * scale, turn, linear.max_accel, angular.max_accel
            )
        for name in changed.difference(BASE_AXES):
            self._posing.discard(name)
            self._joints[name].set_velocity(velocities.get(name, 0.0), _MOTIONS[name].max_accel)
        self._sent = velocities
