"""The calls that every robot has."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, Generic, Literal, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.clients.motions import run_motion
from robot_sim.clients.reaching import reach
from robot_sim.clients.target import Target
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
    """The commands, waits and readings of one robot. Get it from `sim.robots[name]`.

    Units are metres, radians and seconds, and quaternions are (w, x, y, z). A command returns
    immediately unless its description says that it waits. A call that rejects its arguments has
    changed nothing. Timeouts count simulated seconds, or wall-clock seconds while the simulation is
    paused.
    """

    def __init__(self, target: Target) -> None:
        self._delegate = target

    @replaceable
    def robot_name(self) -> str:
        """The robot's key in `sim.robots`, or "" for the client of a whole simulation."""
        return self._delegate.robot

    @replaceable
    def connection(self) -> Connection:
        """The low-level interface that all calls go through, on which you can build tools."""
        return self._delegate.session.connection

    def is_running(self) -> bool:
        """Return whether the simulation has started, and has neither stopped nor died."""
        return self._delegate.session.is_running()

    def move_to(self, actuator: Name | Mapping[Any, float], pos: float | None = None) -> None:
        """Start moving a joint, or several at once, to a position.

        The call returns immediately. Use `wait_command` to wait for the move. A goal beyond a
        joint's range is clamped, with a `LimitWarning`.

        Args:
            actuator: The name of an actuator or a member of `Actuators`. To start several joints
                together, pass a mapping such as `{"lift": 0.9, "arm": 0.3}`.
            pos: The goal, in metres or radians. Leave it out if you pass a mapping.

        Raises:
            KeyError: No actuator has that name.
            ValueError: The goal is not finite, or the actuator has no position to control, like
                Stretch's base or a thruster.
        """
        self._delegate.command("move_to", actuator, pos)

    def move_by(self, actuator: Name | Mapping[Any, float], pos: float | None = None) -> None:
        """Start moving a joint, or several at once, by an amount.

        The amount is added to the joint's previous goal and not to its present position, so n calls
        move it n times as far. In other respects the call is like `move_to`.

        Args:
            actuator: The name of an actuator, a member of `Actuators`, or a mapping from those to
                amounts. Stretch also accepts "base_translate" (forward), "base_translate_y" (left)
                and "base_rotate" (counter-clockwise).
            pos: The amount, in metres or radians. Leave it out if you pass a mapping.
        """
        self._delegate.command("move_by", actuator, pos)

    def set_velocity(self, actuator: Name, velocity: float) -> None:
        """Move a joint at a constant velocity, until its next command or the end of its range.

        Args:
            actuator: The name of an actuator or a member of `Actuators`. For Stretch's base, use
                `set_base_velocity` instead.
            velocity: The velocity, in m/s or rad/s. Zero brakes the joint and holds it.
        """
        self._delegate.command("set_velocity", actuator, velocity)

    def set_control(self, actuator: str, value: ArrayLike) -> None:
        """Write an actuator's input, MuJoCo's `ctrl`, directly.

        Args:
            actuator: The name of an actuator. In orbit it may also name a reaction wheel (N m),
                magnetorquer (A m²), thruster (N) or control moment gyroscope (rad/s).
            value: The input, such as a motor's torque, or a list if the actuator has several
                inputs. It is clamped to the actuator's `ctrlrange`, with a `LimitWarning`.

        Raises:
            KeyError: No actuator has that name.
            ValueError: The actuator is one of Stretch's, which only its own controller may drive.
        """
        self._delegate.command("set_control", actuator, value)

    def follow_trajectory(self, times: ArrayLike, positions: Mapping[Any, ArrayLike]) -> None:
        """Start moving joints smoothly through timed waypoints, and stop at the last one.

        No waypoint is overshot. A joint that is moving away from its first waypoint, or too fast to
        stop at it, brakes first. The call returns immediately.

        Args:
            times: The (N,) times of the waypoints, in seconds from now. They must increase.
            positions: A mapping from each actuator to its (N,) positions, in metres or radians.

        Raises:
            ValueError: A waypoint is out of range, or needs more than a joint's top speed.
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
        """Move the end effector to a pose in the world frame, and wait until it is there.

        Stretch's end effector is the point between its fingertips, and its x axis is the direction
        in which the gripper points. For another robot it is the `end_effector` of its `RobotSpec`.

        Args:
            position: The (3,) goal, in metres.
            orientation: A quaternion (w, x, y, z) or a (3, 3) rotation matrix. With None, the end
                effector turns only if it has to.
            use_base: Whether Stretch's base may drive and turn if the arm alone cannot reach.
            avoid_obstacles: Whether to plan a path on which neither the robot nor what it holds
                touches anything. If none is found, nothing moves and a `LimitWarning` says why.
            timeout: The simulated seconds to allow. None sets no limit.

        Returns:
            Whether it arrived within 1 cm and 0.05 rad of the goal before the timeout.

        Raises:
            ValueError: The pose is out of reach, or the robot has no end effector. Nothing has
                moved.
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
        """Find joint positions that put the end effector at a pose. Nothing moves.

        The call does not check that there is a path to the result.

        Args:
            position: The (3,) goal in the world frame, in metres.
            orientation: A quaternion (w, x, y, z) or a (3, 3) rotation matrix. With None, any
                orientation will do.
            use_base: Whether Stretch may stand somewhere else. The result then also has "base_x",
                "base_y" and "base_theta", which are the base's pose in the world frame.
            avoid_obstacles: Whether the result must be free of collisions.

        Returns:
            The positions by name, in metres or radians, of a posture near the present one. It is
            None if no posture was found.
        """
        found: dict[str, float] | None = self._delegate.ask(
            "solve_ik", position, orientation, bool(use_base), bool(avoid_obstacles)
        )
        return found

    def is_collision_free(self, joints: Mapping[Any, float] | None = None) -> bool:
        """Return whether a posture is clear of the scene and of the robot itself. Nothing moves.

        An object in the gripper moves with the hand and is checked too, though it may rest on a
        surface. The wheels may touch the ground.

        Args:
            joints: Positions by name, as `solve_ik` returns them. Joints that you leave out stay as
                they are, so None checks the present posture.
        """
        return bool(self._delegate.ask("is_collision_free", {} if joints is None else joints))

    def pick(self, body: str, *, timeout: float | None = 600.0) -> bool:
        """Grasp a free body and lift it by up to 10 cm, and wait until that is done.

        The grasp is computed from the body's collision geoms, and the path avoids obstacles.
        Stretch first drives to a place from which it can reach the body.

        Args:
            body: The name of a body that has a free joint.
            timeout: The simulated seconds to allow. None sets no limit.

        Returns:
            Whether the robot holds the body. If not, a `LimitWarning` gives the reason. If no plan
            was found at the start, nothing has moved.

        Raises:
            KeyError: No body has that name.
            ValueError: The body is not free to move, or the robot has no gripper.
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
        """Drive the base to a place in the world around all obstacles, and wait until it is there.

        The arm is retracted first if it would be in the way, and the gripper keeps its hold. Any
        other command to the robot, for example from another thread, cancels the drive.

        Args:
            x: The goal's x coordinate in the world frame, in metres.
            y: The goal's y coordinate in the world frame, in metres.
            theta: The final heading, in radians counter-clockwise from +x. With None, any heading
                will do.
            map: With "true", the route is planned on the scene's collision geometry. With "lidar",
                the robot knows only what its lidars have seen on the way, and explores.
            timeout: The simulated seconds after which the robot stops. None sets no limit.

        Returns:
            Whether the robot arrived. If not, a `LimitWarning` gives the reason. If the map shows
            no route at the start, nothing has moved.
        """
        from robot_sim.planning.navigation.navigate import navigate

        return run_motion(
            self._delegate,
            "navigate_to",
            lambda hand, dt: navigate(hand, dt, x, y, theta, map),
            timeout,
        )

    def act(self, action: ArrayLike) -> None:
        """Command the whole robot with one action vector, as a policy does.

        The action stays in force until the next command. The call does not advance time, so in
        lockstep follow it with `step`.

        Args:
            action: One number for each name in `action_space`, like a row of a dataset's "action".
                Numbers beyond their bounds are clamped. For Stretch they are the base's velocity,
                the joints' positions and the gap between the fingertips in millimetres. For other
                robots they are the actuators' inputs.

        Raises:
            ValueError: The action has the wrong length, or a number in it is not finite.
        """
        self._delegate.command("act", action)

    def observe(self) -> dict[str, NDArray[Any]]:
        """Return a policy's input for the present instant, with the keys of a dataset.

        Returns:
            A dictionary of arrays. "observation.state" is the robot's (N,) float32 state. Each of
            `cameras_to_use` has an upright image under "observation.images.NAME", which is (H, W,
            3) uint8 RGB, or (H, W) float32 metres for a depth camera. Your own sensors add their
            features.
        """
        seen: dict[str, NDArray[Any]] = self._delegate.ask("observe")
        return seen

    @replaceable
    def action_space(self) -> ActionSpace:
        """The `names`, `units`, `low` and `high` of the numbers that `act` takes."""
        space: ActionSpace = self._delegate.call("get_action_space")
        return space

    def home(self) -> None:
        """Move the joints to the robot's home pose, and wait until they are at rest.

        Raises:
            ValueError: The robot is part of the scene's own file, and so has no home pose.
            TimeoutError: The robot is still moving after 30 s.
        """
        self._go_to_pose("home")

    def place(
        self,
        position: ArrayLike | str | None = None,
        heading: float | None = None,
        *,
        target: ArrayLike | str | None = None,
        timeout: float | None = 600.0,
    ) -> bool:
        """Put down the object in the gripper, or teleport the robot's base.

        `place(target=...)` sets the object down, opens the gripper, withdraws the hand, and waits
        until that is done. `place(position, heading)` teleports the base and leaves it at rest.

        A single positional argument can mean either. A name is always a target. A point is a target
        from a call of `pick` until the object has been placed, and at any other time it is the
        base's position.

        Args:
            position: The base's new (3,) position in the world frame, in metres, as in `RobotSpec`.
                Stretch is set on the ground there.
            heading: The base's new heading, in radians counter-clockwise from +x. It also sets the
                base upright. With None, the base keeps its orientation.
            target: Where to put the object: on or in the body of this name, or on the surface under
                a named site or under a (3,) point in the world frame.
            timeout: The simulated seconds to allow for putting the object down. None sets no limit.

        Returns:
            Whether the object was placed. If not, a `LimitWarning` gives the reason. Teleporting
            the base always returns True.

        Raises:
            KeyError: No body or site has that name.
            ValueError: Nothing can be put on the target, or Stretch would stand inside something.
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
        """Teleport a joint to a position, and leave it at rest.

        If a servo drives the joint, it holds the new position.

        Args:
            name: The name of a joint of the robot or of the scene.
            pos: The position, in metres or radians. A ball joint takes a quaternion, and a free
                joint takes a position followed by a quaternion, as in `qpos`.

        Raises:
            KeyError: No joint has that name.
            ValueError: The position is outside the joint's range.
        """
        self._delegate.call("set_joint_position", name, pos)

    def wait_command(
        self,
        timeout: float | None = 15.0,
        check_interval: float = 0.1,
        position_tolerance: float = 0.001,
    ) -> bool:
        """Wait until every joint and the base are at rest. In lockstep, this advances time.

        Being at rest is not the same as having arrived. If a collision or a tilt has cut one of
        Stretch's moves short, the call still returns True, and issues a `LimitWarning`.

        Args:
            timeout: The simulated seconds to wait at most. None sets no limit.
            check_interval: The simulated seconds between two checks.
            position_tolerance: How far a part may move between two checks and still count as at
                rest, in metres or radians.

        Returns:
            Whether everything came to rest before the timeout.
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
        """Wait until one joint, or the base, is at rest. In lockstep, this advances time.

        Args:
            actuator: The name of an actuator, a member of `Actuators`, or Stretch's "base".
            timeout: The simulated seconds to wait at most. None sets no limit.
            check_interval: The simulated seconds between two checks.
            position_tolerance: How far it may move between two checks and still count as at rest,
                in metres or radians.

        Returns:
            Whether it came to rest before the timeout.
        """
        is_it = self._delegate.call("locate", actuator).__eq__
        return self._delegate.wait_for_rest(is_it, timeout, check_interval, position_tolerance)

    def wait_until_at_setpoint(
        self, actuator: Name, timeout: float | None = 5.0, position_tolerance: float = 0.05
    ) -> bool:
        """Wait until a joint is near its last goal. In lockstep, this advances time.

        Args:
            actuator: The name of an actuator or a member of `Actuators`.
            timeout: The simulated seconds to wait at most. None sets no limit.
            position_tolerance: How near the joint must come, in metres or radians.

        Returns:
            Whether the joint came near its goal before the timeout. It is True if the joint has no
            goal, as after `set_velocity`.
        """
        target = self._delegate
        tolerance = checks.non_negative(position_tolerance, "position_tolerance")
        goal, part = target.call("get_target", actuator), target.call("locate", actuator)
        for progress in target.ticks(timeout, 0.02):
            if goal is None or abs(progress[part].position[0] - goal) <= tolerance:
                return True
        target.warn_of_setbacks(progress, [part], "A move")
        return False

    def is_reached_set_position(self, actuator: Name, position_tolerance: float = 0.05) -> bool:
        """Return whether a joint is near its last goal, or has no goal. It does not wait.

        Args:
            actuator: The name of an actuator or a member of `Actuators`.
            position_tolerance: How near the joint must be, in metres or radians.
        """
        return self.wait_until_at_setpoint(actuator, 0, position_tolerance)

    def pull_status(self) -> Status:
        """Return the latest position, velocity and effort of each joint.

        Returns:
            A `StatusStretchJoints` for a Stretch, and otherwise a `StatusJoints`. In both,
            `status["name"]` is a joint with `pos`, `vel` and `effort`, and `status.time` is the
            simulated time in seconds.
        """
        status: Status = self._delegate.pull("status")
        return status

    def pull_sensor_data(self) -> Sensors:
        """Return the latest measurement of each sensor, apart from cameras and 3D lidars.

        Returns:
            A `StatusStretchSensors` for a Stretch, and otherwise a `StatusSensors`. In both,
            `get_data("name")` gives the values of one sensor.
        """
        sensors: Sensors = self._delegate.pull("sensor_data")
        return sensors

    def pull_camera_data(self) -> Cameras:
        """Return the latest frame of each camera in `cameras_to_use`.

        Returns:
            A `StatusStretchCameras` for a Stretch, and otherwise a `StatusCameras`. In both,
            `get_camera_data(camera)` gives an upright BGR image for OpenCV.
        """
        cameras: Cameras = self._delegate.pull("camera_data")
        return cameras

    def pull_observation(self) -> Observation[Status, Sensors, Cameras]:
        """Return the status, the sensor data and the camera data, all of the present instant.

        Returns:
            An object with the fields `time`, `status`, `sensors` and `cameras`. The last three are
            what `pull_status`, `pull_sensor_data` and `pull_camera_data` return.
        """
        return self._delegate.session.connection.pull_observation(self._delegate.robot)

    def subscribe(self, name: Name) -> Measurements:
        """Return an iterator over every measurement of a sensor or camera from now on.

        Measurements arrive once each and in order. If the next one is not due yet, the iterator
        waits for it, which in lockstep advances time. A reader that falls far behind loses the
        oldest ones, with a `LimitWarning`.

        Args:
            name: The name of a sensor such as "imu", of any camera, or "status".

        Returns:
            An iterator that is also a context manager. Its `close()`, or the end of the `with`
            block, ends the subscription. Each item has the type that the matching `pull_*` call
            returns, and its `time` is in simulated seconds.

        Raises:
            KeyError: No sensor or camera has that name.
        """
        return self._delegate.session.connection.subscribe(checks.plain(name), self._delegate.robot)

    def pull_joint_limits(self) -> dict[Any, tuple[float, float]]:
        """Return the range of each joint that `move_to` can move.

        Returns:
            `(low, high)` for each actuator, in metres or radians. The range of an unlimited joint
            is infinite. The keys are members of `Actuators` for a Stretch, and otherwise names.
        """
        limits: dict[Any, tuple[float, float]] = self._delegate.call("pull_joint_limits")
        return limits

    def get_link_pose(self, link_name: str) -> NDArray[np.float64]:
        """Return the pose of one of the robot's links in the world frame.

        Args:
            link_name: The name of the link in the robot's URDF, or of the body in its MJCF.

        Returns:
            A (4, 4) homogeneous transform, in metres.

        Raises:
            KeyError: No link has that name.
        """
        pose: NDArray[np.float64] = self._delegate.call("get_link_pose", link_name)
        return pose

    def get_ee_pose(self) -> NDArray[np.float64]:
        """Return the pose of the end effector in the world frame.

        Returns:
            A (4, 4) homogeneous transform, in metres. For Stretch it is that of the point between
            the fingertips, and its x axis is the direction in which the gripper points.

        Raises:
            ValueError: The robot's `RobotSpec` names no end effector.
        """
        pose: NDArray[np.float64] = self._delegate.call("get_ee_pose")
        return pose

    def get_site_pose(self, name: str) -> Pose:
        """Return the pose of a site in the world frame.

        Returns:
            The (3,) position in metres, and the quaternion (w, x, y, z).

        Raises:
            KeyError: No site has that name.
        """
        pose: Pose = self._delegate.ask("get_site_pose", name)
        return pose

    def get_camera_intrinsics(self, camera: Name) -> CameraIntrinsics:
        """Return the size and lens of a camera's raw frame, in OpenCV's conventions.

        Args:
            camera: The name of any camera, or a member of `StretchCameras`.

        Returns:
            An object with the (3, 3) camera matrix `K`, and `distortion`, `model`, `width` and
            `height`. They are scaled to match `camera_size`.
        """
        intrinsics: CameraIntrinsics = self._delegate.ask("get_camera_intrinsics", camera)
        return intrinsics

    def pull_image(
        self, camera: Name, kind: Literal["rgb", "depth", "segmentation"] | None = None
    ) -> NDArray[Any]:
        """Render one frame now, from any camera, whether or not it is in `cameras_to_use`.

        Args:
            camera: The name of a camera, or a member of `StretchCameras`.
            kind: The kind of image. None means depth for a depth camera, and otherwise RGB.

        Returns:
            The raw frame, which is not rotated upright. "rgb" is (H, W, 3) uint8. "depth" is (H, W)
            float32 metres, with 0 for no reading. "segmentation" is (H, W, 2) int32, which holds
            MuJoCo's object id and type, with -1 for the background.

        Raises:
            KeyError: No camera has that name.
        """
        image: NDArray[Any] = self._delegate.ask("pull_image", camera, kind)
        return image

    def pull_point_cloud(self, camera: Name, frame: str | None = None) -> NDArray[np.float64]:
        """Render a camera's depth image now, and return it as points.

        Args:
            camera: The name of any camera, or a member of `StretchCameras`.
            frame: The body in whose frame the points are given, such as "world" or
                "base_footprint". None means the camera's optical frame, which has x right, y down
                and z forward.

        Returns:
            (N, 3) points in metres, one for each pixel that has a depth.

        Raises:
            KeyError: No camera or body has that name.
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
