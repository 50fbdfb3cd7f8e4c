"""The scene that a robot's cameras see: the model's geoms, with no sites or decorations."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.render.views import View

# MuJoCo's cameras look along -z with y up, and optical frames along +z with y down.
_OPTICAL = np.array([[1.0], [-1.0], [-1.0]])
_SEEN = mujoco.mjtCatBit.mjCAT_STATIC.value | mujoco.mjtCatBit.mjCAT_DYNAMIC.value
_SPARE_GEOMS = 2000  # for tendons, flexes and skins
_DEFAULT_ZNEAR = float(np.float32(0.01))


class SensorScene:
    """An `MjvScene`, set up alike for both backends."""

    def __init__(self, model: mujoco.MjModel, *, shadows: bool) -> None:
        self._model = model
        self.scene = mujoco.MjvScene(model, maxgeom=model.ngeom + _SPARE_GEOMS)
        self.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        self.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self._option = mujoco.MjvOption()
        self._option.sitegroup[:] = 0
        self._camera = mujoco.MjvCamera()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED

    def clipping(self, view: View) -> tuple[float, float]:
        """Return the distances, in metres, of a view's near and far planes."""
        scales, extent = self._model.vis.map, self._model.stat.extent
        # MuJoCo's default would blind a wrist camera to all within 1 m in a hall 100 m long.
        near = scales.znear * (min(extent, 1.0) if scales.znear == _DEFAULT_ZNEAR else extent)
        return view.near or near, scales.zfar * extent

    def update(self, data: mujoco.MjData, camera_id: int) -> None:
        """Pose the scene. The headlight and any endless floor follow the camera."""
        self._camera.fixedcamid = camera_id
        mujoco.mjv_updateScene(
            self._model, data, self._option, None, self._camera, _SEEN, self.scene
        )

    @staticmethod
    def pose(
        data: mujoco.MjData, camera_id: int
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return a camera's position, and its right, down and ahead as rows, in the world."""
        return data.cam_xpos[camera_id], data.cam_xmat[camera_id].reshape(3, 3).T * _OPTICAL
