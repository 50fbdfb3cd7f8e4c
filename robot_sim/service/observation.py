"""Status, sensors and cameras together."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Status = TypeVar("Status")
Sensors = TypeVar("Sensors")
Cameras = TypeVar("Cameras")

OBSERVED_FEEDS = ("sensor_data", "camera_data")


@dataclass
class Observation(Generic[Status, Sensors, Cameras]):
    """What `pull_status`, `pull_sensor_data` and `pull_camera_data` return, all of one instant."""

    time: float
    """Simulated seconds."""
    status: Status
    sensors: Sensors
    cameras: Cameras
