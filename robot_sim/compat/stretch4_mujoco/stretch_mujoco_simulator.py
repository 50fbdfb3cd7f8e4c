"""Stretch 3."""

import functools

from robot_sim.compat.stretch4_mujoco.datamodels.status_stretch_camera import StatusStretchCameras
from robot_sim.compat.stretch4_mujoco.utils import URDFmodel
from robot_sim.compat.stretch_simulator import Simulator

__all__ = ["StretchMujocoSimulator"]


class StretchMujocoSimulator(Simulator):
    """Stretch 3. It needs the `stretch3` extra."""

    _frames = StatusStretchCameras

    @functools.cached_property
    def urdf_model(self) -> URDFmodel:
        return URDFmodel(self.urdf_path)
