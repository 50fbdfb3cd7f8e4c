"""Stretch 4 as an `MjSpec`: the maker's URDF, with all that MuJoCo needs added."""

import mujoco

from robot_sim.robots.stretch import assembly, looks
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.grippers import add_finger_pads
from robot_sim.robots.stretch.led_ring import LED_COLOR, LED_RING
from robot_sim.robots.stretch.omniwheels import add_omniwheel
from robot_sim.robots.stretch.stretch4 import WHEEL_BEARINGS
from robot_sim.robots.stretch.urdf import stretch4_urdf

_TRUNK = ("base_link", "mast_link", "head_link", "lift_link")
_HAND = ("wrist_pitch_link", "wrist_roll_link", "quick_connect_interface_link", "pjg_body_link")
_OTHER_SOLIDS = (*(f"arm_l{i}_link" for i in range(5)), "wrist_link", "wrist_yaw_link")

_CAMERAS = (
    ("camera_left_link", "camera_left_optical_link", 98.5),
    ("camera_right_link", "camera_right_optical_link", 98.5),
    ("camera_center_link", "camera_center_optical_link", 66.0),
    ("gripper_camera_left_rgb", "gripper_left_camera_color_optical_frame", 53.5),
    ("gripper_camera_right_rgb", "gripper_right_camera_color_optical_frame", 53.5),
    ("gripper_camera_stereo_depth", "gripper_stereo_camera_color_optical_frame", 53.5),
)
_MATERIAL_BY_WORD = {
    "aruco": "shell",
    "reflector": "shell",
    "fingertip": "rubber",
    "wheel": "rubber",
    "gripper_finger": "aluminium",
    "mast": "aluminium",
    "finger": "rubber",
    "arm_l": "carbon",
    "wrist": "plastic",
    "gripper_camera": "carbon",
    "pjg": "plastic",
}


def build(robot: Description, gravity: float) -> mujoco.MjSpec:
    spec = assembly.free_robot(stretch4_urdf(robot.tool.name).read_text(encoding="utf-8"), robot)
    # The tool site repeats the roll link.
    unseen = ["tool_attachment_site_link"]
    assembly.keep_geoms(spec, solid=(*_TRUNK, *_HAND, *_OTHER_SOLIDS), unseen=unseen)
    looks.apply_materials(spec, _MATERIAL_BY_WORD)
    for side in ("left", "right"):
        looks.add_tag(spec, side, f"aruco_fingertip_{side}_link")
    _add_led_ring(spec)
    add_finger_pads(spec, robot.tool)
    assembly.add_servos(spec, robot, gravity)
    for index, (name, bearing) in enumerate(WHEEL_BEARINGS.items()):
        add_omniwheel(spec, robot, index, name, bearing)
    fingers = [spec.joint(each.model_joints[0]).parent.name for each in robot.tool.fingers]
    assembly.limit_self_collision(spec, ((*_HAND, *fingers), _TRUNK))
    for camera in _CAMERAS:
        assembly.add_camera(spec, *camera)
    assembly.add_imu(spec, "base_footprint")
    return spec


def _add_led_ring(spec: mujoco.MjSpec) -> None:
    spec.add_material(name="led", rgba=(*LED_COLOR, 1), emission=0.6, specular=0)
    disc = {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "pos": (0.1, 0.098, 0.011)}
    head = spec.body("head_link")
    looks.add_visual(head, name=LED_RING, size=(0.05, 0.007, 0), material="led", **disc)
    looks.add_visual(head, name="led_cap", size=(0.038, 0.008, 0), material="shell", **disc)
