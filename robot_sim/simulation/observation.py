"""Status, sensors and cameras together."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

Status = TypeVar("Status")
Sensors = TypeVar("Sensors")
Cameras = TypeVar("Cameras")


@dataclass
class Observation(Generic[Status, Sensors, Cameras]):
    """The status, sensors and cameras of one instant, as `pull_observation` returns them.

    Attributes:
        time: The simulated time, in seconds.
        status: What `pull_status` returns.
        sensors: What `pull_sensor_data` returns.
        cameras: What `pull_camera_data` returns.
    """

    FEEDS: ClassVar = ("status", "sensor_data", "camera_data")

    time: float
    status: Status
    sensors: Sensors
    cameras: Cameras
