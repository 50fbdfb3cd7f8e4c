"""Status, sensors and cameras together."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

Status = TypeVar("Status")
Sensors = TypeVar("Sensors")
Cameras = TypeVar("Cameras")


@dataclass
class Observation(Generic[Status, Sensors, Cameras]):
    """What `pull_status`, `pull_sensor_data` and `pull_camera_data` return, all of one instant."""

    FEEDS: ClassVar = ("status", "sensor_data", "camera_data")

    time: float
    """Simulated seconds."""
    status: Status
    sensors: Sensors
    cameras: Cameras
