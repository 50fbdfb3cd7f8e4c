"""What the wheels stand on, so that the base's guard can tell a step from an obstacle."""

import math
from typing import Literal

import mujoco
import numpy as np

from robot_sim.core.parts import Parts
from robot_sim.robots.stretch.description import Robot

_LEVEL = math.cos(math.radians(8))  # steeper than any slope that the robot may stand on
_ROCKING = 0.02  # rad/s
_OBSTACLE_FORCE = 30.0  # N: more than a bump shakes out of a held object


class Footing:
    """Reads the contacts of the last physics step. That is slow, so ask only after a jolt."""

    def __init__(self, data: mujoco.MjData, robot: Robot) -> None:
        self._model, self._data = data.model, data
        parts = Parts(self._model, robot.name)
        self._treads = [parts.id("geom", name) for name in robot.drive.treads]
        self._radii = self._model.geom_rbound[self._treads]
        self._velocity = data.joint(parts.id("joint", robot.name)).qvel.data
        self._highest_step = robot.drive.highest_step
        roots = self._model.body_rootid[self._model.geom_bodyid]
        # A flex's side of a contact has the geom -1.
        self._is_robot = np.append(roots == parts.id("body", robot.name), False)

    def is_rocking(self) -> bool:
        """Return whether the base rolls or pitches, which it does not on a smooth floor."""
        return math.hypot(self._velocity[3], self._velocity[4]) > _ROCKING

    def resistance(self) -> Literal["step", "obstacle"] | None:
        """Say what holds the base back: a low edge under a wheel, or anything else it touches."""
        data, contacts = self._data, self._data.contact
        ground = (data.geom_xpos[self._treads, 2] - self._radii).min()
        ours = self._is_robot[contacts.geom]
        on_step, push, force = False, np.zeros(3), np.zeros(6)
        for index in np.flatnonzero(ours[:, 0] != ours[:, 1]).tolist():
            contact, side = contacts[index], int(ours[index, 1])
            if contact.geom[side] in self._treads and contact.pos[2] < ground + self._highest_step:
                on_step |= abs(contact.frame[2]) < _LEVEL
            else:
                mujoco.mj_contactForce(self._model, data, index, force)
                push += (1 if side else -1) * force[:3] @ contact.frame.reshape(3, 3)
        if math.hypot(push[0], push[1]) > _OBSTACLE_FORCE:
            return "obstacle"
        return "step" if on_step else None

    def wheel_positions(self) -> list[float]:
        """Return x and y in the world of each wheel, one after another."""
        positions: list[float] = self._data.geom_xpos[self._treads, :2].ravel().tolist()
        return positions
