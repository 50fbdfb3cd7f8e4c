"""A URDF's links and joints as plain data, checked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import ModelError
from robot_sim.loading.xml_text import place_of

Floats = NDArray[np.float64]

WORLD = "world"
SCALAR = ("revolute", "continuous", "prismatic")
MAX_LINKS = 10_000

_KINDS = (*SCALAR, "fixed", "floating", "planar", "spherical")
_OLD_XACRO = ("include", "macro", "property", "if", "unless", "insert_block")
_INERTIA = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")


class Pose(NamedTuple):
    pos: Floats
    rotation: Floats

    @property
    def quat(self) -> Floats:
        mujoco.mju_mat2Quat(quat := np.empty(4), self.rotation.ravel())
        return quat


@dataclass
class Shape:
    kind: str
    size: Floats
    """As MuJoCo has it, or a mesh's scale."""
    pose: Pose
    name: str = ""
    mesh: str = ""
    rgba: Floats | None = None
    texture: str = ""


@dataclass
class Link:
    name: str
    visuals: list[Shape] = field(default_factory=list)
    collisions: list[Shape] = field(default_factory=list)
    mass: float = 0.0
    centre: Floats = field(default_factory=lambda: np.zeros(3))
    inertia: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    """About the centre of mass, along the link's axes."""
    friction: float | None = None
    joints: list["Joint"] = field(default_factory=list)
    """To its children."""


class Mimic(NamedTuple):
    leader: str
    multiplier: float
    offset: float


@dataclass
class Joint:
    name: str
    kind: str
    child: Link
    pose: Pose
    axis: Floats = field(default_factory=lambda: np.array([1.0, 0, 0]))
    ends: tuple[float, float] | None = None
    effort: float = 0.0
    speed: float = 0.0
    """Like `effort`, 0 if the file gives no limit."""
    damping: float = 0.0
    friction: float = 0.0
    mimic: Mimic | None = None
    """Its leader follows no other."""


@dataclass
class Description:
    name: str
    links: list[Link]
    roots: list[Link]
    joints: dict[str, Joint] = field(default_factory=dict)
    settings: list[Element] = field(default_factory=list)
    """What its <mujoco> blocks hold."""


def origin() -> Pose:
    return Pose(np.zeros(3), np.eye(3))


def describe(robot: Element) -> Description:
    for element in robot:
        if element.tag in _OLD_XACRO:
            _refuse(element, f"<{element.tag}> is old xacro. Write <xacro:{element.tag}>")
    elements = robot.findall("link")
    if not elements:
        _refuse(robot, "it has no <link>. If it only defines macros, give the file that uses them")
    if len(elements) > MAX_LINKS:
        _refuse(robot, f"a URDF is limited to {MAX_LINKS:,} links")
    # A link may use a material that any other link, or the robot, defines.
    defined = [
        e for e in (*robot.iterfind("link//material"), *robot.iterfind("material")) if len(e)
    ]
    materials = {each.get("name"): each for each in defined}
    links: dict[str, Link] = {}
    for element in elements:
        if (link := _link(element, materials)).name in links:
            _refuse(element, f"two links are called {link.name!r}")
        links[link.name] = link
    for element in robot.iterfind("gazebo[mu1]"):
        if owner := links.get(element.get("reference", "")):
            given = element.findall("mu1")[0]
            owner.friction = _numbers(given, "value", 1, given.text or "1")[0]
    if WORLD not in links and robot.find(f"joint/parent[@link='{WORLD}']") is not None:
        links[WORLD] = Link(WORLD)
    joints: dict[str, Joint] = {}
    children: set[str] = set()
    for element in robot.iterfind("joint"):
        parent, child = (_end(element, tag, links) for tag in ("parent", "child"))
        if (joint := _joint(element, child)).name in joints:
            _refuse(element, f"two joints are called {joint.name!r}")
        if child.name in children or child.name == WORLD:
            _refuse(element, f"the link {child.name!r} has a second parent. A URDF is a tree")
        children.add(child.name)
        joints[joint.name] = joint
        parent.joints.append(joint)
    roots = [link for link in links.values() if link.name not in children]
    if lost := links.keys() - {each.name for each in below(roots)}:
        _refuse(robot, f"the joints form a loop at the link {min(lost)!r}. A URDF is a tree")
    for element in robot.iterfind("joint[mimic]"):
        _find_leader(joints[element.attrib["name"]], joints, element)
    name = robot.get("name") or "robot"
    return Description(name, list(links.values()), roots, joints, robot.findall("mujoco/*"))


