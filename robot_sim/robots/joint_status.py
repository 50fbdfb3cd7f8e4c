"""The status of any model's joints and actuators, by the names that the model gives them."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import mujoco
import numpy as np

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError
from robot_sim.robots.robot import Floats, Progress, StatusFormat

Place = int | slice
_WIDTHS = {mujoco.mjtJoint.mjJNT_FREE.value: (7, 6), mujoco.mjtJoint.mjJNT_BALL.value: (4, 3)}
_COORDINATES = ("x", "y", "z", "qw", "qx", "qy", "qz")


@dataclass(slots=True)
class JointStatus:
    """The state of one joint or actuator of any model.

    For a slider or a hinge, the values are floats. For a ball joint they are arrays: `pos` is a
    quaternion (w, x, y, z), and the others are (3,) in the body's frame. A free joint's arrays have
    the (3,) position, velocity or force in the world first, and then those of a ball joint.

    Attributes:
        pos: The position, in metres or radians.
        vel: The velocity, in m/s or rad/s.
        effort: The force in N, or the torque in N m, that the actuators apply.
    """

    pos: Any
    vel: Any
    effort: Any


@dataclass
class StatusJoints(Snapshot):
    """Any model's joints and actuators at one instant, as `pull_status` returns them.

    `status["name"]` is the joint of that name, or else the actuator. If the robot and the scene
    both have a part of that name, the scene's is called "scene/name".
    """

    joints: dict[str, JointStatus] = field(default_factory=dict)
    """Each joint, by name."""
    actuators: dict[str, JointStatus] = field(default_factory=dict)
    """Each actuator, by name. It is measured at its joint or tendon, whatever its gear."""
    actuators_in_motion: list[str] = field(default_factory=list)
    """The names of the actuators that are moving, or have not finished a commanded move."""

    def __getitem__(self, name: str) -> JointStatus:
        if isinstance(name, str):
            if name in self.joints:
                return self.joints[name]
            if (actuator := vars(self).get("_aliases", {}).get(name, name)) in self.actuators:
                return self.actuators[actuator]
        raise UnknownNameError.among("joint or actuator", name, self.joints | self.actuators)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Rebuild a status from what `to_dict` returned."""
        status = super().from_dict(values)
        for key in ("joints", "actuators"):
            plain = getattr(status, key)
            setattr(status, key, {name: JointStatus(**each) for name, each in plain.items()})
        return status


class JointsFormat(StatusFormat):
    """A row has positions, velocities and efforts of the joints, then four numbers an actuator."""

    def __init__(
        self, model: mujoco.MjModel, joints: Mapping[str, int], actuators: Sequence[str]
    ) -> None:
        self._actuators = actuators
        self.aliases: dict[str, str] = {}
        """Further names of actuators."""
        self._places: dict[str, tuple[Place, Place]] = {}
        names: list[str] = []
        positions: list[int] = []
        dofs: list[int] = []
        for name, joint in joints.items():
            width, freedom = _WIDTHS.get(int(model.jnt_type[joint]), (1, 1))
            at, dof = len(positions), len(dofs)
            spans = slice(at, at + width), slice(dof, dof + freedom)
            self._places[name] = (at, dof) if width == 1 else spans
            names += [name] if width == 1 else [f"{name}.{c}" for c in _COORDINATES[-width:]]
            positions += range(model.jnt_qposadr[joint], model.jnt_qposadr[joint] + width)
            dofs += range(model.jnt_dofadr[joint], model.jnt_dofadr[joint] + freedom)
        self.position_names = tuple(names)
        self.positions, self._dofs = np.array(positions, int), np.array(dofs, int)
        ends = np.cumsum([0, len(positions), len(dofs), len(dofs), 4 * len(actuators)]).tolist()
        self._spans, self.size = [slice(*span) for span in itertools.pairwise(ends)], ends[-1]

    def write_joints(self, data: mujoco.MjData, row: Floats) -> Floats:
        """Fill the joints' part. Return the rest: position, velocity, effort and whether moving."""
        positions, velocities, efforts, actuators = self._spans
        row[positions] = data.qpos[self.positions]
        row[velocities], row[efforts] = data.qvel[self._dofs], data.qfrc_actuator[self._dofs]
        return row[actuators].reshape(-1, 4)

    def read(
        self, time: float, fps: float, row: Floats, scene: Callable[[], Any] | None = None
    ) -> StatusJoints:
        numbers = row.tolist()
        qpos, qvel, efforts, rest = (numbers[span] for span in self._spans)
        status: StatusJoints = scene() if scene else StatusJoints(time, fps)
        if scene:
            for group in (status.joints, status.actuators):
                for name in sorted(group.keys() & {*self._places, *self._actuators, *self.aliases}):
                    group[f"scene/{name}"] = group.pop(name)
        if self.aliases:
            vars(status)["_aliases"] = self.aliases
        for name, (position, dof) in self._places.items():
            values = qpos[position], qvel[dof], efforts[dof]
            status.joints[name] = JointStatus(
                *values if type(dof) is int else map(np.array, values)
            )
        for name, *state, moves in zip(self._actuators, *[iter(rest)] * 4, strict=True):
            status.actuators[name] = JointStatus(*state)
            if moves:
                status.actuators_in_motion.append(name)
        return status

    def joints(self, status: StatusJoints) -> Mapping[str, JointStatus]:
        return status.actuators

    def progress(self, status: StatusJoints) -> dict[str, Progress]:
        moving = set(status.actuators_in_motion)
        return {name: Progress((s.pos,), name in moving) for name, s in status.actuators.items()}
