"""Reads names, types, keywords and defaults out of MuJoCo's manual. None of its prose is kept."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import mujoco

from . import corrections

MANUAL = Path(mujoco.__file__).parent / "doc"


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # real, int, bool, string or keyword
    size: str  # as the manual gives it: "", "3" or "3*nvert"
    keywords: tuple[str, ...]
    default: str | None
    required: bool


@dataclass
class Node:
    tag: str
    anchor: str
    repeats: bool
    attributes: list[Attribute] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list, repr=False)


def read_schema() -> Node:
    """Return the <mujoco> element, with everything that may be inside it."""
    declarations = _declarations()
    open_nodes: list[Node] = []
    for line in (MANUAL / "XMLschema.rst").read_text(encoding="utf-8").splitlines():
        if match := re.match(r"( *)\.\. dropdown:: :ref:`(.+)<(.+)>` (.*)", line):
            indent, tag, anchor, icon = match.groups()
            node = Node(tag.removeprefix("(world)"), anchor, repeats="dot" not in icon)
            del open_nodes[len(indent) // 3 :]
            if open_nodes:
                open_nodes[-1].children.append(node)
            if "sync" in icon:
                node.children.append(node)
            open_nodes.append(node)
        elif match := re.match(r" *:ref:`(\w+)<", line):
            node = open_nodes[-1]
            node.attributes.append(_attribute(node.anchor, match[1], declarations))
    _add_tree_elements(open_nodes[0], declarations)
    return open_nodes[0]


def _add_tree_elements(root: Node, declarations: dict[str, str]) -> None:
    """Add <worldbody>, <frame> and <replicate>, which the schema folds into <body>."""
    body = next(node for node in root.children if node.tag == "body")
    for tag in ("frame", "replicate"):
        names = [each.split("-")[1] for each in declarations if each.startswith(f"{tag}-")]
        names += corrections.UNLISTED.get(tag, ())
        attributes = [_attribute(tag, name, declarations) for name in names]
        body.children.append(Node(tag, tag, True, attributes, body.children))
    body.children.sort(key=lambda node: node.tag in ("body", "frame", "replicate"))
    fixed = [each for each in body.children if each.tag not in ("inertial", "joint", "freejoint")]
    root.children[root.children.index(body)] = Node("worldbody", "worldbody", False, [], fixed)


def _declarations() -> dict[str, str]:
    """Return the type that each anchor of the reference leads to, or "" if it gives none."""
    found: dict[str, str] = {}
    anchors: list[str] = []
    for line in (MANUAL / "XMLreference.rst").read_text(encoding="utf-8").splitlines():
        if match := re.fullmatch(r"\.\. _(\S+):", line):
            anchors.append(match[1])
        elif line.strip() and not line.startswith((" ", "..")):
            declared = re.search(":at-val:`(.*?)`", line)
            for anchor in anchors:
                is_own = declared and f":at:`{anchor.rpartition('-')[2]}`" in line
                found[anchor] = declared[1] if declared and is_own else ""
            anchors = []
    return found


def _attribute(element: str, name: str, declarations: dict[str, str]) -> Attribute:
    """Look an attribute up under its own element, then under those that share its meaning."""
    owner: str | None = element
    while owner is not None:
        anchor = f"{owner}-{name}"
        if declared := corrections.BY_ANCHOR.get(anchor) or declarations.get(anchor):
            break
        owner = corrections.relative_of(owner)
    else:
        if name not in corrections.BY_NAME:
            raise LookupError(f"The manual gives no type for {element}/{name}. Add a correction.")
        declared = corrections.BY_NAME[name]
    attribute = _parse(name, declared)
    return replace(attribute, required=False) if element.startswith("default") else attribute


def _parse(name: str, declared: str) -> Attribute:
    match = re.match(r"(?:\[(.*?)\]|(real|int|string|bool)(?:\((.*)\))?)(?:, (.*))?$", declared)
    if match is None:
        raise LookupError(f"Cannot make sense of {name}: {declared}. Add a correction.")
    keywords = tuple(match[1].split(", ")) if match[1] else ()
    kind = match[2] or ("bool" if sorted(keywords) == ["false", "true"] else "keyword")
    status = match[4] or ""
    default = status.split('"')[1] if status.startswith('"') else None
    return Attribute(name, kind, match[3] or "", keywords, default, status == "required")