def below(tops: Sequence[Link], *, rigid: bool = False) -> list[Link]:
    """Return these links and all that hangs from them, or only what is fixed to them."""
    links = list(tops)
    for link in links:
        links += [each.child for each in link.joints if not rigid or each.kind == "fixed"]
    return links


def _refuse(element: Element, cause: str) -> NoReturn:
    raise ModelError(f"Cannot read {place_of(element)}: {cause}.")


def _required(element: Element, name: str) -> str:
    return element.get(name) or _refuse(element, f"<{element.tag}> has no {name}")


def _numbers(element: Element | None, name: str, count: int, default: str = "") -> list[float]:
    if element is None:
        return [float(each) for each in default.split()]
    text = element.get(name, "").strip() or default or _required(element, name)
    words = [word.strip(",") for word in text.split()]
    # Some exporters write their locale's decimal comma, and some people part numbers by commas.
    words = words if len(words) == count else text.replace(",", " ").split()
    try:
        values = [float(word.replace(",", ".")) for word in words]
    except ValueError:
        values = []
    values *= count if name == "scale" and len(values) == 1 else 1
    is_number = (lambda value: value == value) if element.tag == "limit" else math.isfinite
    if len(values) != count or not all(map(is_number, values)):
        wanted = "a number" if count == 1 else f"{count} numbers"
        _refuse(element, f"the {name} of <{element.tag}> must be {wanted}, got {text[:80]!r}")
    return values


def _pose(holder: Element) -> Pose:
    element, quat, rotation = holder.find("origin"), np.empty(4), np.empty(9)
    mujoco.mju_euler2Quat(quat, np.array(_numbers(element, "rpy", 3, "0 0 0")), "XYZ")
    if element is not None and "quat_xyzw" in element.attrib:
        mujoco.mju_normalize4(quat := np.roll(_numbers(element, "quat_xyzw", 4), 1))
    mujoco.mju_quat2Mat(rotation, quat)
    return Pose(np.array(_numbers(element, "xyz", 3, "0 0 0")), rotation.reshape(3, 3))


def _link(element: Element, materials: dict[str | None, Element]) -> Link:
    link = Link(_required(element, "name"))
    for tag, shapes in (("visual", link.visuals), ("collision", link.collisions)):
        for holder in element.iterfind(tag):
            looks = holder.findall(".//material")[:1]
            look = [each if len(each) else materials.get(each.get("name"), each) for each in looks]
            geometry = [each for each in holder.iterfind("geometry/*") if each.tag != "material"]
            shapes += filter(None, (_shape(each, holder, *look) for each in geometry))
    if (inertial := element.find("inertial")) is not None:
        link.mass = _numbers(inertial.find("mass"), "value", 1, "0")[0]
        tensor = np.reshape(
            [_numbers(inertial.find("inertia"), n, 1, "0") for n in _INERTIA], (3, 3)
        )
        link.centre, rotation = _pose(inertial)
        link.inertia = rotation @ tensor @ rotation.T
    if (friction := element.find("contact/lateral_friction")) is not None:
        link.friction = _numbers(friction, "value", 1)[0]
    return link


