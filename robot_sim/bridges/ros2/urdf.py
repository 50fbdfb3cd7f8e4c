"""The `robot_description`: a URDF of the simulated robot, with the frames that are on TF."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import mujoco
import numpy as np

from robot_sim.bridges.ros2.links import Link, LinkTree, Pose, compose, matrix
from robot_sim.core.paths import cache_folder, write_atomically

_Geom = mujoco.mjtGeom
_JOINT_TYPES = {"fixed": "fixed", "slide": "prismatic", "hinge": "revolute"}
_SHOWN_GROUPS = 3  # as in MuJoCo's viewer
_UNLIMITED = 1000.0  # URDF needs a number
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)


def urdf_of(tree: LinkTree, name: str) -> str:
    """Its meshes are STL files in the cache folder."""
    robot, model = Element("robot", name=name), tree.model
    joint_names = {link.joint for link in tree.links.values()}
    for link in tree.links.values():
        element = SubElement(robot, "link", name=link.name)
        if link.body is not None:
            for geom in np.flatnonzero(model.geom_bodyid == link.body).tolist():
                element.extend(_visuals_and_collisions(model, geom))
        if link.parent in tree.links:
            label = link.joint or f"{link.name}_fixed"
            while not link.joint and label in joint_names:
                label += "_"
            robot.append(_joint(model, link, label))
    indent(robot)
    return tostring(robot, encoding="unicode")


def _joint(model: mujoco.MjModel, link: Link, name: str) -> Element:
    joint = Element("joint", name=name, type=_JOINT_TYPES.get(link.kind, "floating"))
    SubElement(joint, "parent", link=link.parent)
    SubElement(joint, "child", link=link.name)
    joint.append(_origin(link.origin))
    if link.kind in ("slide", "hinge"):
        SubElement(joint, "axis", xyz=_numbers(link.axis))
        force = model.jnt_actfrcrange[link.index, 1] * model.jnt_actfrclimited[link.index]
        limits = {"effort": force or _UNLIMITED, "velocity": _UNLIMITED}
        if model.jnt_limited[link.index]:
            limits["lower"], limits["upper"] = model.jnt_range[link.index] - link.zero
        elif link.kind == "slide":
            limits |= {"lower": -_UNLIMITED, "upper": _UNLIMITED}
        else:
            joint.set("type", "continuous")
        SubElement(joint, "limit", {key: _numbers([value]) for key, value in limits.items()})
    return joint


def _visuals_and_collisions(model: mujoco.MjModel, geom: int) -> Iterator[Element]:
    rgba, material = model.geom_rgba[geom], model.geom_matid[geom]
    if material >= 0 and tuple(rgba) == _DEFAULT_RGBA:
        rgba = model.mat_rgba[material]
    is_seen = model.geom_group[geom] < _SHOWN_GROUPS and rgba[3] > 0
    is_solid = model.geom_contype[geom] or model.geom_conaffinity[geom]
    pose = model.geom_pos[geom].tolist(), model.geom_quat[geom].tolist()
    for tag in ["visual"] * bool(is_seen) + ["collision"] * bool(is_solid):
        for shape, along in _shapes(model, geom):
            element = Element(tag)
            element.append(_origin(compose(pose, ((0, 0, along), (1, 0, 0, 0)))))
            SubElement(element, "geometry").append(shape)
            if tag == "visual":
                colour = _numbers(rgba.round(3))
                paint = SubElement(element, "material", name=f"rgba_{colour.replace(' ', '_')}")
                SubElement(paint, "color", rgba=colour)
            yield element


def _shapes(model: mujoco.MjModel, geom: int) -> Iterator[tuple[Element, float]]:
    """Yield shapes with their places along z. Planes and terrain are no part of a robot."""
    kind, size = _Geom(model.geom_type[geom]), model.geom_size[geom]
    radius, half = _numbers(size[:1]), float(size[1])
    if kind == _Geom.mjGEOM_BOX:
        yield Element("box", size=_numbers(2 * size)), 0
    elif kind == _Geom.mjGEOM_SPHERE:
        yield Element("sphere", radius=radius), 0
    elif kind in (_Geom.mjGEOM_CYLINDER, _Geom.mjGEOM_CAPSULE):
        yield Element("cylinder", radius=radius, length=_numbers([2 * half])), 0
        if kind == _Geom.mjGEOM_CAPSULE:
            yield from ((Element("sphere", radius=radius), end) for end in (-half, half))
    elif kind == _Geom.mjGEOM_ELLIPSOID:
        yield Element("mesh", filename=_stl_file(_unit_sphere() * size)), 0
    elif kind in (_Geom.mjGEOM_MESH, _Geom.mjGEOM_SDF):
        mesh = model.geom_dataid[geom]
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        corners = model.mesh_vert[model.mesh_vertadr[mesh] + faces]
        yield Element("mesh", filename=_stl_file(corners)), 0


def _unit_sphere() -> np.ndarray:
    """Return its (N, 3, 3) triangles."""
    down, around = np.mgrid[0 : math.pi : 13j, 0 : math.tau : 25j]
    grid = np.dstack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def _stl_file(corners: np.ndarray) -> str:
    """Return the URI of a file with these (N, 3, 3) triangles."""
    (folder := cache_folder() / "ros_meshes").mkdir(exist_ok=True)
    path = folder / f"{hashlib.sha256(corners.tobytes()).hexdigest()[:24]}.stl"
    if not path.exists():
        triangles = np.zeros(len(corners), _TRIANGLE)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        triangles["normal"], triangles["corners"] = normals / np.maximum(lengths, 1e-30), corners
        write_atomically(path, bytes(80) + len(corners).to_bytes(4, "little") + triangles.tobytes())
    return path.as_uri()


def _origin(pose: Pose) -> Element:
    rotation = matrix(pose[1])
    yaw = math.atan2(rotation[1, 0], rotation[0, 0])
    # With the yaw taken out, the rest is right even where the pitch is a quarter turn.
    rest = matrix((math.cos(yaw / 2), 0, 0, -math.sin(yaw / 2))) @ rotation
    roll, pitch = math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0])
    return Element("origin", xyz=_numbers(pose[0]), rpy=_numbers((roll, pitch, yaw)))


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{round(float(each), 7) + 0.0:.9g}" for each in values)
