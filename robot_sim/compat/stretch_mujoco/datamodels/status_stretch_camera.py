"""What `pull_camera_data` returns."""

from typing import Any, Self

from robot_sim.compat.stretch_frames import Frames
from robot_sim.compat.stretch_mujoco.enums.stretch_cameras import StretchCameras

__all__ = ["StatusStretchCameras"]


class StatusStretchCameras(Frames):
    """Its dictionaries call the gripper's camera "cam_d405"."""

    cameras = StretchCameras

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return super().from_dict({k.replace("d405", "gripper"): v for k, v in values.items()})

    def to_dict(self) -> dict[str, Any]:
        values = super().to_dict().items()
        return {k.replace("gripper", "d405"): v for k, v in values if "se4" not in k}
