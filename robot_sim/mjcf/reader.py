"""An XML tree to typed elements."""

import functools
from typing import Any, TypeVar
from xml.etree import ElementTree

from pydantic import ValidationError

from robot_sim.errors import UnknownNameError
from robot_sim.loading.orbit_block import refusal, take_block
from robot_sim.mjcf.element import Element, Nested
from robot_sim.mjcf.generated.enums import Angle
from robot_sim.mjcf.poses import POSES, AngleSettings, PoseQuat
from robot_sim.mjcf.record import FieldError, Record, Slot, slots_of

_Kind = TypeVar("_Kind", bound=Element)
_Part = TypeVar("_Part", bound=Record)


def read_model(cls: type[_Kind], root: ElementTree.Element) -> _Kind:
    """Return the typed model of a <mujoco> tree, which is used up."""
    if root.tag != cls.tag:
        raise refusal(root, f"it starts with <{root.tag}>, where MJCF starts with <{cls.tag}>.")
    root.attrib = {
        name: value for name, value in root.items() if not name.startswith(("xmlns", "xsi:"))
    }
    if (block := take_block(root)) is not None:
        root.append(block)
    worlds = root.findall("worldbody")
    for later in worlds[1:]:
        worlds[0].extend(later)
        root.remove(later)
    compiler = {name: value for each in root.iterfind("compiler") for name, value in each.items()}
    angle = Angle.RADIAN if compiler.get("angle", "").strip() == "radian" else Angle.DEGREE
    return _read(cls, root, AngleSettings(angle, compiler.get("eulerseq", "xyz")))


@functools.cache
def _vocabulary(cls: type[Element]) -> tuple[dict[str, Slot], dict[str, tuple[Slot, Any]]]:
    """Return a class's attributes by their XML names, and its children by their tags."""
    attributes: dict[str, Slot] = {}
    children: dict[str, tuple[Slot, Any]] = {}
    for slot in slots_of(cls).values():
        if slot.name == "pose":
            attributes |= dict.fromkeys(("pos", *POSES), slot)
        elif isinstance(slot.codec, Nested):
            kinds: Any = slot.codec.classes
            children |= {kind.tag: (slot, kind) for kind in kinds}
        elif slot.name != "child_order":
            attributes[slot.xml_name] = slot
    return attributes, children


def _read(cls: type[_Kind], node: ElementTree.Element, settings: AngleSettings) -> _Kind:
    fields = _attribute_fields(cls, node, settings)
    known, order = _vocabulary(cls)[1], []
    for child in node:
        if child.tag not in known:
            raise refusal(child, UnknownNameError.among(f"<{node.tag}> child", child.tag, known))
        slot, kind = known[child.tag]
        assert isinstance(slot.codec, Nested)
        if slot.codec.many:
            fields.setdefault(slot.name, []).append(_read(kind, child, settings))
        elif slot.name in fields:
            raise refusal(child, f"<{node.tag}> takes only one <{child.tag}>.")
        else:
            fields[slot.name] = _read(kind, child, settings)
        order.append(slot.name)
    slots = slots_of(cls)
    if "child_order" in slots and order != sorted(order, key=list(slots).index):
        fields["child_order"] = order
    return _validated(cls, fields, node)


def _attribute_fields(
    cls: type[Element], node: ElementTree.Element, settings: AngleSettings
) -> dict[str, Any]:
    known = _vocabulary(cls)[0]
    fields: dict[str, Any] = {}
    pose: dict[str, Any] = {}
    for name, text in node.items():
        if name not in known:
            raise refusal(node, UnknownNameError.among(f"<{node.tag}> attribute", name, known))
        slot = known[name]
        if not text.strip() and not slot.codec.takes_blank:
            continue  # To MuJoCo, blank numbers are absent ones.
        (pose if slot.name == "pose" else fields)[name if slot.name == "pose" else slot.name] = text
    if node.tag == "text" and node.text:
        fields.setdefault("data", node.text)
    if pose:
        spellings = [name for name in pose if name != "pos"]
        if len(spellings) > 1:
            raise refusal(node, f"<{node.tag}> has both {' and '.join(spellings)}. Keep one.")
        kind = POSES[spellings[0]] if spellings else PoseQuat
        for name in ("angle", "eulerseq"):
            if name in slots_of(kind) and getattr(settings, name) != getattr(AngleSettings, name):
                pose[name] = getattr(settings, name)
        fields["pose"] = _validated(kind, pose, node)
    return fields


def _validated(cls: type[_Part], fields: dict[str, Any], node: ElementTree.Element) -> _Part:
    try:
        return cls.model_validate(fields)
    except ValidationError as error:
        raise refusal(node, FieldError.of(cls, error.errors())) from None
