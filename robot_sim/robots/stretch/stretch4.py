"""The numbers that describe Stretch 4.

Ranges, speed limits, poses and guard thresholds are Hello Robot's, from stretch4_mujoco. The servo
gains are tuned for this model.
"""

import math

from robot_sim.robots.stretch.description import Description, Drive, Guard, Joint, Motion
from robot_sim.robots.stretch.grippers import SG4

WHEEL_RADIUS = 0.1
WHEEL_DISTANCE = 0.174
WHEEL_BEARINGS = {
    "left_wheel_vel": math.radians(30),
    "back_wheel_vel": math.radians(150),
    "right_wheel_vel": math.radians(270),
}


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


_ARM = (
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
STRETCH4 = Description(
    name="stretch4",
    instance="stretch4",
    title="Stretch 4",
    grasp_link="grasp_center_link",
    arm=_ARM,
    head=(),
    tool=SG4,
    drive=Drive(
        wheels={
            name: (
                -math.sin(bearing) / WHEEL_RADIUS,
                math.cos(bearing) / WHEEL_RADIUS,
                WHEEL_DISTANCE / WHEEL_RADIUS,
            )
            for name, bearing in WHEEL_BEARINGS.items()
        },
        reach=WHEEL_DISTANCE,
        linear=Motion(0.3, 0.25, 0.6, 0.5),
        angular=Motion(2.0, 2.0, 4.0, 4.0),
        torque_limit=25.0,
        guard=Guard(effort_fraction=0.26),
        treads=tuple(f"wheel_{index}_tread" for index in range(3)),
        highest_step=0.023,
        climb_speed=0.04,
    ),
    has_led_ring=True,
)
