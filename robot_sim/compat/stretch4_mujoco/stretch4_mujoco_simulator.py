"""Stretch 4."""

from collections.abc import Iterable, Mapping
from typing import Any

import mujoco
from numpy.typing import ArrayLike

from robot_sim.clients import stretch
from robot_sim.compat.stretch4_mujoco.stretch_mujoco_simulator import StretchMujocoSimulator
from robot_sim.compat.stretch_helpers import Floats
from robot_sim.robots.stretch.stretch4 import STRETCH4
from robot_sim.simulation.config import Scene

__all__ = ["Stretch4MujocoSimulator", "StretchMujocoSimulator"]


class Stretch4MujocoSimulator(StretchMujocoSimulator, stretch.Stretch4MujocoSimulator):
    _robot = STRETCH4

    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        model: mujoco.MjModel | None = None,
        camera_hz: float | Mapping[Any, float] = 30,
        cameras_to_use: Iterable[Any] = (),
        start_translation: ArrayLike | None = None,
        start_rotation_quat: ArrayLike | None = None,
        use_full_center_camera_resolution: bool = False,
        tool_name: str | None = None,
        **keywords: Any,
    ) -> None:
        """No `cameras_to_use` means all six. They are drawn only while they are read."""
        super().__init__(
            scene_xml_path,
            model,
            camera_hz,
            cameras_to_use or self.get_all_cameras(),
            start_translation,
            start_rotation_quat,
            use_full_center_camera_resolution=use_full_center_camera_resolution,
            tool_name=tool_name,
            **keywords,
        )

    @staticmethod
    def get_default_model_batch_tool_names() -> tuple[str, str, str]:
        """Return what `stretch4_urdf.get_urdf` takes for this robot."""
        return "SE4", "francis", STRETCH4.tool.name

    @property
    def T_base_left(self) -> Floats:
        """The (4, 4) pose of the left 3D lidar in `base_footprint`."""
        return self.urdf_model.get_transform({}, "lidar_left_link")

    @property
    def T_base_right(self) -> Floats:
        """The (4, 4) pose of the right 3D lidar in `base_footprint`."""
        return self.urdf_model.get_transform({}, "lidar_right_link")
