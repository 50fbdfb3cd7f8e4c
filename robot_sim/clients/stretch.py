"""The client of a simulated Stretch."""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar

import mujoco
from numpy.typing import ArrayLike

from robot_sim.clients.served import ServedClient
from robot_sim.clients.session import OwnSession
from robot_sim.clients.stretch_robot import StretchClient
from robot_sim.core import checks
from robot_sim.core.paths import DEFAULT_SCENE, cache_folder
from robot_sim.errors import InvalidValueError
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots.catalog import is_stretch, robot_spec
from robot_sim.robots.spec import RobotSpec, checked_start
from robot_sim.robots.stretch.calibration import STRETCH4_CAMERAS
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.enums import StretchCameras
from robot_sim.robots.stretch.family import MAKES, robot_named
from robot_sim.robots.stretch.grippers import PG4
from robot_sim.robots.stretch.readings import StatusStretchCameras, StatusStretchSensors
from robot_sim.robots.stretch.rigs import require_camera
from robot_sim.robots.stretch.scenes import export_mjcf
from robot_sim.robots.stretch.status import StatusStretchJoints
from robot_sim.robots.stretch.stretch3 import STRETCH3
from robot_sim.robots.stretch.stretch4 import STRETCH4
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.sensor import SensorNoise
from robot_sim.simulation.config import Config, Scene

Camera = StretchCameras | str

P = ParamSpec("P")
T = TypeVar("T")


class _OfRobot(Generic[P, T]):
    """A static method that is told of the robot: an instance's own, or else its class's."""

    def __init__(self, function: Callable[Concatenate[Description, P], T]) -> None:
        self._function = function

    def __get__(self, sim: Any, kind: Any) -> Callable[P, T]:
        robot = (kind if sim is None else sim)._robot  # noqa: SLF001 (a descriptor of its class)
        bound = functools.partial(self._function, robot)
        bound.__doc__ = self._function.__doc__
        return bound


class StretchMujocoSimulator(
    ServedClient[StatusStretchJoints, StatusStretchSensors, StatusStretchCameras], StretchClient
):
    """Stretch in a scene, simulated in a process of its own once you call `start`.

    Units are metres, radians and seconds; quaternions are (w, x, y, z). Motion commands return at
    once. Timeouts count simulated time, and None waits for ever.
    """

    PARALLEL_GRIPPER_TOOL_NAME = PG4.name
    _robot = STRETCH4

    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        model: mujoco.MjModel | None = None,
        camera_hz: float | Mapping[Any, float] = 30,
        cameras_to_use: Iterable[Camera] = (),
        start_translation: ArrayLike | None = None,
        start_rotation_quat: ArrayLike | None = None,
        *,
        robot: str | RobotSpec | None = None,
        tool_name: str | None = None,
        camera_size: Size | Mapping[Any, Size] | None = None,
        renderer: Literal["auto", "cpu", "gl"] = "auto",
        noise: SensorNoise | None = None,
        effects: CameraEffects | str | None = None,
        seed: int = 0,
        sensor_hz: Mapping[str, float] | None = None,
    ) -> None:
        """Describe the simulation.

        Args:
            scene_xml_path: An MJCF file, an `MjSpec` or a typed model; a furnished room by
                default. The robot is added to it unless it holds one.
            model: In place of a scene, a compiled model that holds the robot.
            camera_hz: Frames per simulated second, or a mapping from camera to that.
            cameras_to_use: Those of `pull_camera_data`: the robot's, or the scene's by name.
            start_translation: (x, y, z) of the base in the world. The robot is stood on the ground.
                With "free", a spot with room for it is found, indoors if there is an inside.
            start_rotation_quat: The base's orientation in the world.
            robot: Stretch 4 unless it is "stretch3", or a `RobotSpec` of either.
            tool_name: Stretch 4's "sg4" (the default) or "pg4", or the maker's full name.
            camera_size: (width, height) of the raw frames, or a mapping from camera to that.
            renderer: "auto" takes OpenGL where it is hardware, and otherwise our CPU renderer.
            noise: Noise of the IMU, lidars and depth; none by default.
            effects: Of the cameras, or a preset such as "realistic"; none by default.
            seed: Of the noise and the effects.
            sensor_hz: Measurements per simulated second by sensor, such as `{"imu": 200}`.
        """
        spec = _stretch_spec(self._robot.name if robot is None else robot)
        if start_translation is not None:
            spec = replace(spec, position=checked_start(start_translation, "start_translation"))
        if start_rotation_quat is not None:
            quat = checks.quaternion(start_rotation_quat, "start_rotation_quat")
            spec = replace(spec, heading=0.0, orientation=quat)
        if tool_name is not None:
            spec = replace(spec, tool=robot_named(str(spec.source), tool_name).tool.name)
        config = Config.checked(
            scene_xml_path=scene_xml_path,
            model=model,
            robots={spec.source: spec},
            camera_hz=camera_hz,
            cameras_to_use=cameras_to_use,
            camera_size=camera_size,
            sensor_hz=sensor_hz,
            renderer=renderer,
            noise=noise,
            effects=effects,
            seed=seed,
        )
        for camera in (*config.cameras, *config.camera_sizes, *config.camera_rates):
            require_camera(str(spec.source), camera)
        super().__init__(OwnSession(config))

    @staticmethod
    def get_scene_xml_path() -> str:
        """Return the path of the default room, which holds no robot."""
        return str(DEFAULT_SCENE)

    @_OfRobot
    @staticmethod
    def get_robot_xml_path(robot: Description, tool_name: str | None = None) -> str:
        """Write the robot's MJCF into the user's cache folder, and return its path."""
        folder = cache_folder() / robot_named(robot.name, tool_name).tool.name
        return str(export_mjcf(folder, tool_name, robot=robot.name))

    @_OfRobot
    @staticmethod
    def get_urdf_path(robot: Description, tool_name: str | None = None) -> str:
        """Return the path of the maker's URDF."""
        return str(MAKES[robot.name].urdf(robot_named(robot.name, tool_name).tool.name))

    @_OfRobot
    @staticmethod
    def get_all_cameras(robot: Description) -> list[StretchCameras]:
        return list(getattr(StretchCameras, f"all_{robot.name}")())

    @_OfRobot
    @staticmethod
    def get_rgb_cameras(robot: Description) -> list[StretchCameras]:
        return list(getattr(StretchCameras, f"rgb_{robot.name}")())


