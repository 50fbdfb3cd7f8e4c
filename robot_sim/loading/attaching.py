"""Putting one model into another, under a name."""

import itertools
from typing import Any

import mujoco

from robot_sim.core.orbits import block_text
from robot_sim.errors import InvalidValueError, ModelError

_FREE = mujoco.mjtJoint.mjJNT_FREE
_LISTS = {
    "body": "bodies",
    "joint": "joints",
    "actuator": "actuators",
    "sensor": "sensors",
    "equality": "equalities",
    "tendon": "tendons",
}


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
    if block_text(child) is not None:
        raise ModelError(
            f"{name!r} has an <mjorbit> block, and only a scene can have one. Move the block to "
            f'the scene, where it can name the bodies of {name!r} as "{name}/body".'
        )
    # A saved state could not tell its unnamed parts from those of the scene.
    for kind, elements in _LISTS.items():
        for index, element in enumerate(getattr(child, elements)):
            element.name = element.name or f"{kind} {index}"
    for key in list(child.keys):
        child.delete(key)
    child.option, child.nkey = scene.option, 0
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
