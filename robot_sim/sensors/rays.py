"""Casting rays at what cameras see: geoms, flexes and skins."""

from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_VISIBLE_GROUPS = np.array([1, 1, 1, 0, 0, 0], np.uint8)
_OUT_OF_REACH = 1e6
_SPARE_GEOMS = 2000  # for flexes of several materials
_SKIN, _FLEX = int(mujoco.mjtGeom.mjGEOM_SKIN), int(mujoco.mjtGeom.mjGEOM_FLEX)


class RayCaster:
    """Casts rays into one model, as `pose` last found it. Use it on a single thread."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._scene: mujoco.MjvScene | None = None
        self._data: mujoco.MjData
        self._tree: tuple[Floats, Floats] | None = None

    def pose(self, data: mujoco.MjData) -> None:
        """Take private data whose kinematics have run. `hide` changes it."""
        self._data, self._tree = data, None
        if self._model.nflex or self._model.nskin:
            from robot_sim.sensors.ray_tree import build_tree  # loads numba

            if pieces := list(self._deformables(data)):
                self._tree = build_tree(np.concatenate(pieces))

    def hide(self, geoms: NDArray[np.bool_]) -> None:
        """Let rays pass through the geoms of an (ngeom,) mask, until the next `pose`."""
        # MuJoCo's rays can skip just one body, so move the geoms away.
        self._data.geom_xpos[geoms] = _OUT_OF_REACH

    def cast(self, origin: Floats, rays: Floats, reach: float) -> Floats:
        """Return metres along (N, 3) unit rays in the world, infinite if nothing is in reach."""
        found, geoms = np.empty(len(rays)), np.empty(len(rays), np.int32)
        # MuJoCo's cutoff goes by a geom's centre, and would drop a large floor or a long wall.
        mujoco.mj_multiRay(
            self._model, self._data, origin, rays.ravel(), _VISIBLE_GROUPS, True, -1, geoms, found,
            None, len(rays), _OUT_OF_REACH / 2,
        )  # fmt: skip
        found[found < 0] = np.inf
        if self._tree is not None:
            from robot_sim.sensors.ray_tree import shorten_rays

            shorten_rays(*self._tree, np.array(origin, float), np.ascontiguousarray(rays), found)
        found[found > reach] = np.inf
        return found

    def _deformables(self, data: mujoco.MjData) -> Iterator[Floats]:
        """Yield the pieces, for `build_tree`, of the surfaces that MuJoCo would draw."""
        model, option = self._model, mujoco.MjvOption()
        if self._scene is None:
            self._scene = mujoco.MjvScene(model, model.nflex + model.nskin + _SPARE_GEOMS)
        scene, everything = self._scene, mujoco.mjtCatBit.mjCAT_ALL.value
        option.geomgroup[:] = option.sitegroup[:] = option.tendongroup[:] = 0
        option.flags[mujoco.mjtVisFlag.mjVIS_RANGEFINDER] = False
        mujoco.mjv_updateScene(model, data, option, None, mujoco.MjvCamera(), everything, scene)
        geoms = (scene.geoms[index] for index in range(scene.ngeom))
        for kind, index in {(int(each.type), each.objid) for each in geoms if each.rgba[3] > 0}:
            if kind == _SKIN:
                faces = model.skin_face[model.skin_faceadr[index] :][: model.skin_facenum[index]]
                yield _pieces(scene.skinvert.reshape(-1, 3)[faces + scene.skinvertadr[index]], 0)
            elif kind == _FLEX and (used := scene.flexfaceused[index]):
                yield _pieces(scene.flexface.reshape(-1, 9)[scene.flexfaceadr[index] :][:used], 0)
            elif kind == _FLEX:
                ends = model.flex_edge[model.flex_edgeadr[index] :][: model.flex_edgenum[index]]
                points = data.flexvert_xpos[model.flex_vertadr[index] :]
                yield _pieces(points[ends[:, [0, 1, 1]]], model.flex_radius[index])


def _pieces(corners: NDArray[np.floating], radius: float) -> Floats:
    return np.column_stack([corners.reshape(-1, 9), np.full(len(corners), radius, float)])
