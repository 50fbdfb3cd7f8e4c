"""Stretch's status, and the flat row of numbers in which it crosses between processes."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError
from robot_sim.robots.joint_status import StatusJoints
from robot_sim.robots.robot import Floats, Progress, StatusFormat
from robot_sim.robots.stretch.actuators import ActuatorEnum
from robot_sim.robots.stretch.description import ARM, FINGERS, HEAD, Description

JOINTS = ("lift", "arm", *HEAD, *ARM[2:], "gripper", *FINGERS)
"""In the order of the status's fields, which is also that of a row."""
BASE_MOTIONS = ("base_translate", "base_translate_y", "base_rotate")
OUTCOMES = ("", "arrived", "blocked", "tilted", "replaced")

_JOINT_NUMBERS = 3 * len(JOINTS)
_SETBACKS = {"blocked": "met an obstacle", "tilted": "was held because the robot leans too far"}


class Summary(NamedTuple):
    """What follows the position, velocity and effort of each of `JOINTS` in a row."""

    x: float
    y: float
    theta: float
    x_vel: float
    y_vel: float
    theta_vel: float
    tilt: float
    guarded_events: int
    flags: int
    """The digits of the base's three `active_` flags, self-collision and overtilt."""
    moving: int
    guarded: int
    outcomes: int
    """These three have a digit for each of the names that `StretchFormat` has for them."""


@dataclass(slots=True)
class PositionVelocity:
    """A joint, in m, m/s and N, or in rad, rad/s and N m."""

    pos: float = 0.0
    vel: float = 0.0
    effort: float = 0.0


@dataclass(slots=True)
class BaseStatus:
    """The base's true pose in the world, and its velocity in its own frame (x ahead, y left)."""

    x: float = 0.0
    y: float = 0.0
    theta: float = 0.0
    x_vel: float = 0.0
    y_vel: float = 0.0
    theta_vel: float = 0.0
    active_translate_x: bool = False
    active_translate_y: bool = False
    active_rotate: bool = False


@dataclass
class StatusStretchJoints(Snapshot):
    """All joints at one instant. `status["lift"]` is `status.lift`; missing joints read 0."""

    sim_to_real_time_ratio_msg: str = ""
    base: BaseStatus = field(default_factory=BaseStatus)
    lift: PositionVelocity = field(default_factory=PositionVelocity)
    arm: PositionVelocity = field(default_factory=PositionVelocity)
    head_pan: PositionVelocity = field(default_factory=PositionVelocity)
    head_tilt: PositionVelocity = field(default_factory=PositionVelocity)
    wrist_yaw: PositionVelocity = field(default_factory=PositionVelocity)
    wrist_pitch: PositionVelocity = field(default_factory=PositionVelocity)
    wrist_roll: PositionVelocity = field(default_factory=PositionVelocity)
    gripper: PositionVelocity = field(default_factory=PositionVelocity)
    gripper_left_finger: PositionVelocity = field(default_factory=PositionVelocity)
    gripper_right_finger: PositionVelocity = field(default_factory=PositionVelocity)
    is_self_colliding: bool = False
    actuators_in_motion: list[str] = field(default_factory=list)
    gravity_tilt: float = 0.0
    """Radians from upright."""
    in_overtilt: bool = False
    guarded_events: int = 0
    in_guarded_event: dict[str, bool] = field(default_factory=dict)
    move_outcomes: dict[str, str] = field(default_factory=dict)
    """For each joint and "base" whose move has ended, how the last one did.

    That is "arrived"; "blocked" by an obstacle, as a gripper is by what it holds; "tilted", when
    the robot leaned too far; or "replaced" by another command.
    """

    @functools.cached_property
    def scene(self) -> StatusJoints:
        """The scene's own joints and actuators. `status["hinge"]` finds them too."""
        read: Callable[[], StatusJoints] = vars(self).get("_read_scene") or StatusJoints
        return read()

    def __getitem__(self, name: str | ActuatorEnum) -> Any:
        key = name.name if isinstance(name, ActuatorEnum) else name
        if key in self.__dataclass_fields__:
            return getattr(self, key)
        others = self.scene.actuators | self.scene.joints
        key = key.removeprefix("scene/") if isinstance(key, str) else key
        if key not in others:
            names = [*(each.name for each in fields(self)), *others]
            raise UnknownNameError.among("status field", key, names)
        return others[key]


