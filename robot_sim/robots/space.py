"""A robot's configuration space: the coordinates that carry its end effector, for planners."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.sleep import wake_all
from robot_sim.robots.ik import Chain, Fit, Floats
from robot_sim.robots.robot import Robot

Path = list[Floats]
"""Configurations, joined by straight lines."""

SOLVED = 0.002, 0.02
"""The metres and radians by which a solution may miss its pose."""
_RESTARTS = 24


class ConfigurationSpace(Chain):
    """The coordinates in which paths are planned. It poses a copy of the state, so nothing moves.

    A configuration is x, y and the heading of a base that drives, and then the arm's joints. The
    tool is the frame that inverse kinematics places, at first the end effector.
    """

    names: tuple[str, ...]
    speeds: Floats
    accels: Floats
    usual: tuple[Floats, Floats]
    """The finite part of the ranges that a search explores."""
    base_size = 0
    """3 for a robot that drives."""
    goes_sideways = False
    treads: Sequence[int] = ()
    """The geoms on which it rolls."""
    clearance = 0.0
    """The height in metres of what its base can drive over."""
    _to_dofs: Floats
    """(nv, n): how far each degree of freedom moves per unit of each coordinate."""

    def __init__(self, robot: Robot) -> None:
        self.robot, self.model = robot, robot.model
        self.data = mujoco.MjData(robot.model)
        model, end = self.model, robot.require_end_effector()
        self._copy_state()
        if (site := robot.parts.get("site", end)) is None:
            body = robot.parts.id("body", end)
            position, rotation = self.data.xpos[body], self.data.xmat[body]
        else:
            body = model.site_bodyid[site]
            position, rotation = self.data.site_xpos[site], self.data.site_xmat[site]
        self.hand_body = int(model.body_weldid[body])
        """The body that carries the tool, and any fingers."""
        origin, frame = self.hand_frame()
        self.tool = (position - origin) @ frame, frame.T @ rotation.reshape(3, 3)
        """A point and (3, 3) axes in the frame of `hand_body`."""

    def refresh(self) -> Floats:
        """Take the simulation's present state, and return the robot's configuration."""
        self._copy_state()
        return self._adopt()

    def pose(self, values: Floats) -> None:
        self._set(values)
        mujoco.mj_kinematics(self.model, self.data)

    def hand_frame(self) -> tuple[Floats, Floats]:
        """Return the position and (3, 3) rotation of `hand_body` as posed, as views."""
        return self.data.xpos[self.hand_body], self.data.xmat[self.hand_body].reshape(3, 3)

    def tool_frame(self) -> tuple[Floats, Floats]:
        """Return the tool's position and (3, 3) rotation in the world, as posed."""
        origin, frame = self.hand_frame()
        return origin + frame @ self.tool[0], frame @ self.tool[1]

    def place(self, values: Floats) -> tuple[Floats, Floats]:
        self.pose(values)
        position, rotation = self.tool_frame()
        return position, quat_of(rotation)

    def jacobian(self) -> Floats:
        model, data, rows = self.model, self.data, np.empty((6, self.model.nv))
        mujoco.mj_comPos(model, data)
        mujoco.mj_jac(model, data, rows[:3], rows[3:], self.tool_frame()[0], self.hand_body)
        return rows @ self._to_dofs

    def shares(self, changes: Floats, limits: Floats) -> Floats:
        """Return, for (..., n) changes, the largest multiple that any is of its limit."""
        sizes = np.abs(changes)
        if self.base_size:
            sizes[..., 0] = np.hypot(sizes[..., 0], sizes[..., 1])
        return np.asarray((sizes / limits).max(axis=-1))

    def seconds(self, start: Floats, goal: Floats) -> float:
        """Return how long the straight line between two configurations takes at full speed."""
        return float(self.shares(goal - start, self.speeds))

    def fits(
        self, position: Floats, rotation: Floats | None, near: Floats, restarts: int = _RESTARTS
    ) -> Iterator[Fit]:
        """Yield attempts to bring the tool to a pose without the base, from `near` and then others.

        They are the same each time, and may miss.
        """
        mobility = self.speeds / self.speeds.max()
        mobility[: self.base_size] = 0
        near = near.clip(self.low, self.high)
        if rotation is None:  # the tool turns only if it has to
            yield self.descend(near, position, self.place(near)[1], mobility)
        seeds = np.random.default_rng(0).uniform(*self.usual, (_RESTARTS, len(near)))
        seeds[:, : self.base_size] = near[: self.base_size]
        seeds = seeds[self.shares(seeds - near, self.speeds).argsort()]
        quat = None if rotation is None else quat_of(rotation)
        for seed in (near, *seeds[:restarts]):
            yield self.descend(seed, position, quat, mobility)

    def effort(self, start: Floats, goal: Floats) -> float:
        """Return the seconds that it takes to get there, plus a penalty for an awkward posture."""
        return self.seconds(start, goal)

    def unwound(self, values: Floats, near: Floats) -> Floats:
        """Take off the whole turns that a hinge has no need to make."""
        return values

    def holding(self, configurations: Floats) -> Floats:
        """Return what to command for (k, n) configurations, since servos sag."""
        return configurations

    def may_turn_to(self, rotations: Floats) -> NDArray[np.bool_]:
        """Return False for each of the (k, 3, 3) orientations that the tool can never have."""
        return np.ones(len(rotations), bool)

    def driving_postures(self, start: Floats, goal: Floats, *, is_loaded: bool) -> Iterator[Floats]:
        """Yield configurations at `start` with the arm over the base, the most compact first.

        They suit a drive to `goal`. If the hand `is_loaded`, they keep its pitch and roll.
        """
        return iter(())

    def detours(self, start: Floats, goal: Floats) -> Iterator[Path]:
        """Yield paths that are worth trying before a search, if the straight one is blocked."""
        return iter(())

    def slides_to(self, start: Floats, goal: Floats) -> bool:
        """Tell whether the base can follow the straight line between two configurations."""
        return True

    @abstractmethod
    def candidates(self, position: Floats, rotation: Floats, near: Floats) -> Iterator[Floats]:
        """Yield a few configurations that put the tool at a pose, with the base wherever needed.

        The best come first. Obstacles are not considered.
        """

    @abstractmethod
    def line(self, start: Floats, shift: Floats) -> Path | None:
        """Return the path on which the tool goes straight by a (3,) shift without turning."""

    @abstractmethod
    def set_joint(self, name: str, position: float) -> None:
        """Pose a joint that is not a coordinate, such as the gripper, by its name in `move_to`."""

    @abstractmethod
    def lag(self, values: Floats) -> Floats:
        """Return the change that the simulated robot needs in order to be at a configuration."""

    @abstractmethod
    def action(self, held: Floats, values: Floats, lag: Floats, rates: Floats, dt: float) -> Floats:
        """Return the action that passes through a configuration at these rates, `lag` behind it.

        Joints that are not coordinates get their commands from the action `held`.
        """

    @abstractmethod
    def _adopt(self) -> Floats:
        """Return the configuration in `data`, and note whatever `_set` has to keep as it is."""

    @abstractmethod
    def _set(self, values: Floats) -> None:
        """Write a configuration into `data.qpos`."""

    def _copy_state(self) -> None:
        for field in ("qpos", "mocap_pos", "mocap_quat", "eq_active"):
            getattr(self.data, field)[:] = getattr(self.robot.data, field)
        wake_all(self.model, self.data)
        mujoco.mj_kinematics(self.model, self.data)


def is_solved(fit: Fit) -> bool:
    return fit.position_error < SOLVED[0] and fit.angle_error < SOLVED[1]


def quat_of(rotation: Floats) -> Floats:
    mujoco.mju_mat2Quat(quat := np.empty(4), rotation.ravel())
    return quat


def about_z(angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
