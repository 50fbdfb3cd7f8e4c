"""Stretch's frames, under the members of one of Hello Robot's enums."""

from typing import Any, ClassVar

from robot_sim.robots.stretch.enums import CameraEnum, StretchCameras, camera_name
from robot_sim.robots.stretch.readings import StatusStretchCameras
from robot_sim.sensors.frames import Image


class Frames(StatusStretchCameras):
    cameras: ClassVar[type[CameraEnum]]

    @classmethod
    def member(cls, camera: CameraEnum | str) -> Any:
        """Return the enum's member for a camera. One of the scene keeps its name."""
        ours = StretchCameras.__members__.get(camera_name(camera))
        return next((each for each in cls.cameras if ours and each.value == ours.value), camera)

    def set_camera_data(self, camera: CameraEnum, data: Image) -> None:
        """Replace a raw frame in this snapshot."""
        setattr(self, camera_name(camera), data)

    def _cameras(self) -> list[Any]:
        return [self.member(camera) for camera in super()._cameras()]
