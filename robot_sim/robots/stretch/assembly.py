"""The steps that make a MuJoCo robot of a maker's URDF, whichever Stretch it describes."""

import itertools
from collections.abc import Collection, Iterable
from typing import Any

import mujoco
import numpy as np

from robot_sim.robots.stretch.description import Description, Joint

VISUAL_GROUP, COLLISION_GROUP = 2, 3
# A tyre is soft at first touch and firm under load, or a wheel that slips would hop and lose its
# grip. The margin makes up for the millimetre that it gives. The friction is more than rubber's on
# a floor, because a point has to stand for a tread that wraps around an edge.
TREAD = {
    "group": COLLISION_GROUP,
    "priority": 1,
    "friction": (2.5, 0, 0),
    "margin": 0.0013,
    "solref": (0.01, 2.5),
    "solimp": (0.1, 0.99, 0.002, 0.5, 2),
}
RUBBER = {
    "group": COLLISION_GROUP,
    "density": 0,
    "condim": 4,
    "friction": (1.8, 0.01, 0.001),
    "priority": 1,
    "solref": (0.01, 1),
    "solimp": (0.995, 0.999, 0.002, 0.5, 2),
}
_URDF_ADDITIONS = """
<mujoco><compiler fusestatic="false" discardvisual="false"/></mujoco>
<link name="{0}"/>
<joint name="root" type="fixed"><parent link="{0}"/><child link="base_footprint"/></joint>
</robot>
"""
_NAMED = ("bodies", "joints", "geoms", "sites", "cameras", "actuators", "sensors")


def free_robot(urdf: str, robot: Description) -> mujoco.MjSpec:
    """Read a URDF whose root is `base_footprint`, with all its links and a free joint."""
    spec = mujoco.MjSpec.from_string(urdf.replace("</robot>", _URDF_ADDITIONS.format(robot.name)))
    spec.modelname = robot.name
    spec.body(robot.name).add_freejoint(name=robot.name)
    return spec


def keep_geoms(spec: mujoco.MjSpec, *, solid: Collection[str], unseen: Collection[str]) -> None:
    """Keep the hulls of the `solid` links, and the meshes of all links but the `unseen`."""
    for geom in list(spec.geoms):
        link, is_solid = geom.parent.name, bool(geom.contype)
        # Visual primitives only mark frames, and would blind the cameras.
        if not (link in solid if is_solid else geom.meshname and link not in unseen):
            spec.delete(geom)
            continue
        geom.name = f"{link}_{'collision' if is_solid else 'visual'}"
        geom.group = COLLISION_GROUP if is_solid else VISUAL_GROUP
        if is_solid:
            spec.mesh(geom.meshname).maxhullvert = 48
    used = {geom.meshname for geom in spec.geoms}
    for mesh in list(spec.meshes):
        if mesh.name not in used:
            spec.delete(mesh)


def add_servos(spec: mujoco.MjSpec, robot: Description, gravity: float) -> None:
    """Add an actuator for each joint. The lift's carries the arm in `gravity` (m/s²)."""
    for joint in robot.joints:
        _add_servo(spec, joint)
    # MuJoCo's gravcomp would pull on the arm from outside, and so change how the robot tips.
    lift = spec.actuator("lift")
    carriage = spec.joint(lift.target).parent
    weight = gravity * sum(body.mass for body in (carriage, *carriage.find_all("body")))
    lift.biasprm[0] = weight
    lift.forcerange = np.asarray(lift.forcerange) + weight


def add_wheel_motors(
    spec: mujoco.MjSpec, robot: Description, name: str, tread: str, hub: str, kv: float
) -> mujoco.MjsActuator:
    """Return the motor of the joint `tread`. A second one turns the visible wheel along."""
    drive = spec.add_actuator(name=name, trntype=mujoco.mjtTrn.mjTRN_JOINTINPARENT, target=tread)
    drive.set_to_velocity(kv=kv)
    _smooth_input(drive)
    drive.forcerange = (-robot.drive.torque_limit, robot.drive.torque_limit)
    spin = spec.add_actuator(name=f"{name}_hub", trntype=mujoco.mjtTrn.mjTRN_JOINT, target=hub)
    spin.set_to_velocity(kv=2)
    return drive


def limit_self_collision(spec: mujoco.MjSpec, *groups: tuple[Iterable[str], Iterable[str]]) -> None:
    """Allow collisions only between the two lists of each pair. Other links overlap by design."""
    allowed = {frozenset(pair) for group in groups for pair in itertools.product(*group)}
    solids = dict.fromkeys(geom.parent.name for geom in spec.geoms if geom.contype)
    for first, second in itertools.combinations(solids, 2):
        if frozenset((first, second)) not in allowed:
            spec.add_exclude(bodyname1=first, bodyname2=second)


