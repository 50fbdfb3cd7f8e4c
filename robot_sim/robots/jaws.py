"""Where the pads of any model's gripper are, found by opening it in a copy of the model."""

import copy
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.callbacks import step_copy
from robot_sim.core.bodies import subtree
from robot_sim.errors import UnsupportedError
from robot_sim.robots.motors import Motor
from robot_sim.robots.robot import Floats

_SAMPLES, _SAMPLE_SECONDS, _REST_SECONDS = 24, 0.1, 1.5
_PAD_SETBACK = 0.009  # m from the fingertips to the middle of the pads
_MOVES = 0.001  # m
_FAR = 1.0  # m to the side, where a ray starts


class Jaws(NamedTuple):
    """A gripper's geometry. Its tables have a row per sampled opening, from narrowest to widest."""

    body: int
    """The body that carries the fingers. Points and axes are in its frame."""
    sides: tuple[list[int], list[int]]
    """The geoms of each of the two jaws."""
    axes: Floats
    """As columns: out of the gripper, the way that the fingers close, and across both."""
    centers: Floats
    """(n, 3), midway between the pads."""
    gaps: Floats
    positions: Floats
    """The motor's position at each opening."""
    qpos: Floats
    """(n, nq)."""
    joints: list[int]
    """The fingers' joints. The opening is read from the first."""


def measure_jaws(model: mujoco.MjModel, data: mujoco.MjData, motor: Motor, body: int) -> Jaws:
    """`body` is the end effector's. Two sets of geoms below it must move apart along a line."""
    model, body = copy.copy(model), int(model.body_weldid[body])
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    model.opt.gravity[:] = 0
    poses = _opened(model, data, motor)
    below = subtree(model, body)
    geoms = np.flatnonzero(
        below[model.geom_bodyid] & (model.geom_contype | model.geom_conaffinity).astype(bool)
    )
    corners = np.array([box_corners(model, pose, geoms, body) for pose in poses])
    middles = corners.mean(axis=2)
    moves = np.ptp(middles, axis=0).max(axis=1, initial=0) > _MOVES
    if not moves.any():
        raise _no_jaws(motor, "moves no colliding geom below the end effector's link")
    axes = _axes(middles[:, moves])
    drift = (middles[-1] - middles[0]) @ axes[:, 1]
    sides = [geoms[moves & (drift > 0)], geoms[moves & (drift <= 0)]]
    sides = [side if len(side) else geoms[~moves] for side in sides]  # one jaw may be fixed

    depths = (corners[:, moves] @ axes[:, 0]).max(axis=(0, 2))
    tip = middles[:, moves][:, depths.argmax()].mean(axis=0)
    pad = axes @ (depths.max() - _PAD_SETBACK, 0, tip @ axes[:, 2])
    model.geom_group[:], model.geom_matid[:], model.geom_rgba[:] = 2, -1, 1
    model.geom_group[sides[0]], model.geom_group[sides[1]] = 0, 1
    faces = np.array([_faces(model, pose, body, pad, axes) for pose in poses])
    # The two sides' spans along the line, in whichever order leaves the wider gap between them.
    orders = [faces[:, [0, 1], [0, 1]], faces[:, [1, 0], [0, 1]]]
    inner = max(orders, key=lambda each: np.nan_to_num(each[:, 0] - each[:, 1], nan=-1).max())
    gaps = inner[:, 0] - inner[:, 1]
    rows = _widening(gaps)
    if len(rows) < 2 or gaps[rows[-1]] < 0.01:
        raise _no_jaws(motor, "does not move two fingertips a centimetre apart")
    qpos = np.array([poses[row].qpos for row in rows])
    joints = [j for j in np.flatnonzero(below[model.jnt_bodyid]) if model.jnt_bodyid[j] != body]
    joints.sort(key=lambda j: (j != motor.joint, -np.ptp(qpos[:, model.jnt_qposadr[j]])))
    return Jaws(
        body=body,
        sides=(sides[0].tolist(), sides[1].tolist()),
        axes=axes,
        centers=pad + inner[rows].mean(axis=1)[:, None] * axes[:, 1],
        gaps=gaps[rows],
        positions=np.array([poses[row].actuator_length[motor.output] / motor.gear for row in rows]),
        qpos=qpos,
        joints=[int(joint) for joint in joints],
    )


