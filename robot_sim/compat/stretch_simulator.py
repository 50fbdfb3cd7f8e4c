"""What Hello Robot's simulator classes have beyond ours, in both of its packages."""

import functools
import threading
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import mujoco
from numpy.typing import ArrayLike

from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.compat import interrupts, stretch_models
from robot_sim.compat.stretch_frames import Frames
from robot_sim.robots.stretch.enums import StretchCameras
from robot_sim.robots.stretch.stretch3 import STRETCH3
from robot_sim.simulation.config import Scene, checked_cameras


class Simulator(StretchMujocoSimulator):
    _robot = STRETCH3
    _frames: ClassVar[type[Frames]]

    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        model: mujoco.MjModel | None = None,
        camera_hz: float | Mapping[Any, float] = 30,
        cameras_to_use: Iterable[Any] = (),
        start_translation: ArrayLike | None = None,
        start_rotation_quat: ArrayLike | None = None,
        **keywords: Any,
    ) -> None:
        """Take the arguments of `robot_sim.StretchMujocoSimulator`."""
        cameras = checked_cameras(() if cameras_to_use is None else cameras_to_use)
        # The file holds a robot with the usual tool, where the room alone takes any.
        is_default = model is None and stretch_models.is_scene_of(self._robot.name, scene_xml_path)
        super().__init__(
            None if is_default else scene_xml_path,
            model,
            camera_hz,
            cameras,
            start_translation,
            start_rotation_quat,
            **keywords,
        )
        self.camera_hz, self.tool_name = camera_hz, keywords.get("tool_name")
        self.is_stop_called, self._interrupted = False, threading.Event()
        self._cameras_to_use = [self._frames.member(camera) for camera in cameras]
        """Their ROS drivers read it."""
        if scene_xml_path is not None or model is not None:
            vars(self)["scene_xml_path"] = scene_xml_path

    @functools.cached_property
    def scene_xml_path(self) -> Scene | None:
        return self.get_scene_xml_path()

    @functools.cached_property
    def urdf_path(self) -> str:
        return self.get_urdf_path(self.tool_name)

    @classmethod
    def get_scene_xml_path(cls) -> str:
        """Return the path of a scene that plain MuJoCo reads too: the robot in our room."""
        return str(stretch_models.scene_of(cls._robot.name))

    @classmethod
    def get_all_cameras(cls) -> list[Any]:
        ours = getattr(StretchCameras, f"all_{cls._robot.name}")()
        return [cls._frames.member(camera) for camera in ours]

    @classmethod
    def get_rgb_cameras(cls) -> list[Any]:
        return [camera for camera in cls.get_all_cameras() if not camera.is_depth]

    @functools.wraps(StretchMujocoSimulator.start)
    def start(self, *args: Any, **keywords: Any) -> None:
        self.is_stop_called = False
        super().start(*args, **keywords)
        interrupts.watch(self._interrupted)

    def is_running(self) -> bool:
        """After Ctrl-C, this stops the simulator and is False, even if the program caught that."""
        if self._interrupted.is_set() and not self.is_stop_called:
            self.stop()
        return super().is_running()

    def stop(self) -> None:
        self.is_stop_called = True
        interrupts.unwatch(self._interrupted)
        super().stop()

    stop_mujoco_process = stop

    def pull_camera_data(self) -> Frames:
        return self._frames(**vars(super().pull_camera_data()))
