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
    """A static method that is passed the robot: that of the instance, or else of the class."""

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
    """Stretch in a scene, which runs in a separate process once you call `start`.

    Units are metres, radians and seconds, and quaternions are (w, x, y, z). A command returns
    immediately unless its description says that it waits. Timeouts count simulated seconds. Any
    number of threads may share one client.

    Examples:
        ```python
        with StretchMujocoSimulator() as sim:  # `with` stops it at the end
            sim.start(headless=True)
            sim.move_to("lift", 0.9)
            sim.base.translate_by(0.3)
            sim.wait_command()
        ```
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
        """Describe the simulation. Nothing runs until you call `start`.

        Args:
            scene_xml_path: The scene: the path of an MJCF file, an `MjSpec`, a typed model or a
                house. It defaults to a furnished room. The robot is added unless the scene already
                contains it.
            model: A compiled model that contains the robot, instead of a scene.
            camera_hz: Frames per simulated second, for all cameras or as a mapping by camera.
            cameras_to_use: The cameras that `pull_camera_data` and `observe` return, as members of
                `StretchCameras` or as names of the scene's cameras.
            start_translation: The (3,) position in the world frame, in metres, at which the robot
                is set on the ground. "free" finds a spot with enough room, indoors if there is one.
            start_rotation_quat: The base's orientation (w, x, y, z) in the world frame.
            robot: "stretch4", which is the default, "stretch3", or a `RobotSpec` of either.
            tool_name: Stretch 4's gripper: "sg4", which is the default, "pg4", or Hello Robot's
                full name for either.
            camera_size: (width, height) of the raw frames in pixels, for all cameras or as a
                mapping by camera. By default each camera has its own resolution.
            renderer: "cpu" is the built-in renderer and "gl" is OpenGL. "auto" uses OpenGL only if
                it runs on a GPU.
            noise: The noise of the IMU, lidars, odometry and depth images. There is none by
                default.
            effects: Camera effects, or the name of a preset such as "realistic". There are none by
                default.
            seed: The random seed of the noise and the effects.
            sensor_hz: Measurements per simulated second by sensor, such as `{"imu": 200}`.

        Raises:
            ValueError: An argument is invalid, or the scene's file does not exist.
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
        """Return the path of the default room, which contains no robot."""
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
        """Return the path of Hello Robot's URDF for this robot and gripper."""
        return str(MAKES[robot.name].urdf(robot_named(robot.name, tool_name).tool.name))

    @_OfRobot
    @staticmethod
    def get_all_cameras(robot: Description) -> list[StretchCameras]:
        """Return all of this robot's cameras, as a value for `cameras_to_use`."""
        return list(getattr(StretchCameras, f"all_{robot.name}")())

    @_OfRobot
    @staticmethod
    def get_rgb_cameras(robot: Description) -> list[StretchCameras]:
        """Return this robot's colour cameras, as a value for `cameras_to_use`."""
        return list(getattr(StretchCameras, f"rgb_{robot.name}")())


class Stretch3MujocoSimulator(StretchMujocoSimulator):
    """`StretchMujocoSimulator` with `robot="stretch3"`. It needs the `stretch3` extra."""

    _robot = STRETCH3


class Stretch4MujocoSimulator(StretchMujocoSimulator):
    """`StretchMujocoSimulator`, with the extra arguments of Hello Robot's class of this name."""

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
        """Describe the simulation. The other arguments are those of `StretchMujocoSimulator`.

        Args:
            use_full_center_camera_resolution: Whether the head's centre camera renders 4034 x 3040
                pixels, instead of 1280 x 965.
        """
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
            f"{spec.source} is not a Stretch. Use robot_sim.Simulator(robots={{name: robot}})."
        )
    return spec
