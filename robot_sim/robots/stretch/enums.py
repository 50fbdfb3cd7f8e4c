"""The names of Stretch's cameras and other sensors."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from robot_sim.robots.stretch.calibration import CAMERAS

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


@dataclass(frozen=True, kw_only=True)
class CameraSettings:
    """A camera's calibration at its default size, for the raw, unrotated frame."""

    width: int
    height: int
    focal: tuple[float, float]
    optical_center: tuple[float, float]
    field_of_view_vertical_in_degrees: float
    distortion_params: tuple[float, ...]

    def get_intrinsic_params_k(self) -> list[float]:
        """Return the 3 x 3 camera matrix, row by row."""
        (fx, fy), (cx, cy) = self.focal, self.optical_center
        return [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]

    def get_distortion_params_d(self) -> list[float]:
        """Return OpenCV's coefficients: four for a fisheye, five for a pinhole."""
        return list(self.distortion_params)

    def get_projection_matrix_p(self) -> list[float]:
        """Return the 3 x 4 projection matrix, row by row."""
        k = self.get_intrinsic_params_k()
        return [*k[0:3], 0.0, *k[3:6], 0.0, *k[6:9], 0.0]


class StretchCameras(Enum):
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

    @classmethod
    def none(cls) -> list["StretchCameras"]:
        return []

    @classmethod
    def all_stretch4(cls) -> list["StretchCameras"]:
        return [cls(value) for value in (14, 15, 16, 5, 6, 7)]

    @classmethod
    def rgb_stretch4(cls) -> list["StretchCameras"]:
        return [camera for camera in cls.all_stretch4() if not camera.is_depth]

    @classmethod
    def depth_stretch4(cls) -> list["StretchCameras"]:
        return [camera for camera in cls.all_stretch4() if camera.is_depth]

    @classmethod
    def all_stretch3(cls) -> list["StretchCameras"]:
        return [cls(value) for value in range(5)]

    @classmethod
    def rgb_stretch3(cls) -> list["StretchCameras"]:
        return [camera for camera in cls.all_stretch3() if not camera.is_depth]

    @classmethod
    def depth_stretch3(cls) -> list["StretchCameras"]:
        return [camera for camera in cls.all_stretch3() if camera.is_depth]

    # The lists without a suffix are of the default robot.
    all = all_stretch4
    rgb = rgb_stretch4
    depth = depth_stretch4

    @property
    def is_depth(self) -> bool:
        return self.name.endswith("depth")

    @property
    def camera_name_in_mjcf(self) -> str:
        return CAMERAS[self.name].mjcf_name

    @property
    def initial_camera_settings(self) -> CameraSettings:
        calibration = CAMERAS[self.name]
        lens = calibration.default_intrinsics()
        return CameraSettings(
            width=lens.width,
            height=lens.height,
            focal=(lens.fx, lens.fy),
            optical_center=(lens.cx, lens.cy),
            field_of_view_vertical_in_degrees=calibration.vertical_field_of_view(),
            distortion_params=tuple(lens.distortion.tolist()),
        )


def camera_name(camera: StretchCameras | str) -> str:
    """Return the name under which a camera's frames are kept."""
    if isinstance(camera, str) and camera in StretchCameras.__members__:
        camera = StretchCameras[camera]
    return camera.name if isinstance(camera, StretchCameras) else camera


class StretchSensors(Enum):
    """What `StatusStretchSensors.get_data` can return."""

    base_gyro = 0
    base_accel = 1
    base_lidar = 2
    base_quat = 3
    line_sensors = 4

    @classmethod
    def all(cls) -> list["StretchSensors"]:
        return list(cls)

    @classmethod
    def none(cls) -> list["StretchSensors"]:
        return []


class LineSensorCode(IntEnum):
    """The state of one bin of a line sensor."""

    valid = 0
    beyond_limit = 1
    no_return = 2
    other_invalid = 3
