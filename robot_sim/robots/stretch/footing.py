"""What the wheels stand on, so that the base's guard can tell a step from an obstacle."""

import math
from typing import Annotated

import mujoco

from robot_sim.core.parts import Parts
from robot_sim.kernels.structs import DataPointer, ModelPointer, Pointer, Struct, native, struct
from robot_sim.robots.manipulator import Twist
from robot_sim.robots.stretch.description import Description

_LEVEL = math.cos(math.radians(8))  # steeper than any slope that the robot may stand on
_SHEER = math.cos(math.radians(80))
_ROCKING = 0.02  # rad/s
_OBSTACLE_FORCE = 30.0  # N: more than a bump shakes out of a held object
_MAX_TREADS = 4


@struct
class Footing(Struct):
    """Reads the contacts of the last physics step. Its methods run only compiled."""

    obstacle: bool
    """Whether anything but the ground and its low edges pushes on the robot."""
    kerb: bool
    """Whether a wheel is on an edge that is too high for it."""
    crossing: float
    """The highest speed of a wheel across a low edge, in m/s. Negative if no wheel is on one."""
    pressing: bool
    """Whether the motion goes against the obstacle."""
    lifted: bool
    """Whether a wheel has left the ground. `read_contacts` sets these five fields."""

    root: int
    first_dof: int
    highest_step: float
    tread_count: int
    treads: Annotated[Pointer[int], _MAX_TREADS]
    force: Annotated[Pointer[float], 6]

    def describe(self, model: mujoco.MjModel, robot: Description) -> None:
        parts = Parts(model, robot.instance)
        self.root, self.highest_step = parts.id("body", robot.name), robot.drive.highest_step
        self.first_dof, self.tread_count = model.body_dofadr[self.root], len(robot.drive.treads)
        for index, name in enumerate(robot.drive.treads):
            self.treads[index] = parts.id("geom", name)

    def is_rocking(self, d: DataPointer) -> bool:
        """Return whether the base rolls or pitches, which it does not on a smooth floor."""
        return math.hypot(d.qvel[self.first_dof + 3], d.qvel[self.first_dof + 4]) > _ROCKING

    def is_robot(self, m: ModelPointer, geom: int) -> bool:
        """A flex's side of a contact has the geom -1."""
        return bool(geom >= 0 and m.body_rootid[m.geom_bodyid[geom]] == self.root)

    def read_contacts(self, m: ModelPointer, d: DataPointer, twist: Twist) -> None:
        """Find the edges and obstacles that the base touches, for a motion at `twist`."""
        ground = math.inf
        for tread in range(self.tread_count):
            geom = self.treads[tread]
            ground = min(ground, d.geom_xpos[3 * geom + 2] - m.geom_rbound[geom])
        self.kerb, self.crossing = False, -1.0
        push_x, push_y, power, grounded = 0.0, 0.0, 0.0, 0
        for index in range(d.ncon):
            contact = d.contact[index]
            is_second, frame = self.is_robot(m, contact.geom[1]), contact.frame
            if is_second == self.is_robot(m, contact.geom[0]):
                continue
            geom, tread_bit = contact.geom[1 if is_second else 0], 0
            for tread in range(self.tread_count):
                tread_bit |= int(self.treads[tread] == geom) << tread
            is_edge = _SHEER < abs(frame[2]) < _LEVEL
            if not tread_bit or contact.pos[2] > ground + self.highest_step:
                force, sign = self.force, 1 if is_second else -1
                native.mj_contactForce(m, d, index, force)
                x = sign * (force[0] * frame[0] + force[1] * frame[3] + force[2] * frame[6])
                y = sign * (force[0] * frame[1] + force[1] * frame[4] + force[2] * frame[7])
                vx, vy = self._velocity_at(d, contact.pos, twist)
                push_x, push_y, power = push_x + x, push_y + y, power + x * vx + y * vy
                self.kerb |= tread_bit != 0 and is_edge
                continue
            if contact.efc_address >= 0:
                grounded |= tread_bit
            if is_edge:
                vx, vy = self._velocity_at(d, native.offset(d.geom_xpos, 3 * geom), twist)
                across = abs(vx * frame[0] + vy * frame[1]) / math.hypot(frame[0], frame[1])
                self.crossing = max(self.crossing, across)
        self.obstacle = math.hypot(push_x, push_y) > _OBSTACLE_FORCE
        self.pressing = self.obstacle and power < 0
        self.lifted = grounded != (1 << self.tread_count) - 1

    def _velocity_at(
        self, d: DataPointer, point: Pointer[float], twist: Twist
    ) -> tuple[float, float]:
        """Return how fast a point of the robot would move along the world's x and y."""
        axes, x, y = native.offset(d.xmat, 9 * self.root), 0.0, 0.0
        for axis in range(3):
            away = point[axis] - d.xpos[3 * self.root + axis]
            x, y = x + away * axes[3 * axis], y + away * axes[3 * axis + 1]
        ahead, left = twist[0] - twist[2] * y, twist[1] + twist[2] * x
        return axes[0] * ahead + axes[1] * left, axes[3] * ahead + axes[4] * left
