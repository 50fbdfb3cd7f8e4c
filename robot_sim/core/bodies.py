"""Placing bodies and joints, and reading what touches what."""

from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.parts import names_of
from robot_sim.errors import InvalidValueError

Floats = NDArray[np.float64]
Pose = tuple[Floats, Floats]
"""A (3,) position in metres and a quaternion (w, x, y, z)."""


class Contact(NamedTuple):
    """Two bodies that touch. Points and forces are in the world, in metres and newtons."""

    body1: str
    body2: str
    points: Floats
    """(N, 3)"""
    forces: Floats
    """(N, 3): what `body1` exerts on `body2` at each point."""


def matrix_of(position: Floats, rotation: Floats) -> Floats:
    """Return the (4, 4) pose of a (3,) position and MuJoCo's (9,) rotation."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation.reshape(3, 3), position
    return pose


def subtree(model: mujoco.MjModel, root: int) -> NDArray[np.bool_]:
    """Return a mask of `root` and the bodies below it. The world's mask has only the world."""
    inside = np.arange(model.nbody) == root
    for body in range(root + 1, model.nbody if root else 0):
        inside[body] = inside[model.body_parentid[body]]
    return np.asarray(inside)


def checked_position(pos: object) -> Floats:
    position = checks.vector(pos, "pos", 3)
    if np.abs(position).max() >= mujoco.mjMAXVAL:
        raise InvalidValueError(f"pos must be within {mujoco.mjMAXVAL:g} m, got {pos}.")
    return position


def place_body(
    model: mujoco.MjModel, data: mujoco.MjData, body: int, pos: object, quat: object = None
) -> None:
    """Teleport a free or mocap body to a pose in the world frame, and leave it at rest."""
    position = checked_position(pos)
    rotation = None if quat is None else checks.quaternion(quat, "quat")
    joint, mocap = model.body_jntadr[body], model.body_mocapid[body]
    if mocap >= 0:
        where, turned = data.mocap_pos[mocap], data.mocap_quat[mocap]
    elif joint >= 0 and model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE:
        where, turned = np.split(data.joint(joint).qpos, [3])
        data.joint(joint).qvel = 0
    else:
        raise InvalidValueError(
            f"Body {model.body(body).name!r} is not free to move. Give it a <freejoint/> or "
            'mocap="true".'
        )
    where[:] = position
    if rotation is not None:
        turned[:] = rotation
    mujoco.mj_forward(model, data)


def place_joint(model: mujoco.MjModel, data: mujoco.MjData, joint: int, pos: object) -> None:
    """Put a joint at rest at a position: a number, or for a ball or free joint as in `qpos`."""
    name, state = model.joint(joint).name, data.joint(joint)
    if (size := len(state.qpos)) == 1:
        position = np.array([checks.finite(pos, f"The position of {name}")])
        most = (-mujoco.mjMAXVAL / 2, mujoco.mjMAXVAL / 2)
        require_within(
            name, position[0], *model.jnt_range[joint] if model.jnt_limited[joint] else most
        )
    else:
        position = checks.vector(pos, f"The position of {name}", size)
        position[-4:] = checks.quaternion(position[-4:], f"The orientation of {name}")
    state.qpos, state.qvel = position, 0
    mujoco.mj_forward(model, data)


def require_within(name: str, position: float, low: float, high: float) -> None:
    if not low - 1e-6 <= position <= high + 1e-6:
        raise InvalidValueError(f"{name} must be from {low:g} to {high:g}, got {position:g}.")


def touching_bodies(model: mujoco.MjModel, data: mujoco.MjData) -> NDArray[np.int32]:
    """Return the (N, 2) bodies of each active contact between geoms."""
    contact = data.contact
    geoms = contact.geom[(contact.efc_address >= 0) & (contact.geom >= 0).all(axis=1)]
    return np.asarray(model.geom_bodyid[geoms])


def contacts_of(model: mujoco.MjModel, data: mujoco.MjData) -> list[Contact]:
    """Return each pair that touches. A soft body goes by the name of its flex."""
    bodies, flexes = (names_of(model, kind, numbered=True) for kind in ("body", "flex"))
    found: dict[tuple[str, str], list[Floats]] = {}
    wrench = np.empty(6)
    for index in np.flatnonzero(data.contact.efc_address >= 0).tolist():
        contact = data.contact[index]
        first, second = (
            bodies[model.geom_bodyid[geom]] if geom >= 0 else flexes[flex]
            for geom, flex in zip(contact.geom, contact.flex, strict=True)
        )
        mujoco.mj_contactForce(model, data, index, wrench)
        force = wrench[:3] @ contact.frame.reshape(3, 3)
        if (second, first) in found:
            first, second, force = second, first, -force
        found.setdefault((first, second), []).append(np.stack([contact.pos, force]))
    return [Contact(*pair, *np.stack(each, axis=1)) for pair, each in found.items()]
