"""The calls that only a Stretch has."""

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
    """The client of one Stretch, which adds these calls to those of every robot.

    Attributes:
        lift: The joint that raises the arm.
        arm: The telescoping joint.
        end_of_arm: The joints of the wrist and the gripper.
        head: The head's pan and tilt joints. Only Stretch 3 has this attribute.
        base: The mobile base.
        omnibase: Another name for `base`.
    """

    head: Head

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        target = replace(target, client=weakref.ref(self))
        self._robot = robot_named(target.session.kinds[target.name])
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
        """Drive the base at a constant velocity, until its next command.

        Call it as `set_base_velocity(v_x, v_y, omega)` or as `set_base_velocity(v_linear, omega)`.
        The velocity is in the base's frame: `v_x` or `v_linear` is forward and `v_y` is to the
        left, in m/s, and `omega` is counter-clockwise, in rad/s.

        The velocity is clamped to 0.3 m/s along each axis and to 2 rad/s, or 1 rad/s on Stretch 3,
        with a `LimitWarning`. Stretch 3 cannot move sideways, and ignores `v_y` with a warning.
        """
        names = ("v_linear", "omega") if len(args) + len(kwargs) == 2 else ("v_x", "v_y", "omega")
        given = dict(zip(names, args, strict=False)) | kwargs
        if set(given) != set(names) or len(args) + len(kwargs) != len(names):
            raise InvalidTypeError(
                "set_base_velocity takes (v_linear, omega) or (v_x, v_y, omega)."
            )
        self.base.set_velocity(given[names[0]], given.get("v_y", 0.0), given["omega"])

    def stow(self) -> None:
        """Fold the arm and gripper in over the base, and wait until they are at rest.

        Raises:
            TimeoutError: The robot is still moving after 30 s.
        """
        self._go_to_pose("stow")

    def set_led_ring(
        self,
        color: ArrayLike | None = None,
        animation: LedRingAnimation | str = "solid",
        period_s: float = 2.0,
        alpha: float = 1.0,
    ) -> None:
        """Set the ring of LEDs on Stretch 4's head.

        Args:
            color: Red, green and blue, each from 0 to 1. None is violet.
            animation: "solid", "pulse", "blink" or "off".
            period_s: The simulated seconds that one pulse or blink takes.
            alpha: The ring's opacity, from 0 to 1.

        Raises:
            ValueError: A value is out of range, or the robot is a Stretch 3.
        """
        self._delegate.call("set_led_ring", color, animation, period_s, alpha)

    def set_contact_sensitivity(self, level: Literal["high", "default", "low"]) -> None:
        """Set how hard the robot may push on an obstacle before a guard stops it.

        Args:
            level: "high" stops at half the default effort, and "low" at 1.5 times that effort.
        """
        self._delegate.call("set_contact_sensitivity", level)

    def pull_lidar_points(self) -> dict[str, NDArray[np.float64]]:
        """Return the latest scans of Stretch 4's two 3D lidars.

        Returns:
            The (N, 3) points that the lidars "left" and "right" have hit, in metres. They are in
            the frame `base_footprint`, which has x forward, y left, z up and its origin on the
            floor.

        Raises:
            ValueError: The robot is a Stretch 3, which has no 3D lidars.
        """
        if not RIGS[self._robot.name].has_head_lidars:
            raise UnsupportedError(f"{self._robot.title} has no 3D lidars. Stretch 4 has.")
        clouds: dict[str, NDArray[np.float64]] = self._delegate.pull("lidar_points")
        return clouds

    def get_base_pose(self) -> tuple[float, float, float]:
        """Return the base's true pose in the world frame, which does not drift as odometry does.

        Returns:
            x and y in metres, and the heading in radians counter-clockwise from +x.
        """
        base = self.pull_status().base
        return base.x, base.y, base.theta