class StretchFormat(StatusFormat):
    size = _JOINT_NUMBERS + len(Summary._fields)

    def __init__(self, robot: Description, timestep: float) -> None:
        self._joints = (*(joint.name for joint in robot.joints), "gripper")
        self._wheels, self._timestep = tuple(robot.drive.wheels), timestep

    def read(
        self, time: float, fps: float, row: Floats, scene: Callable[[], Any] | None = None
    ) -> StatusStretchJoints:
        """This is most of the cost of `pull_status`, hence the arguments by position."""
        numbers = iter(row.tolist())
        joints = list(
            map(PositionVelocity, itertools.islice(numbers, len(JOINTS)), numbers, numbers)
        )
        x, y, theta, x_vel, y_vel, theta_vel, tilt, events, *packed = numbers
        flags, moving, guarded, outcomes = _unpacked(self._joints, self._wheels, *packed)
        along, across, turning, is_self_colliding, in_overtilt = flags
        base = BaseStatus(x, y, theta, x_vel, y_vel, theta_vel, along, across, turning)
        values = (
            *(time, fps, _ratio_message(fps * self._timestep), base, *joints, is_self_colliding),
            *(moving.copy(), tilt, in_overtilt, int(events), guarded.copy(), outcomes.copy()),
        )
        status = StatusStretchJoints(*values)  # type: ignore[arg-type]
        vars(status)["_read_scene"] = scene
        return status

    def joints(self, status: StatusStretchJoints) -> Mapping[str, PositionVelocity]:
        return {name: status[name] for name in self._joints}

    def progress(self, status: StatusStretchJoints) -> dict[str, Progress]:
        moving, base = set(status.actuators_in_motion), status.base
        # A gripper is meant to be stopped by what it closes on.
        setbacks = {
            name: _SETBACKS.get(outcome)
            for name, outcome in status.move_outcomes.items()
            if "gripper" not in name
        }
        is_driving = not moving.isdisjoint(BASE_MOTIONS)
        return {
            **{n: Progress((status[n].pos,), n in moving, setbacks.get(n)) for n in self._joints},
            "base": Progress((base.x, base.y, base.theta), is_driving, setbacks.get("base")),
        }


def digits(values: Sequence[int], radix: int = 2) -> int:
    """Return one number that has these digits, the lowest first."""
    number = 0
    for value in reversed(values):
        number = number * radix + value
    return number


@functools.lru_cache(maxsize=64)
def _unpacked(
    joints: tuple[str, ...],
    wheels: tuple[str, ...],
    flags: float,
    moving: float,
    guarded: float,
    outcomes: float,
) -> tuple[list[bool], list[str], dict[str, bool], dict[str, str]]:
    def by_name(number: float, names: Sequence[Any], radix: int = 2) -> list[tuple[Any, int]]:
        return [(name, int(number) // radix**index % radix) for index, name in enumerate(names)]

    ended = by_name(outcomes, (*joints, "base"), len(OUTCOMES))
    return (
        [bool(flag) for _, flag in by_name(flags, range(5))],
        [name for name, is_moving in by_name(moving, joints + BASE_MOTIONS) if is_moving],
        {name: bool(has_tripped) for name, has_tripped in by_name(guarded, joints + wheels)},
        {name: OUTCOMES[outcome] for name, outcome in ended if outcome},
    )


@functools.lru_cache(maxsize=4)
def _ratio_message(ratio: float) -> str:
    return f"Sim is running {ratio:.3f}x as fast as real time"


def tilt_of(quat: Sequence[float]) -> float:
    """Return the angle, in radians, between a frame's z axis and the vertical."""
    w, x, y, z = quat
    return 2 * math.atan2(math.hypot(x, y), math.hypot(w, z))
