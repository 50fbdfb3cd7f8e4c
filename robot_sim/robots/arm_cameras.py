"""The two cameras that a task gives an arm: one on its wrist, and one in front of it."""

import math

import mujoco
import numpy as np

from robot_sim.core.bodies import subtree
from robot_sim.robots.arm_manipulator import ArmManipulator
from robot_sim.robots.articulated_model import manifest_in_spec
from robot_sim.robots.jaws import box_corners
from robot_sim.robots.manipulator import Manipulator
from robot_sim.robots.robot import Floats

_FRONT_FOVY, _WRIST_FOVY = 55.0, 75.0  # degrees


def add_cameras(scene: mujoco.MjSpec, name: str) -> list[str]:
    """Give an arm with a gripper the cameras that it and the scene lack. Return their names."""
    manifest = manifest_in_spec(scene, name)
    if (end := manifest["end_effector"]) is None or manifest["gripper"] is None:
        return []
    site = scene.site(f"{name}/{end}")
    mounts = {
        "front": (scene.body(manifest["root"]), _FRONT_FOVY),
        "wrist": (site.parent if site else scene.body(f"{name}/{end}"), _WRIST_FOVY),
    }
    return [
        str(body.add_camera(name=f"{name}/{camera}", fovy=fovy).name)
        for camera, (body, fovy) in mounts.items()
        if not (scene.camera(camera) or scene.camera(f"{name}/{camera}"))
    ]


def aim_cameras(hand: Manipulator, cameras: list[str]) -> None:
    """Set the poses of the added cameras, which depend on measurements of the compiled robot."""
    assert isinstance(hand, ArmManipulator)
    model, data = hand.robot.model, hand.robot.data
    mujoco.mj_fwdPosition(model, data)
    for camera in map(model.camera, cameras):
        is_front = camera.name.endswith("front")
        position, axes = _front_pose(hand) if is_front else _wrist_pose(hand, camera.id)
        frame = data.xmat[camera.bodyid[0]].reshape(3, 3)
        camera.pos = (position - data.xpos[camera.bodyid[0]]) @ frame
        mujoco.mju_mat2Quat(camera.quat, (frame.T @ axes).ravel())


def _front_pose(hand: ArmManipulator) -> tuple[Floats, Floats]:
    data, root = hand.robot.data, hand.robot.root
    frame, bearing = data.xmat[root].reshape(3, 3), hand.arm_bearing
    ahead, up = frame @ (math.cos(bearing), math.sin(bearing), 0), frame[:, 2]
    target = data.xpos[root] + hand.reach * (0.9 * ahead + 0.2 * up)
    eye = target + max(hand.reach, 0.27) * (1.25 * ahead + up)
    return eye, _looking(target - eye, up)


def _wrist_pose(hand: ArmManipulator, added: int) -> tuple[Floats, Floats]:
    model, data, body = hand.robot.model, hand.robot.data, hand.hand_body
    on_hand = model.body_weldid[model.cam_bodyid] == body
    for own in np.flatnonzero(on_hand & (np.arange(model.ncam) != added)):
        return data.cam_xpos[own], data.cam_xmat[own].reshape(3, 3)  # as the model's own camera
    axes, pads = hand.rotation(), hand.position()
    geoms = np.flatnonzero(subtree(model, body)[model.geom_bodyid])
    frame = data.xmat[body].reshape(3, 3)
    corners = box_corners(model, data, geoms, body).reshape(-1, 3) @ frame.T + data.xpos[body]
    along, _, above = ((corners - pads) @ axes).T
    back = 0.85 * hand.widest
    clear = above[along > -back].max() + 0.4 * hand.widest  # high enough to see past the hand
    eye = pads - back * axes[:, 0] + clear * axes[:, 2]
    return eye, _looking(pads + 0.8 * back * axes[:, 0] - eye, axes[:, 2])


def _looking(direction: Floats, up: Floats) -> Floats:
    """Return a camera's axes as columns. It looks along its -z, and its y is up."""
    back = -direction / np.linalg.norm(direction)
    right = np.cross(up, back)
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(back, right), back])
