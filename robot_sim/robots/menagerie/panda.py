"""Franka's Panda, with its hand. The end effector is between the pads, and its z points out."""

from robot_sim.robots.spec import RobotSpec

SPEC = RobotSpec(
    "franka_emika_panda",
    end_effector="hand",
    end_effector_offset=(0.0, 0.0, 0.1034),
    gripper="actuator8",  # metres for each finger, from 0 to 0.04
    home={"joint2": -0.3, "joint4": -2.2, "joint6": 1.9, "joint7": 0.7854},
)
