"""What a program can ask of any robot."""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from typing import Any, Generic, Literal, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.clients.motions import run_motion
from robot_sim.clients.reaching import reach
from robot_sim.clients.target import Progresses, Target
from robot_sim.core import checks
from robot_sim.core.bodies import Pose
from robot_sim.errors import InvalidTypeError, SimulatorTimeoutError
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.robots.robot import ActionSpace
from robot_sim.simulation.connection import Connection, Measurements
from robot_sim.simulation.observation import Cameras, Observation, Sensors, Status

Name = str | Enum
"""A name, or a member of `Actuators` or `StretchCameras`."""

_POSE_SECONDS = 30.0


T = TypeVar("T")


class replaceable(Generic[T]):
    """A read-only property, but a subclass may give an attribute of its own the same name."""

    def __init__(self, read: Callable[[Any], T]) -> None:
        self._read, self.__doc__ = read, read.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        return cast(T, self) if instance is None else self._read(instance)


class RobotClient(Generic[Status, Sensors, Cameras]):
    """One robot's commands, waits and pulls, by its own names. Get it from `sim.robots`.

    Units are metres, radians and seconds. Commands return at once. Timeouts count simulated time,
    and None waits for ever.
    """

    def __init__(self, target: Target) -> None:
        self._delegate = target

    @replaceable
    def robot_name(self) -> str:
        """Its key in `sim.robots`; for a client of a whole simulation, ""."""
        return self._delegate.robot

    @replaceable
    def connection(self) -> Connection:
        """The interface that all these calls go through, for building tools on."""
        return self._delegate.session.connection

    def is_running(self) -> bool:
        return self._delegate.session.is_running()

    def move_to(self, actuator: Name | Mapping[Any, float], pos: float | None = None) -> None:
        """Move a joint to a position, or several at the same instant: `{"lift": 0.9, "arm": 0.3}`.

        A goal past a limit is clamped, with a warning.
        """
        self._delegate.command("move_to", actuator, pos)

    def move_by(self, actuator: Name | Mapping[Any, float], pos: float | None = None) -> None:
        """Move a joint, or several, by so much beyond the previous goal."""
        self._delegate.command("move_by", actuator, pos)

    def set_velocity(self, actuator: Name, velocity: float) -> None:
        """Move a joint at m/s or rad/s until the next command. 0 brakes and holds it."""
        self._delegate.command("set_velocity", actuator, velocity)

    def set_control(self, actuator: str, value: ArrayLike) -> None:
        """Write an actuator's own input, MuJoCo's `ctrl`: a torque for a motor, for instance.

        It takes a list where the actuator has several inputs. In orbit it also commands a
        reaction wheel (N m), magnetorquer (A m²), thruster (N) or CMG (rad/s).
        """
        self._delegate.command("set_control", actuator, value)

    def follow_trajectory(self, times: ArrayLike, positions: Mapping[Any, ArrayLike]) -> None:
        """Move joints smoothly through timed points, overshooting none, and stop at the last.

        A joint that is moving away from its first point, or too fast for it, brakes first.

        Args:
            times: (N,) increasing seconds from now.
            positions: For each joint, its (N,) positions at those times.

        Raises:
            ValueError: A point is out of range, or too soon for one of Stretch's joints.
        """
        self._delegate.command("follow_trajectory", times, positions)

    def move_ee_to(
        self,
        position: ArrayLike,
        orientation: ArrayLike | None = None,
        *,
        use_base: bool = False,
        avoid_obstacles: bool = False,
        timeout: float | None = 60.0,
    ) -> bool:
        """Bring the end effector to a pose in the world, and wait for that.

        Stretch's is the point between its fingertips, with x where the gripper points. Return False
        if an obstacle, or the timeout, kept it from arriving.

        Args:
            position: (3,) metres.
            orientation: A quaternion (w, x, y, z) or a (3, 3) matrix. With None, the end effector
                turns only if it has to.
            use_base: Whether Stretch's base may drive and turn, where the arm alone cannot reach.
            avoid_obstacles: Whether to plan a path on which the robot, and what it holds, touches
                nothing. If there is none, nothing moves and a `LimitWarning` says why.

        Raises:
            ValueError: The pose is out of reach. Nothing has moved.
        """
        timeout = None if timeout is None else checks.non_negative(timeout, "timeout")
        return reach(
            self._delegate,
            position,
            orientation,
            use_base=bool(use_base),
            avoid_obstacles=bool(avoid_obstacles),
            timeout=timeout,
        )

    def solve_ik(
        self,
        position: ArrayLike,
        orientation: ArrayLike | None = None,
        *,
        use_base: bool = False,
        avoid_obstacles: bool = True,
    ) -> dict[str, float] | None:
        """Return joint positions, by name, that put the end effector at a pose. Nothing moves.

        The pose is given as to `move_ee_to`. The result is near the present posture, and None if
        there is none.

        Args:
            use_base: Whether Stretch may stand elsewhere. The result then also has "base_x",
                "base_y" and "base_theta", in the world.
            avoid_obstacles: Whether the result has to be free of collisions.
        """
        found: dict[str, float] | None = self._delegate.ask(
            "solve_ik", position, orientation, bool(use_base), bool(avoid_obstacles)
        )
        return found

    def is_collision_free(self, joints: Mapping[Any, float] | None = None) -> bool:
        """Tell whether the robot and what it holds would be clear of the scene and of itself.

        `joints` has positions by name, as `solve_ik` returns them. The others stay as they are
        now. The wheels may touch the ground, and what is held may rest on it. Nothing moves.
        """
        return bool(self._delegate.ask("is_collision_free", {} if joints is None else joints))

    def pick(self, body: str, *, timeout: float | None = 600.0) -> bool:
        """Take hold of a free body and lift it a little, and wait for that.

        The grasp is found from the body's collision shape. Stretch drives to where it can reach.

        Returns:
            Whether the body is held. If not, a `LimitWarning` gives the reason. If no way was
            found from the start, nothing has moved.
        """
        from robot_sim.planning.manipulation.picking import pick

        name, target = checks.text(checks.plain(body), "body"), self._delegate
        is_held = run_motion(target, "pick", lambda hand, dt: pick(hand, dt, name), timeout)
        target.session.pickers.add(target.name)
        return is_held

    def navigate_to(
        self,
        x: float,
        y: float,
        theta: float | None = None,
        *,
        map: Literal["true", "lidar"] = "true",
        timeout: float | None = 600.0,
    ) -> bool:
        """Drive the base to a place in the world around all obstacles, and wait for that.

        The arm is pulled in first if it would be in the way, and the gripper keeps its hold. Any
        other command to the robot, as from another thread, ends the drive.

        Args:
            x, y: Metres in the world.
            theta: The final heading, in radians counter-clockwise from +x. With None, any.
            map: "true" plans on the scene's collision geometry. "lidar" knows only what the
                lidars see on the way, and explores.

        Returns:
            Whether it arrived. If not, a `LimitWarning` gives the reason. If the map shows no way
            from the start, nothing has moved.
        """
        from robot_sim.planning.navigation.navigate import navigate

        return run_motion(
            self._delegate,
            "navigate_to",
            lambda hand, dt: navigate(hand, dt, x, y, theta, map),
            timeout,
        )

    def act(self, action: ArrayLike) -> None:
        """Command the whole robot with one row of a dataset's "action"; see `action_space`."""
        self._delegate.command("act", action)

    def observe(self) -> dict[str, NDArray[Any]]:
        """Return the present instant as a policy gets it, under a dataset's names.

        That is "observation.state", float32; "observation.images.NAME" for each of
        `cameras_to_use`, upright RGB; and the features of your own sensors.
        """
        seen: dict[str, NDArray[Any]] = self._delegate.ask("observe")
        return seen

    @replaceable
    def action_space(self) -> ActionSpace:
        """The `names`, `units`, `low` and `high` of the numbers that `act` takes."""
        space: ActionSpace = self._delegate.call("get_action_space")
        return space

    def home(self) -> None:
        """Move to the pose in which the robot starts, and wait for that."""
        self._go_to_pose("home")

    def place(
        self,
        position: ArrayLike | str | None = None,
        heading: float | None = None,
        *,
        target: ArrayLike | str | None = None,
        timeout: float | None = 600.0,
    ) -> bool:
        """Put down what the gripper holds, or put the robot itself somewhere.

        `place(target)` sets the held thing on or in a body, or on the surface at a site or a (3,)
        point in the world, lets go and withdraws the hand. It returns as `pick` does.

        `place(position, heading)` puts the base at rest at a (3,) position at once; upright, if
        given a `heading`. The position is meant as in `RobotSpec`. Stretch is stood on the ground
        there, and refuses a spot inside something.

        A lone point is a target from a call of `pick` until the thing has been placed, and
        otherwise the base's position. `target=` and `heading` leave no doubt.
        """
        from robot_sim.planning.manipulation.placing import place

        robot = self._delegate
        if (position is None) == (target is None) or not (target is None or heading is None):
            raise InvalidTypeError("place takes either a target, or a position and a heading.")
        is_picking = heading is None and robot.name in robot.session.pickers
        if target is None and not (is_picking or isinstance(position, str)):
            robot.call("place", position, heading)
            return True
        where = checks.plain(position if target is None else target)
        is_placed = run_motion(robot, "place", lambda hand, dt: place(hand, dt, where), timeout)
        if is_placed:
            robot.session.pickers.discard(robot.name)
        return is_placed

    def set_joint_position(self, name: Name, pos: ArrayLike) -> None:
        """Put a joint there at once, at rest. A servo that drives it then holds it there.

        A ball or free joint takes its numbers of `qpos`.
        """
        self._delegate.call("set_joint_position", name, pos)

    def wait_command(
        self,
        timeout: float | None = 15.0,
        check_interval: float = 0.1,
        position_tolerance: float = 0.001,
    ) -> bool:
        """Wait until everything is at rest. Return False on timeout.

        A move that a guard or a tilt has cut short is at rest too, and gives a `LimitWarning`.
        """
        target = self._delegate
        return target.wait_for_rest(target.is_awaited, timeout, check_interval, position_tolerance)

    def wait_while_is_moving(
        self,
        actuator: Name,
        timeout: float | None = 5.0,
        check_interval: float = 0.1,
        position_tolerance: float = 0.0005,
    ) -> bool:
        """Wait until one joint, or the base, is at rest. Return False on timeout."""
        is_it = self._delegate.call("locate", actuator).__eq__
        return self._delegate.wait_for_rest(is_it, timeout, check_interval, position_tolerance)

    def wait_until_at_setpoint(
        self, actuator: Name, timeout: float | None = 5.0, position_tolerance: float = 0.05
    ) -> bool:
        """Wait until a joint is near its last goal, if it has one. Return False on timeout."""
        target, tolerance = (
            self._delegate,
            checks.non_negative(position_tolerance, "position_tolerance"),
        )
        goal, part = target.call("get_target", actuator), target.call("locate", actuator)
        ticks: Iterator[Progresses] = target.ticks(timeout, 0.02)
        for progress in ticks:
            if goal is None or abs(progress[part].position[0] - goal) <= tolerance:
                return True
        target.warn_of_setbacks(progress, [part], "A move")
        return False

    def is_reached_set_position(self, actuator: Name, position_tolerance: float = 0.05) -> bool:
        """Return whether a joint is near its last goal, or has none."""
        return self.wait_until_at_setpoint(actuator, 0, position_tolerance)

    def pull_status(self) -> Status:
        """Return the joints. `status["name"]` is one of them."""
        status: Status = self._delegate.pull("status")
        return status

    def pull_sensor_data(self) -> Sensors:
        """Return the latest of each sensor. `get_data("name")` is one of them."""
        sensors: Sensors = self._delegate.pull("sensor_data")
        return sensors

    def pull_camera_data(self) -> Cameras:
        """Return the latest frames of `cameras_to_use`."""
        cameras: Cameras = self._delegate.pull("camera_data")
        return cameras

    def pull_observation(self) -> Observation[Status, Sensors, Cameras]:
        """Return status, sensors and cameras, all of the present instant."""
        return self._delegate.session.connection.pull_observation(self._delegate.robot)

    def subscribe(self, name: Name) -> Measurements:
        """Return an iterator over each measurement, from now on, of a camera, a sensor or "status".

        Each is of the type that the matching pull returns, with its simulated `time`.
        """
        return self._delegate.session.connection.subscribe(checks.plain(name), self._delegate.robot)

    def pull_joint_limits(self) -> dict[Any, tuple[float, float]]:
        """Return the range, maybe infinite, of each joint that `move_to` can move."""
        limits: dict[Any, tuple[float, float]] = self._delegate.call("pull_joint_limits")
        return limits

    def get_link_pose(self, link_name: str) -> NDArray[np.float64]:
        """Return the (4, 4) pose of one of the robot's links, in the world."""
        pose: NDArray[np.float64] = self._delegate.call("get_link_pose", link_name)
        return pose

    def get_ee_pose(self) -> NDArray[np.float64]:
        """Return the (4, 4) pose in the world of the end effector, or between Stretch's tips."""
        pose: NDArray[np.float64] = self._delegate.call("get_ee_pose")
        return pose

    def get_site_pose(self, name: str) -> Pose:
        """Return a site's position (3,) in metres and quaternion (w, x, y, z), in the world."""
        pose: Pose = self._delegate.ask("get_site_pose", name)
        return pose

    def get_camera_intrinsics(self, camera: Name) -> CameraIntrinsics:
        """Return the size and lens of a camera's raw frame, in OpenCV's conventions."""
        intrinsics: CameraIntrinsics = self._delegate.ask("get_camera_intrinsics", camera)
        return intrinsics

    def pull_image(
        self, camera: Name, kind: Literal["rgb", "depth", "segmentation"] | None = None
    ) -> NDArray[Any]:
        """Draw one raw frame now, from any camera, whether or not it is in `cameras_to_use`.

        "rgb" is (H, W, 3) uint8. "depth" is (H, W) float32 metres, 0 for none. "segmentation" is
        (H, W, 2) int32 of MuJoCo's object id and type, -1 for none. None is the camera's own kind.
        """
        image: NDArray[Any] = self._delegate.ask("pull_image", camera, kind)
        return image

    def pull_point_cloud(self, camera: Name, frame: str | None = None) -> NDArray[np.float64]:
        """Return the (N, 3) points, in metres, of a camera's depth image now.

        `frame` names a body, such as "world" or "base_footprint". None is the camera's optical
        frame: x right, y down, z ahead.
        """
        points: NDArray[np.float64] = self._delegate.ask("pull_point_cloud", camera, frame)
        return points

    def _go_to_pose(self, pose: str) -> None:
        target = self._delegate
        target.command("go_to_pose", pose)

        def is_joint(part: tuple[str, str]) -> bool:
            return part[0] in target.session.kinds and part[1] != "base"

        if not target.wait_for_rest(is_joint, _POSE_SECONDS, 0.1, 0.001, f"{pose}()"):
            raise SimulatorTimeoutError(
                f"The robot is still moving {_POSE_SECONDS:g} s after {pose}(). Is the simulator "
                "paused, or is something else commanding it?"
            )
