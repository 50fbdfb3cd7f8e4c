"""The Robot Studio's SO-101. The end effector is at the fixed jaw's tip, and its x points out."""

from robot_sim.robots.spec import RobotSpec

SPEC = RobotSpec(
    "robotstudio_so101",
    end_effector="gripperframe",
    gripper="gripper",  # radians, from -0.17 (shut) to 1.75
    home={"shoulder_lift": -0.5, "elbow_flex": 0.3, "wrist_flex": 1.3, "gripper": 0.8},
)
