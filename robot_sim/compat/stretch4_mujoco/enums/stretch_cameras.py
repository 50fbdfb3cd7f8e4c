"""The cameras of both robots."""

from robot_sim.robots.stretch.calibration import STRETCH3_CAMERAS, STRETCH4_CAMERAS
from robot_sim.robots.stretch.camera_settings import CameraCrop, CameraSettings
from robot_sim.robots.stretch.enums import BothRobotsCameraEnum
from robot_sim.sensors.calibration import CameraCalibration

__all__ = ["CameraCrop", "CameraSettings", "StretchCameras"]


class StretchCameras(BothRobotsCameraEnum):
    """The first five are Stretch 3's."""

    cam_gripper_rgb = 0
    cam_gripper_depth = 1
    cam_d435i_rgb = 2
    cam_d435i_depth = 3
    cam_nav_rgb = 4
    cam_nav_rgb_se4_left = 5
    cam_nav_rgb_se4_right = 6
    cam_nav_rgb_se4_center = 7
    cam_nav_rgb_se4_center_low_rez = 8
    cam_gripper_se4_left_rgb = 14
    cam_gripper_se4_right_rgb = 15
    cam_gripper_se4_stereo_depth = 16

    def _calibration(self) -> CameraCalibration:
        return (STRETCH4_CAMERAS | STRETCH3_CAMERAS)[self.name]
