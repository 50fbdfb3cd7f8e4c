"""The names of what Stretch can move."""

from enum import Enum
from typing import Any, Self

from robot_sim.errors import InvalidTypeError, UnknownNameError, UnsupportedError
from robot_sim.robots.stretch.description import HEAD, Description

_JOINT_NAMES = {
    **{
        name: [f"joint_{name}", f"{name}_joint"]
        for name in ("lift", "wrist_yaw", "wrist_pitch", "wrist_roll", *HEAD)
    },
    **{
        f"{side}_wheel_vel": [f"joint_{side}_wheel", f"{side}_wheel_joint"]
        for side in ("left", "right", "back")
    },
    **{
        f"gripper_{side}_finger": [f"joint_gripper_finger_{side}", f"gripper_finger_{side}_joint"]
        for side in ("left", "right")
    },
    "arm": [*(f"joint_arm_l{i}" for i in range(4)), *(f"arm_l{i}_joint" for i in (4, 3, 2, 1))],
    "gripper": ["joint_gripper_slide", "gripper_slide_joint"],
}
_BY_JOINT_NAME = {
    **{joint: name for name, joints in _JOINT_NAMES.items() for joint in joints},
    **{f"joint_gripper_finger_{s}_open": f"gripper_{s}_finger" for s in ("left", "right")},
    **{f"finger_{s}_joint": f"gripper_{s}_finger" for s in ("left", "right")},
    **{f"wheel_{i}_joint": f"{s}_wheel_vel" for i, s in enumerate(("left", "back", "right"))},
    # These are only in the messages of Hello Robot's ROS drivers.
    **dict.fromkeys(("translate_mobile_base", "position"), "base_translate"),
    **dict.fromkeys(("joint_arm", "wrist_extension"), "arm"),
    "rotate_mobile_base": "base_rotate",
    "gripper_aperture": "gripper",
}


class ActuatorEnum(Enum):
    """What the members of `Actuators` can do, however they are numbered."""

    def get_joint_names_in_mjcf(self) -> list[str]:
        """Return the names of its joints in Hello Robot's models, Stretch 3's first."""
        if self.name not in _JOINT_NAMES:
            raise UnsupportedError(f"{self.name} moves the whole base, and is not a joint.")
        return list(_JOINT_NAMES[self.name])

    @classmethod
    def get_actuator_by_joint_names_in_mjcf(cls, joint_name: str) -> Self:
        """Return the member that moves a joint of Hello Robot's models, URDFs or ROS drivers."""
        name = _BY_JOINT_NAME.get(joint_name, "")
        if name not in cls.__members__:
            raise UnsupportedError(f"No actuator moves the joint {joint_name!r}.")
        return cls[name]

    def get_position(self, status: Any) -> float:
        """Return this joint's position in `status`, in metres or radians."""
        return float(self._joint(status).pos)

    def get_velocity(self, status: Any) -> float:
        """Return this joint's velocity in `status`, in m/s or rad/s."""
        return float(self._joint(status).vel)

    def get_position_relative(self, status: Any) -> tuple[float, float, float]:
        """Return the base's (x, y, theta) in the world. A joint raises an error."""
        self._require_base()
        return status.base.x, status.base.y, status.base.theta

    def get_velocity_relative(self, status: Any) -> tuple[float, float, float]:
        """Return the base's (x_vel, y_vel, theta_vel) in its own frame. A joint raises."""
        self._require_base()
        return status.base.x_vel, status.base.y_vel, status.base.theta_vel

    def _joint(self, status: Any) -> Any:
        if _is_of_base(self):
            raise UnsupportedError(
                f"{self.name} is part of the base. Use get_position_relative or "
                "get_velocity_relative."
            )
        return getattr(status, self.name)

    def _require_base(self) -> None:
        if not _is_of_base(self):
            raise UnsupportedError(f"{self.name} is a joint. Use get_position or get_velocity.")


class Actuators(ActuatorEnum):
    """Stretch's joints, base motions and wheels. Any call that takes a member also takes its name.

    Only Stretch 3 has `head_pan` and `head_tilt`. Only Stretch 4 has `base_translate_y` and
    `back_wheel_vel`. The three base motions work with `move_by`. The wheels cannot be commanded one
    by one.
    """

    arm = 0
    gripper = 1
    head_pan = 2
    head_tilt = 3
    lift = 4
    wrist_pitch = 5
    wrist_roll = 6
    wrist_yaw = 7
    base_rotate = 8
    base_translate = 9
    base_translate_y = 10
    left_wheel_vel = 11
    right_wheel_vel = 12
    back_wheel_vel = 13
    gripper_right_finger = 14
    gripper_left_finger = 15


def _is_of_base(member: Enum) -> bool:
    return "base" in member.name or "wheel" in member.name


BASE_MEMBERS = frozenset(filter(_is_of_base, Actuators))


def actuator_named(actuator: object, robot: Description) -> Actuators:
    """Return the member of `Actuators`, given it or its name, if the robot has it."""
    if isinstance(actuator, str):
        if actuator not in Actuators.__members__:
            raise UnknownNameError.among("actuator", actuator, Actuators.__members__)
        actuator = Actuators[actuator]
    if not isinstance(actuator, Actuators):
        raise InvalidTypeError(f"An actuator is an Actuators member or a name, got {actuator!r}.")
    name = actuator.name
    if name in HEAD and not robot.head:
        raise UnknownNameError(f"{name} is a joint of Stretch 3. {robot.title}'s head is fixed.")
    if name in ("base_translate_y", "back_wheel_vel") and not robot.drive.goes_sideways:
        raise UnknownNameError(f"{name} is part of Stretch 4. {robot.title} has two wheels.")
    return actuator
