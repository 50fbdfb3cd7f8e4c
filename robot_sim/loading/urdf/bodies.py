"""A URDF's tree of links as MJCF bodies, standing in their rest pose."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from robot_sim.errors import ModelError
from robot_sim.loading.urdf.assets import Assets
from robot_sim.loading.urdf.description import SCALAR, WORLD, Description, Joint, Link, Pose
from robot_sim.loading.urdf.elements import add, update
from robot_sim.loading.urdf.geoms import Geoms
from robot_sim.loading.urdf.inertia import principal

MAX_CHAIN = 400
FREE_JOINT = "floating_base"

_COMPILER = ("boundmass", "boundinertia", "settotalmass")


def rest_pose(description: Description, home: Mapping[str, float]) -> dict[str, float]:
    """Return each hinge's and slider's position: that in `home`, or the nearest to 0."""
    joints = [each for each in description.joints.values() if each.kind in SCALAR]
    rest = {}
    for joint in joints:
        wanted = home.get(joint.name, 0.0)
        rest[joint.name] = float(np.clip(wanted, *joint.ends)) if joint.ends else wanted
    for joint in joints:
        if mimic := joint.mimic:
            rest[joint.name] = mimic.multiplier * rest.get(mimic.leader, 0.0) + mimic.offset
    return rest


def to_mjcf(description: Description, assets: Assets, rest: Mapping[str, float]) -> Element:
    """Return a model with no actuators, whose base is as the description has it."""
    root = Element("mujoco", model=description.name)
    compiler = add(root, "compiler", angle="radian")
    option = add(root, "option", integrator="implicitfast")
    for setting in description.settings:
        if setting.tag == "compiler":
            update(compiler, **{name: setting.get(name) for name in _COMPILER})
        elif setting.tag == "option":
            update(option, **setting.attrib).extend(setting)
        elif setting.tag == "size":
            root.append(setting)
    add(add(root, "visual"), "headlight", ambient=(0.4, 0.4, 0.4), diffuse=(0.6, 0.6, 0.6))
    geoms, world = Geoms(add(root, "asset"), assets), add(root, "worldbody")
    has_visuals = any(link.visuals for link in description.links)
    waiting: list[tuple[Element, Link, Joint | None, int]]
    waiting = [(world, link, None, 0) for link in description.roots]
    for parent, link, joint, depth in waiting:
        if depth > MAX_CHAIN:
            raise ModelError(
                f"a chain is limited to {MAX_CHAIN} links, and {link.name!r} is past that"
            )
        body = world if link.name == WORLD else add(parent, "body", name=link.name)
        if joint is not None:
            _add_joint(body, joint, rest.get(joint.name, 0.0), is_on_world=parent is world)
        if link.mass and body is not world:
            moments, quat = principal(link.inertia)
            add(body, "inertial", pos=link.centre, quat=quat, mass=link.mass, diaginertia=moments)
        for shape in link.collisions:
            geoms.add_collision(body, shape, link, is_shown=not has_visuals)
        for shape in link.visuals:
            geoms.add_visual(body, shape)
        # In URDF only <inertial> has mass. Unlike the compiler's inertiafromgeom="false", this
        # leaves their mass to the geoms that a user adds later.
        for geom in body.iterfind("geom"):
            update(geom, mass=0)
        waiting += [(body, each.child, each, depth + 1) for each in link.joints]
    _add_mimics(add(root, "equality"), description, rest)
    return root


def _add_joint(body: Element, joint: Joint, rest: float, *, is_on_world: bool) -> None:
    """MuJoCo starts a joint at its `ref`, where the body is as it is written."""
    pos, rotation = joint.pose
    if joint.kind == "prismatic":
        pos = pos + rotation @ joint.axis * rest
    elif rest:
        mujoco.mju_axisAngle2Quat(quat := np.empty(4), joint.axis, rest)
        mujoco.mju_quat2Mat(turn := np.empty(9), quat)
        rotation = rotation @ turn.reshape(3, 3)
    update(body, pos=pos, quat=Pose(pos, rotation).quat)
    drag = {"damping": joint.damping or None, "frictionloss": joint.friction or None}
    if joint.kind in SCALAR:
        kind = "slide" if joint.kind == "prismatic" else "hinge"
        element = add(body, "joint", name=joint.name, type=kind, axis=joint.axis, **drag)
        # A follower's own limits are often written with the wrong sign, and would jam its leader.
        update(element, ref=rest or None, range=None if joint.mimic else joint.ends)
        update(element, actuatorfrcrange=(-joint.effort, joint.effort) if joint.effort else None)
    elif joint.kind == "spherical":
        add(body, "joint", name=joint.name, type="ball", **drag)
    elif joint.kind == "planar":
        mujoco.mju_quatZ2Vec(quat := np.empty(4), joint.axis)
        mujoco.mju_quat2Mat(axes := np.empty(9), quat)
        for suffix, axis in zip(("TX", "TY", "RZ"), axes.reshape(3, 3).T, strict=True):
            kind = "hinge" if suffix == "RZ" else "slide"
            add(body, "joint", name=f"{joint.name}_{suffix}", type=kind, axis=axis, **drag)
    elif joint.kind == "floating" and is_on_world:
        add(body, "freejoint", name=joint.name)
    elif joint.kind == "floating":
        raise ModelError(f"the floating joint {joint.name!r} must hang from the root link")


def _add_mimics(equality: Element, description: Description, rest: Mapping[str, float]) -> None:
    for joint in description.joints.values():
        if mimic := joint.mimic:
            leader = mimic.leader if mimic.leader in rest else None
            # It is of the distances from the rest pose, which has the offset in it already.
            rule = (0, mimic.multiplier, 0, 0, 0)
            element = add(equality, "joint", name=joint.name, joint1=joint.name, joint2=leader)
            update(element, polycoef=rule, solref=(0.005, 1), solimp=(0.99, 0.99, 0.001))
