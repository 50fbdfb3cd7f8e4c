"""A scene with any robots: served by a process of its own, or run in the caller's."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from robot_sim.clients.client import Client
from robot_sim.clients.robot import Name
from robot_sim.clients.served import ServedClient
from robot_sim.clients.session import LocalSession, OwnSession, Session
from robot_sim.errors import UnsupportedError
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots.spec import RobotSpec
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.sensor import SensorNoise
from robot_sim.service.service import Clock
from robot_sim.simulation.config import Config, Scene


class _AnyScene(Client[Any, Any, Any]):
    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        cameras_to_use: Iterable[Name] = (),
        *,
        robots: Mapping[str, RobotSpec | str | os.PathLike[str]] | None = None,
        camera_hz: float | Mapping[Any, float] = 30,
        camera_size: Size | Mapping[Any, Size] | None = None,
        sensor_hz: Mapping[str, float] | None = None,
        renderer: Literal["auto", "cpu", "gl"] = "auto",
        keyframe: str | int | None = None,
        noise: SensorNoise | None = None,
        effects: CameraEffects | str | None = None,
        seed: int = 0,
    ) -> None:
        """Describe the simulation.

        Args:
            scene_xml_path: An MJCF or URDF file, an `MjSpec`, an `MjModel` or a typed model. With
                `robots`, a furnished room by default.
            cameras_to_use: Those of `pull_camera_data`. With several robots, "arm/wrist" is one
                robot's camera, and "wrist" that of each robot which has one.
            robots: Those to add to the scene, by the names that you give them. Without any, the
                scene's own joints and actuators are the robot.
            camera_hz: Frames per simulated second, or a mapping from camera to that.
            camera_size: (width, height), or a mapping from camera to that. By default each
                camera's own resolution.
            sensor_hz: Measurements per simulated second by sensor, such as `{"imu": 200}`.
            renderer: "auto" takes OpenGL where it is hardware, and otherwise our CPU renderer.
            keyframe: The name or index of the scene's keyframe to start from.
            noise: Of Stretch's sensors and of depth; none by default.
            effects: Of the cameras, or a preset such as "realistic"; none by default.
            seed: Of the noise and the effects, and also of a satellite's sensors.
        """
        config = Config.checked(
            scene_xml_path=scene_xml_path,
            robots=robots,
            cameras_to_use=cameras_to_use,
            camera_hz=camera_hz,
            camera_size=camera_size,
            sensor_hz=sensor_hz,
            renderer=renderer,
            keyframe=keyframe,
            noise=noise,
            effects=effects,
            seed=seed,
        )
        super().__init__(self._session_for(config))

    def _session_for(self, config: Config) -> Session:
        return OwnSession(config)


class Simulator(_AnyScene, ServedClient[Any, Any, Any]):
    """A scene and its robots, simulated in a process of its own once you call `start`.

    Actuators, joints, sensors, cameras and keyframes go by their names in the model, and an
    unnamed actuator, joint or sensor as "actuator 3". Positions are those of an actuator's joint
    or tendon, in metres or radians, whatever its gear.
    """


class Simulation(_AnyScene):
    """`Simulator`'s calls in your own process. It is ready at once, and always in lockstep."""

    def start(self, *, headless: bool = True, lockstep: bool = True) -> None:
        """Start afresh after `stop`. It does nothing to a simulation that is running."""
        if not (headless and lockstep):
            raise UnsupportedError("A Simulation has no viewer or clock. Use robot_sim.Simulator.")
        if not self.is_running():
            self._delegate.session.start(Clock(lockstep=True), None)

    def _session_for(self, config: Config) -> Session:
        (session := LocalSession(config)).start(Clock(lockstep=True), None)
        return session
