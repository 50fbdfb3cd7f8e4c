"""Typed elements to an XML tree."""

from xml.etree import ElementTree

from robot_sim.errors import ModelError
from robot_sim.mjcf.element import Element, Nested, check_depth, children_of, label_of
from robot_sim.mjcf.poses import AngleSettings, Pose, written_orientation
from robot_sim.mjcf.record import given_fields
from robot_sim.mjcf.values import Numbers


def to_tree(element: Element, settings: AngleSettings, depth: int = 0) -> ElementTree.Element:
    """Return the XML of an element and all below it, for a compiler with these `settings`."""
    check_depth(element, depth)
    node = ElementTree.Element(element.tag)
    given = given_fields(element)
    for slot, value in given:
        try:
            if slot.name == "pose":
                node.attrib.update(_pose_attributes(value, settings))
            elif not isinstance(slot.codec, Nested) and slot.name != "child_order":
                node.set(slot.xml_name, slot.codec.to_text(value))
        except ValueError as error:
            raise ModelError(f"{label_of(element)}: {slot.name} {error}.") from None
    if element.tag == "inertial":  # The one position that MuJoCo has no default for.
        node.attrib.setdefault("pos", "0 0 0")
    for child in children_of(element, given):
        node.append(to_tree(child, settings, depth + 1))
    return node


def _pose_attributes(pose: Pose, settings: AngleSettings) -> dict[str, str]:
    attributes = {}
    for slot, value in given_fields(pose):
        if slot.name == "pos":
            attributes["pos"] = slot.codec.to_text(value)
        elif slot.name == pose.spelling:
            name, numbers = written_orientation(pose, settings)
            attributes[name] = Numbers().to_text(numbers)
    return attributes
