"""A task's view of the simulation: arranging an episode, and reading what happens in it."""

import functools
import math
from typing import TYPE_CHECKING

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.awake import AwakeCopy
from robot_sim.core.parts import id_of, names_of
from robot_sim.errors import InvalidValueError, UnknownNameError, UnsupportedError
from robot_sim.robots.catalog import manipulator_of
from robot_sim.robots.manipulator import Manipulator
from robot_sim.simulation.engine import Engine
from robot_sim.tasks.description import Description

if TYPE_CHECKING:  # `import robot_sim` comes through here, and need not wait for pydantic
    from robot_sim.distributions import Draws

Floats = NDArray[np.float64]

_BODY = int(mujoco.mjtObj.mjOBJ_XBODY)
_UNSCALABLE = [int(getattr(mujoco.mjtGeom, f"mjGEOM_{kind}")) for kind in ("MESH", "HFIELD", "SDF")]


class Stage:
    """An episode's simulation, as the methods of a `Task` receive it.

    Positions are in metres in the world, and headings in radians counter-clockwise from +x. A
    body's name also stands for its descendants. An unknown name raises `UnknownNameError`.

    For anything that the methods do not cover, read MuJoCo's own `model` and `data`. Only
    `Task.randomize` may write to them, and its changes last for one episode.
    """

    def __init__(self, simulation: Engine) -> None:
        self._simulation = simulation
        self.model: mujoco.MjModel = simulation.model
        self.data: mujoco.MjData = simulation.world.data
        model = self.model
        self._ids = {name: body for body, name in enumerate(names_of(model, "body")) if name}
        self._below = np.eye(model.nbody, dtype=bool)
        for body in range(model.nbody - 1, 0, -1):
            if parent := model.body_parentid[body]:
                self._below[parent] |= self._below[body]
        self._geoms = functools.cache(self._find_geoms)
        self._description = functools.cache(self._new_description)
        self.geom, self.joint = functools.cache(model.geom), functools.cache(model.joint)
        """The same as the methods of `model`, but cached."""
        self._positions: list[Floats] = list(self.data.xpos)
        self._axes: list[Floats] = list(self.data.xmat.reshape(-1, 3, 3))
        self._twist, self._awake = np.empty(6), AwakeCopy(model, self.data)
        robot = simulation.robot
        self.robot: str = model.body(robot.root).name
        """The name of the body that carries the robot."""
        self._hand: Manipulator | str
        try:
            self._hand = manipulator_of(robot)
        except UnsupportedError as error:  # which matters only to a task that asks for the hand
            self._hand = str(error)
        self.has_hand = not isinstance(self._hand, str)
        self.derived = self.data
        """The data from which contacts and velocities are read."""
        self.movable_bodies: tuple[str, ...] = tuple(
            name
            for name, body in self._ids.items()
            if (model.body_jntnum[body] or model.body_mocapid[body] >= 0)
            and not (robot.root and robot.bodies[body])
        )
        """The scene's named bodies that have a joint or are mocap bodies."""

    @property
    def hand(self) -> Manipulator:
        """The robot's gripper, with its `position()`, `rotation()` and `gap()`, in metres.

        Raises:
            UnsupportedError: The robot has no gripper that tasks can use.
        """
        if isinstance(self._hand, str):
            raise UnsupportedError(self._hand)
        return self._hand

    def place(self, body: str, position: ArrayLike, heading: float = 0.0) -> None:
        """Stand a body upright and at rest.

        Args:
            body: A body with a free joint, or a mocap body.
            position: The (3,) position of its origin.
            heading: The direction of its x axis.
        """
        half = checks.finite(heading, "heading") / 2
        self._simulation.access.set_body_pose(
            body, position, (math.cos(half), 0, 0, math.sin(half))
        )

    def place_robot(self, x: float, y: float, heading: float = 0.0, **joints: float) -> None:
        """Stand the robot somewhere else, at its present height.

        Args:
            x: The x of its base.
            y: The y of its base.
            heading: The direction that its base faces.
            **joints: Positions of its joints by name, in metres or radians, such as `lift=0.6`.

        Raises:
            UnsupportedError: The robot is the scene's own.
        """
        robot = self._simulation.robot
        if not robot.root:
            raise UnsupportedError(
                "The robot is the scene's own, and stands where the scene has it. To add one "
                "beside it, name that in the task's `robot`."
            )
        for name, wanted in joints.items():
            if not robot.has_joint(name):
                known = filter(robot.has_joint, robot.state_names)
                raise UnknownNameError.among("joint", name, known)
            robot.set_joint_position(name, wanted)
        self.place(self.robot, (x, y, self._positions[robot.root][2]), heading)

    def resize(self, body: str, factor: float) -> None:
        """Scale a body about its origin. Its density is kept, so its mass and inertia change.

        Raises:
            InvalidValueError: The body has a mesh or a height field.
        """
        model, factor = self.model, checks.positive(factor, "factor")
        bodies = self._family(body)
        geoms, joints = bodies[model.geom_bodyid], bodies[model.jnt_bodyid]
        if np.isin(model.geom_type[geoms], _UNSCALABLE).any():
            raise InvalidValueError(
                f"{body!r} has a mesh or height field, which cannot be resized once compiled. "
                "Build it from primitive shapes."
            )
        model.geom_size[geoms] *= factor
        model.geom_pos[geoms] *= factor
        model.site_pos[bodies[model.site_bodyid]] *= factor
        model.jnt_pos[joints] *= factor
        model.jnt_range[joints & (model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE)] *= factor
        model.body_pos[bodies & bodies[model.body_parentid]] *= factor
        model.body_ipos[bodies] *= factor
        model.body_mass[bodies] *= factor**3
        model.body_inertia[bodies] *= factor**5
        mujoco.mj_kinematics(model, self.data)

    def set_mass(self, body: str, kilograms: float) -> None:
        """Change a body's density, and with it its inertia, so that it has this mass."""
        bodies, kilograms = self._family(body), checks.positive(kilograms, "kilograms")
        if not (present := self.model.body_mass[bodies].sum()):
            raise InvalidValueError(f"{body!r} has no mass to scale. Give it a geom with mass.")
        self.model.body_mass[bodies] *= kilograms / present
        self.model.body_inertia[bodies] *= kilograms / present

    def set_friction(self, body: str, coefficient: float) -> None:
        """Set a body's sliding friction.

        A contact takes the higher of its two sides' values, except that the robot's fingers and
        wheels impose their own.
        """
        geoms = self._family(body)[self.model.geom_bodyid]
        self.model.geom_friction[geoms, 0] = checks.non_negative(coefficient, "coefficient")

    def set_color(self, body: str, rgb: ArrayLike) -> None:
        """Paint a body in a colour, given as red, green and blue from 0 to 1."""
        color = checks.vector(rgb, "rgb", 3)
        if color.min() < 0 or color.max() > 1:
            raise InvalidValueError(f"rgb must be from 0 to 1, got {color.tolist()}.")
        self.model.geom_rgba[self._family(body)[self.model.geom_bodyid], :3] = color

    def vary_lights(self, draws: "Draws") -> None:
        """Change the direction, brightness and warmth of every light, and the ambient light."""
        model = self.model
        for light in range(model.nlight):
            tilt = draws.uniform(f"light_{light}_tilt", [-0.45] * 2, [0.45] * 2)
            direction = model.light_dir[light] + (*tilt, 0)
            model.light_dir[light] = direction / np.linalg.norm(direction)
            warmth = 1 + draws.uniform(f"light_{light}_warmth", -0.12, 0.12) * np.array([1, 0, -1])
            model.light_diffuse[light] *= draws.uniform(f"light_{light}_power", 0.65, 1.2) * warmth
        model.vis.headlight.ambient *= draws.uniform("ambient_light", 0.75, 1.1)

    def position(self, body: str) -> Floats:
        """Return the (3,) position of a body's origin."""
        return self._positions[self._id(body)].copy()

    def rotation(self, body: str) -> Floats:
        """Return the (3, 3) matrix whose columns are a body's axes."""
        return self._axes[self._id(body)].copy()

    def heading(self, body: str) -> float:
        """Return the direction of a body's x axis, seen from above."""
        axes = self._axes[self._id(body)]
        return math.atan2(axes[1, 0], axes[0, 0])

    def speed(self, body: str) -> float:
        """Return the speed of a body's origin in m/s."""
        mujoco.mj_objectVelocity(self.model, self.derived, _BODY, self._id(body), self._twist, 0)
        return math.hypot(*self._twist.tolist()[3:])

    def touches(self, body: str, other: str) -> bool:
        """Return whether two bodies are in contact. For the robot, pass `stage.robot`."""
        ours, theirs = self._geoms(self._id(body)), self._geoms(self._id(other))
        return not theirs.isdisjoint(self._touching(body)) or any(
            (a in ours and b in theirs) or (b in ours and a in theirs)
            for a, b in self._awake.resting_pairs()
        )

    def is_held(self, body: str) -> bool:
        """Return whether both fingers touch a body."""
        (left, right), touching = self._fingers, self._touching(body)
        return not (left.isdisjoint(touching) or right.isdisjoint(touching))

    def describe(self, *bodies: str) -> Floats:
        """Return the poses of the robot and of some bodies as one vector, for `Task.observe`.

        Returns:
            (7 + 9 * len(bodies),) numbers. The first four are the base's x and y, and the cosine
                and sine of its heading. Then comes the gripper's position, followed by each body's
                position, x axis and y axis, all in the base's frame.
        """
        return self._description(*bodies)()

    def description_names(self, *bodies: str) -> list[str]:
        """Return a name for each number that `describe` gives for bodies with these names."""
        robot = ["robot.x", "robot.y", "robot.cos_heading", "robot.sin_heading"]
        parts = [f"{body}{part}" for body in bodies for part in ("", ".x_axis", ".y_axis")]
        return robot + [f"{part}.{axis}" for part in ("gripper", *parts) for axis in "xyz"]

    @functools.cached_property
    def _fingers(self) -> list[frozenset[int]]:
        return [frozenset(side) for side in self.hand.fingers]

    def _touching(self, body: str) -> list[int]:
        """Return the geoms that are in contact with a body, unless both sides sleep."""
        contact, own, touching = self.derived.contact, self._geoms(self._id(body)), []
        for (one, other), is_off in zip(
            contact.geom.tolist(), contact.exclude.tolist(), strict=True
        ):
            if one in own and not is_off:
                touching.append(other)
            if other in own and not is_off:
                touching.append(one)
        return touching

    def _find_geoms(self, body: int) -> frozenset[int]:
        return frozenset(np.flatnonzero(self._below[body][self.model.geom_bodyid]).tolist())

    def _new_description(self, *bodies: str) -> Description:
        root = self._ids[self.robot]
        tip = self.hand.end_effector() if self.has_hand else self._positions[root]
        return Description(self.data, root, tip, [self._id(body) for body in bodies])

    def _id(self, body: str) -> int:
        if isinstance(body, str) and body in self._ids:
            return self._ids[body]
        return id_of(self.model, "body", body)

    def _family(self, body: str) -> NDArray[np.bool_]:
        """Return which bodies are `body` or below it. The world stands for itself alone."""
        return np.asarray(self._below[self._id(body)])
