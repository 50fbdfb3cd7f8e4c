"""Standing the robot on the ground of a scene, at rest in its home pose."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import Parts
from robot_sim.errors import ModelError
from robot_sim.robots.description import POSES, Robot

_MOST_RAISE = 0.3  # m: enough for a thick floor or rough ground, too little to mount a table
_RAISE_STEP = 0.005
_SETTLE_SECONDS = 1.5


def set_home_pose(model: mujoco.MjModel, data: mujoco.MjData, robot: Robot) -> None:
    """Put the arm and gripper, and their servos' targets, in the home pose."""
    parts = Parts(model, robot.name)
    for joint in robot.joints:
        length = joint.offset + POSES["home"].get(joint.name, 0.0)
        actuator = parts.id("actuator", joint.name)
        data.ctrl[model.actuator_ctrladr[actuator]] = length
        data.act[model.actuator_actadr[actuator]] = length
        for name in joint.model_joints:
            data.joint(parts.id("joint", name)).qpos = length / len(joint.model_joints)


def start_pose(
    model: mujoco.MjModel,
    robot: Robot,
    translation: NDArray[np.float64] | None,
    quat: NDArray[np.float64] | None,
) -> NDArray[np.float64]:
    """Return the model's initial qpos with the robot at home and resting on the ground."""
    data = mujoco.MjData(model)
    set_home_pose(model, data, robot)
    free = Parts(model, robot.name).id("joint", robot.name)
    root, root_id = data.joint(free).qpos, model.jnt_bodyid[free]
    if translation is not None:
        root[:3] = translation
    if quat is not None:
        root[3:] = quat
    _raise_out_of_ground(model, data, free)
    qpos: NDArray[np.float64] = data.qpos.copy()
    if _settle(model, data, free):
        for joint in np.flatnonzero(model.body_rootid[model.jnt_bodyid] == root_id):
            start = model.jnt_qposadr[joint]
            if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE:
                qpos[start + 2 : start + 7] = root[2:]
            elif model.jnt_limited[joint]:
                qpos[start] = data.qpos[start]
    return qpos


def _raise_out_of_ground(model: mujoco.MjModel, data: mujoco.MjData, free: int) -> None:
    root = data.joint(free).qpos
    asked = root[:3].copy()
    for lift in np.arange(0, _MOST_RAISE, _RAISE_STEP):
        root[2] = asked[2] + lift
        obstacle = _fixture_in_the_way(model, data, model.jnt_bodyid[free])
        if obstacle is None:
            return
    name = model.geom(obstacle).name or model.body(model.geom_bodyid[obstacle]).name
    raise ModelError(
        f"At {tuple(asked.round(3).tolist())} the robot would start inside {name!r}. "
        "Choose a free spot with start_translation=(x, y, z)."
    )


def _fixture_in_the_way(model: mujoco.MjModel, data: mujoco.MjData, root_id: int) -> int | None:
    """Return the id of an immovable geom that the robot overlaps."""
    mujoco.mj_fwdPosition(model, data)
    for pair in data.contact.geom[data.contact.dist < -0.002]:
        for ours, other in (pair, pair[::-1]):
            is_robot = ours >= 0 and model.body_rootid[model.geom_bodyid[ours]] == root_id
            if is_robot and other >= 0 and model.body_weldid[model.geom_bodyid[other]] == 0:
                return int(other)
    return None


def _settle(model: mujoco.MjModel, data: mujoco.MjData, free: int) -> bool:
    """Let the robot take its own weight. Return False if it finds no rest."""
    velocity = data.joint(free).qvel
    steps = max(round(0.1 / model.opt.timestep), 1)
    while data.time < _SETTLE_SECONDS:
        try:
            mujoco.mj_step(model, data, steps)
        except mujoco.FatalError:
            return False
        if data.warning.number[int(mujoco.mjtWarning.mjWARN_BADQPOS) :].any():
            return False
        # The wheels are not held yet, so on a slope the robot creeps.
        if np.abs(velocity).max() < (1e-4 if data.time < 0.8 else 0.03):
            return True
    return False
