"""A robot's bodies as the tree of links that TF and URDF have, with at most one joint to a link."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import mujoco
import numpy as np

from robot_sim.core.parts import names_of
from robot_sim.simulation.model_state import ModelState

WORLD = "world"

Vector = Sequence[float]
Pose = tuple[Vector, Vector]
"""A position, and a quaternion (w, x, y, z)."""
Kind = Literal["fixed", "free", "ball", "slide", "hinge", "mocap"]

IDENTITY: Pose = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0, 0.0)
_KINDS: tuple[Kind, ...] = ("free", "ball", "slide", "hinge")  # in the order of mjtJoint
_OPTICAL = (0.0, 1.0, 0.0, 0.0)  # from MuJoCo's camera to x right, y down and z ahead


@dataclass(frozen=True)
class Link:
    name: str
    parent: str
    origin: Pose
    """In the parent, with the joint at zero."""
    body: int | None = None
    kind: Kind = "fixed"
    joint: str = ""
    index: int = 0
    """The joint's id, or a mocap body's."""
    address: int = 0
    """Of the joint in `qpos`."""
    axis: Vector = (0.0, 0.0, 1.0)
    zero: float = 0.0
    """The joint's `qpos` where ROS has it at 0."""

    def pose(self, state: ModelState) -> Pose:
        """Return where it is in its parent."""
        (pos, quat), at = self.origin, self.address
        match self.kind:
            case "hinge":
                half = (state.qpos.item(at) - self.zero) / 2
                return pos, product(quat, (math.cos(half), *_scaled(self.axis, math.sin(half))))
            case "slide":
                shift = _scaled(self.axis, state.qpos.item(at) - self.zero)
                return compose(self.origin, (shift, IDENTITY[1]))
            case "ball":
                return pos, product(quat, state.qpos[at : at + 4].tolist())
            case "free":
                return state.qpos[at : at + 3].tolist(), state.qpos[at + 3 : at + 7].tolist()
            case "mocap":
                return state.mocap_pos[self.index].tolist(), state.mocap_quat[self.index].tolist()
        return self.origin


class LinkTree:
    """The links of a body and all below it. Names are without the robot's prefix."""

    def __init__(
        self,
        model: mujoco.MjModel,
        root: int,
        robot: str,
        zeros: Mapping[str, float] | None = None,
        rigid: Collection[str] = (),
        *,
        only_fixed: bool = False,
    ) -> None:
        """`zeros` has joints' `Link.zero`. The joints in `rigid` count as standing still.

        With `only_fixed`, bodies that can move are left out.
        """
        self.model, self._prefix = model, f"{robot}/"
        self._zeros, self._rigid = zeros or {}, rigid
        self._joint_names = names_of(model, "joint", numbered=True)
        self.links: dict[str, Link] = {}
        """Each after its parent. The first hangs from the world, unless it is the world."""
        self.link_of = {int(model.body_parentid[root]): WORLD}
        """By a body's id, the name of its link."""
        names = names_of(model, "body", numbered=True)
        for body in range(root, model.nbody):
            parent = int(model.body_parentid[body])
            if not body:
                self.links[WORLD] = Link(WORLD, "", IDENTITY, body)
            elif only_fixed and (model.body_jntnum[body] or model.body_mocapid[body] >= 0):
                continue
            elif body == root or (parent >= root and parent in self.link_of):
                self._add_body(body, self.link_of[parent], names[body])

    @property
    def joints(self) -> list[Link]:
        """The links whose joints have one number, and so are in `joint_states`."""
        return [link for link in self.links.values() if link.kind in ("slide", "hinge")]

    def add(self, link: Link) -> str:
        """Return the link's name, which has been changed if it was taken."""
        name = link.name
        while name in self.links or name == WORLD:
            name += "_"
        self.links[name] = replace(link, name=name)
        return name

    def optical_frame(self, camera: int, name: str) -> str:
        """Return the frame of a camera that is fixed to a link. It is added if there is none."""
        model = self.model
        link = self.link_of[int(model.cam_bodyid[camera])]
        pos, quat = optical((model.cam_pos[camera].tolist(), model.cam_quat[camera].tolist()))
        if not any(pos) and abs(quat[0]) > 1 - 1e-12:
            return link
        wanted = Link(f"{name}_optical_frame", link, (pos, quat))
        return wanted.name if self.links.get(wanted.name) == wanted else self.add(wanted)

    def fixed_pose(self, name: str, within: str) -> Pose:
        """Return the pose of a link in one above it, with the joints between them at zero."""
        if name == within:
            return IDENTITY
        link = self.links[name]
        return compose(self.fixed_pose(link.parent, within), link.origin)

    def _add_body(self, body: int, parent: str, name: str) -> None:
        """URDF puts a joint at its link's origin, so other joints get links of their own."""
        model, name = self.model, _frame_name(name.removeprefix(self._prefix))
        rest: Pose = tuple(model.body_pos[body].tolist()), tuple(model.body_quat[body].tolist())
        first = int(model.body_jntadr[body])
        own = {
            joint: self._joint_names[joint].removeprefix(self._prefix)
            for joint in range(first, first + model.body_jntnum[body])
        }
        joints = [joint for joint in own if own[joint] not in self._rigid]
        for joint in joints:
            kind, axis = _KINDS[model.jnt_type[joint]], tuple(model.jnt_axis[joint].tolist())
            anchor = model.jnt_pos[joint] * (kind in ("ball", "hinge"))
            address, zero = int(model.jnt_qposadr[joint]), self._zeros.get(own[joint], 0.0)
            # MuJoCo draws a joint at its `ref`, and URDF at 0.
            offset, turn = zero - float(model.qpos0[address]), IDENTITY[1]
            if kind == "hinge":
                turn = (math.cos(offset / 2), *_scaled(axis, math.sin(offset / 2)))
            shift = _scaled(axis, offset) if kind == "slide" else tuple(anchor.tolist())
            origin, label = compose(rest, (shift, turn)), _frame_name(own[joint])
            link = Link(name, parent, origin, body, kind, own[joint], joint, address, axis, zero)
            if joint == joints[-1] and not anchor.any():
                self.link_of[body] = self.add(link)
                return
            parent = self.add(replace(link, name=f"{label}_frame", body=None))
            rest = tuple((-anchor).tolist()), IDENTITY[1]
        link = Link(name, parent, rest, body)
        if (mocap := int(model.body_mocapid[body])) >= 0:
            link = replace(link, kind="mocap", index=mocap)
        self.link_of[body] = self.add(link)


def optical(camera: Pose) -> Pose:
    """Return the optical frame of a camera, given its pose in MuJoCo's convention."""
    return tuple(camera[0]), product(camera[1], _OPTICAL)


def compose(outer: Pose, inner: Pose) -> Pose:
    (x, y, z), (w, i, j, k) = outer
    _, dx, dy, dz = product(product(outer[1], (0.0, *inner[0])), (w, -i, -j, -k))
    return (x + dx, y + dy, z + dz), product(outer[1], inner[1])


def product(first: Vector, second: Vector) -> Vector:
    """Multiply quaternions. For so few numbers, Python's are faster than arrays."""
    (a, b, c, d), (w, x, y, z) = first, second
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def matrix(quat: Vector) -> np.ndarray:
    mujoco.mju_quat2Mat(rotation := np.empty(9), np.array(quat, float))
    return rotation.reshape(3, 3)


def _scaled(vector: Vector, factor: float) -> Vector:
    x, y, z = vector
    return x * factor, y * factor, z * factor


def _frame_name(name: str) -> str:
    return "_".join(name.split()).lstrip("/") or "link"