def box_corners(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: NDArray[np.intp], body: int
) -> Floats:
    """Return the (n, 8, 3) corners of the geoms' bounding boxes, in a body's frame."""
    signs = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    own = model.geom_aabb[geoms, None, :3] + signs * model.geom_aabb[geoms, None, 3:]
    turned = own @ data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
    offsets = turned + data.geom_xpos[geoms, None] - data.xpos[body]
    return np.asarray(offsets @ data.xmat[body].reshape(3, 3))


def _opened(model: mujoco.MjModel, start: mujoco.MjData, motor: Motor) -> list[mujoco.MjData]:
    """Return poses along the motor's range. Simulating finds them for any linkage."""
    data, poses = mujoco.MjData(model), []
    for field in ("qpos", "ctrl", "act"):
        getattr(data, field)[:] = getattr(start, field)
    for index, position in enumerate(np.linspace(motor.low, motor.high, _SAMPLES)):
        data.ctrl[motor.inputs.start] = motor.input_for(position)
        seconds = _SAMPLE_SECONDS if 0 < index < _SAMPLES - 1 else _REST_SECONDS
        step_copy(model, data, round(seconds / model.opt.timestep))
        mujoco.mj_fwdPosition(model, data)
        poses.append(copy.copy(data))
    return poses


def _axes(middles: Floats) -> Floats:
    """Return the gripper's axes from the (poses, geoms, 3) places of what moves."""
    mean = middles.mean(axis=(0, 1))
    out = np.eye(3)[np.abs(mean).argmax()] * np.sign(mean[np.abs(mean).argmax()])
    motion = (middles - middles.mean(axis=0)).reshape(-1, 3)
    across = np.linalg.svd(motion - np.outer(motion @ out, out), full_matrices=False)[2][0]
    across *= np.sign(across[np.abs(across).argmax()])
    return np.column_stack([out, across, np.cross(out, across)])


def _faces(
    model: mujoco.MjModel, data: mujoco.MjData, body: int, pad: Floats, axes: Floats
) -> Floats:
    """Return where each side begins and ends along the line through `pad`, or NaN if it is off."""
    rotation, faces = data.xmat[body].reshape(3, 3), np.full((2, 2), np.nan)
    across = rotation @ axes[:, 1]
    for side, end in np.ndindex(2, 2):
        sign, groups = 2 * end - 1, (np.arange(mujoco.mjNGROUP) == side).astype(np.uint8)
        # A jaw on a hinge swings back from the line as it opens.
        for setback in (0, 1, 2):
            point = data.xpos[body] + rotation @ (pad - setback * _PAD_SETBACK * axes[:, 0])
            origin = point + sign * _FAR * across
            distance = mujoco.mj_ray(model, data, origin, -sign * across, groups, True, -1, None)
            if distance >= 0:
                faces[side, end] = sign * (_FAR - distance)
                break
    return faces


def _widening(gaps: Floats) -> list[int]:
    """Return the rows from the narrowest gap to the widest, each wider than the one before."""
    if np.isnan(gaps).all():
        return []
    first, last = int(np.nanargmin(gaps)), int(np.nanargmax(gaps))
    rows, way = [first], 1 if last > first else -1
    for row in range(first + way, last + way, way):
        if 0 <= row < len(gaps) and gaps[row] > gaps[rows[-1]] + 1e-4:
            rows.append(row)
    return rows


def _no_jaws(motor: Motor, problem: str) -> UnsupportedError:
    return UnsupportedError(
        f"The gripper {motor.name!r} {problem}. Name the actuator that opens the fingers, and an "
        "end effector on the link that carries them."
    )
