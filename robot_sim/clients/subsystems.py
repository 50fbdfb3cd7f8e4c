"""The parts of the robot as objects: `sim.lift.move_to(0.5)`, `sim.base.rotate_by(1.0)`."""

from dataclasses import dataclass

from robot_sim.clients.target import Target
from robot_sim.robots.stretch.status import BaseStatus, PositionVelocity


class JointSubsystem:
    """One of Stretch's joints, such as `sim.lift`. Its commands return immediately.

    Units are metres for the lift and the arm, and otherwise radians. The arguments `stiffness`,
    `req_calibration` and `contact_sensitivity_*` are ignored. They are accepted so that programs
    written for the real robot run unchanged.
    """

    def __init__(self, target: Target, name: str) -> None:
        self.target, self.name = target, name

    @property
    def status(self) -> PositionVelocity:
        """The joint's latest `pos`, `vel` and `effort`."""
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
        """Start moving to a position.

        Args:
            x_m: The goal. One beyond the joint's range is clamped, with a `LimitWarning`.
            v_m: The speed limit, which is capped at the joint's top speed. None is its default.
            a_m: The acceleration limit, which is capped in the same way. None is its default.
        """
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
        """Start moving to the previous goal plus `x_m`. The limits are as for `move_to`."""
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
        """Move at a constant velocity, until the next command or the end of the range.

        Args:
            v_m: The velocity. Zero brakes the joint and holds it.
            a_m: The acceleration limit. None is the joint's default.
        """
        self.target.command("set_velocity", self.name, v_m, a_m)


@dataclass(frozen=True)
class _Group:
    @property
    def status(self) -> dict[str, PositionVelocity]:
        """The status of each of these joints by name, all of the same instant."""
        joints: dict[str, JointSubsystem] = vars(self)
        status = next(iter(joints.values())).target.status()
        return {name: status[joint.name] for name, joint in joints.items()}


@dataclass(frozen=True)
class EndOfArm(_Group):
    """The joints of the wrist and the gripper. Both names of the gripper work with either tool."""

    wrist_yaw: JointSubsystem
    wrist_pitch: JointSubsystem
    wrist_roll: JointSubsystem
    stretch_gripper: JointSubsystem
    parallel_gripper: JointSubsystem


@dataclass(frozen=True)
class Head(_Group):
    """The joints of Stretch 3's head."""

    head_pan: JointSubsystem
    head_tilt: JointSubsystem


class BaseSubsystem:
    """Stretch's mobile base, `sim.base`. Its commands return immediately.

    In the base's frame x is forward and y is to the left, and positive turns are counter-clockwise.
    Translating, rotating and driving at a velocity cancel one another. A limit of None means the
    base's default, and a given limit is capped at its highest.
    """

    def __init__(self, target: Target) -> None:
        self._delegate = target

    @property
    def status(self) -> BaseStatus:
        """The base's latest pose in the world frame, and its velocity in its own frame."""
        status: BaseStatus = self._delegate.status().base
        return status

    def translate_by(
        self, x_m: float, y_m: float = 0.0, v_m: float | None = None, a_m: float | None = None
    ) -> None:
        """Start moving by a distance, while holding the heading. Successive calls add up.

        Args:
            x_m: The distance forward, in metres.
            y_m: The distance to the left, in metres.
            v_m: The speed limit, in m/s.
            a_m: The acceleration limit, in m/s².

        Raises:
            ValueError: `y_m` is not zero on Stretch 3, which cannot move sideways.
        """
        self._delegate.command("translate_by", x_m, y_m, v_m, a_m)

    def rotate_by(self, w_r: float, v_r: float | None = None, a_r: float | None = None) -> None:
        """Start turning on the spot. Successive calls add up.

        Args:
            w_r: The angle, in radians. It is wrapped to ±π, so the base turns the shorter way.
            v_r: The speed limit, in rad/s.
            a_r: The acceleration limit, in rad/s².
        """
        self._delegate.command("rotate_by", w_r, v_r, a_r)

    def set_velocity(
        self,
        vx_m: float,
        vy_m: float,
        w_r: float,
        a_m: float | None = None,
        a_r: float | None = None,
    ) -> None:
        """Drive at a constant velocity, until the base's next command.

        Args:
            vx_m: The forward velocity, in m/s. It is clamped to ±0.3.
            vy_m: The velocity to the left, in m/s. It is clamped to ±0.3, and Stretch 3 ignores it.
            w_r: The rate of turn, in rad/s. It is clamped to ±2, or to ±1 on Stretch 3.
            a_m: The linear acceleration limit, in m/s².
            a_r: The angular acceleration limit, in rad/s².
        """
        self._delegate.command("set_base_velocity", vx_m, vy_m, w_r, a_m, a_r)
