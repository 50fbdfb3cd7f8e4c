"""Stretch 3's sensors other than cameras."""

from robot_sim.robots.stretch.enums import SensorEnum

__all__ = ["StretchSensors"]


class StretchSensors(SensorEnum):
    base_gyro = 0
    base_accel = 1
    base_lidar = 2
