"""Fetching pictures and scans on a thread, so that a slow camera or link never delays a key."""

import contextlib
import math
import threading
import time
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import NotRunningError, SimulatorTimeoutError
from robot_sim.render.overview import OVERVIEW
from robot_sim.robots.stretch.calibration import CAMERAS
from robot_sim.sensors.frames import StatusCameras
from robot_sim.simulation.connection import Connection

Picture = NDArray[np.uint8]

_INTERVAL = 1 / 40


@dataclass(frozen=True)
class SensorData:
    pictures: dict[str, Picture] = field(default_factory=dict)
    """Upright (H, W, 3), with depth in colour. It stays the same object until a frame changes."""
    camera_fps: float = 0.0
    lidar: NDArray[np.float64] | None = None
    has_arrived: bool = False


class View:
    """What one robot sees, or with the name "" all of them. It is for one thread."""

    def __init__(
        self, connection: Connection, robot: str, *, overview: bool, bgr: bool = False
    ) -> None:
        """With `overview`, that camera is drawn on demand if it is not in `cameras_to_use`."""
        self._connection, self._robot, self._bgr = connection, robot, bgr
        self._wants_overview = overview
        self.overview_hz = 20.0
        """The overview's rate. Rendering it takes time from the other cameras."""
        self._has_lidar: bool | None = None
        self._time: float | None = None
        self._pictures: dict[str, Picture] = {}
        self._own: dict[str, Picture] = {}
        self._overview: dict[str, Picture] = {}
        self._overview_at = self._overview_due = -math.inf
        self._overview_period = 1 / self.overview_hz

    def pull(self) -> SensorData:
        cameras = self._connection.pull("camera_data", self._robot)
        if are_new := cameras.time != self._time:
            self._time, self._own = cameras.time, self._pictures_of(cameras)
        if self._renew_overview() or (are_new and self._own):
            self._pictures = self._overview | self._own
        fps = cameras.fps if self._own else 1 / self._overview_period
        return SensorData(self._pictures, fps, has_arrived=True)

    def pull_lidar(self) -> NDArray[np.float64] | None:
        if self._has_lidar is None:
            self._has_lidar = bool(self._connection.description["robots"][self._robot]["base"])
        return self._connection.pull("sensor_data", self._robot).lidar if self._has_lidar else None

    def _renew_overview(self) -> bool:
        now = time.monotonic()
        if not self._wants_overview or OVERVIEW in self._own or now < self._overview_due:
            return False
        since, self._overview_at = now - self._overview_at, now
        self._overview_due = max(self._overview_due, now - _INTERVAL) + 1 / self.overview_hz
        self._overview_period += (min(since, 1) - self._overview_period) * 0.1
        self._overview = self._pictures_of(self._connection.pull(OVERVIEW, self._robot))
        return True

    def _pictures_of(self, cameras: StatusCameras) -> dict[str, Picture]:
        frames = cameras.get_all(auto_correct_rgb=self._bgr, use_depth_color_map=True)
        return {getattr(camera, "name", camera): frame for camera, frame in frames.items()}


def aspects_of(pictures: dict[str, Picture]) -> list[float]:
    """Return the width over height at which each picture looks right.

    Stretch's cameras keep their field of view at any frame size, so pixels need not be square.
    """
    aspects = []
    for name, picture in pictures.items():
        height, width = picture.shape[:2]
        if camera := CAMERAS.get(name.rpartition("/")[2]):
            width, height = camera.intrinsics.width, camera.intrinsics.height
            if camera.upright_turns % 2:
                width, height = height, width
        aspects.append(width / height)
    return aspects


class Feeds:
    def __init__(self) -> None:
        self.view: View | None = None
        self._latest: tuple[View | None, SensorData] = None, SensorData()
        self._failure: Exception | None = None
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._fetch, name="robot_sim feeds", daemon=True)
        self._thread.start()

    def latest(self) -> SensorData:
        if self._failure is not None:
            raise self._failure
        view, sensed = self._latest
        return sensed if view is self.view else SensorData()

    def close(self) -> None:
        self._done.set()
        self._thread.join(1)

    def _fetch(self) -> None:
        try:
            began = time.monotonic()
            while not self._done.wait(max(began + _INTERVAL - time.monotonic(), _INTERVAL / 2)):
                began = time.monotonic()
                if view := self.view:
                    with contextlib.suppress(SimulatorTimeoutError):  # the session tells of it
                        self._latest = view, replace(view.pull(), lidar=view.pull_lidar())
        except NotRunningError:
            pass
        except Exception as error:
            self._failure = error
