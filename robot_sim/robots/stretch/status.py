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
    """Bits for the base's three `active_` flags, self-collision and overtilt."""
    moving: int
    guarded: int
    outcomes: int
    """These three have one digit for each part, in the order that `StretchFormat.field` uses."""


@dataclass(slots=True)
class PositionVelocity:
    """The state of one of Stretch's joints.

    Attributes:
        pos: The position, in metres or radians.
        vel: The velocity, in m/s or rad/s.
        effort: The actuator's force in N, or its torque in N m. The lift's includes the weight
            of the arm.
    """

    pos: float = 0.0
    vel: float = 0.0
    effort: float = 0.0


@dataclass(slots=True)
class BaseStatus:
    """The base's true pose in the world, and its velocity in its own frame.

    Attributes:
        x: The position along the world's x axis, in metres.
        y: The position along the world's y axis, in metres.
        theta: The heading, in radians counter-clockwise from +x, between -π and π.
        x_vel: The forward velocity, in m/s.
        y_vel: The velocity to the left, in m/s.
        theta_vel: The rate of turn, in rad/s counter-clockwise.
        active_translate_x: Whether a relative move forwards or backwards is under way.
        active_translate_y: Whether a relative move to the side is under way.
        active_rotate: Whether a relative turn is under way.
    """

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
    """Stretch's base, joints and guards at one instant, as `pull_status` returns them.

    `status["lift"]` is the same as `status.lift`, and also finds the scene's joints. A joint that
    the robot lacks, such as `head_pan` on Stretch 4, reads 0.
    """

    __slots__ = ("source",)  # the format, row and scene from which unread fields are computed

    sim_to_real_time_ratio_msg: str = ""
    """A sentence that says how fast the simulation runs, compared with real time."""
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
    """Whether two parts of the robot touch, other than the two fingers."""
    actuators_in_motion: list[str] = field(default_factory=list)
    """The names of the joints, and of base motions such as "base_rotate", that are moving."""
    gravity_tilt: float = 0.0
    """Radians from upright."""
    in_overtilt: bool = False
    """Whether the robot leans so far that the base, lift and arm refuse to move."""
    guarded_events: int = 0
    """How many times a joint's or the base's contact guard has tripped since the start."""
    in_guarded_event: dict[str, bool] = field(default_factory=dict)
    """For each joint and wheel, whether its contact guard is tripped now."""
    move_outcomes: dict[str, str] = field(default_factory=dict)
    """How the last move of each joint, and of "base", ended. Parts with none are left out.

    The outcome is "arrived"; "blocked" by an obstacle, as a gripper is by what it holds; "tilted",
    when the robot leaned too far; or "replaced" by another command.
    """

    @functools.cached_property
    def scene(self) -> StatusJoints:
        """The scene's own joints and actuators. `status["hinge"]` finds them too."""
        read: Callable[[], StatusJoints] | None = getattr(self, "source", (None,))[-1]
        return read() if read else StatusJoints()

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """Compute the unread fields, so that `vars(status)` has all of them in their order."""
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
    """Computes a field of a pulled status on first use. The status then stores the value."""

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
    """Return the digits of a number, the lowest first."""
    return tuple(int(number) // radix**index % radix for index in range(count))


@compiled
def tilt_of(quat: Sequence[float]) -> float:
    """Return the angle, in radians, between a frame's z axis and the vertical."""
    w, x, y, z = quat
    return 2 * math.atan2(math.hypot(x, y), math.hypot(w, z))
