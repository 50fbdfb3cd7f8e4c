"""The numbers that describe Stretch 4, in metres, radians, seconds and newtons.

Ranges, speed limits, poses and guard thresholds are Hello Robot's, from stretch4_mujoco. The servo
gains are tuned for this model.
"""

import math
from dataclasses import dataclass

from robot_sim.errors import InvalidValueError

ROOT_BODY = "stretch4"
GRASP_LINK = "grasp_center_link"
CONTROL_HZ = 100
TIMESTEP = 1 / 300  # divides both the control period and a 30 Hz frame


@dataclass(frozen=True)
class Motion:
    """Limits of speed and acceleration: what a command gets by default, and the most it may ask."""

    speed: float
    accel: float
    max_speed: float
    max_accel: float

    def granted(self, speed: float | None, accel: float | None) -> tuple[float, float]:
        return min(speed or self.speed, self.max_speed), min(accel or self.accel, self.max_accel)


@dataclass(frozen=True, kw_only=True)
class Guard:
    """When a joint that meets resistance gives up."""

    effort_fraction: float
    """Of the servo's force limit."""
    stall_seconds: float = 0.0
    """If above zero, the joint must also have stood still for this long."""
    keeps_pushing: bool = False
    """A gripper that let go when it met its object would be of no use."""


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
    """A gripper. Its fingers are commanded in `finger_open * opening / GRIPPER_OPEN`."""

    name: str
    fingers: tuple[Joint, Joint]
    finger_open: float


LINEAR_MOTION = Motion(0.3, 0.25, 0.6, 0.5)
ANGULAR_MOTION = Motion(2.0, 2.0, 4.0, 4.0)
WHEEL_RADIUS = 0.1
WHEEL_DISTANCE = 0.174
WHEEL_TORQUE_LIMIT = 25.0
WHEEL_GUARD = Guard(effort_fraction=0.26)
WHEEL_BEARINGS = {
    "left_wheel_vel": math.radians(30),
    "back_wheel_vel": math.radians(150),
    "right_wheel_vel": math.radians(270),
}
GUARD_PATIENCE = {"high": 0.5, "default": 1.0, "low": 1.5}
"""What each contact sensitivity multiplies the guards' thresholds by."""
OVERTILT_TRIP = math.radians(6)
OVERTILT_RELEASE = math.radians(4)

GRIPPER_OPEN = 1.015312
GRIPPER_MOTION = Motion(0.872596, 0.872596, 0.872596, 0.872596)
FINGERS = ("gripper_left_finger", "gripper_right_finger")


def _wrist(axis: str) -> Joint:
    return Joint(
        name=f"wrist_{axis}",
        model_joints=(f"wrist_{axis}_joint",),
        low=-1.135,
        high=4.276,
        motion=Motion(7.0, 7.0, 12.0, 12.0),
        guard=Guard(effort_fraction=0.2, stall_seconds=1.0),
        kp=400,
        kv=6,
        force_limit=7,
        damping=0.1,
        armature=0.02,
    )


ARM_JOINTS = (
    Joint(
        name="lift",
        model_joints=("lift_joint",),
        low=0.0,
        high=1.2,
        motion=Motion(0.3, 0.3, 0.5, 1.0),
        guard=Guard(effort_fraction=0.3),
        kp=12000,
        kv=400,
        force_limit=100,
        damping=20,
        armature=0.5,
    ),
    Joint(
        name="arm",
        model_joints=tuple(f"arm_l{segment}_joint" for segment in range(1, 5)),
        low=0.0,
        high=0.52,
        motion=Motion(0.4, 0.4, 0.7, 0.7),
        guard=Guard(effort_fraction=0.26),
        kp=2500,
        kv=120,
        force_limit=175,
        damping=20,
        armature=0.5,
    ),
    _wrist("yaw"),
    _wrist("pitch"),
    _wrist("roll"),
)


def _tool(suffix: str, joint: str, *, closed: float, opened: float, **servo: float) -> Tool:
    ratio = abs(opened) / GRIPPER_OPEN
    speed, accel = GRIPPER_MOTION.speed * ratio, GRIPPER_MOTION.accel * ratio
    left, right = (
        Joint(
            name=f"gripper_{side}_finger",
            model_joints=(joint.format(side),),
            low=min(opened, 0.0),
            high=max(opened, 0.0),
            motion=Motion(speed, accel, speed, accel),
            guard=Guard(effort_fraction=0.2, stall_seconds=1.0, keeps_pushing=True),
            offset=closed,
            **servo,
        )
        for side in ("left", "right")
    )
    return Tool(name=f"eoa_wrist_dw4_tool_{suffix}", fingers=(left, right), finger_open=opened)


# At the URDF's zero the SG4's cups pass through each other. They touch at 0.075 rad.
SG4 = _tool(
    "sg4",
    "gripper_finger_{}_joint",
    closed=0.075,
    opened=0.5,
    kp=200,
    kv=4,
    force_limit=8,
    damping=2,
    armature=0.05,
)
PG4 = _tool(
    "pg4",
    "finger_{}_joint",
    closed=0.0,
    opened=-0.04,
    kp=6000,
    kv=100,
    force_limit=40,
    damping=50,
    armature=1.0,
)

POSES = {
    "home": {"lift": 0.6, "arm": 0.1, "wrist_yaw": 0.0, "wrist_pitch": 0.0, "wrist_roll": 0.0},
    "stow": {"lift": 0.23, "arm": 0.0, "wrist_yaw": 3.14, "wrist_pitch": -0.4, "wrist_roll": 0.0},
}


def tool_named(name: str | None) -> Tool:
    """Return the gripper with this name or its short form, "sg4" or "pg4". None is the SG4."""
    for tool in (SG4, PG4):
        if name is None or (isinstance(name, str) and name in (tool.name, tool.name[-3:])):
            return tool
    raise InvalidValueError(f"tool_name must be {SG4.name!r} or {PG4.name!r}, got {name!r}.")
