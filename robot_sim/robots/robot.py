"""`Robot`, the base class of every kind of robot in a world."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.bodies import matrix_of, place_body
from robot_sim.core.calls import command, edit, query
from robot_sim.core.components import Component, Controller
from robot_sim.core.parts import Parts
from robot_sim.core.world import World
from robot_sim.errors import ModelError, UnsupportedError
from robot_sim.robots.spec import heading_quat
from robot_sim.robots.trajectory import Trajectory
from robot_sim.sensors.sensor import Sensor, StatusSensors

Floats = NDArray[np.float64]

CONTROL_HZ = 100
MOVING = 0.01
"""In m/s or rad/s, the speed above which a part counts as in motion."""


class Receipt(NamedTuple):
    """The answer to a motion command."""

    part: str
    """The joint that was commanded, or "base"."""
    warning: str | None = None
    """Why the command was not carried out as asked."""
    open_ended: bool = False
    """Whether the motion goes on until it is replaced."""
    replaces: tuple[str, ...] = ()
    """Other parts whose earlier commands it has overridden."""
    robot: str = ""


class ActionSpace(NamedTuple):
    """The numbers of an action, in the order in which `act` takes them.

    Attributes:
        names: The name of each number.
        units: The unit of each, or "" if it has none.
        low: The (n,) lower bounds, with -inf where there is none. `act` clamps to the bounds.
        high: The (n,) upper bounds, with inf where there is none.
    """

    names: tuple[str, ...]
    units: tuple[str, ...]
    low: NDArray[np.float32]
    high: NDArray[np.float32]


class Progress(NamedTuple):
    """The motion of one part, as a client's waits see it."""

    position: tuple[float, ...]
    is_moving: bool
    setback: str | None = None
    """Why its last move was cut short, if it was."""


class StatusFormat(ABC):
    """Turns a robot's row of numbers into its status. It is pickled and sent to each client."""

    size: int

    @abstractmethod
    def read(self, time: float, fps: float, row: Floats, scene: Callable[[], Any] | None) -> Any:
        """Return the status. `scene` gives that of the scene's own joints, to be added to it."""

    @abstractmethod
    def joints(self, status: Any) -> Mapping[str, Any]:
        """Return the position, velocity and effort of each thing that takes commands."""

    @abstractmethod
    def progress(self, status: Any) -> dict[str, Progress]: ...


