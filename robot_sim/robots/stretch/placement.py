"""Standing the robot on the ground of a scene, at rest in its home pose."""

import copy
import math
import sys

import mujoco
import numpy as np

from robot_sim.callbacks import step_copy
from robot_sim.core.parts import Parts
from robot_sim.errors import ModelError
from robot_sim.robots.obstacles import SUNK, obstacle_in_the_way
from robot_sim.robots.stretch.description import POSES, Description, Joint

_MAX_RAISE = 0.3  # m: enough for a thick floor or rough ground, too little to mount a table
_RAISE_STEP = 0.005
_SETTLE_SECONDS = 1.5
_GENTLE_TURN = 0.15  # rad/s: dropped with one wheel on a rug, the robot would topple
_ENDLESS_FALL = 5.0  # m in that time


def set_home_pose(model: mujoco.MjModel, data: mujoco.MjData, robot: Description) -> None:
    """Put the arm and gripper, and their servos' targets, in the home pose."""
    parts = Parts(model, robot.instance)
    for joint in robot.joints:
        set_servo(model, data, parts, joint, POSES["home"].get(joint.name, 0.0))


def set_servo(
    model: mujoco.MjModel, data: mujoco.MjData, parts: Parts, joint: Joint, position: float
) -> None:
    """Put a joint at rest at a position, and its servo's target too."""
    length, actuator = joint.offset + position, parts.id("actuator", joint.name)
    data.ctrl[model.actuator_ctrladr[actuator]] = length
    data.act[model.actuator_actadr[actuator]] = length
    for name in joint.model_joints:
        part = data.joint(parts.id("joint", name))
        part.qpos, part.qvel = length / len(joint.model_joints), 0


def settle_on_ground(model: mujoco.MjModel, world: mujoco.MjData, robot: Description) -> None:
    """Change the robot's `qpos` to where it rests on the ground. The rest stays as it is."""
    data, qpos = copy.copy(world), world.qpos
    free = Parts(model, robot.instance).id("joint", robot.name)
    root, root_id = data.joint(free).qpos, model.jnt_bodyid[free]
    _raise_out_of_ground(model, data, free)
    world.joint(free).qpos = root
    if _settle(model, data, free):
        for joint in np.flatnonzero(model.body_rootid[model.jnt_bodyid] == root_id):
            start = model.jnt_qposadr[joint]
            if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE:
                qpos[start + 2 : start + 7] = root[2:]
            elif model.jnt_limited[joint]:
                qpos[start] = data.qpos[start]
    elif root[2] < qpos[model.jnt_qposadr[free] + 2] - _ENDLESS_FALL:
        print(
            "robot_sim: the robot has no ground under it, and will fall. Give the scene a floor "
            "whose contype or conaffinity has the bit 1.",
            file=sys.stderr,
        )


def _raise_out_of_ground(model: mujoco.MjModel, data: mujoco.MjData, free: int) -> None:
    root, robot = data.joint(free).qpos, int(model.jnt_bodyid[free])
    asked = root[:3].copy()
    for lift in np.arange(0, _MAX_RAISE, _RAISE_STEP):
        root[2] = asked[2] + lift
        obstacle = obstacle_in_the_way(model, data, robot, 0.002)
        if obstacle is None:
            obstacle = obstacle_in_the_way(model, data, robot, SUNK, loose=True)
            break
    if obstacle is None:
        return
    raise ModelError(
        f"At {tuple(asked.round(3).tolist())} the robot would start inside {obstacle!r}. "
        "Give another (x, y, z), or have a free spot found with start_translation='free', "
        "RobotSpec(..., position='free') or --start free."
    )


def _settle(model: mujoco.MjModel, data: mujoco.MjData, free: int) -> bool:
    """Let the robot take its own weight. Return False if it finds no rest."""
    velocity = data.joint(free).qvel
    steps = max(round(0.1 / model.opt.timestep), 1)
    while data.time < _SETTLE_SECONDS:
        try:
            for _ in range(steps):
                step_copy(model, data, 1)
                if (turning := math.hypot(*velocity[3:])) > _GENTLE_TURN:
                    velocity *= _GENTLE_TURN / turning
        except mujoco.FatalError:
            return False
        if data.warning.number[int(mujoco.mjtWarning.mjWARN_BADQPOS) :].any():
            return False
        # The wheels are not held yet, so on a slope the robot creeps.
        if np.abs(velocity).max() < (1e-4 if data.time < 0.8 else 0.03):
            return True
    return False
