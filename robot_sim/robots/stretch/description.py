"""The dataclasses that describe a Stretch, in metres, radians, seconds and newtons."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

TIMESTEP = 1 / 300  # divides both the control period and a 30 Hz frame
GUARD_PATIENCE = {"high": 0.5, "default": 1.0, "low": 1.5}
"""What each contact sensitivity multiplies the guards' thresholds by."""
OVERTILT_TRIP = math.radians(6)
OVERTILT_RELEASE = math.radians(4)

ARM = ("lift", "arm", "wrist_yaw", "wrist_pitch", "wrist_roll")
HEAD = ("head_pan", "head_tilt")
FINGERS = ("gripper_left_finger", "gripper_right_finger")
POSES = {
    "home": {"lift": 0.6, "arm": 0.1},
    "stow": {"lift": 0.23, "arm": 0.0, "wrist_yaw": 3.14, "wrist_pitch": -0.4},
}
"""Joints that are left out go to zero."""


@dataclass(frozen=True)
class Motion:
    """Limits of speed and acceleration: what a command gets by default, and the most it may ask."""

    speed: float
    accel: float
    max_speed: float
    max_accel: float


@dataclass(frozen=True, kw_only=True)
class Guard:
    """When a joint that meets resistance gives up."""

    effort_fraction: float
    """The share of the servo's force limit at which the guard trips."""
    stall_seconds: float = 0.0
    """If above zero, the joint must also have stood still for this long."""
    keeps_pushing: bool = False
    """Whether the joint goes on pushing after the guard trips, as a gripper must."""


@dataclass(frozen=True, kw_only=True)
class Joint:
    """A position-controlled joint as users see it, and the MuJoCo joints that make it up."""

    name: str
    model_joints: tuple[str, ...]
    low: float
    high: float
    motion: Motion
    guard: Guard
    kp: float
    kv: float
    force_limit: float
    damping: float
    armature: float
    offset: float = 0.0
    """The model's joints add up to `offset + position`."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A gripper. Users command the joint "gripper", and both fingers follow in proportion."""

    name: str
    low: float
    high: float
    motion: Motion
    """The range and motion are those of "gripper", which is 0 where the fingertips touch."""
    finger_open: float
    """A finger's position when "gripper" is at `high`."""
    finger_joint: str
    """Its name in the URDF, with {} for the side."""
    servo: Mapping[str, float]
    """The rest of a finger's `Joint`."""
    lever: float | None
    """The fingertips are `2 * lever * sin(gripper / 2)` apart; None if they slide."""

    @property
    def scale(self) -> float:
        """A finger's motion for a unit of the gripper's."""
        return self.finger_open / self.high

    @property
    def fingers(self) -> tuple[Joint, ...]:
        low, high = sorted((self.low * self.scale + 0.0, self.finger_open))
        speed, accel = self.motion.speed * abs(self.scale), self.motion.accel * abs(self.scale)
        return tuple(
            Joint(
                name=name,
                model_joints=(self.finger_joint.format(side),),
                low=low,
                high=high,
                motion=Motion(speed, accel, speed, accel),
                guard=Guard(effort_fraction=0.2, stall_seconds=1.0, keeps_pushing=True),
                **self.servo,
            )
            for name, side in zip(FINGERS, ("left", "right"), strict=True)
        )


@dataclass(frozen=True, kw_only=True)
class Drive:
    """The mobile base."""

    wheels: Mapping[str, tuple[float, float, float]]
    """By actuator, the wheel's rad/s for each m/s ahead, m/s to the left and rad/s of turn."""
    reach: float
    """The distance from the middle of the base to a wheel."""
    linear: Motion
    angular: Motion
    torque_limit: float
    guard: Guard
    treads: tuple[str, ...]
    """The geoms on which it rolls."""
    highest_step: float
    """The guard lets a wheel climb an edge up to this far above the lowest wheel's ground."""
    climb_speed: float
    """The base slows so that no wheel crosses an edge faster, which could tip it."""

    @property
    def goes_sideways(self) -> bool:
        return any(left for _, left, _ in self.wheels.values())


@dataclass(frozen=True, kw_only=True)
class Description:
    """One kind of Stretch, with one of its tools."""

    name: str
    """The kind of robot, which is also the name of its root body and free joint."""
    instance: str
    """What this robot is called in its world, and so the prefix of its parts."""
    title: str
    grasp_link: str
    arm: tuple[Joint, ...]
    """In the order of `ARM`."""
    head: tuple[Joint, ...]
    tool: Tool
    drive: Drive
    has_led_ring: bool

    @property
    def joints(self) -> tuple[Joint, ...]:
        """All the joints that have a servo."""
        return (*self.head, *self.arm, *self.tool.fingers)
