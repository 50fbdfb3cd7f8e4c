"""The numbers that describe Stretch 3.

Ranges and the base's speeds are Hello Robot's, from stretch_mujoco, and the wheels' places are its
URDF's. That simulator has no motion profiles or guards, so those and the servo gains are our own.
"""

from robot_sim.robots.stretch.description import Description, Drive, Guard, Joint, Motion, Tool

WHEEL_RADIUS = 0.0508
WHEEL_SIDES = {"left": 0.17035, "right": -0.17035}
"""Metres to the left of the middle."""


def _hinge(name: str, low: float, high: float) -> Joint:
    return Joint(
        name=name,
        model_joints=(f"joint_{name}",),
        low=low,
        high=high,
        motion=Motion(2.0, 4.0, 4.0, 8.0),
        guard=Guard(effort_fraction=0.2, stall_seconds=1.0),
        kp=400,
        kv=6,
        force_limit=7,
        damping=0.1,
        armature=0.02,
    )


_LIFT = Joint(
    name="lift",
    model_joints=("joint_lift",),
    low=0.0,
    high=1.1,
    motion=Motion(0.25, 0.3, 0.4, 0.6),
    guard=Guard(effort_fraction=0.4),
    kp=12000,
    kv=400,
    force_limit=70,
    damping=20,
    armature=0.5,
)
_ARM = Joint(
    name="arm",
    model_joints=tuple(f"joint_arm_l{segment}" for segment in range(4)),
    low=0.0,
    high=0.52,
    motion=Motion(0.25, 0.3, 0.4, 0.6),
    guard=Guard(effort_fraction=0.4),
    kp=2500,
    kv=120,
    force_limit=56,
    damping=20,
    armature=0.5,
)
SG3 = Tool(
    name="eoa_wrist_dw3_tool_sg3",
    low=-0.376,
    high=0.56,
    motion=Motion(0.8, 1.5, 0.8, 1.5),
    finger_open=0.4,
    finger_joint="joint_gripper_finger_{}",
    servo={"kp": 1000, "kv": 20, "force_limit": 8, "damping": 2, "armature": 0.05},
    lever=0.248,
)
STRETCH3 = Description(
    name="stretch3",
    instance="stretch3",
    title="Stretch 3",
    grasp_link="link_grasp_center",
    arm=(
        _LIFT,
        _ARM,
        _hinge("wrist_yaw", -1.39, 4.42),
        _hinge("wrist_pitch", -1.57, 0.56),
        _hinge("wrist_roll", -3.14, 3.14),
    ),
    head=(_hinge("head_pan", -4.04, 1.73), _hinge("head_tilt", -1.53, 0.79)),
    tool=SG3,
    drive=Drive(
        wheels={
            f"{side}_wheel_vel": (1 / WHEEL_RADIUS, 0.0, -left / WHEEL_RADIUS)
            for side, left in WHEEL_SIDES.items()
        },
        reach=WHEEL_SIDES["left"],
        linear=Motion(0.3, 0.25, 0.3, 0.5),
        angular=Motion(1.0, 1.0, 1.75, 2.0),
        torque_limit=6.0,
        guard=Guard(effort_fraction=0.35),
        treads=("left_wheel_tread", "right_wheel_tread", "caster"),
        highest_step=0.018,
        climb_speed=0.07,
    ),
    has_led_ring=False,
)
