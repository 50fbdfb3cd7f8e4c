"""The scene that a robot's cameras see: the model's geoms, with no sites or decorations."""

import mujoco
import numpy as np

from robot_sim.render.scene_arrays import geoms_of, lights_of, materials_of
from robot_sim.render.scene_changes import MAX_ADDED_GEOMS, SPARE_PREFIX
from robot_sim.render.views import Eye, View

_SEEN = mujoco.mjtCatBit.mjCAT_STATIC.value | mujoco.mjtCatBit.mjCAT_DYNAMIC.value
_SPARE_GEOMS = 2000  # for spatial tendons, flexes, skins and plugins
_DEFAULT_ZNEAR = float(np.float32(0.01))


class SensorScene:
    """An `MjvScene`, set up alike for both backends."""

    def __init__(self, model: mujoco.MjModel, *, shadows: bool) -> None:
        self._model, self._scales, self._statistic = model, model.vis.map, model.stat
        self.scene = mujoco.MjvScene(model, maxgeom=_max_geoms(model))
        self.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        self.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self._arrays = geoms_of(self.scene), materials_of(self.scene), lights_of(self.scene)
        self._option = mujoco.MjvOption()
        self._option.sitegroup[:] = 0
        self._camera = mujoco.MjvCamera()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED

    def update(self, data: mujoco.MjData, view: View) -> Eye:
        """Pose the scene for a view. The headlight and any endless floor follow the camera."""
        model, camera = self._model, view.camera_id
        self._camera.fixedcamid = camera
        seen_by = view.viewpoint.camera() if view.viewpoint else self._camera
        mujoco.mjv_updateScene(model, data, self._option, None, seen_by, _SEEN, self.scene)
        if view.changes:
            view.changes.apply(self.scene, *self._arrays)
        if view.viewpoint:
            eye = view.viewpoint.eye()
            return eye._replace(near=view.near or eye.near)
        scales, extent = self._scales, self._statistic.extent
        # MuJoCo's default would blind a wrist camera to all within 1 m in a hall 100 m long.
        near = scales.znear * (min(extent, 1.0) if scales.znear == _DEFAULT_ZNEAR else extent)
        axes = -data.cam_xmat[camera]
        return Eye(
            data.cam_xpos[camera], axes[1::3], axes[2::3], view.near or near, scales.zfar * extent
        )


def _max_geoms(model: mujoco.MjModel) -> int:
    """Leave no more room than may be needed, since each place takes a kilobyte."""
    has_paths = (model.wrap_type != mujoco.mjtWrap.mjWRAP_JOINT).any()
    has_more = has_paths or model.nflex or model.nskin or model.nplugin
    cranks = 2 * model.nu
    added = MAX_ADDED_GEOMS if SPARE_PREFIX.encode() in model.names else 0
    return int(model.ngeom + cranks + added + (_SPARE_GEOMS if has_more else 1))