class Stretch3MujocoSimulator(StretchMujocoSimulator):
    """`StretchMujocoSimulator` with `robot="stretch3"`. It needs the `stretch3` extra."""

    _robot = STRETCH3


class Stretch4MujocoSimulator(StretchMujocoSimulator):
    """`StretchMujocoSimulator`, with the further arguments of Hello Robot's class of this name."""

    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        model: mujoco.MjModel | None = None,
        camera_hz: float | Mapping[Any, float] = 30,
        cameras_to_use: Iterable[Camera] = (),
        start_translation: ArrayLike | None = None,
        start_rotation_quat: ArrayLike | None = None,
        use_full_center_camera_resolution: bool = False,
        tool_name: str | None = None,
        *,
        camera_size: Size | Mapping[Any, Size] | None = None,
        **keywords: Any,
    ) -> None:
        """With `use_full_center_camera_resolution`, the head's centre camera is 4034 x 3040."""
        if use_full_center_camera_resolution:
            full = STRETCH4_CAMERAS["cam_nav_rgb_se4_center"].intrinsics
            if not isinstance(camera_size, Mapping):
                camera_size = dict.fromkeys(STRETCH4_CAMERAS, camera_size) if camera_size else {}
            camera_size = {**camera_size, "cam_nav_rgb_se4_center": (full.width, full.height)}
        super().__init__(
            scene_xml_path,
            model,
            camera_hz,
            cameras_to_use,
            start_translation,
            start_rotation_quat,
            tool_name=tool_name,
            camera_size=camera_size,
            **keywords,
        )


def _stretch_spec(robot: object) -> RobotSpec:
    if isinstance(robot, str) and ":" not in robot:
        checks.one_of(robot, "robot", MAKES)
    if not is_stretch(spec := robot_spec(robot)):
        raise InvalidValueError(
            f"{spec.source} is no Stretch. Use robot_sim.Simulator(robots={{name: robot}})."
        )
    return spec
