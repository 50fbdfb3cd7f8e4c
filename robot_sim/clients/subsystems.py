"""The parts of the robot as objects: `sim.lift.move_to(0.5)`, `sim.base.rotate_by(1.0)`."""

from dataclasses import dataclass

from robot_sim.clients.target import Target
from robot_sim.robots.stretch.status import BaseStatus, PositionVelocity


class JointSubsystem:
    """One joint, in metres or radians. Commands return at once.

    Speed `v_m` and acceleration `a_m` default to the joint's usual limits, and are capped at its
    highest. The later arguments are ignored; they exist for programs written for the real robot.
    """

    def __init__(self, target: Target, name: str) -> None:
        self.target, self.name = target, name

    @property
    def status(self) -> PositionVelocity:
        status: PositionVelocity = self.target.status()[self.name]
        return status

    def move_to(
        self,
        x_m: float,
        v_m: float | None = None,
        a_m: float | None = None,
        stiffness: float | None = None,
        req_calibration: bool = True,
        contact_sensitivity_pos: float | None = None,
        contact_sensitivity_neg: float | None = None,
    ) -> None:
        """Move to a position."""
        self.target.command("move_to", self.name, x_m, v_m, a_m)

    def move_by(
        self,
        x_m: float,
        v_m: float | None = None,
        a_m: float | None = None,
        stiffness: float | None = None,
        req_calibration: bool = True,
        contact_sensitivity_pos: float | None = None,
        contact_sensitivity_neg: float | None = None,
    ) -> None:
        """Move to the previous goal plus `x_m`."""
        self.target.command("move_by", self.name, x_m, v_m, a_m)

    def set_velocity(
        self,
        v_m: float,
        a_m: float | None = None,
        stiffness: float | None = None,
        req_calibration: bool = True,
        contact_sensitivity_pos: float | None = None,
        contact_sensitivity_neg: float | None = None,
    ) -> None:
        """Move at a velocity until the next command or the end of the range. 0 brakes."""
        self.target.command("set_velocity", self.name, v_m, a_m)


@dataclass(frozen=True)
class _Group:
    @property
    def status(self) -> dict[str, PositionVelocity]:
        """Each joint's status, all at one instant, under its name here."""
        joints: dict[str, JointSubsystem] = vars(self)
        status = next(iter(joints.values())).target.status()
        return {name: status[joint.name] for name, joint in joints.items()}


@dataclass(frozen=True)
class EndOfArm(_Group):
    """The wrist and the gripper. Both names of the gripper work with either tool."""

    wrist_yaw: JointSubsystem
    wrist_pitch: JointSubsystem
    wrist_roll: JointSubsystem
    stretch_gripper: JointSubsystem
    parallel_gripper: JointSubsystem


@dataclass(frozen=True)
class Head(_Group):
    head_pan: JointSubsystem
    head_tilt: JointSubsystem


class BaseSubsystem:
    """The mobile base. x is ahead, y left, and turns are counter-clockwise.

    Commands return at once, and each cancels a command of another kind.
    """

    def __init__(self, target: Target) -> None:
        self._delegate = target

    @property
    def status(self) -> BaseStatus:
        status: BaseStatus = self._delegate.status().base
        return status

    def translate_by(
        self, x_m: float, y_m: float = 0.0, v_m: float | None = None, a_m: float | None = None
    ) -> None:
        """Move by metres in the base's frame, holding the heading. Translations add up."""
        self._delegate.command("translate_by", x_m, y_m, v_m, a_m)

    def rotate_by(self, w_r: float, v_r: float | None = None, a_r: float | None = None) -> None:
        """Turn on the spot by radians, the short way round. Turns add up."""
        self._delegate.command("rotate_by", w_r, v_r, a_r)

    def set_velocity(
        self,
        vx_m: float,
        vy_m: float,
        w_r: float,
        a_m: float | None = None,
        a_r: float | None = None,
    ) -> None:
        """Drive at m/s (at most 0.3 each) and rad/s (at most 2; Stretch 3, 1) until replaced."""
        self._delegate.command("set_base_velocity", vx_m, vy_m, w_r, a_m, a_r)
