"""Where Stretch's gripper is for given joints, and which joints put it somewhere.

It knows joint ranges but not obstacles, and takes the base to stand upright at z = 0.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.bodies import matrix_of
from robot_sim.core.parts import Parts
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.robots.ik import REACHED, Chain, Floats
from robot_sim.robots.space import quat_of
from robot_sim.robots.stretch.description import ARM
from robot_sim.robots.stretch.family import robot_in
from robot_sim.robots.stretch.status import StatusStretchJoints

BASE = ("base_x", "base_y", "base_theta")

_BASE_MOBILITY = 0.01  # the base makes this share of a motion that the arm could make as well
_RESTARTS = 12


class Configuration(NamedTuple):
    """The base's pose in the world and the arm's joints, in metres and radians."""

    base_x: float
    base_y: float
    base_theta: float
    lift: float
    arm: float
    wrist_yaw: float
    wrist_pitch: float
    wrist_roll: float


class Solution(NamedTuple):
    configuration: Configuration
    """Within the joints' ranges. If the target is out of reach, the closest that was found."""
    position_error: float
    """Metres."""
    angle_error: float
    """Radians; 0 for a target without an orientation."""

    @property
    def reached(self) -> bool:
        return max(self.position_error, self.angle_error) < 10 * REACHED


def configuration_of(status: StatusStretchJoints) -> Configuration:
    base = status.base
    return Configuration(base.x, base.y, base.theta, *(status[name].pos for name in ARM))


class Kinematics(Chain):
    """Results depend on the arguments alone. Each thread needs its own instance."""

    def __init__(self, model: mujoco.MjModel, name: str | None = None) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        robot = robot_in(model, name)
        names = Parts(model, robot.instance)
        free = names.find("joint", robot.name)
        self._grasp = names.id("body", robot.grasp_link)
        self._root = self._data.joint(free.id).qpos
        self._parts = [[names.find("joint", n) for n in each.model_joints] for each in robot.arm]
        self.low = np.array([-math.inf] * 3 + [joint.low for joint in robot.arm])
        self.high = np.array([math.inf] * 3 + [joint.high for joint in robot.arm])
        # The base's x and y act linearly, so they may go any distance in one step.
        self.longest_step = np.array([math.inf] * 2 + [0.5] * (1 + len(robot.arm)))
        # A free joint's velocities are x, y and z in the world, then turns about its own axes.
        root = free.dofadr[0]
        self._to_dofs = np.zeros((model.nv, len(Configuration._fields)))
        self._to_dofs[root + np.array([0, 1, 5]), [0, 1, 2]] = 1
        for column, parts in enumerate(self._parts, start=len(BASE)):
            self._to_dofs[[part.dofadr[0] for part in parts], column] = 1 / len(parts)

    def pose(self, configuration: Configuration) -> Floats:
        """Return the (4, 4) pose in the world of the point between the fingertips.

        Its x axis is where the gripper points.
        """
        self.place(checks.vector(configuration, "configuration", len(self.low)))
        return matrix_of(self._data.xpos[self._grasp], self._data.xmat[self._grasp])

    def solve(
        self,
        target: ArrayLike,
        start: Configuration,
        free: Collection[str] = ARM,
        *,
        restart: bool = True,
    ) -> Solution:
        """Return a configuration near `start` that puts the gripper at `target`.

        Args:
            target: A (3,) position or a (4, 4) pose, in the world.
            start: Usually where the robot is.
            free: The fields of `Configuration` that may change. With `BASE + ARM` the base moves
                too, but mostly where the arm does not suffice.
            restart: Whether to try other postures if that of `start` does not lead to the target.
                Turn it off to follow a path without jumps.
        """
        position, quat = _checked_target(target)
        for name in free:
            if name not in Configuration._fields:
                raise UnknownNameError.among("coordinate", name, Configuration._fields)
        is_free = np.array([name in free for name in Configuration._fields])
        mobility = is_free * np.array([_BASE_MOBILITY] * len(BASE) + [1.0] * len(ARM))
        first = np.clip(checks.vector(start, "start", len(self.low)), self.low, self.high)
        best = self.descend(first, position, quat, mobility)
        arm = slice(len(BASE), None)
        postures = np.random.default_rng(0)
        for _ in range(_RESTARTS if restart else 0):
            if best.reached:
                break
            seed = first.copy()
            seed[arm] = postures.uniform(self.low[arm], self.high[arm])
            other = self.descend(np.where(is_free, seed, first), position, quat, mobility)
            # Another posture is worth the extra motion only if it is clearly better.
            if other.reached or other.miss < best.miss - 1e-3:
                best = other
        return Solution(Configuration(*best.values.tolist()), *best[1:])

    def place(self, values: Floats) -> tuple[Floats, Floats]:
        x, y, theta, *joints = values
        self._root[:] = x, y, 0, math.cos(theta / 2), 0, 0, math.sin(theta / 2)
        for value, parts in zip(joints, self._parts, strict=True):
            for part in parts:
                self._data.qpos[part.qposadr] = value / len(parts)
        mujoco.mj_kinematics(self._model, self._data)
        return self._data.xpos[self._grasp], self._data.xquat[self._grasp]

    def jacobian(self) -> Floats:
        rows = np.empty((6, self._model.nv))
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_jacBody(self._model, self._data, rows[:3], rows[3:], self._grasp)
        return rows @ self._to_dofs


def _checked_target(target: ArrayLike) -> tuple[Floats, Floats | None]:
    try:
        array = np.array(target, dtype=float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.shape not in ((3,), (4, 4)) or not np.isfinite(array).all():
        raise InvalidValueError(
            f"target must be a finite (3,) position or (4, 4) pose, got {target!r}."
        )
    if array.shape == (3,):
        return array, None
    if not checks.is_rotation(rotation := array[:3, :3]):
        raise InvalidValueError("The upper left 3 x 3 of target must be a rotation matrix.")
    return array[:3, 3], quat_of(rotation)
