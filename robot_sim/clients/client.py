"""The calls that concern a whole simulation, whether it runs in this process or in another."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import mujoco
from numpy.typing import ArrayLike

from robot_sim.clients.recording import Recording
from robot_sim.clients.robot import RobotClient, replaceable
from robot_sim.clients.session import Session
from robot_sim.clients.stretch_robot import StretchClient
from robot_sim.clients.target import Target
from robot_sim.core import checks
from robot_sim.core.bodies import Contact, Pose
from robot_sim.core.state import WorldState
from robot_sim.errors import InvalidTypeError, UnknownNameError, UnsupportedError
from robot_sim.simulation.body_changes import BodySource, pack_body
from robot_sim.simulation.dynamics import Dynamics
from robot_sim.simulation.observation import Cameras, Sensors, Status

if TYPE_CHECKING:
    from robot_sim.runtime import Load, SignalManager, VideoRecorder

AnyRobot = RobotClient[Any, Any, Any]


class Robots(dict[str, Any]):
    def __missing__(self, name: str) -> AnyRobot:
        raise UnknownNameError.among("robot", name, self)


class Client(RobotClient[Status, Sensors, Cameras]):
    """The calls of a whole simulation. Any number of threads may share one client.

    The calls of a robot go to the only robot, or to the scene for its own joints and actuators.
    With several robots, use `sim.robots["arm"]`, or names such as "arm/elbow".

    Calls raise `ConnectionError` while no simulation is running, and `TimeoutError` if its process
    is frozen. If the physics diverges, they raise `UnstablePhysicsError` until you call `reset` or
    `set_state`.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(Target(session, ""))
        self.__robots = Robots(
            (name, (StretchClient if kind else RobotClient)(Target(session, name)))
            for name, kind in session.kinds.items()
        )

    @replaceable
    def robots(self) -> Mapping[str, Any]:
        """The client of each robot, by name. With no added robots, the only one is "scene"."""
        return self.__robots

    def __getattr__(self, name: str) -> Any:
        """Forward what only some robots have, such as `base`, if there is just one robot."""
        if hasattr(type(self), name):  # a subclass's property has failed: let its error show
            return object.__getattribute__(self, name)
        robots = {} if name.startswith("_") else self.__robots
        able = [key for key, robot in robots.items() if hasattr(robot, name)]
        if able and len(robots) == 1:
            return getattr(robots[able[0]], name)
        advice = f" Use sim.robots[{able[0]!r}].{name}." if able else ""
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}.{advice}")

    def stop(self) -> None:
        """End the simulation, or disconnect from a shared one.

        It is safe to call more than once. The end of a `with` block calls it, and the simulation
        also ends when Python exits.
        """
        self._delegate.session.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    @property
    def model(self) -> mujoco.MjModel:
        """A local copy of the compiled model. Changing it does not change the simulation."""
        return self._delegate.session.model

    def step(self, seconds: float) -> None:
        """Advance simulated time, in lockstep or while paused.

        Time advances in whole physics steps, and any remainder is carried over to the next call.

        Args:
            seconds: The simulated seconds to advance by.

        Raises:
            ValueError: The simulator is neither in lockstep nor paused, or `seconds` is negative.
            UnstablePhysicsError: The physics has diverged.
        """
        connection = self._delegate.session.connection
        steps = connection.call("advance", checks.non_negative(seconds, "seconds"))
        while steps:
            steps = connection.call("advance", 0, steps)

    def pause(self) -> None:
        """Stop simulated time until `resume`. In lockstep this has no effect.

        A paused simulator still accepts commands, and `step` still advances it.
        """
        self._delegate.call("pause")

    def resume(self) -> None:
        """Let simulated time run again after `pause`."""
        self._delegate.call("resume")

    def reset(self, keyframe: str | int | None = None) -> None:
        """Return to exactly the state in which the simulation started, or to a keyframe.

        Args:
            keyframe: The name or index of one of the scene's keyframes. None means the initial
                state.

        Raises:
            KeyError: The scene has no such keyframe.
        """
        self._delegate.call("reset", keyframe)
        self._delegate.session.pickers.clear()

    def get_state(self) -> WorldState:
        """Return an exact snapshot of the simulation, for `set_state`.

        It includes the physics, motions in progress, guards, added bodies and the noise seed, and
        it can be pickled.
        """
        state: WorldState = self._delegate.call("get_state")
        return state

    def set_state(self, state: WorldState) -> None:
        """Restore a snapshot, so that the same calls then give bit-identical results.

        Args:
            state: What `get_state` returned, in any simulation whose joints and actuators this one
                also has. Parts that the snapshot does not cover return to their initial state.

        Raises:
            ValueError: The snapshot does not fit this simulation. Nothing has changed.
        """
        if not isinstance(state, WorldState):
            raise InvalidTypeError(f"state must come from get_state(), got {type(state).__name__}.")
        self._delegate.call("set_state", state)

    def dynamics(self) -> Dynamics:
        """Return a model for `MppiPlanner` that includes the robots' controllers and guards.

        Its controls are the actions of `act`, and its data is what `get_state` returns.

        Raises:
            ValueError: The simulator is a shared one, or its scene is in orbit.
        """
        if (config := self._delegate.session.config) is None:
            raise UnsupportedError(
                "A shared simulator's scene is not known here. Make a Simulation of the same "
                "scene and robots, and use its dynamics() with this one's get_state()."
            )
        return Dynamics(config, self.get_state())

    def get_body_pose(self, name: str) -> Pose:
        """Return the pose of a body in the world frame.

        Args:
            name: The name of a body. The name of a robot stands for its base.

        Returns:
            The (3,) position in metres, and the quaternion (w, x, y, z).

        Raises:
            KeyError: No body has that name.
        """
        pose: Pose = self._delegate.call("get_body_pose", name)
        return pose

    def set_body_pose(self, name: str, pos: ArrayLike, quat: ArrayLike | None = None) -> None:
        """Teleport a free or mocap body, and leave it at rest.

        Args:
            name: The name of the body.
            pos: Its new (3,) position in the world frame, in metres.
            quat: Its new orientation (w, x, y, z). With None, it keeps its orientation.

        Raises:
            KeyError: No body has that name.
            ValueError: The body neither has a free joint nor is a mocap body.
        """
        self._delegate.call("set_body_pose", name, pos, quat)

    def add_body(
        self, name: str, source: BodySource, pos: ArrayLike, quat: ArrayLike | None = None
    ) -> None:
        """Add a body to the scene while the simulation runs. Motions in progress continue.

        Args:
            name: The name to give the body. Its joints, sites and other parts are then called
                "name/part".
            source: MJCF text, an `MjSpec`, or the path of an MJCF, URDF or mesh file. A mesh, or a
                URDF without joints, becomes a free body. In MJCF, a body is free only if it has a
                `<freejoint/>`.
            pos: Its (3,) position in the world frame, in metres.
            quat: Its orientation (w, x, y, z). With None, it is not rotated.

        Raises:
            ValueError: The name is taken, the source does not compile, or the scene was given as a
                compiled model. Nothing has changed.
        """
        self._delegate.session.connection.call("add_body", name, pack_body(source), pos, quat)

    def remove_body(self, name: str) -> None:
        """Remove an added body, or one of the scene's, together with its children.

        Raises:
            KeyError: No body has that name.
            ValueError: The body is part of a robot, or a camera in `cameras_to_use` or a sensor
                needs it.
        """
        self._delegate.call("remove_body", name)

    def pull_contacts(self) -> list[Contact]:
        """Return each pair of bodies that touch.

        Returns:
            One named tuple for each pair. It has the names `body1` and `body2`, the (N, 3) contact
            `points` in metres, and the (N, 3) `forces` in newtons that `body1` exerts on `body2`.
            Points and forces are in the world frame.
        """
        contacts: list[Contact] = self._delegate.call("pull_contacts")
        return contacts

    def pull_orbit(self) -> dict[str, Any]:
        """Return the state of the orbit, with the names that `robot_sim.orbit` uses.

        Returns:
            A dictionary with "R_eci" in km, "V_eci" in km/s, "t" in seconds, and the fields of
            `data.env`. Its "rw_speed" (rad/s) and "cmg_gimbal_angle" (rad) have a value for each
            device.

        Raises:
            ValueError: The scene has no `<mjorbit>` block.
        """
        orbit: dict[str, Any] = self._delegate.call("pull_orbit")
        return orbit

    def add_world_frame(self, position: ArrayLike, rotation: ArrayLike = (0, 0, 0)) -> None:
        """Mark a pose in the viewer with three axes. Cameras do not see them.

        Args:
            position: The (3,) origin in the world frame, in metres.
            rotation: Roll, pitch and yaw in radians, about the fixed x, y and z axes in that order.
        """
        self._delegate.call("add_world_frame", position, rotation)

    def show_paths(self, paths: ArrayLike | None) -> None:
        """Draw lines in the viewer and in videos, in place of those of the last call.

        Args:
            paths: An array of shape (paths, points, 3) or (points, 3), in metres in the world
                frame. None removes the lines.
        """
        self._delegate.call("show_paths", paths)

    def watch_bodies(self, names: Iterable[str]) -> None:
        """Choose the bodies that `pull_body_poses` and `pull_body_contacts` report.

        Args:
            names: The names of the bodies. Those that the scene lacks are skipped.
        """
        listed = None if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
        if listed is None or not all(isinstance(name, str) for name in listed):
            raise InvalidTypeError(f"names must be a list of body names, got {names!r}.")
        self._delegate.session.watched = listed

    def pull_body_poses(self) -> dict[str, Pose]:
        """Return `get_body_pose` for each body of `watch_bodies`, all of the same instant."""
        poses: dict[str, Pose] = self._delegate.call("body_poses", self._delegate.session.watched)
        return poses

    def pull_body_contacts(self) -> dict[str, list[str]]:
        """Return, for each body of `watch_bodies`, the names of the root bodies that it touches."""
        contacts: dict[str, list[str]] = self._delegate.call(
            "body_contacts", self._delegate.session.watched
        )
        return contacts

    def add_load(self, load: "Load") -> None:
        """Apply an external force or torque until `remove_load`. It stays after `reset`.

        Args:
            load: A load of `robot_sim.runtime`, which the simulator copies. It must have constant
                values, or be one of the four springs.

        Raises:
            ValueError: One of the load's values is a Python function.
        """
        if not type(load).__module__.startswith("robot_sim.runtime"):
            raise InvalidTypeError(f"load must be one of robot_sim.runtime's, got {load!r}.")
        if getattr(load, "calls_python", False):
            raise UnsupportedError(
                f"The simulator's process cannot call the functions of load {load.name!r}. Give "
                "it constants, and replace it when they change."
            )
        self._delegate.call("add_load", load)

    def remove_load(self, load: "Load | str") -> None:
        """Stop applying a load.

        Args:
            load: The load that was given to `add_load`, or its name.
        """
        self._delegate.call("remove_load", getattr(load, "name", load))

    def record(self, *recorders: "SignalManager | VideoRecorder") -> Recording:
        """Start recording telemetry and videos. The simulator writes the files.

        Args:
            *recorders: `SignalManager` and `VideoRecorder` objects of `robot_sim.runtime`. The
                simulator takes them over, so request all your signals first.

        Returns:
            A context manager. Its `close()`, the end of its `with` block or the client's `stop`
            ends the recording and writes the files.
        """
        session = self._delegate.session
        session.recordings.append(recording := Recording(session.connection, recorders))
        return recording
