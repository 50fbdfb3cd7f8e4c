"""What the rest pose shows: which links overlap, and whether the robot stands by itself."""

import itertools
from collections import defaultdict

import mujoco
import numpy as np

from robot_sim.loading.urdf.description import Floats

_TOUCHING = 1e-3  # m
_Geom, _Joint = mujoco.mjtGeom, mujoco.mjtJoint
_NEAR_REST = {int(_Joint.mjJNT_HINGE): 0.3, int(_Joint.mjJNT_SLIDE): 0.04}
_MAX_SWEPT = 200
_ON_GROUND = 0.03  # of the robot's height
_MIN_WALKER_MASS = 1.0  # kg; a lighter thing with limbs that hang down is a hand


def overlapping(model: mujoco.MjModel) -> list[tuple[str, str]]:
    """Return the pairs of bodies that must not collide: neighbours, and those that touch at rest.

    MuJoCo keeps neighbours apart itself, unless one is fixed or a link without a shape is between.
    """
    solids = defaultdict(list)
    for body in np.unique(model.geom_bodyid[model.geom_contype > 0]).tolist():
        solids[int(model.body_weldid[body])].append(body)
    pairs: set[tuple[int, ...]] = set()
    for group in solids.keys() - {0}:
        above = parent = int(model.body_weldid[model.body_parentid[group]])
        while above and above not in solids:
            above = int(model.body_weldid[model.body_parentid[above]])
        if above != parent or not above:
            pairs.update(itertools.product(solids.get(above, ()), solids[group]))
    model.geom_margin[:] = _TOUCHING / 2
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)
    pairs |= _touching(model, data := mujoco.MjData(model))
    # Collision shapes are rough, so links of one limb often meet just beside the rest pose.
    for joint in np.flatnonzero(model.jnt_type >= int(_Joint.mjJNT_SLIDE))[:_MAX_SWEPT]:
        place, reach = model.jnt_qposadr[joint], _NEAR_REST[int(model.jnt_type[joint])]
        ends = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.inf, np.inf)
        for position in np.clip(model.qpos0[place] + np.array([-reach, reach]), *ends):
            data.qpos[place] = position
            met = _touching(model, data) - pairs
            pairs |= {pair for pair in met if _are_of_one_limb(model, *pair)}
        data.qpos[place] = model.qpos0[place]
    ordered = sorted({(min(pair), max(pair)) for pair in pairs})
    return [(model.body(first).name, model.body(second).name) for first, second in ordered]


def height_range(model: mujoco.MjModel) -> tuple[float, float]:
    """Return the z of the lowest and the highest point that collides."""
    spans = _spans(model)[1]
    return (float(spans.min()), float(spans.max())) if len(spans) else (0.0, 0.0)


def stands_by_itself(model: mujoco.MjModel) -> bool:
    """Return whether its lowest points are on two or more separate wheels or legs."""
    (bodies, spans), (low, high) = _spans(model), height_range(model)
    grounded = model.body_weldid[bodies[spans[:, 0] <= low + _ON_GROUND * (high - low)]]
    feet = set(grounded.tolist()) - {0}
    for foot in list(feet):  # two links of one limb are one foot
        while foot := int(model.body_weldid[model.body_parentid[foot]]):
            feet.discard(foot)
    joints = model.body_jntadr[list(feet)]
    is_hinge = model.jnt_type[joints] == int(_Joint.mjJNT_HINGE)
    wheels = int((is_hinge & ~model.jnt_limited[joints].astype(bool)).sum())
    legs = int((model.jnt_type[joints] != int(_Joint.mjJNT_SLIDE)).sum())
    is_walker = 0 not in grounded and model.body_mass.sum() > _MIN_WALKER_MASS
    return wheels > 1 or bool(is_walker and legs > 1)


def _touching(model: mujoco.MjModel, data: mujoco.MjData) -> set[tuple[int, ...]]:
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return set(map(tuple, model.geom_bodyid[data.contact.geom].tolist()))


def _are_of_one_limb(model: mujoco.MjModel, *bodies: int) -> bool:
    upper, lower = sorted(model.body_weldid[list(bodies)])
    while lower > upper:
        lower = model.body_weldid[model.body_parentid[lower]]
    return bool(lower == upper)


def _spans(model: mujoco.MjModel) -> tuple[np.ndarray, Floats]:
    """Return the body of each geom that collides, and its (n, 2) lowest and highest z."""
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    geoms = np.flatnonzero(model.geom_contype)
    spans = np.empty((len(geoms), 2))
    for span, geom in zip(spans, geoms, strict=True):
        up, size, kind = data.geom_xmat[geom, 6:], model.geom_size[geom], model.geom_type[geom]
        if kind == _Geom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            heights = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]] @ up
            span[:] = heights.min(), heights.max()
        elif kind == _Geom.mjGEOM_BOX:
            span[:] = np.multiply((-1, 1), np.abs(up) @ size)
        else:
            across = np.hypot(*up[:2]) if kind == _Geom.mjGEOM_CYLINDER else 1
            span[:] = np.multiply((-1, 1), size[0] * across + size[1] * abs(up[2]))
    return model.geom_bodyid[geoms], spans + data.geom_xpos[geoms, 2:]
