"""The mocap bodies by which a scene is driven. Their poses are part of its action."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import names_of
from robot_sim.robots.robot import ActionSpace

_COORDINATES = ("x", "y", "z", "qw", "qx", "qy", "qz")
_FARTHEST = 1e6  # m
_TIES = (mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD)


class MocapTargets:
    """The mocap bodies that act on other bodies. One that is only a visual marker is left out."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, among: NDArray[np.bool_]
    ) -> None:
        names, self._data = names_of(model, "body", numbered=True), data
        bodies = [b for b in _acting_roots(model) if among[b] and model.body_mocapid[b] >= 0]
        self.ids = {names[body]: int(model.body_mocapid[body]) for body in bodies}
        high = np.tile(np.array([math.inf] * 3 + [1] * 4, np.float32), len(bodies))
        self.action_space = ActionSpace(
            tuple(f"{name}.{each}" for name in self.ids for each in _COORDINATES),
            ("m", "m", "m", "", "", "", "") * len(bodies),
            -high,
            high,
        )

    def poses(self) -> NDArray[np.float64]:
        ids = list(self.ids.values())
        return np.hstack([self._data.mocap_pos[ids], self._data.mocap_quat[ids]]).ravel()

    def place(self, name: str, pose: list[float]) -> None:
        """A quaternion may have any length. One of zeros leaves the body turned as it is."""
        self._data.mocap_pos[self.ids[name]] = np.clip(pose[:3], -_FARTHEST, _FARTHEST)
        if 0 < (length := math.hypot(*pose[3:])) < math.inf:
            self._data.mocap_quat[self.ids[name]] = np.divide(pose[3:], length)


def _acting_roots(model: mujoco.MjModel) -> list[int]:
    """Return the roots of the bodies that collide, have a joint, or pull by a tie or tendon."""
    ties = np.isin(model.eq_type, [int(each) for each in _TIES])
    by_site = model.eq_objtype == int(mujoco.mjtObj.mjOBJ_SITE)
    ends = np.column_stack([model.eq_obj1id, model.eq_obj2id])
    wrapped = model.wrap_objid[model.wrap_type == int(mujoco.mjtWrap.mjWRAP_SITE)]
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    acting = [
        ends[ties & ~by_site].ravel(),
        model.site_bodyid[[*ends[ties & by_site].ravel(), *wrapped]],
        model.geom_bodyid[[*np.flatnonzero(solid), *model.pair_geom1, *model.pair_geom2]],
        model.jnt_bodyid,
    ]
    return sorted(set(model.body_rootid[np.concatenate(acting)].tolist()))
