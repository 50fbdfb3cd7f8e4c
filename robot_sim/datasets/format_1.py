"""Reading datasets of format 1, which lack some settings and have the opposite wrist roll."""

import re
from typing import Any

from robot_sim.datasets.episode import Episode
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.robots.stretch.stretch4 import STRETCH4

ROBOT, ROLL = "stretch4", "wrist_roll"
LOWEST_ROLL = next(joint.low for joint in STRETCH4.arm if joint.name == ROLL)
_FEATURES = (
    *("base_vx", "base_vy", "base_omega", "lift", "arm"),
    *("wrist_yaw", "wrist_pitch", "wrist_roll", "grip_mm"),
)
# By a dataset's name for it, the camera and the quarter turns that make it upright.
_CAMERAS = {
    "head_left": ("cam_nav_rgb_se4_left", 1),
    "head_right": ("cam_nav_rgb_se4_right", -1),
    "head_center": ("cam_nav_rgb_se4_center", -1),
    "gripper": ("cam_gripper_rgb", 0),
    "gripper_left": ("cam_gripper_se4_left_rgb", 0),
    "gripper_right": ("cam_gripper_se4_right_rgb", 0),
    "cam_d435i_rgb": ("cam_d435i_rgb", -1),
    "cam_nav_rgb": ("cam_nav_rgb", 1),
}


def has_mirrored_roll(episode: Episode, spec: DatasetSpec) -> bool:
    """Tell whether the log has format 1's wrist roll, whose sign was opposite to the URDF's."""
    return episode.format == 1 and spec.robot == ROBOT


def completed(contents: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of today's `DatasetSpec`."""
    full = {"robot": ROBOT, "state_names": _FEATURES, "action_names": _FEATURES} | contents
    known = {} if full["robot"] == "scene" else _CAMERAS
    return full | {
        "videos": [
            ("observation.images." + re.sub(r"[^\w-]", "_", name), *known.get(name, (name, 0)))
            for name in contents["cameras"]
        ],
        "depths": [("observation.images.gripper_depth", "cam_gripper_depth")] * contents["depth"],
        "scans": [("observation.lidar", 360)] * contents["lidar"],
    }
