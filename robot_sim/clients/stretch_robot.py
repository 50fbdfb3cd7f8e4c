"""What a program can ask of a Stretch, beyond what it can of any robot."""

import weakref
from dataclasses import replace
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.clients.robot import RobotClient
from robot_sim.clients.subsystems import BaseSubsystem, EndOfArm, Head, JointSubsystem
from robot_sim.clients.target import Target
from robot_sim.errors import InvalidTypeError, UnsupportedError
from robot_sim.robots.stretch.family import robot_named
from robot_sim.robots.stretch.led_ring import LedRingAnimation
from robot_sim.robots.stretch.readings import StatusStretchCameras, StatusStretchSensors
from robot_sim.robots.stretch.rigs import RIGS
from robot_sim.robots.stretch.status import StatusStretchJoints


class StretchClient(RobotClient[StatusStretchJoints, StatusStretchSensors, StatusStretchCameras]):
    head: Head
    """Only Stretch 3 has one."""

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        kinds, target = target.session.kinds, replace(target, client=weakref.ref(self))
        self._robot = robot_named(kinds[target.robot or next(iter(kinds))])
        if self._robot.head:
            self.head = Head(*(JointSubsystem(target, joint.name) for joint in self._robot.head))
        self.lift = JointSubsystem(target, "lift")
        self.arm = JointSubsystem(target, "arm")
        wrist = [JointSubsystem(target, f"wrist_{axis}") for axis in ("yaw", "pitch", "roll")]
        gripper = JointSubsystem(target, "gripper")
        self.end_of_arm = EndOfArm(wrist[0], wrist[1], wrist[2], gripper, gripper)
        self.base = self.omnibase = BaseSubsystem(target)

    @overload
    def set_base_velocity(self, v_linear: float, omega: float) -> None: ...
    @overload
    def set_base_velocity(self, v_x: float, v_y: float, omega: float) -> None: ...
    def set_base_velocity(self, *args: float, **kwargs: float) -> None:
        """Drive at m/s ahead (and to the left) and rad/s counter-clockwise, until replaced."""
        names = ("v_linear", "omega") if len(args) + len(kwargs) == 2 else ("v_x", "v_y", "omega")
        given = dict(zip(names, args, strict=False)) | kwargs
        if set(given) != set(names) or len(args) + len(kwargs) != len(names):
            raise InvalidTypeError(
                "set_base_velocity takes (v_linear, omega) or (v_x, v_y, omega)."
            )
        self.base.set_velocity(given[names[0]], given.get("v_y", 0.0), given["omega"])

    def stow(self) -> None:
        """Fold the arm and gripper in over the base, and wait for that."""
        self._go_to_pose("stow")

    def set_led_ring(
        self,
        color: ArrayLike | None = None,
        animation: LedRingAnimation | str = "solid",
        period_s: float = 2.0,
        alpha: float = 1.0,
    ) -> None:
        """Light the ring on the head in an RGB colour, from 0 to 1; violet by default."""
        self._delegate.call("set_led_ring", color, animation, period_s, alpha)

    def set_contact_sensitivity(self, level: Literal["high", "default", "low"]) -> None:
        """Have guarded contact trip at 0.5, 1 or 1.5 times the usual effort."""
        self._delegate.call("set_contact_sensitivity", level)

    def pull_lidar_points(self) -> dict[str, NDArray[np.float64]]:
        """Return the hits of the 3D lidars "left" and "right": (N, 3) m in `base_footprint`."""
        if not RIGS[self._robot.name].has_head_lidars:
            raise UnsupportedError(f"{self._robot.title} has no 3D lidars. Stretch 4 has.")
        clouds: dict[str, NDArray[np.float64]] = self._delegate.pull("lidar_points")
        return clouds

    def get_base_pose(self) -> tuple[float, float, float]:
        """Return the base's true (x, y, theta) in the world."""
        base = self.pull_status().base
        return base.x, base.y, base.theta
