"""Driving Stretch: its base, its joints, and the gripper in flight."""

import math
from collections.abc import Collection, Mapping
from typing import Literal

from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.clients.subsystems import JointSubsystem
from robot_sim.robots.stretch.actuators import Actuators
from robot_sim.robots.stretch.description import POSES
from robot_sim.robots.stretch.family import robot_named
from robot_sim.robots.stretch.kinematics import Kinematics, configuration_of
from robot_sim.robots.stretch.status import StatusStretchJoints
from robot_sim.teleop.driver import Driver
from robot_sim.teleop.flying import fly
from robot_sim.teleop.readout import Condition, Gauge
from robot_sim.teleop.request import BASE_AXES, Action, Light, Velocities

_WRIST = ("wrist_yaw", "wrist_pitch", "wrist_roll")
_SENSITIVITIES: tuple[Literal["default", "high", "low"], ...] = ("default", "high", "low")
_SWAP_SPEED = 1.0  # rad/s


class StretchDriver(Driver):
    def __init__(self, sim: StretchMujocoSimulator, patience: float) -> None:
        super().__init__(sim, patience)
        self._sim, self._robot = sim, robot_named(sim.connection.description["kind"])
        self._motions = {joint.name: joint.motion for joint in self._robot.arm}
        self._motions["gripper"] = self._robot.tool.motion
        self._motions |= {joint.name: joint.motion for joint in self._robot.head}
        self._joints = {name: JointSubsystem(sim.lift.target, name) for name in self._motions}
        self._limits = sim.pull_joint_limits()
        self._posing: set[str] = set()
        self._kinematics: Kinematics | None = None
        self._sensitivity = 0
        status = sim.pull_status()
        self._is_left_handed = all(status[name].pos > math.pi / 2 for name in _WRIST)
        self.is_flying = False

    def halt(self) -> None:
        super().halt()
        while self._posing:
            self._joints[self._posing.pop()].set_velocity(0)

    def condition(self) -> Condition:
        status = self._sim.pull_status()
        gauges = [
            Gauge(
                name,
                status[name].pos,
                "m" if name in ("lift", "arm") else "rad",
                self._limits[Actuators[name]],
                is_moving=name in status.actuators_in_motion,
                is_blocked=status.in_guarded_event[name],
            )
            for name in self._joints
        ]
        return Condition(
            title=self._robot.title,
            time=status.time,
            mode="flying the gripper" if self.is_flying else "driving the base",
            gauges=gauges,
            base=status.base,
            alerts=_alerts(status),
        )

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
                self._pose(dict.fromkeys(self._joints, 0.0) | POSES[action.name.lower()])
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

    def _translate(self, asked: Velocities) -> Velocities:
        velocities = dict(asked)
        if self._is_left_handed and "wrist_pitch" in velocities:
            velocities["wrist_pitch"] *= -1  # the joint is upside down
        if self.is_flying and velocities:
            assert self._kinematics is not None
            now = configuration_of(self._sim.pull_status())
            velocities = fly(self._kinematics, now, velocities, self._is_left_handed)
        return velocities

    def _part(self, axis: str) -> str:
        return "base" if axis in BASE_AXES else axis

    def _command(self, changed: Collection[str], velocities: Velocities) -> None:
        """Accelerate as hard as the robot may, so that letting go stops it soon."""
        if any(axis in changed for axis in BASE_AXES):
            forward, left, turn = (velocities.get(axis, 0.0) for axis in BASE_AXES)
            linear, angular = self._robot.drive.linear, self._robot.drive.angular
            scale = linear.speed / max(math.hypot(forward, left), linear.speed)
            turn = min(max(turn, -angular.speed), angular.speed)
            self._sim.base.set_velocity(
                forward * scale, left * scale, turn, linear.max_accel, angular.max_accel
            )
        for name in set(changed).difference(BASE_AXES):
            self._posing.discard(name)
            velocity = velocities.get(name, 0.0)
            self._joints[name].set_velocity(velocity, self._motions[name].max_accel)


def _alerts(status: StatusStretchJoints) -> list[str]:
    guarded = [name for name, tripped in status.in_guarded_event.items() if tripped]
    # A gripper's guard trips whenever it holds something.
    parts = {"base" if "wheel" in name else name for name in guarded if "gripper" not in name}
    found = [f"{part.replace('_', ' ')} met an obstacle" for part in sorted(parts)]
    return [*found, "tilted too far"] if status.in_overtilt else found
