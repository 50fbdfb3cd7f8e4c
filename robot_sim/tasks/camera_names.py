"""The short names and the frame size that datasets give Stretch's cameras."""

from robot_sim.errors import InvalidTypeError
from robot_sim.sensors.names import StretchCameras, camera_name

DEFAULT_SIZE = (384, 240)
SHORT_NAMES = {
    "head_left": "cam_nav_rgb_se4_left",
    "head_right": "cam_nav_rgb_se4_right",
    "head_center": "cam_nav_rgb_se4_center",
    "gripper": "cam_gripper_rgb",
    "gripper_left": "cam_gripper_se4_left_rgb",
    "gripper_right": "cam_gripper_se4_right_rgb",
    "gripper_depth": "cam_gripper_depth",
}
_FEATURE_NAMES = {long: short for short, long in SHORT_NAMES.items()} | {
    "cam_nav_rgb_se4_center_low_rez": "head_center",
    "cam_gripper_se4_stereo_depth": "gripper_depth",
}


def simulator_camera(name: StretchCameras | str) -> str:
    """Return the name by which the simulator knows a camera."""
    if not isinstance(name, StretchCameras | str):
        raise InvalidTypeError(f'A camera is a name such as "gripper", got {name!r}.')
    own = camera_name(name)
    return SHORT_NAMES.get(own, own)


def feature_name(name: StretchCameras | str) -> str:
    """Return what follows "observation.images." for a camera. A scene's cameras keep their name."""
    own = simulator_camera(name)
    return _FEATURE_NAMES.get(own, own)
