"""The clients of a scene with any robots, in a separate process or in the caller's."""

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
            scene_xml_path: The scene: the path of an MJCF or URDF file, an `MjSpec`, an `MjModel`,
                a typed model or a house. If you give `robots`, it defaults to a furnished room.
            cameras_to_use: The cameras that `pull_camera_data` and `observe` return. With several
                robots, "arm/wrist" is one robot's camera, and "wrist" is that of every robot which
                has one.
            robots: The robots to add, as a mapping from a name of your choice to a `RobotSpec`, a
                built-in robot such as "stretch4", or a file. Without any, the scene's own joints
                and actuators are the robot.
            camera_hz: Frames per simulated second, for all cameras or as a mapping by camera.
            camera_size: (width, height) in pixels, for all cameras or as a mapping by camera. By
                default each camera has its own resolution.
            sensor_hz: Measurements per simulated second by sensor, such as `{"imu": 200}`.
            renderer: "cpu" is the built-in renderer and "gl" is OpenGL. "auto" uses OpenGL only if
                it runs on a GPU.
            keyframe: The name or index of the scene's keyframe to start from.
            noise: The noise of Stretch's sensors and of depth images. There is none by default.
            effects: Camera effects, or the name of a preset such as "realistic". There are none by
                default.
            seed: The random seed of the noise, the effects and a satellite's sensors.

        Raises:
            ValueError: An argument is invalid, or a file does not exist.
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
    """A scene with any robots, which runs in a separate process once you call `start`.

    Refer to actuators, joints, sensors, cameras and keyframes by their names in the model. An
    unnamed actuator, joint or sensor is named after its index, as in "actuator 3". An actuator's
    position is that of its joint or tendon, in metres or radians, regardless of its gear.

    Examples:
        ```python
        with Simulator(robots={"helper": "stretch4"}) as sim:
            sim.start(headless=True)
            sim.move_to("lift", 0.9)
            sim.wait_command()
        ```
    """


class Simulation(_AnyScene):
    """A scene with any robots, which runs in your own process.

    It has the arguments and calls of `Simulator`, but no viewer. It is ready without `start`, and
    it is always in lockstep: time advances only during `step` and during calls that wait.

    Examples:
        ```python
        sim = Simulation(robots={"helper": "stretch4"})
        sim.move_to("lift", 0.9)
        sim.step(2.0)
        print(sim.pull_status()["lift"].pos)
        ```
    """

    def start(self, *, headless: bool = True, lockstep: bool = True) -> None:
        """Start again from the initial state after `stop`. It does nothing while running.

        Args:
            headless: Must be True. It is accepted so that code for a `Simulator` runs unchanged.
            lockstep: Must be True, and is accepted for the same reason.
        """
        if not (headless and lockstep):
            raise UnsupportedError("A Simulation has no viewer or clock. Use robot_sim.Simulator.")
        if not self.is_running():
            self._delegate.session.start(Clock(lockstep=True), None)

    def _session_for(self, config: Config) -> Session:
        (session := LocalSession(config)).start(Clock(lockstep=True), None)
        return session
