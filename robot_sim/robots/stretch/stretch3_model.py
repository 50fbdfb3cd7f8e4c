"""Stretch 3 as an `MjSpec`: the maker's URDF, with all that MuJoCo needs added."""

from xml.etree import ElementTree

import mujoco

from robot_sim.robots.stretch import assembly, looks
from robot_sim.robots.stretch.assembly import COLLISION_GROUP, RUBBER, TREAD
from robot_sim.robots.stretch.description import Description, Joint
from robot_sim.robots.stretch.stretch3 import WHEEL_RADIUS, WHEEL_SIDES
from robot_sim.robots.stretch.urdf import stretch3_urdf

_TRUNK = ("base_link", "link_mast", "link_head")
_HAND = ("link_wrist_pitch", "link_wrist_roll", "link_gripper_s3_body")
_OTHER_SOLIDS = (*(f"link_arm_l{i}" for i in range(5)), "link_lift", "link_wrist_yaw_bottom")
_FOOTPRINT = """
<link name="base_footprint"/>
<joint name="footprint" type="fixed">
  <parent link="base_footprint"/><child link="base_link"/>
</joint>
</robot>
"""
_CASTER_RADIUS, _CLEARANCE, _BASE_HEIGHT = 0.032, 0.028, 0.171
_TYRE_SIZE = (WHEEL_RADIUS, 0.01, WHEEL_RADIUS)  # no wider than the base's hull
_CAMERAS = (
    ("d405_rgb", "gripper_camera_color_optical_frame", 58.0),
    ("d405_depth", "gripper_camera_color_optical_frame", 58.0),
    ("d435i_camera_rgb", "camera_color_optical_frame", 42.0),
    ("d435i_camera_depth", "camera_color_optical_frame", 42.0),
    ("nav_camera_rgb", "link_head_nav_cam", 102.0),
)
_MATERIAL_BY_WORD = {
    "aruco": "shell",
    "fingertip": "rubber",
    "wheel": "rubber",
    "caster": "rubber",
    "gripper_finger": "aluminium",
    "mast": "aluminium",
    "arm_l": "carbon",
    "wrist": "plastic",
    "gripper": "plastic",
    "cam": "carbon",
    "laser": "rubber",
}


def build(robot: Description, gravity: float) -> mujoco.MjSpec:
    spec = assembly.free_robot(_readable_urdf(robot).replace("</robot>", _FOOTPRINT), robot)
    # The board of the IMU is out of sight, and the caster's 54,000 triangles nearly so.
    unseen = ("base_imu", "caster_link")
    assembly.keep_geoms(spec, solid=(*_TRUNK, *_HAND, *_OTHER_SOLIDS), unseen=unseen)
    looks.apply_materials(spec, _MATERIAL_BY_WORD)
    box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": (0.0125, 0.045, 0.0125)}
    camera = spec.body("camera_link")
    looks.add_visual(camera, name="d435i", pos=(-0.0085, -0.0175, 0), material="carbon", **box)
    for finger, side in zip(robot.tool.fingers, ("left", "right"), strict=True):
        looks.add_tag(spec, side, f"link_aruco_fingertip_{side}")
        _make_finger(spec, finger, 1 if side == "left" else -1)
    assembly.add_servos(spec, robot, gravity)
    _add_wheels(spec, robot)
    left, right = (f"link_gripper_finger_{side}" for side in ("left", "right"))
    assembly.limit_self_collision(spec, ((*_HAND, left, right), _TRUNK), ([left], [right]))
    for name, link, fovy in _CAMERAS:
        assembly.add_camera(spec, name, link, fovy)
    # This link is no optical frame: the raw picture's right is up.
    spec.camera("nav_camera_rgb").quat = (0, 1, 1, 0)
    assembly.add_imu(spec, "base_imu")
    return spec


def _readable_urdf(robot: Description) -> str:
    """Return the URDF with absolute paths, and without what MuJoCo cannot read or warns of."""
    path = stretch3_urdf(robot.tool.name)
    document = ElementTree.parse(path).getroot()
    for mesh in document.iter("mesh"):
        file = mesh.attrib["filename"]
        mesh.set("filename", str(path.parent / file))
    for link in document.iterfind("link"):
        for visual in link.findall("visual"):
            if any(mesh.attrib["filename"].endswith(".dae") for mesh in visual.iter("mesh")):
                link.remove(visual)
    for limit in document.iterfind("joint/limit[@upper='0']"):
        limit.set("upper", "1")
    return ElementTree.tostring(document, encoding="unicode")


def _make_finger(spec: mujoco.MjSpec, finger: Joint, ahead: int) -> None:
    """Make the finger a spring, which grips by bending, and give it shapes to grip with.

    `ahead` is the sign of its length along the link's x axis.
    """
    hinge = spec.joint(finger.model_joints[0])
    body = hinge.parent
    bend = body.add_joint(name=f"{finger.name}_bend", axis=hinge.axis, armature=0.005)
    bend.stiffness[0], bend.damping[0] = 12.0, 0.4
    capsule = mujoco.mjtGeom.mjGEOM_CAPSULE
    for end, along, inward in (("back", 0.173, 0.0043), ("front", 0.191, 0.0028)):
        name, pos = f"{finger.name}_pad_{end}", (ahead * along, inward, 0)
        body.add_geom(name=name, type=capsule, size=(0.006, 0.011, 0), pos=pos, **RUBBER)
    body.add_geom(
        name=f"{finger.name}_spring",
        type=capsule,
        size=(0.004, 0, 0),
        fromto=(ahead * 0.04, 0, 0, ahead * 0.15, -0.004, 0),
        group=COLLISION_GROUP,
        density=0,
    )


def _add_wheels(spec: mujoco.MjSpec, robot: Description) -> None:
    """Add the tyres as ellipsoids and the caster as a ball, which meet any ground in one point."""
    # The maker's hull of the base reaches down to the floor, wheels and all.
    hull = spec.geom("base_link_collision")
    hull.pos[2], spec.mesh(hull.meshname).scale[2] = _CLEARANCE, 1 - _CLEARANCE / _BASE_HEIGHT
    root = spec.body(robot.name)
    for side, left in WHEEL_SIDES.items():
        tyre = root.add_body(name=f"{side}_wheel_tread", pos=(0, left, WHEEL_RADIUS))
        tyre.add_joint(name=tyre.name, axis=(0, 1, 0), armature=0.01, damping=0.005)
        tyre.add_geom(
            name=tyre.name, type=mujoco.mjtGeom.mjGEOM_ELLIPSOID, size=_TYRE_SIZE, mass=0.1, **TREAD
        )
        spec.body(f"link_{side}_wheel").mass -= 0.1
        hub = spec.joint(f"joint_{side}_wheel")
        hub.armature, hub.damping[0], hub.frictionloss = 0.01, 0, 0  # or it lags behind the tyre
        assembly.add_wheel_motors(spec, robot, f"{side}_wheel_vel", tyre.name, hub.name, kv=4)
    caster = spec.body("caster_link")
    size = (_CASTER_RADIUS, 0, 0)
    caster.add_geom(name="caster", size=size, density=0, condim=1, **TREAD)
    looks.add_visual(caster, name="caster_visual", size=size, material="rubber")