def _shape(element: Element, holder: Element, material: Element | None = None) -> Shape | None:
    """Return None for one without a size, which some files use to mark a frame."""
    kind, mesh = element.tag, ""
    if kind == "box":
        size = np.array(_numbers(element, "size", 3)) / 2
    elif kind == "sphere":
        size = np.array(_numbers(element, "radius", 1))
    elif kind in ("cylinder", "capsule"):
        size = np.array(_numbers(element, "radius", 1) + _numbers(element, "length", 1)) / (1, 2)
    elif kind == "mesh":
        size = np.array(_numbers(element, "scale", 3, "1 1 1"))
        mesh = _required(element, "filename")
    else:
        _refuse(
            element, f"<{kind}> is not a URDF shape. Use box, cylinder, sphere, capsule or mesh"
        )
    if not size.any():
        return None
    size = size if mesh else np.abs(size).clip(1e-6)
    shape = Shape(kind, size, _pose(holder), holder.get("name", ""), mesh)
    if material is not None:
        if (colour := material.find("color[@rgba]")) is not None:
            shape.rgba = np.array(_numbers(colour, "rgba", 4)).clip(0, 1)
        if (texture := material.find("texture")) is not None:
            shape.texture = texture.get("filename", "")
    return shape


def _end(joint: Element, tag: str, links: dict[str, Link]) -> Link:
    if (element := joint.find(tag)) is None:
        _refuse(joint, f"the joint {joint.get('name')!r} has no <{tag}>")
    if (name := _required(element, "link")) not in links:
        _refuse(element, f"the {tag} of the joint {joint.get('name')!r}, {name!r}, is not a link")
    return links[name]


def _joint(element: Element, child: Link) -> Joint:
    name, kind = _required(element, "name"), _required(element, "type")
    if kind not in _KINDS:
        _refuse(element, f"the type of {name!r} is {kind!r}, not one of {', '.join(_KINDS)}")
    limit, dynamics, axis, mimic = (
        None if kind == "fixed" else element.find(tag)
        for tag in ("limit", "dynamics", "axis", "mimic")
    )
    direction = np.array(_numbers(axis, "xyz", 3, "1 0 0"))
    if not (length := np.linalg.norm(direction)) and kind in (*SCALAR, "planar"):
        _refuse(element, f"the axis of the joint {name!r} is zero")
    low, high, effort, speed = (
        _numbers(limit, each, 1, "0")[0] for each in ("lower", "upper", "effort", "velocity")
    )
    # CAD exporters write 0 for each limit that nobody has filled in.
    has_ends = kind in ("revolute", "prismatic") and low <= high and 0 < max(-low, high) < math.inf
    follows = None
    if mimic is not None and kind in SCALAR:
        rule = _numbers(mimic, "multiplier", 1, "1") + _numbers(mimic, "offset", 1, "0")
        follows = Mimic(_required(mimic, "joint"), *rule)
    return Joint(
        name=name,
        kind=kind,
        child=child,
        pose=_pose(element),
        axis=direction / (length or 1),
        ends=(low, max(high, low + 1e-6)) if has_ends else None,
        effort=effort if 0 < effort < math.inf else 0.0,
        speed=speed if 0 < speed < math.inf else 0.0,
        damping=max(_numbers(dynamics, "damping", 1, "0")[0], 0),
        friction=max(_numbers(dynamics, "friction", 1, "0")[0], 0),
        mimic=follows,
    )


def _find_leader(joint: Joint, joints: dict[str, Joint], element: Element) -> None:
    seen = {joint.name}
    while joint.mimic:
        name, multiplier, offset = joint.mimic
        if name not in joints:
            _refuse(element, f"{joint.name!r} mimics {name!r}, and no joint has that name")
        if joints[name].kind not in (*SCALAR, "fixed"):
            _refuse(element, f"{joint.name!r} mimics {name!r}, which is not a hinge or slider")
        if name in seen:
            _refuse(element, f"{joint.name!r} mimics a cycle of joints, through {name!r}")
        if (further := joints[name].mimic) is None:
            return
        seen.add(name)
        joint.mimic = Mimic(
            further.leader, multiplier * further.multiplier, multiplier * further.offset + offset
        )
