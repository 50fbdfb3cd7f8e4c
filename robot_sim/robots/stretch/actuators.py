"""The names of what Stretch can move."""

from enum import Enum
from typing import Any

from robot_sim.errors import InvalidTypeError, UnknownNameError, UnsupportedError
from robot_sim.robots.stretch.description import HEAD, Description


class Actuators(Enum):
    """Stretch's joints, base motions and wheels. Wherever one is taken, so is its name."""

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

    def get_position(self, status: Any) -> float:
        """Return this joint's position in `status`, in metres or radians."""
        return float(self._joint(status).pos)

    def get_velocity(self, status: Any) -> float:
        """Return this joint's velocity in `status`, in m/s or rad/s."""
        return float(self._joint(status).vel)

    def get_position_relative(self, status: Any) -> tuple[float, float, float]:
        """Return the base's (x, y, theta) in the world. For the base's members only."""
        self._require_base()
        return status.base.x, status.base.y, status.base.theta

    def get_velocity_relative(self, status: Any) -> tuple[float, float, float]:
        """Return the base's (x_vel, y_vel, theta_vel) in its own frame. For its members only."""
        self._require_base()
        return status.base.x_vel, status.base.y_vel, status.base.theta_vel

    def _joint(self, status: Any) -> Any:
        if self in BASE_MEMBERS:
            raise UnsupportedError(
                f"{self.name} is part of the base. Use get_position_relative or "
                "get_velocity_relative."
            )
        return getattr(status, self.name)

    def _require_base(self) -> None:
        if self not in BASE_MEMBERS:
            raise UnsupportedError(f"{self.name} is a joint. Use get_position or get_velocity.")


BASE_MEMBERS = frozenset(each for each in Actuators if "base" in each.name or "wheel" in each.name)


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
