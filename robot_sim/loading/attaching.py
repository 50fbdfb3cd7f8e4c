"""Putting one model into another, under a name."""

import itertools
from pathlib import Path
from typing import Any

import mujoco

from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.loading.reader import is_xml, parse_tree, read_spec, read_tree, spec_from_tree

_FREE = mujoco.mjtJoint.mjJNT_FREE
_LISTS = {
    "body": "bodies",
    "joint": "joints",
    "actuator": "actuators",
    "sensor": "sensors",
    "equality": "equalities",
    "tendon": "tendons",
}


def read_part(source: Path | str) -> tuple[mujoco.MjSpec, bool]:
    """Parse the file or XML text of a robot or body. Also return whether it is a URDF."""
    if isinstance(source, Path) and not is_xml(source):
        return read_spec(source), False
    tree = read_tree(source) if isinstance(source, Path) else parse_tree(source)
    is_urdf, label = tree.tag == "robot", source if isinstance(source, Path) else "The URDF"
    # MuJoCo would skip a xacro's macros without a word.
    if is_urdf and any("xacro" in str(each.tag) for each in tree.iter()):
        raise ModelError(f"{label} uses xacro. Expand it to plain URDF with the xacro program.")
    for mesh in tree.iterfind("link/collision/geometry/mesh") if is_urdf else ():
        if (file := mesh.get("filename", "")).lower().endswith(".dae"):
            raise ModelError(f"{label} has the COLLADA mesh {file}. Convert it to STL or OBJ.")
        if file.startswith("package:") and tree.find("mujoco/compiler[@strippath='true']") is None:
            raise ModelError(
                f"{label} names the mesh {file}. Give its path from the URDF's folder."
            )
    spec = spec_from_tree(tree, source if isinstance(source, Path) else None)
    return spec, is_urdf


def attach_model(
    scene: mujoco.MjSpec,
    child: mujoco.MjSpec,
    name: str,
    pos: Any,
    quat: Any,
) -> str:
    """Add `child` with its names prefixed by "name/". Return the name of the body that carries it.

    The pose is that of the child's world. If the child is a single free or mocap body, that is
    the one. Otherwise it hangs from a new mocap body called `name`, so that it can be placed.
    """
    if scene.body(name) is not None or any(b.name.startswith(f"{name}/") for b in scene.bodies):
        raise InvalidValueError(f"The scene has a body called {name!r}. Choose another name.")
    # A saved state could not tell its unnamed parts from those of the scene.
    for kind, elements in _LISTS.items():
        for index, element in enumerate(getattr(child, elements)):
            element.name = element.name or f"{kind} {index}"
    for key in list(child.keys):
        child.delete(key)
    child.option = scene.option
    pose = {
        "pos": (0, 0, 0) if pos is None else pos,
        "quat": (1, 0, 0, 0) if quat is None else quat,
    }
    tops = child.worldbody.bodies
    free = [top for top in tops if top.mocap or any(j.type == _FREE for j in top.joints)]
    if free and len(tops) == 1 and not child.worldbody.geoms:
        root, frame = f"{name}/{free[0].name}", scene.worldbody.add_frame(**pose)
    elif free:
        raise ModelError(
            f"{name!r} has a free body, {free[0].name!r}, beside other things. Give each free body "
            "a model of its own."
        )
    else:
        root, frame = name, scene.worldbody.add_body(name=name, mocap=True, **pose).add_frame()
        _exclude_from_base(child)
    try:
        scene.attach(child, frame=frame, prefix=f"{name}/")
    except ValueError as error:
        raise ModelError(f"{name!r} cannot be added to the scene: {error}") from None
    return root


def _exclude_from_base(child: mujoco.MjSpec) -> None:
    """MuJoCo keeps a link from colliding with its parent, unless that is fixed in the world."""
    fixed, first_links, waiting = [], [], list(child.worldbody.bodies)
    while waiting:
        body = waiting.pop()
        if body.joints:
            first_links.append(body)
        else:
            fixed.append(body)
            waiting += body.bodies
    excluded = {frozenset((each.bodyname1, each.bodyname2)) for each in child.excludes}
    for base, link in itertools.product(fixed, first_links):
        if frozenset((base.name, link.name)) not in excluded:
            child.add_exclude(bodyname1=base.name, bodyname2=link.name)
