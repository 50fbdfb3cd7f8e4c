"""Which robot to put into a scene, and where: plain data."""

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
    """A robot and where it starts. The names in it are those of the robot's own model.

    Attributes:
        source: "stretch4", "stretch3", "panda", "so101", an MJCF or URDF file, or an `MjSpec`.
        position: (x, y, z) of its base in the world, in metres. Stretch is stood on the ground.
            With "free", a spot with room for Stretch is found, indoors if there is an inside.
        heading: Radians counter-clockwise from +x.
        orientation: In place of `heading`, a quaternion (w, x, y, z), as for an arm on a wall.
        tool: Stretch 4's gripper, "sg4" (the default) or "pg4".
        end_effector: The site or body that `move_ee_to` moves.
        end_effector_offset: (x, y, z) metres in its frame, to the point that is meant, such as that
            between a hand's fingertips.
        gripper: The actuator that also answers to the name "gripper".
        home: Positions by joint, at which it starts. By default its model's keyframe "home".
        sensors: Further `Sensor`s that it carries.
        fixed_base: Of a URDF. By default it is free if the robot stands on wheels or legs.
        xacro_args: Values by the names of the file's `<xacro:arg>`.
        convex_parts: Whether concave meshes are split, or the names of the bodies whose are.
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
