"""The client of a simulated Stretch."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, overload

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.paths import cache_folder
from robot_sim.errors import InvalidTypeError, SimulatorTimeoutError, UnsupportedError
from robot_sim.robots.stretch.actuators import BASE_MEMBERS, Actuators, actuator_named
from robot_sim.robots.stretch.base import wrap_angle
from robot_sim.robots.stretch.description import ARM, POSES, Robot
from robot_sim.robots.stretch.family import MAKES, robot_named
from robot_sim.robots.stretch.grippers import PG4
from robot_sim.robots.stretch.led_ring import LedRingAnimation
from robot_sim.robots.stretch.scenes import DEFAULT_SCENE, export_mjcf
from robot_sim.robots.stretch.status import BASE_MOTIONS, JOINTS, StatusStretchJoints
from robot_sim.robots.stretch.stretch3 import STRETCH3
from robot_sim.robots.stretch.stretch4 import STRETCH4
from robot_sim.sensors.calibration import STRETCH4_CAMERAS
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.names import StretchCameras
from robot_sim.sensors.readings import StatusStretchCameras, StatusStretchSensors
from robot_sim.sensors.sensor import SensorNoise
from robot_sim.service.client import SimulatorClient
from robot_sim.service.observation import Observation
from robot_sim.simulation.config import Scene, StretchConfig
from robot_sim.simulation.stretch import StretchSimulation
from robot_sim.stretch.reaching import Reach
from robot_sim.stretch.subsystems import BaseSubsystem, EndOfArm, Head, JointSubsystem

Camera = StretchCameras | str

P = ParamSpec("P")
T = TypeVar("T")

_POSE_SECONDS = 30.0


class _OfRobot(Generic[P, T]):
    """A static method that is told of the robot: an instance's own, or else its class's."""

    def __init__(self, function: Callable[Concatenate[Robot, P], T]) -> None:
        self._function = function

    def __get__(self, sim: Any, kind: Any) -> Callable[P, T]:
        bound = functools.partial(self._function, (kind if sim is None else sim)._robot)
        bound.__doc__ = self._function.__doc__
        return bound


class StretchMujocoSimulator(SimulatorClient):
    """Stretch in a scene, simulated in a process of its own once you call `start`.

    Units are metres, radians and seconds; quaternions are (w, x, y, z). Motion commands return at
    once. Timeouts count simulated time, and None waits for ever.
    """

    PARALLEL_GRIPPER_TOOL_NAME = PG4.name
    head: Head
    """Only Stretch 3 has one."""
    _robot = STRETCH4

    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        model: mujoco.MjModel | None = None,
        camera_hz: float = 30,
        cameras_to_use: Iterable[Camera] = (),
        start_translation: ArrayLike | None = None,
        start_rotation_quat: ArrayLike | None = None,
        *,
        robot: Literal["stretch4", "stretch3"] | None = None,
        tool_name: str | None = None,
        camera_size: Size | Mapping[Any, Size] | None = None,
        renderer: Literal["auto", "cpu", "gl"] = "auto",
        noise: SensorNoise | None = None,
        seed: int = 0,
    ) -> None:
        """Describe the simulation.

        Args:
            scene_xml_path: An MJCF file, an `MjSpec` or a typed model; a furnished room by
                default. The robot is added to it unless it holds one.
            model: In place of a scene, a compiled model that holds the robot.
            camera_hz: Frames per simulated second.
            cameras_to_use: Those of `pull_camera_data`: the robot's, or the scene's by name.
            start_translation: (x, y, z) of the base in the world. The robot is stood on the ground.
            start_rotation_quat: The base's orientation in the world.
            robot: Stretch 4 unless it is "stretch3".
            tool_name: Stretch 4's "sg4" (the default) or "pg4", or the maker's full name.
            camera_size: (width, height) of the raw frames, or a mapping from camera to that.
            renderer: "auto" takes OpenGL where it is hardware, and otherwise our CPU renderer.
            noise: Noise of the IMU, lidars and depth; none by default.
            seed: Of the noise.
        """
        config = StretchConfig.checked(
            scene_xml_path=scene_xml_path,
            model=model,
            camera_hz=camera_hz,
            cameras_to_use=cameras_to_use,
            start_translation=start_translation,
            start_rotation_quat=start_rotation_quat,
            robot=self._robot.name if robot is None else robot,
            tool_name=tool_name,
            camera_size=camera_size,
            renderer=renderer,
            noise=noise,
            seed=seed,
        )
        super().__init__(StretchSimulation, config)
        self._robot = config.robot
        if self._robot.head:
            self.head = Head(*(JointSubsystem(self, joint.name) for joint in self._robot.head))
        self.lift = JointSubsystem(self, "lift")
        self.arm = JointSubsystem(self, "arm")
        wrist = [JointSubsystem(self, f"wrist_{axis}") for axis in ("yaw", "pitch", "roll")]
        gripper = JointSubsystem(self, "gripper")
        self.end_of_arm = EndOfArm(wrist[0], wrist[1], wrist[2], gripper, gripper)
        self.base = self.omnibase = BaseSubsystem(self)

    @staticmethod
    def get_scene_xml_path() -> str:
        """Return the path of the default room, which holds no robot."""
        return str(DEFAULT_SCENE)

    @_OfRobot
    @staticmethod
    def get_robot_xml_path(robot: Robot, tool_name: str | None = None) -> str:
        """Write the robot's MJCF into the user's cache folder, and return its path."""
        folder = cache_folder() / robot_named(robot.name, tool_name).tool.name
        return str(export_mjcf(folder, tool_name, robot=robot.name))

    @_OfRobot
    @staticmethod
    def get_urdf_path(robot: Robot, tool_name: str | None = None) -> str:
        """Return the path of the maker's URDF."""
        return str(MAKES[robot.name].urdf(robot_named(robot.name, tool_name).tool.name))

    @_OfRobot
    @staticmethod
    def get_all_cameras(robot: Robot) -> list[StretchCameras]:
        return list(getattr(StretchCameras, f"all_{robot.name}")())

    @_OfRobot
    @staticmethod
    def get_rgb_cameras(robot: Robot) -> list[StretchCameras]:
        return list(getattr(StretchCameras, f"rgb_{robot.name}")())

    def move_to(self, actuator: Actuators | str, pos: float) -> None:
        """Move a joint to a position. One past a limit is clamped, with a warning."""
        self._command("move_to", actuator_named(actuator, self._robot), pos)

    def move_by(self, actuator: Actuators | str, pos: float) -> None:
        """Move a joint, or the base in its own frame, by `pos` beyond its previous goal."""
        self._command("move_by", actuator_named(actuator, self._robot), pos)

    @overload
    def set_base_velocity(self, v_linear: float, omega: float) -> None: ...
    @overload
    def set_base_velocity(self, v_x: float, v_y: float, omega: float) -> None: ...
    def set_base_velocity(self, *args: float, **kwargs: float) -> None:
        """Drive at m/s ahead (and to the left) and rad/s counter-clockwise, until replaced."""
        names = ("v_linear", "omega") if len(args) + len(kwargs) == 2 else ("v_x", "v_y", "omega")
        given = dict(zip(names, args, strict=False)) | kwargs
        if set(given) != set(names) or len(args) + len(kwargs) != len(names):
            raise InvalidTypeError(
                "set_base_velocity takes (v_linear, omega) or (v_x, v_y, omega)."
            )
        self.base.set_velocity(given[names[0]], given.get("v_y", 0.0), given["omega"])

    def move_ee_to(
        self,
        position: ArrayLike,
        orientation: ArrayLike | None = None,
        *,
        use_base: bool = False,
        timeout: float | None = 60.0,
    ) -> bool:
        """Bring the point between the fingertips to a pose in the world, and wait for that.

        It does not avoid obstacles. Return False if one, or the timeout, kept it from arriving.

        Args:
            position: (3,) metres.
            orientation: A quaternion (w, x, y, z) or a (3, 3) matrix, whose x axis is where the
                gripper points. With None, the wrist turns only if it has to.
            use_base: Whether the base may drive and turn, where the arm alone cannot reach.

        Raises:
            ValueError: The pose is out of reach. Nothing has moved.
        """
        timeout = None if timeout is None else checks.non_negative(timeout, "timeout")
        return Reach(self, position, orientation).run(bool(use_base), timeout)

    def home(self) -> None:
        """Move the arm and gripper to the pose in which the robot starts, and wait for that."""
        self._go_to_pose("home")

    def stow(self) -> None:
        """Fold the arm and gripper in over the base, and wait for that."""
        self._go_to_pose("stow")

    def set_led_ring(
        self,
        color: ArrayLike | None = None,
        animation: LedRingAnimation | str = "solid",
        period_s: float = 2.0,
        alpha: float = 1.0,
    ) -> None:
        """Light the ring on the head in an RGB colour, from 0 to 1; violet by default."""
        self._call("set_led_ring", color, animation, period_s, alpha)

    def set_contact_sensitivity(self, level: Literal["high", "default", "low"]) -> None:
        """Have guarded contact trip at 0.5, 1 or 1.5 times the usual effort."""
        self._call("set_contact_sensitivity", level)

    def wait_command(
        self,
        timeout: float | None = 15.0,
        check_interval: float = 0.1,
        position_tolerance: float = 0.001,
    ) -> bool:
        """Wait until every joint and the base are at rest. Return False on timeout."""
        names = (*JOINTS, *BASE_MOTIONS)
        return self._wait_for_rest(names, _travel, timeout, check_interval, position_tolerance)

    def wait_while_is_moving(
        self,
        actuator: Actuators | str,
        timeout: float | None = 5.0,
        check_interval: float = 0.1,
        position_tolerance: float = 0.0005,
    ) -> bool:
        """Wait until one joint, or the base, is at rest. Return False on timeout."""
        member = actuator_named(actuator, self._robot)
        names = BASE_MOTIONS if member in BASE_MEMBERS else (member.name,)
        return self._wait_for_rest(names, _travel, timeout, check_interval, position_tolerance)

    def wait_until_at_setpoint(
        self,
        actuator: Actuators | str,
        timeout: float | None = 5.0,
        position_tolerance: float = 0.05,
    ) -> bool:
        """Wait until a joint is near its last goal, if it has one. Return False on timeout."""
        is_there = self._setpoint_test(actuator, position_tolerance)
        return any(map(is_there, self._ticks(timeout, 0.02)))

    def is_reached_set_position(
        self, actuator: Actuators | str, position_tolerance: float = 0.05
    ) -> bool:
        """Return whether a joint is near its last goal, or has none."""
        return self._setpoint_test(actuator, position_tolerance)(self.pull_status())

    def pull_status(self) -> StatusStretchJoints:
        """Return the joints and the base."""
        status: StatusStretchJoints = self._link().pull("status")
        return status

    def pull_sensor_data(self) -> StatusStretchSensors:
        """Return the IMU, the 2D lidar and the line sensors."""
        sensors: StatusStretchSensors = self._link().pull("sensor_data")
        return sensors

    def pull_camera_data(self) -> StatusStretchCameras:
        """Return the latest frames of `cameras_to_use`."""
        cameras: StatusStretchCameras = self._link().pull("camera_data")
        return cameras

    def pull_lidar_points(self) -> dict[str, NDArray[np.float64]]:
        """Return the hits of the 3D lidars "left" and "right": (N, 3) m in `base_footprint`."""
        if "lidar_points" not in self._link().description.feeds:
            raise UnsupportedError(f"{self._robot.title} has no 3D lidars. Stretch 4 has.")
        clouds: dict[str, NDArray[np.float64]] = self._link().pull("lidar_points")
        return clouds

    def pull_observation(
        self,
    ) -> Observation[StatusStretchJoints, StatusStretchSensors, StatusStretchCameras]:
        """Return status, sensors and cameras, all of the present instant."""
        return self._link().pull_observation()

    def pull_joint_limits(self) -> dict[Actuators, tuple[float, float]]:
        """Return each joint's lowest and highest position."""
        limits: dict[Actuators, tuple[float, float]] = self._call("pull_joint_limits")
        return limits

    def get_base_pose(self) -> tuple[float, float, float]:
        """Return the base's true (x, y, theta) in the world."""
        base = self.pull_status().base
        return base.x, base.y, base.theta

    def get_link_pose(self, link_name: str) -> NDArray[np.float64]:
        """Return the (4, 4) pose of a link of the URDF, in the world."""
        pose: NDArray[np.float64] = self._call("get_link_pose", link_name)
        return pose

    def get_ee_pose(self) -> NDArray[np.float64]:
        """Return the (4, 4) pose of the point between the fingertips, in the world."""
        return self.get_link_pose(self._robot.grasp_link)

    def _go_to_pose(self, pose: str) -> None:
        self._command("go_to_pose", pose)
        if not self._wait_for_rest(JOINTS, _travel, _POSE_SECONDS, 0.1, 0.001):
            raise SimulatorTimeoutError(
                f"The robot is still moving {_POSE_SECONDS:g} s after {pose}(). Is the simulator "
                "paused, or is something else commanding it?"
            )
        status, goals = self.pull_status(), POSES[pose]
        if short := [name for name in ARM if abs(status[name].pos - goals.get(name, 0)) > 0.05]:
            self._warn(f"{pose}() ended short: {', '.join(short)} met an obstacle or was held.")

    def _setpoint_test(
        self, actuator: Actuators | str, tolerance: float
    ) -> Callable[[StatusStretchJoints], bool]:
        member = actuator_named(actuator, self._robot)
        tolerance = checks.non_negative(tolerance, "position_tolerance")
        goal = self._call("get_target", member)
        return lambda status: goal is None or abs(member.get_position(status) - goal) <= tolerance


class Stretch3MujocoSimulator(StretchMujocoSimulator):
    """`StretchMujocoSimulator` with `robot="stretch3"`. It needs the `stretch3` extra."""

    _robot = STRETCH3


class Stretch4MujocoSimulator(StretchMujocoSimulator):
    """`StretchMujocoSimulator`, with the further arguments of Hello Robot's class of this name."""

    def __init__(
        self,
        scene_xml_path: Scene | None = None,
        model: mujoco.MjModel | None = None,
        camera_hz: float = 30,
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


def _travel(name: str, before: StatusStretchJoints, after: StatusStretchJoints) -> float:
    match name:
        case "base_translate":
            return abs(after.base.x - before.base.x)
        case "base_translate_y":
            return abs(after.base.y - before.base.y)
        case "base_rotate":
            return abs(wrap_angle(after.base.theta - before.base.theta))
    return float(abs(after[name].pos - before[name].pos))
