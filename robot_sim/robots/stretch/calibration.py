"""Stretch's cameras.

The calibration is Hello Robot's, from stretch4_mujoco, stretch_mujoco and MuJoCo Menagerie.
"""

import math
from dataclasses import replace

from robot_sim.render.lens import CameraIntrinsics
from robot_sim.sensors.calibration import CameraCalibration


def _fisheye(side: str, turns: int, *numbers: float) -> CameraCalibration:
    fx, fy, cx, cy, *coefficients = numbers
    lens = CameraIntrinsics(
        width=1920,
        height=1200,
        fx=fx,
        fy=fy,
        cx=cx,
        cy=cy,
        model="kannala_brandt",
        coefficients=tuple(coefficients),
        image_circle=825,
        vignette=30,
    )
    return CameraCalibration(mjcf_name=f"camera_{side}_link", intrinsics=lens, upright_turns=turns)


_GRIPPER_LEFT = CameraCalibration(
    mjcf_name="gripper_camera_left_rgb",
    intrinsics=CameraIntrinsics(
        width=640,
        height=400,
        fx=396.84320068359375,
        fy=396.9339904785156,
        cx=313.5003967285156,
        cy=214.98081970214844,
    ),
)
_GRIPPER_DEPTH = replace(
    _GRIPPER_LEFT, mjcf_name="gripper_camera_stereo_depth", kind="depth", max_depth=1.0
)
_CENTER = CameraCalibration(
    mjcf_name="camera_center_link",
    intrinsics=CameraIntrinsics(
        width=4034,
        height=3040,
        fx=2329.4044093344937,
        fy=2338.7901418403994,
        cx=2061.704964987135,
        cy=1518.022485719209,
    ),
    default_size=(1280, 965),
    near=0.03,  # the mesh of the head has no hole wide enough for this lens
    upright_turns=-1,
)

STRETCH4_CAMERAS = {
    "cam_gripper_rgb": _GRIPPER_LEFT,
    "cam_gripper_depth": _GRIPPER_DEPTH,
    "cam_gripper_se4_left_rgb": _GRIPPER_LEFT,
    "cam_gripper_se4_right_rgb": replace(_GRIPPER_LEFT, mjcf_name="gripper_camera_right_rgb"),
    "cam_gripper_se4_stereo_depth": _GRIPPER_DEPTH,
    "cam_nav_rgb_se4_left": _fisheye(
        "left",
        1,
        *(516.9768177458288, 517.3644719961303, 933.1137897347201, 612.4085502991915),
        *(-0.02523316108971853, 0.011127651341704358),
        *(-0.005848339151583135, 0.0007940458582321494),
    ),
    "cam_nav_rgb_se4_right": _fisheye(
        "right",
        -1,
        *(519.094494257149, 518.418931744225, 974.2541200745, 575.5427056279029),
        *(-0.025962597755860257, 0.0111022256976195),
        *(-0.005205105236511768, 0.0004939891505609986),
    ),
    "cam_nav_rgb_se4_center": _CENTER,
    "cam_nav_rgb_se4_center_low_rez": _CENTER,
}


def _centred(width: int, height: int, fx: float, fy: float) -> CameraIntrinsics:
    cx, cy = (width - 1) / 2, (height - 1) / 2
    return CameraIntrinsics(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


_D405 = CameraCalibration(mjcf_name="d405_rgb", intrinsics=_centred(480, 270, 242.56, 242.34))
_D435I = CameraCalibration(
    mjcf_name="d435i_camera_rgb", intrinsics=_centred(424, 240, 304.24, 304.07), upright_turns=-1
)
_NAV_FOCAL = 300 / math.tan(math.radians(102) / 2)

STRETCH3_CAMERAS = {
    "cam_gripper_rgb": _D405,
    "cam_gripper_depth": replace(_D405, mjcf_name="d405_depth", kind="depth", max_depth=1.0),
    "cam_d435i_rgb": _D435I,
    "cam_d435i_depth": replace(_D435I, mjcf_name="d435i_camera_depth", kind="depth", max_depth=10),
    "cam_nav_rgb": CameraCalibration(
        mjcf_name="nav_camera_rgb",
        intrinsics=_centred(800, 600, _NAV_FOCAL, _NAV_FOCAL),
        near=0.03,
        upright_turns=1,
    ),
}

CAMERAS = STRETCH3_CAMERAS | STRETCH4_CAMERAS
"""Each `StretchCameras` member's. Where both robots have one, kind and turns are the same."""
