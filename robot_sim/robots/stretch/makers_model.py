"""Taking Hello Robot's own model of Stretch out of a scene, so that ours can stand there."""

import sys

import mujoco

from robot_sim.errors import ModelError
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.stretch3 import STRETCH3
from robot_sim.robots.stretch.stretch4 import STRETCH4

_ROOTS = ("base_link", "base_footprint", "stretch4")


def remove_makers_stretch(scene: mujoco.MjSpec, ours: Description) -> mujoco.MjsFrame | None:
    """Remove it with its actuators, sensors, meshes and poses. Return a frame where it stood."""
    for root in scene.worldbody.bodies:
        if (kind := _kind_of(root)) is not None:
            break
    else:
        return None
    if kind.name != ours.name:
        raise ModelError(
            f"The scene holds Hello Robot's {kind.title}, and you asked for {ours.title}. Choose "
            f"{kind.name!r}, and ours takes its place; or take it out of the scene."
        )
    place = scene.worldbody.add_frame(pos=root.pos, quat=root.quat)
    place.alt = root.alt
    if root.frame is not None:
        place.set_frame(root.frame)
    for key in [each for each in scene.keys if each.name in ("home", "stow")]:
        scene.delete(key)
    meshes = {geom.meshname for geom in root.find_all("geom")}
    scene.delete(root)
    meshes -= {geom.meshname for geom in scene.geoms}
    for mesh in [each for each in scene.meshes if each.name in meshes]:
        scene.delete(mesh)
    print(f"robot_sim: our {ours.title} takes the place of the scene's own.", file=sys.stderr)
    return place


def _kind_of(root: mujoco.MjsBody) -> Description | None:
    if root.name not in _ROOTS:
        return None
    joints = {joint.name: joint.parent.name for joint in root.find_all("joint")}
    # Early models of Stretch 4 had Stretch 3's names for their joints.
    if root.name == "stretch4" or "joint_back_wheel" in joints:
        return STRETCH4 if joints.keys() & {"lift_joint", "joint_lift"} else None
    # Other robots have a base_link and a lift too.
    if joints.keys() >= {"lift_joint", "arm_l4_joint"}:
        return STRETCH4
    return STRETCH3 if joints.get("joint_lift") == "link_lift" else None
