"""What a program can ask of a whole simulation, whether it is served or in this process."""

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
    """Any number of threads may share one.

    A robot's calls go to the only robot, or to the scene for its own joints and actuators. With
    several robots, they take names such as "arm/elbow". Calls raise `ConnectionError` while no
    simulation runs, and `TimeoutError` if its process is frozen.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(Target(session, ""))
        self.__robots = Robots(
            (name, (StretchClient if kind else RobotClient)(Target(session, name)))
            for name, kind in session.kinds.items()
        )

    @replaceable
    def robots(self) -> Mapping[str, Any]:
        """Each robot's own commands, waits and pulls. A scene's own robot is called "scene"."""
        return self.__robots

    def __getattr__(self, name: str) -> Any:
        """Give what only some kinds of robot have, such as `base`, if there is just one robot."""
        if hasattr(type(self), name):  # a subclass's property has failed: let its error show
            return object.__getattribute__(self, name)
        robots = {} if name.startswith("_") else self.__robots
        able = [key for key, robot in robots.items() if hasattr(robot, name)]
        if able and len(robots) == 1:
            return getattr(robots[able[0]], name)
        advice = f" Use sim.robots[{able[0]!r}].{name}." if able else ""
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}.{advice}")

    def stop(self) -> None:
        """End the simulation, or leave a shared one. It may be repeated, and runs at exit."""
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
        """Move simulated time on, in lockstep or while paused.

        Time moves in whole physics steps, and the remainder carries over to the next call.
        """
        connection = self._delegate.session.connection
        steps = connection.call("advance", checks.non_negative(seconds, "seconds"))
        while steps:
            steps = connection.call("advance", 0, steps)

    def pause(self) -> None:
        """Hold simulated time. Commands are still taken, and act once time moves."""
        self._delegate.call("pause")

    def resume(self) -> None:
        self._delegate.call("resume")

    def reset(self, keyframe: str | int | None = None) -> None:
        """Return to exactly the state in which the simulation started, or to a keyframe."""
        self._delegate.call("reset", keyframe)
        self._delegate.session.pickers.clear()

    def get_state(self) -> WorldState:
        """Return an exact snapshot: physics, motions under way, guards and the noise seed."""
        state: WorldState = self._delegate.call("get_state")
        return state

    def set_state(self, state: WorldState) -> None:
        """Restore a snapshot of this or another simulator of the same model."""
        if not isinstance(state, WorldState):
            raise InvalidTypeError(f"state must come from get_state(), got {type(state).__name__}.")
        self._delegate.call("set_state", state)

    def dynamics(self) -> Dynamics:
        """Return a model for `MppiPlanner` that includes the robots' controllers and guards.

        Its controls are the actions of `act`, and its data is what `get_state` returns.
        """
        if (config := self._delegate.session.config) is None:
            raise UnsupportedError(
                "A shared simulator's scene is not known here. Make a Simulation of the same "
                "scene and robots, and use its dynamics() with this one's get_state()."
            )
        return Dynamics(config, self.get_state())

    def get_body_pose(self, name: str) -> Pose:
        """Return a body's position (3,) in metres and quaternion (w, x, y, z), in the world."""
        pose: Pose = self._delegate.call("get_body_pose", name)
        return pose

    def set_body_pose(self, name: str, pos: ArrayLike, quat: ArrayLike | None = None) -> None:
        """Put a free or mocap body there in the world, at rest. Without `quat` it is not turned."""
        self._delegate.call("set_body_pose", name, pos, quat)

    def add_body(
        self, name: str, source: BodySource, pos: ArrayLike, quat: ArrayLike | None = None
    ) -> None:
        """Add a body while the simulation runs. Motions under way go on.

        Args:
            name: Of the body. Its joints, sites and other parts are called "name/part".
            source: MJCF text, an `MjSpec`, or an MJCF, URDF or mesh file. A mesh and a URDF
                without joints are loose. In MJCF that takes a `<freejoint/>`.
            pos: (3,) metres in the world.
            quat: (w, x, y, z).
        """
        self._delegate.session.connection.call("add_body", name, pack_body(source), pos, quat)

    def remove_body(self, name: str) -> None:
        """Remove an added body or one of the scene's, with all that hangs from it."""
        self._delegate.call("remove_body", name)

    def pull_contacts(self) -> list[Contact]:
        """Return each pair of bodies that touch: `body1`, `body2`, `points` and `forces`."""
        contacts: list[Contact] = self._delegate.call("pull_contacts")
        return contacts

    def pull_orbit(self) -> dict[str, Any]:
        """Return the state of a model with an `<mjorbit>` block, named as in `robot_sim.orbit`.

        It has "R_eci" in km, "V_eci" in km/s and "t" in s; the fields of `data.env`; and
        "rw_speed" in rad/s and "cmg_gimbal_angle" in rad, each by device.
        """
        orbit: dict[str, Any] = self._delegate.call("pull_orbit")
        return orbit

    def add_world_frame(self, position: ArrayLike, rotation: ArrayLike = (0, 0, 0)) -> None:
        """Draw axes in the viewer, at metres in the world and turned by roll, pitch and yaw."""
        self._delegate.call("add_world_frame", position, rotation)

    def show_paths(self, paths: ArrayLike | None) -> None:
        """Draw (paths, points, 3) lines in the viewer and in videos, until the next call."""
        self._delegate.call("show_paths", paths)

    def watch_bodies(self, names: Iterable[str]) -> None:
        """Choose the bodies of `pull_body_poses` and `pull_body_contacts`, which skip unknowns."""
        listed = None if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
        if listed is None or not all(isinstance(name, str) for name in listed):
            raise InvalidTypeError(f"names must be a list of body names, got {names!r}.")
        self._delegate.session.watched = listed

    def pull_body_poses(self) -> dict[str, Pose]:
        """Return `get_body_pose` of each watched body, all at one instant."""
        poses: dict[str, Pose] = self._delegate.call("body_poses", self._delegate.session.watched)
        return poses

    def pull_body_contacts(self) -> dict[str, list[str]]:
        """Return, for each watched body, the names of the root bodies that it touches."""
        contacts: dict[str, list[str]] = self._delegate.call(
            "body_contacts", self._delegate.session.watched
        )
        return contacts

    def add_load(self, load: "Load") -> None:
        """Apply a copy of a load of `robot_sim.runtime` until `remove_load`, also past a reset.

        Its values must be constants, or it must be one of the four springs.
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
        """Stop applying a load, given it or its name."""
        self._delegate.call("remove_load", getattr(load, "name", load))

    def record(self, *recorders: "SignalManager | VideoRecorder") -> Recording:
        """Record telemetry and videos of `robot_sim.runtime` from now until the result is closed.

        The simulator takes them over, so make all requests first. It writes the files itself.
        """
        session = self._delegate.session
        session.recordings.append(recording := Recording(session.connection, recorders))
        return recording
