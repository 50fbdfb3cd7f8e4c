"""Stretch's status, and the flat row of numbers in which it crosses between processes."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError
from robot_sim.kernels.structs import compiled
from robot_sim.robots.joint_status import StatusJoints
from robot_sim.robots.robot import Floats, Progress, StatusFormat
from robot_sim.robots.stretch.actuators import ActuatorEnum
from robot_sim.robots.stretch.description import ARM, FINGERS, HEAD, Description

JOINTS = ("lift", "arm", *HEAD, *ARM[2:], "gripper", *FINGERS)
"""In the order of the status's fields, which is also that of a row."""
BASE_MOTIONS = ("base_translate", "base_translate_y", "base_rotate")
OUTCOMES = ("", "arrived", "blocked", "tilted", "replaced")
NO_OUTCOME, ARRIVED, BLOCKED, TILTED, REPLACED = range(len(OUTCOMES))
SUMMARY = 3 * len(JOINTS)
"""Where a row's `Summary` begins."""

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

    __slots__ = ("source",)  # a pulled one's format, row and scene, for the fields not yet read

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
        read: Callable[[], StatusJoints] | None = getattr(self, "source", (None,))[-1]
        return read() if read else StatusJoints()

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """Whoever asks for all the fields gets them, in their order."""
        stored: dict[str, Any] = vars(Snapshot)["__dict__"].__get__(self)
        if hasattr(self, "source"):
            ordered = {name: getattr(self, name) for name in self.__dataclass_fields__} | stored
            stored.update({name: stored.pop(name) for name in ordered})
        return stored

    def __getstate__(self) -> dict[str, Any]:
        scene = self.scene
        return vars(self) | {"scene": scene}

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


class _Unread:
    """Makes a pulled status's field at its first use. From then on the status holds the value."""

    def __init__(self, name: str) -> None:
        self._name, self._at = name, 3 * JOINTS.index(name) if name in JOINTS else None

    def __get__(self, status: Any, _kind: type) -> Any:
        if status is None:
            return self
        form, row, _ = status.source
        if (at := self._at) is None:
            value = form.field(self._name, row, status.fps)
        else:
            value = PositionVelocity(*row[at : at + 3].tolist())
        setattr(status, self._name, value)
        return value


for _field in fields(StatusStretchJoints)[len(fields(Snapshot)) :]:
    setattr(StatusStretchJoints, _field.name, _Unread(_field.name))


class StretchFormat(StatusFormat):
    size = SUMMARY + len(Summary._fields)

    def __init__(self, robot: Description, timestep: float) -> None:
        self._joints = (*(joint.name for joint in robot.joints), "gripper")
        self._wheels, self._timestep = tuple(robot.drive.wheels), timestep

    def read(
        self, time: float, fps: float, row: Floats, scene: Callable[[], Any] | None = None
    ) -> StatusStretchJoints:
        """Most readers want a field or two, so each is made when it is first read."""
        status: Any = object.__new__(StatusStretchJoints)
        status.time, status.fps, status.source = time, fps, (self, row, scene)
        return status  # type: ignore[no-any-return]

    def field(self, name: str, row: Floats, fps: float) -> Any:
        """Return one of a status's fields, other than a joint."""
        if name == "sim_to_real_time_ratio_msg":
            return f"Sim is running {fps * self._timestep:.3f}x as fast as real time"
        now = Summary(*row[SUMMARY:].tolist())
        wheels, joints = self._wheels, self._joints
        match name:
            case "base":
                return BaseStatus(*now[:6], *map(bool, _digits(now.flags, 3)))
            case "is_self_colliding" | "in_overtilt":
                return bool(_digits(now.flags, 5)[3 + (name == "in_overtilt")])
            case "actuators_in_motion":
                names = joints + BASE_MOTIONS
                return list(itertools.compress(names, _digits(now.moving, len(names))))
            case "in_guarded_event":
                tripped = _digits(now.guarded, len(joints + wheels))
                return dict(zip(joints + wheels, map(bool, tripped), strict=True))
            case "move_outcomes":
                ended = _digits(now.outcomes, len(joints) + 1, len(OUTCOMES))
                return {n: OUTCOMES[i] for n, i in zip((*joints, "base"), ended, strict=True) if i}
        return now.tilt if name == "gravity_tilt" else int(now.guarded_events)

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


@functools.lru_cache(maxsize=64)
def _digits(number: float, count: int, radix: int = 2) -> tuple[int, ...]:
    """Return them, the lowest first."""
    return tuple(int(number) // radix**index % radix for index in range(count))


@compiled
def tilt_of(quat: Sequence[float]) -> float:
    """Return the angle, in radians, between a frame's z axis and the vertical."""
    w, x, y, z = quat
    return 2 * math.atan2(math.hypot(x, y), math.hypot(w, z))
