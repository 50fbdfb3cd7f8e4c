"""The status of any model's joints and actuators, by the names that the model gives them."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import names_or_numbers
from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError

Place = int | slice
_WIDTHS = {mujoco.mjtJoint.mjJNT_FREE.value: (7, 6), mujoco.mjtJoint.mjJNT_BALL.value: (4, 3)}
_COORDINATES = ("x", "y", "z", "qw", "qx", "qy", "qz")


@dataclass(slots=True)
class JointStatus:
    """Floats in m, m/s and N, or in rad, rad/s and N m. `effort` is that of the actuators.

    A ball joint has arrays: a (4,) quaternion (w, x, y, z), and (3,) in the body's frame. A free
    joint has its (3,) position, velocity or force in the world before those.
    """

    pos: Any
    vel: Any
    effort: Any


@dataclass
class StatusJoints(Snapshot):
    """One instant. `status["name"]` is the joint of that name, or else the actuator."""

    joints: dict[str, JointStatus] = field(default_factory=dict)
    actuators: dict[str, JointStatus] = field(default_factory=dict)
    """Each at its joint or tendon, whatever its gear."""
    actuators_in_motion: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> JointStatus:
        for group in (self.joints, self.actuators):
            if isinstance(name, str) and name in group:
                return group[name]
        raise UnknownNameError.among("joint or actuator", name, self.joints | self.actuators)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        status = super().from_dict(values)
        for key in ("joints", "actuators"):
            plain = getattr(status, key)
            setattr(status, key, {name: JointStatus(**each) for name, each in plain.items()})
        return status


def status_layout(model: mujoco.MjModel) -> tuple[tuple[tuple[int, ...], str], ...]:
    """Positions; velocities and efforts; and for each actuator those three and whether it moves."""
    return ((model.nq,), "f8"), ((2, model.nv), "f8"), ((model.nactuator, 4), "f8")


def status_packer(model: mujoco.MjModel) -> "functools.partial[StatusJoints]":
    places: dict[str, tuple[Place, Place]] = {}
    for index, name in enumerate(names_or_numbers(model, "joint")):
        position, dof = int(model.jnt_qposadr[index]), int(model.jnt_dofadr[index])
        places[name] = position, dof
        if widths := _WIDTHS.get(int(model.jnt_type[index])):
            places[name] = slice(position, position + widths[0]), slice(dof, dof + widths[1])
    return functools.partial(_pack, places, names_or_numbers(model, "actuator"))


def position_names(model: mujoco.MjModel) -> tuple[str, ...]:
    """Return a name for each number of `qpos`."""
    names: list[str] = []
    for kind, name in zip(model.jnt_type.tolist(), names_or_numbers(model, "joint"), strict=True):
        parts = _COORDINATES[-_WIDTHS[kind][0] :] if kind in _WIDTHS else ()
        names += [f"{name}.{part}" for part in parts] or [name]
    return tuple(names)


def _pack(
    places: Mapping[str, tuple[Place, Place]],
    actuators: Sequence[str],
    time: float,
    fps: float,
    arrays: Sequence[NDArray[Any]],
) -> StatusJoints:
    qpos, qvel, efforts = (each.tolist() for each in (arrays[0], *arrays[1]))
    status = StatusJoints(time, fps)
    for name, (position, dof) in places.items():
        values = qpos[position], qvel[dof], efforts[dof]
        status.joints[name] = JointStatus(*(values if type(dof) is int else map(np.array, values)))
    for name, (*values, moves) in zip(actuators, arrays[2].tolist(), strict=True):
        status.actuators[name] = JointStatus(*values)
        if moves:
            status.actuators_in_motion.append(name)
    return status
