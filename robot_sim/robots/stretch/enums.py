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
        """Return an empty list, which turns no camera on."""
        return []

    @property
    def is_depth(self) -> bool:
        """Whether the camera gives depth rather than colour."""
        return self.name.endswith("depth")

    @property
    def camera_name_in_mjcf(self) -> str:
        """The name of the camera in the MuJoCo model."""
        return self._calibration().mjcf_name

    @property
    def initial_camera_settings(self) -> CameraSettings:
        """The camera's calibration at its default size, in Hello Robot's form."""
        return settings_of(self._calibration())

    def _calibration(self) -> CameraCalibration:
        return CAMERAS[camera_name(self)]


class BothRobotsCameraEnum(CameraEnum):
    """Adds the lists of each robot's cameras, for `cameras_to_use`."""

    @classmethod
    def all_stretch4(cls) -> list[Self]:
        """Return Stretch 4's three gripper cameras and three head cameras."""
        return [cls(value) for value in (14, 15, 16, 5, 6, 7)]

    @classmethod
    def rgb_stretch4(cls) -> list[Self]:
        """Return Stretch 4's colour cameras."""
        return [camera for camera in cls.all_stretch4() if not camera.is_depth]

    @classmethod
    def depth_stretch4(cls) -> list[Self]:
        """Return Stretch 4's depth camera, in a list."""
        return [camera for camera in cls.all_stretch4() if camera.is_depth]

    @classmethod
    def all_stretch3(cls) -> list[Self]:
        """Return Stretch 3's five cameras."""
        return [cls(value) for value in range(5)]

    @classmethod
    def rgb_stretch3(cls) -> list[Self]:
        """Return Stretch 3's colour cameras."""
        return [camera for camera in cls.all_stretch3() if not camera.is_depth]

    @classmethod
    def depth_stretch3(cls) -> list[Self]:
        """Return Stretch 3's depth cameras."""
        return [camera for camera in cls.all_stretch3() if camera.is_depth]

    # The lists without a suffix are of the default robot.
    all = all_stretch4
    rgb = rgb_stretch4
    depth = depth_stretch4


class StretchCameras(BothRobotsCameraEnum):
    """Stretch's cameras. Any call that takes a member also takes its name.

    `all()`, `rgb()` and `depth()` list Stretch 4's cameras. `all_stretch3()`, `rgb_stretch3()` and
    `depth_stretch3()` list Stretch 3's.

    Both robots have `cam_gripper_rgb` and `cam_gripper_depth`. For those two, `camera_name_in_mjcf`
    and `initial_camera_settings` describe Stretch 4's.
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
        """Return all the members."""
        return list(cls)

    @classmethod
    def none(cls) -> list[Self]:
        """Return an empty list."""
        return []


class StretchSensors(SensorEnum):
    """Stretch's sensors, for `StatusStretchSensors.get_data`. Stretch 3 has no line sensors."""

    base_gyro = 0
    base_accel = 1
    base_lidar = 2
    base_quat = 3
    line_sensors = 4


class LineSensorCode(IntEnum):
    """The state of one bin of a line sensor.

    Attributes:
        valid: The ray hit something within the sensor's range of 1 m.
        beyond_limit: The ray hit something farther away, within 5 m.
        no_return: The ray hit nothing within 5 m.
        other_invalid: A fault of the real sensor. The simulator never reports it.
    """

    valid = 0
    beyond_limit = 1
    no_return = 2
    other_invalid = 3
