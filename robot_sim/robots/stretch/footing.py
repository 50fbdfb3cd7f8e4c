"""What the wheels stand on, so that the base's guard can tell a step from an obstacle."""

import math
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import Parts
from robot_sim.robots.stretch.description import Description

_LEVEL = math.cos(math.radians(8))  # steeper than any slope that the robot may stand on
_SHEER = math.cos(math.radians(80))
_ROCKING = 0.02  # rad/s
_OBSTACLE_FORCE = 30.0  # N: more than a bump shakes out of a held object


class Resistance(NamedTuple):
    obstacle: bool
    """Whether anything but the ground and its low edges pushes on the robot."""
    kerb: bool
    """Whether a wheel is on an edge that is too high for it."""
    crossing: float | None
    """The highest speed of a wheel across a low edge, in m/s. None if no wheel is on one."""
    pressing: bool
    """Whether the motion goes against the obstacle."""
    lifted: bool
    """Whether a wheel has left the ground."""


class Footing:
    """Reads the contacts of the last physics step. That is slow, so ask only after a jolt."""

    def __init__(self, data: mujoco.MjData, robot: Description) -> None:
        self._model, self._data = data.model, data
        parts = Parts(self._model, robot.instance)
        self._treads = [parts.id("geom", name) for name in robot.drive.treads]
        self._radii = self._model.geom_rbound[self._treads]
        self._velocity = data.joint(parts.id("joint", robot.name)).qvel.data
        self._root = data.body(parts.id("body", robot.name))
        self._highest_step = robot.drive.highest_step
        roots = self._model.body_rootid[self._model.geom_bodyid]
        # A flex's side of a contact has the geom -1.
        self._is_robot = np.append(roots == self._root.id, False)

    def is_rocking(self) -> bool:
        """Return whether the base rolls or pitches, which it does not on a smooth floor."""
        return math.hypot(self._velocity[3], self._velocity[4]) > _ROCKING

    def resistance(self, twist: tuple[float, float, float]) -> Resistance:
        """Say what the base is up against, were it to move at `twist` in its own frame."""
        data, contacts = self._data, self._data.contact
        ground = (data.geom_xpos[self._treads, 2] - self._radii).min()
        ours = self._is_robot[contacts.geom]
        kerb, crossings, push, force = False, [], np.zeros(3), np.zeros(6)
        grounded, power = set(), 0.0
        for index in np.flatnonzero(ours[:, 0] != ours[:, 1]).tolist():
            contact, side = contacts[index], int(ours[index, 1])
            geom = int(contact.geom[side])
            is_tread, is_edge = geom in self._treads, _SHEER < abs(contact.frame[2]) < _LEVEL
            if not is_tread or contact.pos[2] > ground + self._highest_step:
                mujoco.mj_contactForce(self._model, data, index, force)
                on_robot = (1 if side else -1) * force[:3] @ contact.frame.reshape(3, 3)
                push += on_robot
                power += on_robot[:2] @ self._velocity_at(contact.pos, twist)
                kerb |= is_tread and bool(is_edge)
                continue
            if contact.efc_address >= 0:
                grounded.add(geom)
            if is_edge:
                crossings.append(self._speed_across(geom, contact.frame[:3], twist))
        obstacle = math.hypot(*push[:2]) > _OBSTACLE_FORCE
        pressing, lifted = obstacle and power < 0, len(grounded) < len(self._treads)
        return Resistance(obstacle, kerb, max(crossings, default=None), pressing, lifted)

    def wheel_positions(self) -> list[float]:
        """Return x and y in the world of each wheel, one after another."""
        positions: list[float] = self._data.geom_xpos[self._treads, :2].ravel().tolist()
        return positions

    def _speed_across(
        self, tread: int, normal: NDArray[np.float64], twist: tuple[float, float, float]
    ) -> float:
        velocity = self._velocity_at(self._data.geom_xpos[tread], twist)
        return float(abs(velocity @ normal[:2])) / math.hypot(*normal[:2])

    def _velocity_at(
        self, point: NDArray[np.float64], twist: tuple[float, float, float]
    ) -> NDArray[np.float64]:
        """Return how fast a point of the robot would move along the world's x and y."""
        axes = self._root.xmat.reshape(3, 3)
        x, y, _ = (point - self._root.xpos) @ axes
        return np.asarray(axes[:2, :2] @ (twist[0] - twist[2] * y, twist[1] + twist[2] * x))