class Robot(ABC):
    """One named robot in one world. Its commands check their arguments before changing anything.

    Positions are in metres or radians. A speed or acceleration of None means the default.
    """

    kind: str
    """Such as "stretch4". Datasets have it as their robot's type."""
    title: str
    tool_name: str | None = None
    root: int
    """The body that carries the rest."""
    bodies: NDArray[np.bool_]
    """For each body of the model, whether it is this robot's."""
    end_effector: str | None = None
    components: dict[str, Component]
    status_format: StatusFormat
    controller: Controller
    state_names: tuple[str, ...]
    action_space: ActionSpace
    sensors: list[Sensor]
    sensor_status: Callable[[float, float, dict[str, Any]], Any] = StatusSensors
    """Makes what `pull_sensor_data` returns from the time, the rate and the values by name."""

    def __init__(self, world: World, name: str) -> None:
        self.name = name
        self.model, self.data = world.model, world.data
        self.parts = Parts(world.model, name)

    def take_start_pose(self) -> None:  # noqa: B027
        """Take the spec's position and home pose. The components have already been reset."""

    def settle(self) -> None:  # noqa: B027
        """Come to rest, once all robots have taken their start poses."""

    def memory(self) -> Any:
        """Return what its sensors find in `Instant.memory`."""
        return None

    def was_moved(self) -> None:  # noqa: B027
        """Take note that the base was put somewhere else."""

    @abstractmethod
    def has_part(self, name: str) -> bool:
        """Tell whether `name` is something of this robot's that takes commands."""

    @abstractmethod
    def has_joint(self, name: str) -> bool:
        """Tell whether `name` is something that `set_joint_position` takes."""

    @abstractmethod
    def part_named(self, actuator: object) -> str:
        """Return the name that receipts and `Progress` have for it."""

    @abstractmethod
    def require_joint(self, actuator: object) -> None:
        """Raise unless `move_to` can move it."""

    @abstractmethod
    def write_status(self, row: Floats) -> None: ...

    @abstractmethod
    def measured(self) -> NDArray[Any]:
        """Return the numbers of `state_names`."""

    @abstractmethod
    def commanded(self) -> ArrayLike:
        """Return the action that stands for the commands in force."""

    @abstractmethod
    def act(self, action: list[float]) -> list[Receipt]: ...

    @abstractmethod
    def move_to(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt: ...

    @abstractmethod
    def move_by(
        self, actuator: object, pos: object, speed: object = None, accel: object = None
    ) -> Receipt: ...

    @abstractmethod
    def set_velocity(self, actuator: object, velocity: object, accel: object = None) -> Receipt: ...

    @abstractmethod
    def set_control(self, actuator: object, value: object) -> Receipt: ...

    @abstractmethod
    def plan(self, actuator: object, times: Floats, positions: Floats) -> Trajectory:
        """Return a joint's trajectory through these points, or raise if it cannot follow one."""

    @abstractmethod
    def follow(self, actuator: object, trajectory: Trajectory) -> Receipt: ...

    @abstractmethod
    def halt(self, part: str) -> Receipt:
        """Brake the part that a `Receipt` named."""

    @abstractmethod
    def set_joint_position(self, name: str, pos: object) -> None:
        """Put a joint there at rest, and have whatever drives it hold it there."""

    @abstractmethod
    def get_target(self, actuator: object) -> float | None:
        """Return the position that a joint was last sent to, or None after a velocity command."""

    @abstractmethod
    def pull_joint_limits(self) -> Mapping[Any, tuple[float, float]]: ...

    @command
    @abstractmethod
    def go_to_pose(self, pose: str) -> Receipt:
        """Send every joint to a named pose, such as "home"."""

    @edit
    def place(self, position: object, heading: object = None) -> None:
        place_body(self.model, self.data, self.root, position, self._quat_for(heading))
        self.was_moved()

    @query
    def get_link_pose(self, link_name: str) -> Floats:
        body = self.parts.id("body", link_name)
        mujoco.mj_kinematics(self.model, self.data)  # after a step, poses are one step behind
        return matrix_of(self.data.xpos[body], self.data.xmat[body])

    def require_end_effector(self) -> str:
        if self.end_effector is None:
            raise UnsupportedError(
                f"{self.title} has no end effector. Name a site or body with "
                "RobotSpec(..., end_effector=...)."
            )
        return self.end_effector

    @query
    def get_ee_pose(self) -> Floats:
        if (site := self.parts.get("site", name := self.require_end_effector())) is None:
            return self.get_link_pose(name)
        mujoco.mj_kinematics(self.model, self.data)
        return matrix_of(self.data.site_xpos[site], self.data.site_xmat[site])

    @staticmethod
    def _quat_for(heading: object) -> ArrayLike | None:
        return None if heading is None else heading_quat(checks.finite(heading, "heading"))

    def claims(self, kind: str) -> Collection[int]:
        """Return the ids of its "actuator" or "sensor" parts. The scene has the rest."""
        return self.parts.prefixed(kind).values()


def require_apart(model: mujoco.MjModel, data: mujoco.MjData, robots: Collection[Robot]) -> None:
    """Refuse robots that stand inside each other, as they do when none is given a position."""
    geoms = data.contact.geom[(data.contact.dist < -0.005) & (data.contact.geom >= 0).all(axis=1)]
    bodies = model.geom_bodyid[geoms]
    for one, other in itertools.permutations(robots, 2):
        if (one.bodies[bodies[:, 0]] & other.bodies[bodies[:, 1]]).any():
            raise ModelError(
                f"{one.name} and {other.name} would start inside each other. Give each a position "
                "in its RobotSpec, or with --start."
            )
