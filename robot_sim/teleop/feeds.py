"""Fetching pictures and scans on a thread, so that a slow camera or link never delays a key."""

import threading
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from robot_sim.clients.sharing import AnySimulator
from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.errors import NotRunningError
from robot_sim.robots.stretch.calibration import CAMERAS
from robot_sim.sensors.frames import StatusCameras

Picture = NDArray[np.uint8]

_INTERVAL = 1 / 40


@dataclass(frozen=True)
class Senses:
    pictures: dict[str, Picture] = field(default_factory=dict)
    """Upright (H, W, 3) RGB. It is the same object for as long as the frames are."""
    camera_fps: float = 0.0
    lidar: NDArray[np.float64] | None = None
    have_come: bool = False


def pictures_of(cameras: StatusCameras, *, bgr: bool = False) -> dict[str, Picture]:
    """Return each camera's upright frame by name, with depth in colour."""
    frames = cameras.get_all(auto_correct_rgb=bgr, use_depth_color_map=True)
    return {getattr(camera, "name", camera): frame for camera, frame in frames.items()}


def aspects_of(pictures: dict[str, Picture]) -> list[float]:
    """Return the width over height at which each picture looks right.

    The robot's cameras keep their field of view at any frame size, so pixels need not be square.
    """
    aspects = []
    for name, picture in pictures.items():
        height, width = picture.shape[:2]
        if camera := CAMERAS.get(name):
            width, height = camera.intrinsics.width, camera.intrinsics.height
            if camera.upright_turns % 2:
                width, height = height, width
        aspects.append(width / height)
    return aspects


class Feeds:
    def __init__(self, sim: AnySimulator) -> None:
        self._sim = sim
        self._latest = Senses()
        self._failure: Exception | None = None
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._fetch, name="robot_sim feeds", daemon=True)
        self._thread.start()

    def latest(self) -> Senses:
        if self._failure is not None:
            raise self._failure
        return self._latest

    def close(self) -> None:
        self._done.set()
        self._thread.join(1)

    def _fetch(self) -> None:
        shown_time, pictures = None, {}
        try:
            while not self._done.wait(_INTERVAL):
                cameras = self._sim.pull_camera_data()
                if cameras.time != shown_time:
                    shown_time, pictures = cameras.time, pictures_of(cameras)
                sim, lidar = self._sim, None
                if isinstance(sim, StretchMujocoSimulator):
                    lidar = sim.pull_sensor_data().lidar
                self._latest = Senses(pictures, cameras.fps, lidar, have_come=True)
        except NotRunningError:
            pass
        except Exception as error:
            self._failure = error
