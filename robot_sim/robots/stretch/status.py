"""Stretch's status, and the flat row of numbers in which it crosses between processes."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from numpy.typing import NDArray

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError
from robot_sim.robots.stretch.actuators import Actuators
from robot_sim.robots.stretch.description import ARM, FINGERS, HEAD, Robot

JOINTS = (*HEAD, *ARM, *FINGERS, "gripper")
"""The order of the joints in a row."""
BASE_MOTIONS = ("base_translate", "base_translate_y", "base_rotate")
_FLAGS = ("translate_x", "translate_y", "rotate", "self_colliding", "overtilt")

# A row is: position, velocity and effort of each joint; the base's pose and twist; tilt; guarded
# events; bit sets over the `RowNames` and over the flags; the timestep.
ROW_LENGTH = 3 * len(JOINTS) + 12

RowNames = tuple[tuple[str, ...], tuple[str, ...]]
"""What a robot has that can move, and that has a guard."""


def row_names(robot: Robot) -> RowNames:
    joints = (*(joint.name for joint in robot.joints), "gripper")
    return (*joints, *BASE_MOTIONS), (*joints, *robot.drive.wheels)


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

    def __getitem__(self, name: str | Actuators) -> Any:
        key = name.name if isinstance(name, Actuators) else name
        if key not in self.__dataclass_fields__:
            raise UnknownNameError.among("status field", key, (f.name for f in fields(self)))
        return getattr(self, key)


def bits(flags: Sequence[bool]) -> int:
    number = 0
    for flag in reversed(flags):
        number += number + flag
    return number


def status_from_row(
    names: RowNames, time: float, fps: float, arrays: Sequence[NDArray[Any]]
) -> StatusStretchJoints:
    """Build the status from its row. This is most of the cost of `pull_status`, hence its form."""
    row = arrays[0].tolist()
    x, y, theta, x_vel, y_vel, theta_vel, tilt, events, moving, guarded, flags, timestep = row[-12:]
    movers, guards, flags = _sets(names, moving, guarded, flags)
    along, across, turning, colliding, overtilt = flags
    joint = PositionVelocity
    return StatusStretchJoints(
        time,
        fps,
        _ratio_message(fps * timestep),
        BaseStatus(x, y, theta, x_vel, y_vel, theta_vel, along, across, turning),
        joint(row[6], row[7], row[8]),
        joint(row[9], row[10], row[11]),
        joint(row[0], row[1], row[2]),
        joint(row[3], row[4], row[5]),
        joint(row[12], row[13], row[14]),
        joint(row[15], row[16], row[17]),
        joint(row[18], row[19], row[20]),
        joint(row[27], row[28], row[29]),
        joint(row[21], row[22], row[23]),
        joint(row[24], row[25], row[26]),
        colliding,
        movers.copy(),
        tilt,
        overtilt,
        int(events),
        guards.copy(),
    )


@functools.lru_cache(maxsize=64)
def _sets(
    parts: RowNames, moving: float, guarded: float, flags: float
) -> tuple[list[str], dict[str, bool], tuple[bool, ...]]:
    def unpack(number: float, names: Sequence[str]) -> dict[str, bool]:
        return {name: bool(int(number) >> index & 1) for index, name in enumerate(names)}

    movers = [name for name, is_moving in unpack(moving, parts[0]).items() if is_moving]
    return movers, unpack(guarded, parts[1]), tuple(unpack(flags, _FLAGS).values())


@functools.lru_cache(maxsize=4)
def _ratio_message(ratio: float) -> str:
    return f"Sim is running {ratio:.3f}x as fast as real time"


def tilt_of(quat: Sequence[float]) -> float:
    """Return the angle, in radians, between a frame's z axis and the vertical."""
    w, x, y, z = quat
    return 2 * math.atan2(math.hypot(x, y), math.hypot(w, z))
