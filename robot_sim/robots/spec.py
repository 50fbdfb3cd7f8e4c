"""`RobotSpec`, which says which robot to put into a scene, and where."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import mujoco
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.loading.models import base_of, checked_args, checked_flag, checked_parts
from robot_sim.loading.portable import PortableSpec, TypedModel
from robot_sim.loading.urdf.translation import Options
from robot_sim.sensors.sensor import Sensor

FREE = "free"


@dataclass(frozen=True)
class RobotSpec:
    """Which robot to add to a scene, where it starts, and which of its parts are the hand.

    Sites, bodies, joints and actuators have the names that the robot's own model gives them.

    Attributes:
        source: A built-in robot ("stretch4", "stretch3", "panda" or "so101"); an MJCF, URDF or
            xacro file; an `MjSpec` or a typed model; or the "module:name" of another `RobotSpec`.
        position: The (x, y, z) of the base in the world, in metres. Stretch is set on the ground
            there. For Stretch, "free" finds a spot with enough room, indoors if possible.
        heading: The direction of the base, in radians counter-clockwise from +x.
        orientation: A quaternion (w, x, y, z) in place of `heading`, as for an arm on a wall.
        tool: Stretch 4's gripper: "sg4" (the default) or "pg4".
        end_effector: The site or body that `move_ee_to` moves.
        end_effector_offset: An (x, y, z) offset in the end effector's frame, in metres, for
            example to the point between the fingertips.
        gripper: The gripper's actuator, which commands can then also call "gripper".
        home: Joint positions by name, in metres or radians, for the start and for `home()`. Other
            joints are as in the model's keyframe "home", if it has one.
        sensors: Your own `Sensor` objects, in addition to the robot's.
        fixed_base: Whether a URDF robot's base is fixed. By default, it is free if the robot
            stands on wheels or legs.
        xacro_args: Values for the file's `<xacro:arg>` elements, by name.
        convex_parts: True to split all concave collision meshes into convex parts, or the names of
            the bodies whose meshes to split.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: A number is not finite, or both `heading` and `orientation` are given. Files
            and names are checked later, when the robot is added to a scene.
    """

    source: str | os.PathLike[str] | mujoco.MjSpec | TypedModel
    _: KW_ONLY
    position: ArrayLike | None = None
    heading: float = 0.0
    orientation: ArrayLike | None = None
    tool: str | None = None
    end_effector: str | None = None
    end_effector_offset: ArrayLike | None = None
    gripper: str | None = None
    home: Mapping[str, float] = field(default_factory=dict)
    sensors: Sequence[Sensor] = ()
    fixed_base: bool | None = None
    xacro_args: Mapping[str, object] = field(default_factory=dict)
    convex_parts: bool | Collection[str] = False

    def __post_init__(self) -> None:
        if not isinstance(self.source, str | os.PathLike | mujoco.MjSpec | TypedModel):
            raise InvalidTypeError(
                f"A robot's source is a name, a file or an MjSpec, got {self.source!r}."
            )
        if not isinstance(self.home, Mapping):
            raise InvalidTypeError(f"home must map joints to positions, got {self.home!r}.")
        if not isinstance(self.sensors, list | tuple) or not all(
            isinstance(each, Sensor) and isinstance(getattr(each, "name", None), str)
            for each in self.sensors
        ):
            raise InvalidTypeError(
                f"sensors must be a list of Sensor objects, each with a name, got {self.sensors!r}."
            )
        checked = {
            "heading": checks.finite(self.heading, "heading"),
            "home": {str(k): checks.finite(v, f"home[{k!r}]") for k, v in self.home.items()},
            "sensors": tuple(self.sensors),
            "fixed_base": checked_flag(self.fixed_base, "fixed_base"),
            "xacro_args": checked_args(self.xacro_args),
            "convex_parts": checked_parts(self.convex_parts),
        }
        for name in ("tool", "end_effector", "gripper"):
            if (text := getattr(self, name)) is not None:
                checked[name] = checks.text(text, name)
        for name in ("position", "end_effector_offset"):
            if (vector := getattr(self, name)) is not None:
                check = checked_start if name == "position" else _checked_point
                checked[name] = check(vector, name)
        if self.orientation is not None:
            if checked["heading"]:
                raise InvalidValueError("Give a robot a heading or an orientation, not both.")
            checked["orientation"] = tuple(
                checks.quaternion(self.orientation, "orientation").tolist()
            )
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, object]:
        is_spec = isinstance(self.source, mujoco.MjSpec)  # which does not pickle
        return vars(self) | {"source": PortableSpec(self.source) if is_spec else self.source}


def checked_start(position: object, name: str) -> tuple[float, ...] | str:
    if not isinstance(position, str):
        return _checked_point(position, name)
    if position != FREE:
        raise InvalidTypeError(f"{name} must be 3 numbers or {FREE!r}, got {position!r}.")
    return FREE


def starts_free(spec: RobotSpec) -> bool:
    return isinstance(spec.position, str)


def _checked_point(point: object, name: str) -> tuple[float, ...]:
    return tuple(checks.vector(point, name, 3).tolist())


def file_options(spec: RobotSpec) -> Options:
    base = base_of(spec.fixed_base, "robot")
    return Options(base=base, xacro_args=checked_args(spec.xacro_args), home=spec.home)


def start_quat(spec: RobotSpec) -> ArrayLike | None:
    """Return the orientation (w, x, y, z) that a spec asks for, if any."""
    return heading_quat(spec.heading) if spec.heading else spec.orientation


def heading_quat(heading: float) -> tuple[float, float, float, float]:
    return math.cos(heading / 2), 0.0, 0.0, math.sin(heading / 2)
