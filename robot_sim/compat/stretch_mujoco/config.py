"""Stretch 3's sizes and limits. Changing them changes nothing in the simulator."""

from robot_sim.compat.stretch_helpers import ROBOT_SETTINGS
from robot_sim.robots.stretch.calibration import STRETCH3_CAMERAS

__all__ = ["depth_limits", "robot_settings"]

robot_settings = dict(ROBOT_SETTINGS)
depth_limits = {
    "d405": STRETCH3_CAMERAS["cam_gripper_depth"].max_depth,
    "d435i": STRETCH3_CAMERAS["cam_d435i_depth"].max_depth,
}
