"""What `pull_camera_data` returns."""

from robot_sim.compat.stretch4_mujoco.enums.stretch_cameras import StretchCameras
from robot_sim.compat.stretch_frames import Frames

__all__ = ["StatusStretchCameras"]


class StatusStretchCameras(Frames):
    cameras = StretchCameras
