"""Reading and writing the `<mjorbit>` block of an MJCF document."""

import dataclasses
import difflib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from robot_sim.errors import InvalidValueError, ModelError, UnknownNameError
from robot_sim.loading.reader import is_xml, read_spec, read_tree, scene_file, spec_from_tree
from robot_sim.loading.xml_text import place_of
from robot_sim.orbit.description import FLAGS, LISTS, MjoOrbitSpec, checked, name_elements
from robot_sim.orbit.elements import FIELDS, CentralBodySpec, Record, three_numbers
from robot_sim.orbit.frames import OrbitInit

Node = ElementTree.Element

_TAG = "mjorbit"
_PLUGIN = "mjorbit.orbit"
_SETTINGS = {"plugin_body": str, "orbit_dt": float, **dict.fromkeys(FLAGS, bool)}
_ORBIT = {"R_eci": np.ndarray, "V_eci": np.ndarray, "t": float, "frame": str, "epoch": str}
_KINDS = {kind.TAG: kind for kind in LISTS}
_EXPECTED: dict[type, str] = {bool: "true or false", float: "a number"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_scene(file: Path) -> tuple[mujoco.MjSpec, MjoOrbitSpec | None, Node | None]:
    """Return a file's model, what its block says if it has one, and its other XML if it is XML."""
    if not is_xml(file):
        return read_spec(file), None, None
    root = read_tree(file)
    description = take_block(root)
    return spec_from_tree(root, file), description, root


def split_scene(path: str | os.PathLike[str]) -> tuple[mujoco.MjSpec, MjoOrbitSpec | None]:
    """Read a model file, and its orbit if it has a block. With one, the spec is weightless."""
    spec, description, _ = read_scene(file := scene_file(path))
    if description is None:
        return spec, None
    prepare_spec(spec, description)
    try:
        return spec, checked(description)
    except InvalidValueError as error:
        raise ModelError(f"Cannot use the <{_TAG}> block of {file}. {error}") from None


def prepare_spec(spec: mujoco.MjSpec, description: MjoOrbitSpec) -> None:
    make_weightless(spec.option)
    if any(getattr(description, name) for name in LISTS.values()):
        spec.compiler.fusestatic = False  # MuJoCo cannot see which bodies the block needs


def make_weightless(option: mujoco.MjOption) -> None:
    """Set the options that an orbit needs. Under Euler's method a tumbling body gains energy."""
    option.gravity = 0.0, 0.0, 0.0
    if option.integrator == mujoco.mjtIntegrator.mjINT_EULER:
        option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST


def take_block(root: Node) -> MjoOrbitSpec | None:
    """Remove from a tree what only mjorbit understands, and return what its block says."""
    for child in root:
        if child.tag != _TAG and difflib.get_close_matches(child.tag.lower(), [_TAG], cutoff=0.75):
            raise _refusal(child, f"there is no tag <{child.tag}>. Did you mean <{_TAG}>?")
    _drop_plugin(root)
    blocks = [each for each in root.iter(_TAG) if each is not root]
    if not blocks:
        return None
    if len(blocks) > 1:
        raise _refusal(blocks[1], f"there is already a block, at {place_of(blocks[0])}. Join them.")
    if blocks[0] not in list(root):
        raise _refusal(blocks[0], f"<{_TAG}> must be directly inside <mujoco>.")
    root.remove(blocks[0])
    return _read_block(blocks[0])


def write_block(description: MjoOrbitSpec) -> Node:
    """Return a block that reads back as `description`, to the last digit."""
    block = _node(_TAG, {name: getattr(description, name) for name in _SETTINGS})
    if (orbit := description.orbit) is not None:
        block.append(_node("orbit", {"R_eci": orbit.R_eci, "V_eci": orbit.V_eci, "t": orbit.t}))
    elements = (each for name in LISTS.values() for each in getattr(description, name))
    for record in (description.central_body, *elements):
        values = {FIELDS[name].attribute or name: value for name, value in vars(record).items()}
        block.append(_node(record.TAG, values))
    return block


def _node(tag: str, values: Mapping[str, Any]) -> Node:
    def written(value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return str(value).lower()
        if isinstance(value, str):
            return value
        return " ".join(map(repr, np.ravel(value).tolist()))

    return Node(tag, {name: written(value) for name, value in values.items() if value is not None})


def _drop_plugin(root: Node) -> None:
    declared = f"extension/plugin[@plugin='{_PLUGIN}']/instance[@name]"
    instances = {each.get("name") for each in root.iterfind(declared)}
    for parent in root.findall(".//plugin/.."):
        for plugin in parent.findall("plugin"):
            if plugin.get("plugin") == _PLUGIN or plugin.get("instance") in instances:
                parent.remove(plugin)


def _read_block(block: Node) -> MjoOrbitSpec:
    description, node = MjoOrbitSpec(), block
    try:
        for name, value in _values(block, _SETTINGS).items():
            setattr(description, name, value)
        single = set()
        for node in block:
            _require("tag", node.tag, ["orbit", CentralBodySpec.TAG, *_KINDS])
            if len(node):
                raise InvalidValueError(f"<{node.tag}> holds no other tags. End it with '/>'.")
            if kind := _KINDS.get(node.tag):
                getattr(description, LISTS[kind]).append(_record(node, kind))
                continue
            if node.tag in single:
                raise InvalidValueError(f"<{node.tag}> is given twice. Keep one.")
            single.add(node.tag)
            if node.tag == "orbit":
                description.orbit = OrbitInit(**_values(node, _ORBIT, ("R_eci", "V_eci")))
            else:
                description.central_body = _record(node, CentralBodySpec)
        node = block
        for name in LISTS.values():
            name_elements(getattr(description, name))
    except InvalidValueError as error:
        raise _refusal(node, str(error)) from None
    return description


def _record(node: Node, kind: type[Record]) -> Any:
    fields = {FIELDS[each.name].attribute or each.name: each for each in dataclasses.fields(kind)}
    kinds = {attribute: FIELDS[field.name].kind for attribute, field in fields.items()}
    needed = [name for name, field in fields.items() if field.default is dataclasses.MISSING]
    return kind(**{fields[key].name: value for key, value in _values(node, kinds, needed).items()})


def _values(node: Node, kinds: Mapping[str, type], needed: Iterable[str] = ()) -> dict[str, Any]:
    for name in node.attrib:
        _require(f"attribute of <{node.tag}> called", name, kinds)
    if missing := [name for name in needed if name not in node.attrib]:
        raise InvalidValueError(f"<{node.tag}> is missing the attribute {', '.join(missing)}.")
    if node.text:
        raise InvalidValueError(f"<{node.tag}> holds the stray text {node.text[:40]!r}.")
    return {name: _value(written, name, kinds[name]) for name, written in node.items()}


def _value(written: str, name: str, kind: type) -> Any:
    if kind is str:
        return written
    try:
        if kind is bool:
            return _TRUTH[written.strip().lower()]
        if kind is float:
            return float(written)
        return three_numbers([float(each) for each in written.split()], name)
    except (KeyError, ValueError):
        expected = _EXPECTED.get(kind, "3 numbers, with spaces between them")
        raise InvalidValueError(f"{name} must be {expected}, got {written[:80]!r}.") from None


def _require(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        raise InvalidValueError(str(UnknownNameError.among(kind, name, known)))


def _refusal(node: Node, cause: str) -> ModelError:
    return ModelError(f"Cannot read {place_of(node)}: {cause}")
