"""Stretch 4 as an `MjSpec`: the maker's URDF, with all that MuJoCo needs added."""

import itertools
import math

import mujoco
import numpy as np

from robot_sim.robots import description as robot
from robot_sim.robots.description import Joint, Tool
from robot_sim.robots.stretch4_looks import VISUAL_GROUP, dress
from robot_sim.robots.urdf import urdf_path

_PREFIX = "stretch4/"
_COLLISION_GROUP = 3
_URDF_ADDITIONS = f"""
<mujoco><compiler fusestatic="false" discardvisual="false"/></mujoco>
<link name="{robot.ROOT_BODY}"/>
<joint name="root" type="fixed">
  <parent link="{robot.ROOT_BODY}"/><child link="base_footprint"/>
</joint>
"""
_BALL_RADIUS = 0.05

# The gripper and wrist can hit the trunk. Other links either cannot meet or overlap by design.
_TRUNK = ("base_link", "mast_link", "head_link", "lift_link")
_HAND = ("wrist_pitch_link", "wrist_roll_link", "quick_connect_interface_link", "pjg_body_link")
_OTHER_SOLIDS = (*(f"arm_l{i}_link" for i in range(5)), "wrist_link", "wrist_yaw_link")

# Name, optical link and vertical field of view in degrees. The field of view serves only users of
# plain MuJoCo: the simulator draws through each camera's calibrated lens.
_CAMERAS = (
    ("camera_left_link", "camera_left_optical_link", 98.5),
    ("camera_right_link", "camera_right_optical_link", 98.5),
    ("camera_center_link", "camera_center_optical_link", 66.0),
    ("gripper_camera_left_rgb", "gripper_left_camera_color_optical_frame", 53.5),
    ("gripper_camera_right_rgb", "gripper_right_camera_color_optical_frame", 53.5),
    ("gripper_camera_stereo_depth", "gripper_stereo_camera_color_optical_frame", 53.5),
)


def add_robot(scene: mujoco.MjSpec, tool: Tool) -> None:
    """Add Stretch 4 to a scene, standing at the origin."""
    spec = _read_urdf(tool)
    _keep_useful_geoms(spec)
    dress(spec)
    _add_finger_pads(spec, tool)
    for joint in (*robot.ARM_JOINTS, *tool.fingers):
        _add_servo(spec, joint)
    _balance_lift(spec, gravity=-scene.option.gravity[2])
    for index, (name, bearing) in enumerate(robot.WHEEL_BEARINGS.items()):
        _add_omniwheel(spec, index, name, bearing)
    _limit_self_collision(spec)
    _add_sensors(spec)
    _attach(scene, spec)
    for joint in robot.ARM_JOINTS:
        if len(joint.model_joints) > 1:
            _couple_segments(scene, joint)


def apply_physics_options(spec: mujoco.MjSpec) -> None:
    """Change those of a scene's options with which the robot could not drive or grasp."""
    option = spec.option
    # Saved MJCF keeps six digits of our own timestep.
    if option.timestep == mujoco.MjOption().timestep or option.timestep > 0.9999 * robot.TIMESTEP:
        option.timestep = robot.TIMESTEP
    if option.integrator in (mujoco.mjtIntegrator.mjINT_EULER, mujoco.mjtIntegrator.mjINT_RK4):
        option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.impratio = max(option.impratio, 20)


def _read_urdf(tool: Tool) -> mujoco.MjSpec:
    text = urdf_path(tool.name).read_text(encoding="utf-8")
    spec = mujoco.MjSpec.from_string(text.replace("</robot>", f"{_URDF_ADDITIONS}</robot>"))
    spec.modelname = robot.ROOT_BODY
    spec.body(robot.ROOT_BODY).add_freejoint(name=robot.ROOT_BODY)
    # The URDF's roll is the mirror image of the real robot's.
    spec.joint("wrist_roll_joint").axis *= -1
    return spec


