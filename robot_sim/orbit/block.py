"""Reading and writing the `<mjorbit>` block of an MJCF document."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from robot_sim.core.orbits import BLOCK, block_text, owner_of
from robot_sim.errors import InvalidValueError, ModelError, UnknownNameError, UnsupportedError
from robot_sim.loading.orbit_block import TRUTH, parse_block, refusal, take_block
from robot_sim.loading.reader import is_xml, read_spec, read_tree, spec_from_tree
from robot_sim.orbit.description import FLAGS, LISTS, SHOWN, MjoOrbitSpec, checked, name_elements
from robot_sim.orbit.elements import FIELDS, CentralBodySpec, Record, three_numbers
from robot_sim.orbit.frames import OrbitInit

Node = ElementTree.Element

_SETTINGS = {"plugin_body": str, "orbit_dt": float, **dict.fromkeys(FLAGS, bool)}
_ORBIT = {"R_eci": np.ndarray, "V_eci": np.ndarray, "t": float, "frame": str, "epoch": str}
_KINDS = {kind.TAG: kind for kind in LISTS}
_EXPECTED: dict[type, str] = {bool: "true or false", float: "a number"}


def read_scene(file: Path) -> tuple[mujoco.MjSpec, MjoOrbitSpec | None, Node | None]:
    """Return a file's model, what its block says if it has one, and its other XML if it is XML."""
    if not is_xml(file):
        return (spec := read_spec(file)), description_of(spec), None
    description = take_description(root := read_tree(file))
    return spec_from_tree(root, file), description, root


def take_description(root: Node) -> MjoOrbitSpec | None:
    """Remove the block from a tree, and return what it says."""
    block = take_block(root)
    return None if block is None else _read_block(block)


def description_of(model: mujoco.MjModel | mujoco.MjSpec) -> MjoOrbitSpec | None:
    """Return what the block that a spec or a compiled model holds says, if it holds one."""
    text = block_text(model)
    return None if text is None else _read_block(parse_block(text))


def check_block(spec: mujoco.MjSpec, file: Path) -> None:
    """Refuse a bad block in a spec that was read from `file`, and say where it is."""
    try:
        description = description_of(spec)
    except ModelError:
        if is_xml(file):  # Only the file has the block's line numbers.
            take_description(read_tree(file))
        raise
    try:
        checked(description or MjoOrbitSpec())
    except InvalidValueError as error:
        raise ModelError(f"Cannot use the <{BLOCK}> block of {file}. {error}") from None


def require_own_block(model: mujoco.MjModel) -> None:
    """Refuse the compiled model of an `MjoModel` if a copy of it would not have the same orbit."""
    if (tables := owner_of(model)) is None:
        return
    if (held := description_of(model)) is None or checked(held) != tables.description:
        raise UnsupportedError(
            "This MjoModel was made from a compiled model, which cannot gain an <mjorbit> block "
            "and so would lose its orbit here. Make it with MjoSpec or MjoModel.from_xml_path."
        )


def write_block(description: MjoOrbitSpec) -> Node:
    """Return a block that reads back as `description`, to the last digit."""
    # A flag that is off is left out where earlier releases would not know it.
    settings = {name: getattr(description, name) for name in _SETTINGS}
    block = _node(BLOCK, settings | {name: None for name in SHOWN if not settings[name]})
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
        raise refusal(node, str(error)) from None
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
            return TRUTH[written.strip().lower()]
        if kind is float:
            return float(written)
        return three_numbers([float(each) for each in written.split()], name)
    except (KeyError, ValueError):
        expected = _EXPECTED.get(kind, "3 numbers, with spaces between them")
        raise InvalidValueError(f"{name} must be {expected}, got {written[:80]!r}.") from None


def _require(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        raise InvalidValueError(str(UnknownNameError.among(kind, name, known)))
