"""Stretch 3's cameras."""

from typing import Self

from robot_sim.robots.stretch.calibration import STRETCH3_CAMERAS
from robot_sim.robots.stretch.camera_settings import CameraCrop, CameraSettings
from robot_sim.robots.stretch.enums import CameraEnum, camera_name
from robot_sim.sensors.calibration import CameraCalibration

__all__ = ["CameraCrop", "CameraSettings", "StretchCameras"]


class StretchCameras(CameraEnum):
    cam_d405_rgb = 0
    cam_d405_depth = 1
    cam_d435i_rgb = 2
    cam_d435i_depth = 3
    cam_nav_rgb = 4

    @classmethod
    def all(cls) -> list[Self]:
        return list(cls)

    @classmethod
    def rgb(cls) -> list[Self]:
        return [camera for camera in cls if not camera.is_depth]

    @classmethod
    def depth(cls) -> list[Self]:
        return [camera for camera in cls if camera.is_depth]

    def _calibration(self) -> CameraCalibration:
        return STRETCH3_CAMERAS[camera_name(self)]
