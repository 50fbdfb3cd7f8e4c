"""The names of Stretch's cameras and other sensors."""

from enum import Enum, IntEnum
from typing import Self

from robot_sim.robots.stretch.calibration import CAMERAS
from robot_sim.robots.stretch.camera_settings import CameraSettings, settings_of
from robot_sim.sensors.calibration import CameraCalibration

SHORT_NAMES = {
    "head_left": "cam_nav_rgb_se4_left",
    "head_right": "cam_nav_rgb_se4_right",
    "head_center": "cam_nav_rgb_se4_center",
    "gripper": "cam_gripper_rgb",
    "gripper_left": "cam_gripper_se4_left_rgb",
    "gripper_right": "cam_gripper_se4_right_rgb",
    "gripper_depth": "cam_gripper_depth",
}
"""What datasets and policies call the cameras."""
FEATURE_NAMES = {long: short for short, long in SHORT_NAMES.items()} | {
    "cam_nav_rgb_se4_center_low_rez": "head_center",
    "cam_gripper_se4_stereo_depth": "gripper_depth",
}


class CameraEnum(Enum):
    """What the members of `StretchCameras` can do, whichever cameras it lists."""

    @classmethod
    def none(cls) -> list[Self]:
        return []

    @property
    def is_depth(self) -> bool:
        return self.name.endswith("depth")

    @property
    def camera_name_in_mjcf(self) -> str:
        return self._calibration().mjcf_name

    @property
    def initial_camera_settings(self) -> CameraSettings:
        return settings_of(self._calibration())

    def _calibration(self) -> CameraCalibration:
        return CAMERAS[camera_name(self)]


class BothRobotsCameraEnum(CameraEnum):
    """With lists of each robot's cameras."""

    @classmethod
    def all_stretch4(cls) -> list[Self]:
        return [cls(value) for value in (14, 15, 16, 5, 6, 7)]

    @classmethod
    def rgb_stretch4(cls) -> list[Self]:
        return [camera for camera in cls.all_stretch4() if not camera.is_depth]

    @classmethod
    def depth_stretch4(cls) -> list[Self]:
        return [camera for camera in cls.all_stretch4() if camera.is_depth]

    @classmethod
    def all_stretch3(cls) -> list[Self]:
        return [cls(value) for value in range(5)]

    @classmethod
    def rgb_stretch3(cls) -> list[Self]:
        return [camera for camera in cls.all_stretch3() if not camera.is_depth]

    @classmethod
    def depth_stretch3(cls) -> list[Self]:
        return [camera for camera in cls.all_stretch3() if camera.is_depth]

    # The lists without a suffix are of the default robot.
    all = all_stretch4
    rgb = rgb_stretch4
    depth = depth_stretch4


class StretchCameras(BothRobotsCameraEnum):
    """Stretch's cameras. Wherever one is taken, so is its name.

    The settings of the two gripper cameras that both robots have are Stretch 4's.
    """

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
    cam_d405_rgb = cam_gripper_rgb
    cam_d405_depth = cam_gripper_depth


def camera_name(camera: CameraEnum | str) -> str:
    """Return the name under which a camera's frames are kept."""
    name = camera.name if isinstance(camera, CameraEnum) else camera
    is_known = isinstance(name, str) and name in StretchCameras.__members__
    return StretchCameras[name].name if is_known else name


class SensorEnum(Enum):
    @classmethod
    def all(cls) -> list[Self]:
        return list(cls)

    @classmethod
    def none(cls) -> list[Self]:
        return []


class StretchSensors(SensorEnum):
    """What `StatusStretchSensors.get_data` can return."""

    base_gyro = 0
    base_accel = 1
    base_lidar = 2
    base_quat = 3
    line_sensors = 4


class LineSensorCode(IntEnum):
    """The state of one bin of a line sensor."""

    valid = 0
    beyond_limit = 1
    no_return = 2
    other_invalid = 3