def _keep_useful_geoms(spec: mujoco.MjSpec) -> None:
    for geom in list(spec.geoms):
        link, solid = geom.parent.name, bool(geom.contype)
        if solid:
            useful = link in (*_TRUNK, *_HAND, *_OTHER_SOLIDS)
        else:
            # Markers of frames would blind the cameras, and the tool site repeats the roll link.
            useful = bool(geom.meshname) and link != "tool_attachment_site_link"
        if not useful:
            spec.delete(geom)
            continue
        geom.name = f"{link}_{'collision' if solid else 'visual'}"
        geom.group = _COLLISION_GROUP if solid else VISUAL_GROUP
        if solid:
            spec.mesh(geom.meshname).maxhullvert = 48
    used = {geom.meshname for geom in spec.geoms}
    for mesh in list(spec.meshes):
        if mesh.name not in used:
            spec.delete(mesh)


def _add_finger_pads(spec: mujoco.MjSpec, tool: Tool) -> None:
    """Add simple shapes to grip with: hulls of the fingers would fill the space between them."""
    rubber = {
        "group": _COLLISION_GROUP,
        "density": 0,
        "condim": 4,
        "friction": (1.8, 0.01, 0.001),
        "priority": 1,
        "solref": (0.01, 1),
        "solimp": (0.95, 0.999, 0.002, 0.5, 2),
    }
    capsule, box = mujoco.mjtGeom.mjGEOM_CAPSULE, mujoco.mjtGeom.mjGEOM_BOX
    for finger, side in zip(tool.fingers, (1, -1), strict=True):
        body = spec.joint(finger.model_joints[0]).parent
        if tool is robot.PG4:
            size, pos = (0.006, 0.045, 0.017), (-0.006, -side * 0.045, 0)
            body.add_geom(name=f"{finger.name}_pad", type=box, size=size, pos=pos, **rubber)
            continue
        # Two upright ridges stand in for the soft cup. They cradle round things, and meet a flat
        # face along a line at any opening.
        for end, pos in (("back", (0.186, -0.0302, 0)), ("front", (0.204, -0.0332, 0))):
            name = f"{finger.name}_pad_{end}"
            body.add_geom(name=name, type=capsule, size=(0.006, 0.011, 0), pos=pos, **rubber)
        body.add_geom(
            name=f"{finger.name}_spring",
            type=capsule,
            size=(0.004, 0, 0),
            fromto=(0.04, 0, 0, 0.175, -0.016, 0),
            group=_COLLISION_GROUP,
            density=0,
        )


def _add_servo(spec: mujoco.MjSpec, joint: Joint) -> None:
    parts = [spec.joint(name) for name in joint.model_joints]
    low, high = joint.offset + joint.low, joint.offset + joint.high
    for part in parts:
        part.armature = joint.armature
        part.damping[0] = joint.damping
        part.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
        part.range = (joint.low / len(parts), high / len(parts))
    actuator = spec.add_actuator(name=joint.name)
    actuator.set_to_position(kp=joint.kp, kv=joint.kv)
    _smooth_input(actuator)
    actuator.ctrlrange = (low, high)
    actuator.forcerange = (-joint.force_limit, joint.force_limit)
    actuator.trntype, actuator.target = mujoco.mjtTrn.mjTRN_JOINT, parts[0].name


def _smooth_input(actuator: mujoco.MjsActuator) -> None:
    """Round off the controller's steps, which would ripple in efforts and shake the IMU."""
    actuator.dyntype, actuator.actearly = mujoco.mjtDyn.mjDYN_FILTEREXACT, True
    actuator.dynprm[0] = 0.012  # s


def _couple_segments(scene: mujoco.MjSpec, joint: Joint) -> None:
    """Drive the sum of the arm's segments, and keep them equal."""
    # A tendon's joints cannot be renamed, so this comes after attaching, in the robot's own class.
    defaults = scene.find_default(f"{_PREFIX}main")
    tendon = scene.add_tendon(defaults, name=f"{_PREFIX}{joint.name}")
    actuator = scene.actuator(joint.name)
    actuator.trntype, actuator.target = mujoco.mjtTrn.mjTRN_TENDON, tendon.name
    first, *others = joint.model_joints
    for name in joint.model_joints:
        tendon.wrap_joint(name, 1)
    for name in others:
        equal = scene.add_equality(defaults, type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=first)
        equal.data[:5] = (0, 1, 0, 0, 0)


def _balance_lift(spec: mujoco.MjSpec, gravity: float) -> None:
    # MuJoCo's gravcomp would pull on the arm from outside, and so change how the robot tips.
    carriage = spec.body("lift_link")
    weight = gravity * sum(body.mass for body in (carriage, *carriage.find_all("body")))
    lift = spec.actuator("lift")
    lift.biasprm[0] = weight
    lift.forcerange = np.asarray(lift.forcerange) + weight


