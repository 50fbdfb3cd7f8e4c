"""The client of any MJCF robot."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from robot_sim.robots.joint_status import StatusJoints
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.frames import StatusCameras
from robot_sim.sensors.model_sensors import StatusSensors
from robot_sim.service.client import SimulatorClient
from robot_sim.service.observation import Observation
from robot_sim.simulation.config import GenericConfig, Scene
from robot_sim.simulation.generic import GenericSimulation


class Simulator(SimulatorClient):
    """Any MJCF model, simulated in a process of its own once you call `start`.

    Actuators, joints, sensors, cameras and keyframes go by their names in the model, and an
    unnamed actuator, joint or sensor as "actuator 3". Positions are those of an actuator's joint
    or tendon, in metres or radians, whatever its gear. Commands return at once.
    """

    def __init__(
        self,
        scene_xml_path: Scene,
        cameras_to_use: Iterable[str] = (),
        *,
        camera_hz: float = 30,
        camera_size: Size | Mapping[str, Size] | None = None,
        renderer: Literal["auto", "cpu", "gl"] = "auto",
        keyframe: str | int | None = None,
        seed: int = 0,
    ) -> None:
        """Describe the simulation.

        Args:
            scene_xml_path: An MJCF or URDF file, an `MjSpec`, an `MjModel` or a typed model.
            cameras_to_use: Those of `pull_camera_data`.
            camera_hz: Frames per simulated second.
            camera_size: (width, height), or a mapping from camera to that. By default each
                camera's own resolution.
            renderer: "auto" takes OpenGL where it is hardware, and otherwise our CPU renderer.
            keyframe: The name or index of the one to start from.
            seed: Of the noise of a satellite's sensors.
        """
        config = GenericConfig.checked(
            scene_xml_path=scene_xml_path,
            cameras_to_use=cameras_to_use,
            camera_hz=camera_hz,
            camera_size=camera_size,
            renderer=renderer,
            keyframe=keyframe,
            seed=seed,
        )
        super().__init__(GenericSimulation, config)

    def move_to(self, actuator: str, pos: float) -> None:
        """Move a position, velocity or torque actuator to a position, and hold it there.

        A goal past a limit is clamped, with a warning.
        """
        self._command("move_to", actuator, pos)

    def move_by(self, actuator: str, pos: float) -> None:
        """Move an actuator by `pos` beyond its previous goal."""
        self._command("move_by", actuator, pos)

    def set_velocity(self, actuator: str, velocity: float) -> None:
        """Move an actuator at m/s or rad/s until the next command. 0 brakes and holds it."""
        self._command("set_velocity", actuator, velocity)

    def set_control(self, actuator: str, value: ArrayLike) -> None:
        """Write an actuator's own input, MuJoCo's `ctrl`: a torque for a motor, for instance.

        It takes a list where the actuator has several inputs. In orbit it also commands a
        reaction wheel (N m), magnetorquer (A m²), thruster (N) or CMG (rad/s).
        """
        self._command("set_control", actuator, value)

    def reset(self, keyframe: str | int | None = None) -> None:
        """Return to exactly the state in which the simulator started, or to a keyframe."""
        self._call("reset", keyframe)

    def wait_command(
        self,
        timeout: float | None = 15.0,
        check_interval: float = 0.1,
        position_tolerance: float = 0.001,
    ) -> bool:
        """Wait until every actuator is at rest. Return False after `timeout` simulated seconds."""
        names = list(self.pull_status().actuators)
        return self._wait_for_rest(names, _travel, timeout, check_interval, position_tolerance)

    def pull_status(self) -> StatusJoints:
        """Return the joints and actuators."""
        status: StatusJoints = self._link().pull("status")
        return status

    def pull_sensor_data(self) -> StatusSensors:
        """Return the model's sensors."""
        sensors: StatusSensors = self._link().pull("sensor_data")
        return sensors

    def pull_camera_data(self) -> StatusCameras:
        """Return the latest frames of `cameras_to_use`."""
        cameras: StatusCameras = self._link().pull("camera_data")
        return cameras

    def pull_observation(self) -> Observation[StatusJoints, StatusSensors, StatusCameras]:
        """Return status, sensors and cameras, all of the present instant."""
        return self._link().pull_observation()

    def pull_orbit(self) -> dict[str, Any]:
        """Return the state of a model with an `<mjorbit>` block, named as in `robot_sim.orbit`.

        It has "R_eci" in km, "V_eci" in km/s and "t" in s; the fields of `data.env`; and
        "rw_speed" in rad/s and "cmg_gimbal_angle" in rad, each by device.
        """
        orbit: dict[str, Any] = self._call("pull_orbit")
        return orbit

    def pull_joint_limits(self) -> dict[str, tuple[float, float]]:
        """Return the range, maybe infinite, of each actuator that `move_to` can move."""
        limits: dict[str, tuple[float, float]] = self._call("pull_joint_limits")
        return limits


def _travel(name: str, before: StatusJoints, after: StatusJoints) -> float:
    return float(abs(after.actuators[name].pos - before.actuators[name].pos))