def add_camera(spec: mujoco.MjSpec, name: str, optical_link: str, fovy: float) -> None:
    """`fovy`, in degrees, serves plain MuJoCo. The simulator draws through a calibrated lens."""
    # Optical links look along +z with y down; MuJoCo's cameras along -z with y up.
    spec.body(optical_link).add_camera(name=name, quat=(0, 1, 0, 0), fovy=fovy)


def add_imu(spec: mujoco.MjSpec, link: str) -> None:
    """Add a gyro and an accelerometer in the frame of `link`, and the attitude of the base."""
    site = spec.body(link).add_site(name="base_imu", group=COLLISION_GROUP)
    on_site = {"objtype": mujoco.mjtObj.mjOBJ_SITE, "objname": site.name}
    on_base = {"objtype": mujoco.mjtObj.mjOBJ_XBODY, "objname": "base_footprint"}
    spec.add_sensor(name="base_gyro", type=mujoco.mjtSensor.mjSENS_GYRO, **on_site)
    spec.add_sensor(name="base_accel", type=mujoco.mjtSensor.mjSENS_ACCELEROMETER, **on_site)
    spec.add_sensor(name="base_quat", type=mujoco.mjtSensor.mjSENS_FRAMEQUAT, **on_base)


def attach(scene: mujoco.MjSpec, spec: mujoco.MjSpec, robot: Description) -> None:
    """Add the robot to a scene, with its name as a prefix on its assets and parts.

    If the robot is named after its kind, such as "stretch4", a part gets the prefix only where the
    scene already uses its name.
    """
    prefix = f"{robot.instance}/"
    free = {
        kind: {prefix + each.name for each in getattr(spec, kind)}
        - {prefix + each.name for each in getattr(scene, kind)}
        for kind in _NAMED
        if robot.instance == robot.name
    }
    scene.attach(spec, frame=scene.worldbody.add_frame(), prefix=prefix)

    def shorten(elements: Iterable[Any], field: str, kind: str) -> None:
        for element in elements:
            if (name := getattr(element, field)) in free.get(kind, ()):
                setattr(element, field, name.removeprefix(prefix))

    for kind in _NAMED:
        shorten(getattr(scene, kind), "name", kind)
    shorten(scene.actuators, "target", "joints")
    shorten(scene.excludes, "bodyname1", "bodies")
    shorten(scene.excludes, "bodyname2", "bodies")
    for sensor in scene.sensors:
        on_site = sensor.objtype == mujoco.mjtObj.mjOBJ_SITE
        shorten([sensor], "objname", "sites" if on_site else "bodies")
    for joint in robot.arm:
        if len(joint.model_joints) > 1:
            _couple_segments(scene, joint, prefix)
    _couple_fingers(scene, robot.tool.fingers, prefix)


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


def _couple_segments(scene: mujoco.MjSpec, joint: Joint, prefix: str) -> None:
    """Drive the sum of the arm's segments, and keep them equal."""
    # A tendon's joints cannot be renamed, so this comes after attaching, in the robot's own class.
    defaults = scene.find_default(f"{prefix}main")
    tendon = scene.add_tendon(defaults, name=prefix + joint.name)
    actuator = scene.actuator(tendon.name) or scene.actuator(joint.name)
    actuator.trntype, actuator.target = mujoco.mjtTrn.mjTRN_TENDON, tendon.name
    first, *others = (prefix + n if scene.joint(prefix + n) else n for n in joint.model_joints)
    for name in (first, *others):
        tendon.wrap_joint(name, 1)
    for name in others:
        equal = scene.add_equality(defaults, type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=first)
        equal.data[:5] = (0, 1, 0, 0, 0)


def _couple_fingers(scene: mujoco.MjSpec, fingers: tuple[Joint, ...], prefix: str) -> None:
    """Put friction on the fingers' moving sideways together, in place of the real linkage.

    Both squeeze at their force limit, so nothing else would keep them and their load from drifting.
    A rigid link would rule out commands to one finger.
    """
    tendon = scene.add_tendon(scene.find_default(f"{prefix}main"), name=f"{prefix}fingers")
    tendon.frictionloss = fingers[0].force_limit / 8
    tendon.solref_friction, tendon.solimp_friction = (0.01, 1), (0.9999, 0.9999, 0.001, 0.5, 2)
    for finger, sign in zip(fingers, (1, -1), strict=True):
        name = finger.model_joints[0]
        tendon.wrap_joint(prefix + name if scene.joint(prefix + name) else name, sign)