def _add_omniwheel(spec: mujoco.MjSpec, index: int, name: str, bearing: float) -> None:
    """Model a wheel's tread as a ball that is driven about the axle and free about other axes.

    That is what a ring of rollers amounts to, and unlike anisotropic friction it needs no contact
    pair with the ground. The ball is smaller than the wheel, to stay inside the base's outline.
    """
    outward = np.array([math.cos(bearing), math.sin(bearing), 0])
    position = robot.WHEEL_DISTANCE * outward + (0, 0, _BALL_RADIUS)
    ball = spec.body(robot.ROOT_BODY).add_body(name=f"wheel_{index}_tread", pos=position)
    ball.add_joint(name=ball.name, type=mujoco.mjtJoint.mjJNT_BALL, armature=0.003, damping=0.02)
    ball.add_geom(
        name=ball.name,
        size=(_BALL_RADIUS, 0, 0),
        mass=1.0,
        group=_COLLISION_GROUP,
        priority=1,
        friction=(1.0, 0, 0),
        solref=(0.01, 1),
        solimp=(0.98, 0.999, 0.001, 0.5, 2),
    )
    wheel = spec.body(f"wheel_{index}_link")
    wheel.mass -= 1.0

    # The gear makes the actuator read in the wheel's own rad/s and N m.
    drive = spec.add_actuator(name=name, trntype=mujoco.mjtTrn.mjTRN_JOINTINPARENT)
    drive.target = ball.name
    drive.gear[:3] = -outward * _BALL_RADIUS / robot.WHEEL_RADIUS
    drive.set_to_velocity(kv=36)
    _smooth_input(drive)
    drive.forcerange = (-robot.WHEEL_TORQUE_LIMIT, robot.WHEEL_TORQUE_LIMIT)

    hub = spec.joint(f"wheel_{index}_joint")
    spin = spec.add_actuator(name=f"{name}_hub", trntype=mujoco.mjtTrn.mjTRN_JOINT, target=hub.name)
    spin.set_to_velocity(kv=2)


def _limit_self_collision(spec: mujoco.MjSpec) -> None:
    solids = dict.fromkeys(geom.parent.name for geom in spec.geoms if geom.contype)
    hand = {name for name in solids if name in _HAND or "finger" in name}
    for first, second in itertools.combinations(solids, 2):
        if not ({first, second} & hand and {first, second} & set(_TRUNK)):
            spec.add_exclude(bodyname1=first, bodyname2=second)


def _add_sensors(spec: mujoco.MjSpec) -> None:
    for name, link, fovy in _CAMERAS:
        # Optical links look along +z with y down; MuJoCo's cameras along -z with y up.
        spec.body(link).add_camera(name=name, quat=(0, 1, 0, 0), fovy=fovy)
    site = spec.body("base_footprint").add_site(name="base_imu", group=_COLLISION_GROUP)
    for name, kind in (
        ("base_gyro", mujoco.mjtSensor.mjSENS_GYRO),
        ("base_accel", mujoco.mjtSensor.mjSENS_ACCELEROMETER),
        ("base_quat", mujoco.mjtSensor.mjSENS_FRAMEQUAT),
    ):
        spec.add_sensor(name=name, type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=site.name)


def _attach(scene: mujoco.MjSpec, stretch: mujoco.MjSpec) -> None:
    """Add the robot, leaving its assets under a prefix and its parts under their own names."""
    kinds = ("bodies", "joints", "geoms", "sites", "cameras", "actuators", "sensors")
    own = {f"{_PREFIX}{each.name}" for kind in kinds for each in getattr(stretch, kind)}
    scene.attach(stretch, frame=scene.worldbody.add_frame(), prefix=_PREFIX)
    fields = dict.fromkeys(kinds, ("name",)) | {
        "actuators": ("name", "target"),
        "sensors": ("name", "objname"),
        "excludes": ("bodyname1", "bodyname2"),
    }
    for kind, names in fields.items():
        for element, field in itertools.product(getattr(scene, kind), names):
            if (name := getattr(element, field)) in own:
                setattr(element, field, name.removeprefix(_PREFIX))
