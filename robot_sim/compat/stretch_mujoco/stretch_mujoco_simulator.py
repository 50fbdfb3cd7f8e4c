"""Stretch 3."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from robot_sim.clients.robot import Name
from robot_sim.compat.stretch_mujoco.datamodels.status_stretch_camera import StatusStretchCameras
from robot_sim.compat.stretch_mujoco.enums.actuators import Actuators
from robot_sim.compat.stretch_mujoco.utils import URDFmodel
from robot_sim.compat.stretch_simulator import Simulator
from robot_sim.core import checks
from robot_sim.robots.stretch.readings import StatusStretchSensors
from robot_sim.robots.stretch.sensors import SCAN_RANGE
from robot_sim.robots.stretch.status import JOINTS

__all__ = ["StretchMujocoSimulator"]


class StretchMujocoSimulator(Simulator):
    """Stretch 3, with the conventions that scripts for Hello Robot's simulator count on."""

    _frames = StatusStretchCameras

    @functools.cached_property
    def urdf_model(self) -> URDFmodel:
        return URDFmodel()

    def move_by(self, actuator: Name | Mapping[Any, float], pos: float | None = None) -> None:
        """Move by so much from where it is now, so that calls for a held key do not add up."""
        name, status = checks.plain(actuator), self.pull_status()
        if name in JOINTS:
            self.move_to(name, status[name].pos + checks.finite(pos, "pos"))
            return
        if name in ("base_translate", "base_rotate") and name in status.actuators_in_motion:
            self.set_base_velocity(0.0, 0.0)
        super().move_by(actuator, pos)

    def pull_joint_limits(self) -> dict[Any, tuple[float, float]]:
        """Return the range of each joint. The arm's is that of one of its four segments."""
        limits = {Actuators[each.name]: ends for each, ends in super().pull_joint_limits().items()}
        low, high = limits[Actuators.arm]
        return limits | {Actuators.arm: (low / 4, high / 4)}

    def pull_sensor_data(self) -> StatusStretchSensors:
        """Return the latest of each sensor. A ray of the lidar that hits nothing reads -1."""
        sensors = super().pull_sensor_data()
        if sensors.lidar is not None:
            sensors.lidar = np.where(sensors.lidar < SCAN_RANGE, sensors.lidar, -1.0)
        return sensors
