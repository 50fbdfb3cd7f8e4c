"""Turning requests into commands to one robot, and braking when they stop coming."""

import contextlib
import math
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self

from robot_sim.errors import RobotSimError, UnknownNameError, UnsupportedError
from robot_sim.robots.robot import Progress
from robot_sim.simulation.connection import Connection
from robot_sim.teleop.bindings import Bindings, bindings_for
from robot_sim.teleop.flying import fly_arm
from robot_sim.teleop.gripper import opening_direction
from robot_sim.teleop.readout import Gauge, RobotState
from robot_sim.teleop.request import BASE_AXES, CHOSEN, FLIGHT_AXES, Action, Light, Velocities

_SPEEDS = {"m": 0.1, "rad": 0.5, "": 0.25}  # per second, by unit
_FASTEST, _SLOWEST = 8.0, 1 / 8
_POSES = {Action.HOME: ("home", "Going home."), Action.STOW: ("stow", "Stowing.")}


class Driver:
    """Drives any robot by what its description says, and commands only what changes.

    So the rest of the robot stays free for other programs. The simulator brakes the robot if
    `move` is not called for `patience` seconds, which also holds if this program is suspended.
    """

    _mode = "joint by joint"

    def __init__(self, connection: Connection, name: str, patience: float) -> None:
        self.name, self._connection, self._patience = name, connection, patience
        self._sent: Velocities = {}
        self._heard_at = time.monotonic()
        self._posing: set[str] = set()
        self._under_way: set[str] = set()
        self._setbacks: dict[str, str] = {}
        self._told: set[str] = set()
        self._chosen, self._pace = 0, 1.0
        self._is_flying = self._is_stuck = False
        self._read_description()
        _hold(connection, name, self._joints)
        has_other_gripper = self.description["gripper"] and not self.description["tool"]
        self._opening = opening_direction(connection, name) if has_other_gripper else 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        with contextlib.suppress(RobotSimError):
            self.halt()

    @property
    def bindings(self) -> Bindings:
        return bindings_for(self.description, is_flying=self._is_flying)

    def move(self, asked: Velocities) -> None:
        """Move as these axes ask until the next call."""
        velocities = self._translate(asked)
        may_have_lapsed = time.monotonic() - self._heard_at > self._patience
        self._heard_at = time.monotonic()
        self._send(velocities, again=may_have_lapsed)
        if velocities:
            with contextlib.suppress(UnknownNameError):  # its body has just been removed
                parts = sorted({self._part(axis) for axis in velocities})
                self._connection.lease(parts, self._patience, self.name)

    def halt(self) -> None:
        """Brake all that this driver has set in motion."""
        self._send({})
        for joint in list(self._posing):
            self._set_velocity(joint, 0.0)

    def perform(self, action: Action | Light) -> str | None:
        """Start an action without waiting for it. Return what to tell the person."""
        match action:
            case Action.STOP:
                self.halt()
            case Action.HOME | Action.STOW:
                pose, message = _POSES[action]
                self._note_pose(self._joints)
                self._call("go_to_pose", pose)
                return message
            case Action.NEXT_JOINT | Action.PREVIOUS_JOINT if self._joints:
                step = 1 if action is Action.NEXT_JOINT else -1
                self._chosen = (self._chosen + step) % len(self._joints)
                return f"Moving {self._chosen_joint()}."
            case Action.TOGGLE_FLYING if self._is_flying:
                self._is_flying = False
                return f"Joint by joint. Moving {self._chosen_joint()}."
            case Action.TOGGLE_FLYING:
                try:
                    self._call("get_joint_velocities", (0, 0, 0))
                except UnsupportedError as error:
                    return str(error)
                self._is_flying = True
                return "Flying the gripper: forward is where the base faces."
            case Action.FASTER | Action.SLOWER:
                pace = self._pace * (2 if action is Action.FASTER else 0.5)
                self._pace = min(max(pace, _SLOWEST), _FASTEST)
                return f"Speed: {self._pace:g} times the usual."
        return None

    def state(self) -> RobotState:
        """Return how the robot is now. Each of its `news` comes once."""
        if self._connection.call("get_generation") != self._generation:
            self._read_description()
        now, progress = self._connection.pull("progress", self.name)
        parts = {part: each for (_, part), each in progress.items()}
        news = self._news(parts)
        chosen = self._chosen_joint()
        gauges = [
            Gauge(
                name,
                parts[name].position[0],
                joint["unit"],
                _ends(joint),
                is_moving=parts[name].is_moving,
                is_chosen=name == chosen,
            )
            for name, joint in self._joints.items()
            if name in parts
        ]
        title = self.description["title"]
        mode = "flying the gripper" if self._is_flying else self._mode
        alerts = ["the arm cannot go that way from here"] * self._is_stuck
        return RobotState(title=title, time=now, mode=mode, gauges=gauges, alerts=alerts, news=news)

    def _news(self, parts: Mapping[str, Progress]) -> list[str]:
        """Return why moves of ours have just ended short."""
        before = self._setbacks
        self._setbacks = {name: part.setback for name, part in parts.items() if part.setback}
        # A setback that was there before may be that of an earlier move, until the part rests.
        going = {
            name
            for name, part in parts.items()
            if part.is_moving and part.setback in (None, before.get(name))
        }
        ended = self._under_way - going
        self._under_way -= ended
        self._posing -= ended
        reasons = {f"{name} {why}" for name, why in self._setbacks.items() if name in ended}
        news = [f"The move ended short: {each}." for each in sorted(reasons - self._told)]
        # A key that stays down may command the same move over and over.
        self._told = self._told | reasons if self._sent else set()
        return news

    def _translate(self, asked: Velocities) -> Velocities:
        """Return the velocities of the robot's own axes."""
        asked = asked | {"gripper": asked.get("gripper", 0.0) * self._opening}
        joints = {CHOSEN: self._chosen_joint(), "gripper": self.description["gripper"]}
        flown, twist = {}, [asked.get(axis, 0.0) * self._pace for axis in FLIGHT_AXES]
        if any(twist):
            flown = fly_arm(self._connection, self.name, self.description["root"], twist)
        self._is_stuck = any(twist) and not flown
        return flown | {
            name: asked[axis] * self._pace * _usual_speed(self._joints[name])
            for axis, name in joints.items()
            if name is not None and asked.get(axis)
        }

    def _chosen_joint(self) -> str | None:
        return list(self._joints)[self._chosen] if self._joints and not self._is_flying else None

    def _read_description(self) -> None:
        """A scene's own robot gains and loses joints with the bodies that come and go."""
        whole = self._connection.description
        self._generation, self.description = whole["generation"], whole["robots"][self.name]
        self._joints: dict[str, Any] = self.description["joints"]
        self._chosen = max(min(self._chosen, len(self._joints) - 1), 0)

    def _call(self, method: str, *args: object) -> Any:
        return self._connection.call(method, *args, robot=self.name)

    def _note_pose(self, joints: Iterable[str]) -> None:
        self._posing.update(joints)
        self._under_way |= self._posing

    def _part(self, axis: str) -> str:
        return "base" if self.description["base"] and axis in BASE_AXES else axis

    def _send(self, velocities: Velocities, again: bool = False) -> None:
        before = self._sent
        axes = {*before, *velocities}
        changed = axes if again else {a for a in axes if before.get(a, 0) != velocities.get(a, 0)}
        # If Ctrl-C or a time-out cuts this short, `halt` must know all that may be moving.
        self._sent = before | velocities
        self._under_way.update(self._part(axis) for axis in changed if velocities.get(axis))
        for part in {self._part(axis) for axis in changed}:
            if part == "base" and self.description["base"]:
                self._drive_base(*(velocities.get(axis, 0.0) for axis in BASE_AXES))
            else:
                self._set_velocity(part, velocities.get(part, 0.0))
        self._sent = velocities

    def _set_velocity(self, joint: str, velocity: float) -> None:
        """Accelerate as hard as the robot may, so that letting go stops it soon."""
        if joint in self._joints:
            with contextlib.suppress(UnknownNameError):  # its body has just been removed
                self._call("set_velocity", joint, velocity, self._joints[joint]["max_accel"])
        self._posing.discard(joint)

    def _drive_base(self, forward: float, left: float, turn: float) -> None:
        base = self.description["base"]
        scale = base["speed"] / max(math.hypot(forward, left), base["speed"])
        twist = forward * scale, left * scale, turn
        self._call("set_base_velocity", *twist, base["accel"], base["turn_accel"])


def reset_and_hold(connection: Connection) -> None:
    """Return to the start, and hold each limp joint before it has had time to fall."""
    robots = connection.description["robots"].values()
    if not any(joint["is_limp"] for robot in robots for joint in robot["joints"].values()):
        connection.call("reset", None)
        return
    connection.call("pause")
    try:
        connection.call("reset", None)
        for name, robot in connection.description["robots"].items():
            _hold(connection, name, robot["joints"])
    finally:
        connection.call("resume")


def _hold(connection: Connection, robot: str, joints: dict[str, Any]) -> None:
    for name, joint in joints.items():
        if joint["is_limp"]:
            connection.call("set_velocity", name, 0.0, robot=robot)


def _ends(joint: dict[str, Any]) -> tuple[float, float]:
    low, high = joint["low"], joint["high"]
    return -math.inf if low is None else low, math.inf if high is None else high


def _usual_speed(joint: dict[str, Any]) -> float:
    low, high = _ends(joint)
    # A gripper's short travel should not be over in an instant.
    return min(_SPEEDS[joint["unit"]], (high - low) / 2)
