"""The initial view of a viewer's camera, and hiding the walls that block it."""

import mujoco
import numpy as np

from robot_sim.core.bodies import subtree
from robot_sim.core.parts import id_of
from robot_sim.viewer.config import ViewerConfig

_RADII_AWAY = 3.5
_NEAREST = 0.25  # of the model's extent, so that a small body is seen with its surroundings


def first_camera(
    model: mujoco.MjModel, data: mujoco.MjData, config: ViewerConfig
) -> mujoco.MjvCamera:
    """Return the model's default view, turned to the body that `config` names, if any."""
    camera = mujoco.MjvCamera()
    mujoco.mjv_defaultFreeCamera(model, camera)
    names = [name for name in (config.track_body, config.look_at_body) if name is not None]
    bodies = [id_of(model, "body", name) for name in names]
    if not bodies:
        if model.vis.global_.cameraid >= 0:
            camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
            camera.fixedcamid = model.vis.global_.cameraid
        return camera
    body = bodies[0]
    camera.lookat = data.subtree_com[body]
    camera.distance = max(_RADII_AWAY * _radius(model, data, body), _NEAREST * model.stat.extent)
    if config.track_body is not None:
        camera.type, camera.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, body
    return camera


def hide_near_walls(model: mujoco.MjModel, data: mujoco.MjData, camera: mujoco.MjvCamera) -> None:
    """Hide the walls and ceilings that a camera is behind. MuJoCo would draw them as a veil."""
    if camera.type == mujoco.mjtCamera.mjCAMERA_FIXED:
        return
    azimuth, elevation = np.radians((camera.azimuth, camera.elevation))
    ahead = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
    eye = camera.lookat - camera.distance * ahead
    for plane in np.flatnonzero(model.geom_type == int(mujoco.mjtGeom.mjGEOM_PLANE)):
        normal = data.geom_xmat[plane, 2::3]
        if normal[2] < 0.5 and normal @ (eye - data.geom_xpos[plane]) < 0:
            model.geom_rgba[plane, 3] = 0


def _radius(model: mujoco.MjModel, data: mujoco.MjData, root: int) -> float:
    """Return the radius of a body and its descendants about their centre of mass."""
    below = subtree(model, root) | (root == 0)
    reach = np.linalg.norm(data.geom_xpos - data.subtree_com[root], axis=1) + model.geom_rbound
    return float(reach[below[model.geom_bodyid]].max(initial=0))
