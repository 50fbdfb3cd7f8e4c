"""Stretch 4 as an `MjSpec`: the maker's URDF, with all that MuJoCo needs added."""

import math

import mujoco
import numpy as np

from robot_sim.robots import assembly, looks
from robot_sim.robots.assembly import COLLISION_GROUP, RUBBER, TREAD
from robot_sim.robots.description import Robot, Tool
from robot_sim.robots.led_ring import LED_COLOR, LED_RING
from robot_sim.robots.stretch4 import PG4, WHEEL_BEARINGS, WHEEL_DISTANCE, WHEEL_RADIUS
from robot_sim.robots.urdf import stretch4_urdf

_BALL_RADIUS = 0.05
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


def build(robot: Robot, gravity: float) -> mujoco.MjSpec:
    spec = assembly.free_robot(stretch4_urdf(robot.tool.name).read_text(encoding="utf-8"), robot)
    # The URDF's roll is the mirror image of the real robot's.
    spec.joint("wrist_roll_joint").axis *= -1
    # The tool site repeats the roll link.
    unseen = ["tool_attachment_site_link"]
    assembly.keep_geoms(spec, solid=(*_TRUNK, *_HAND, *_OTHER_SOLIDS), unseen=unseen)
    looks.dress(spec, _MATERIAL_BY_WORD)
    for side in ("left", "right"):
        looks.add_tag(spec, side, f"aruco_fingertip_{side}_link")
    _add_led_ring(spec)
    _add_finger_pads(spec, robot.tool)
    assembly.add_servos(spec, robot, gravity)
    for index, (name, bearing) in enumerate(WHEEL_BEARINGS.items()):
        _add_omniwheel(spec, robot, index, name, bearing)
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


def _add_finger_pads(spec: mujoco.MjSpec, tool: Tool) -> None:
    """Add simple shapes to grip with: hulls of the fingers would fill the space between them."""
    capsule, box = mujoco.mjtGeom.mjGEOM_CAPSULE, mujoco.mjtGeom.mjGEOM_BOX
    for finger, side in zip(tool.fingers, (1, -1), strict=True):
        body = spec.joint(finger.model_joints[0]).parent
        if tool == PG4:
            size, pos = (0.006, 0.045, 0.017), (-0.006, -side * 0.045, 0)
            body.add_geom(name=f"{finger.name}_pad", type=box, size=size, pos=pos, **RUBBER)
            continue
        # Two upright ridges stand in for the soft cup. They cradle round things, and meet a flat
        # face along a line at any opening.
        for end, pos in (("back", (0.186, -0.0302, 0)), ("front", (0.204, -0.0332, 0))):
            name = f"{finger.name}_pad_{end}"
            body.add_geom(name=name, type=capsule, size=(0.006, 0.011, 0), pos=pos, **RUBBER)
        body.add_geom(
            name=f"{finger.name}_spring",
            type=capsule,
            size=(0.004, 0, 0),
            fromto=(0.04, 0, 0, 0.175, -0.016, 0),
            group=COLLISION_GROUP,
            density=0,
        )


def _add_omniwheel(
    spec: mujoco.MjSpec, robot: Robot, index: int, name: str, bearing: float
) -> None:
    """Model a wheel's tread as a ball that is driven about the axle and free about other axes.

    That is what a ring of rollers amounts to, and unlike anisotropic friction it needs no contact
    pair with the ground. The ball is smaller than the wheel, to stay inside the base's outline.
    """
    outward = np.array([math.cos(bearing), math.sin(bearing), 0])
    position = WHEEL_DISTANCE * outward + (0, 0, _BALL_RADIUS)
    ball = spec.body(robot.name).add_body(name=f"wheel_{index}_tread", pos=position)
    ball.add_joint(name=ball.name, type=mujoco.mjtJoint.mjJNT_BALL, armature=0.003, damping=0.02)
    ball.add_geom(name=ball.name, size=(_BALL_RADIUS, 0, 0), mass=1.0, **TREAD)
    spec.body(f"wheel_{index}_link").mass -= 1.0
    drive = assembly.add_wheel_motors(spec, robot, name, ball.name, f"wheel_{index}_joint", kv=36)
    # The gear makes the actuator read in the wheel's own rad/s and N m.
    drive.gear[:3] = -outward * _BALL_RADIUS / WHEEL_RADIUS
