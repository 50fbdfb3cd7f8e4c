"""Writes the Python source of the classes, enums and name types."""

import re
from collections import defaultdict

from . import corrections, naming
from .manual import Attribute, Node

PACKAGE = "robot_sim.mjcf"
NOTICE = "Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."

_POSE = ("pos", "quat", "axisangle", "xyaxes", "zaxis", "euler")
_CATEGORIES = {
    "Body": "Bodies",
    "Site": "Sites",
    "Geom": "Geoms",
    "Joint": "Joints",
    "FreeJoint": "Joints",
    "SensorBase": "Sensors",
}
_ACCESSORS = {"Body": "BodyAccessors", "Site": "SiteAccessors", "Geom": "GeomAccessors"}
_WITH_IDS = (
    "ActuatorBase Body Camera EqualityBase Exclude Flex Geom HField Joint Key Light Material Mesh "
    "Numeric Pair SensorBase Site Skin TendonBase Text Texture Tuple"
)
_OBJECT_KINDS = {name: name.removesuffix("Base").lower() for name in _WITH_IDS.split()}
_OBJECT_KINDS |= {"FreeJoint": "joint", "WorldBody": "body"}
_FAMILIES = ("actuator", "sensor", "equality", "tendon")
_HAND_WRITTEN = {
    "values": "Bool File Int Int2 Int3 IntN Keyword Name Real String Words array VecN "
    "Vec2 Vec3 Vec4 Vec5 Vec6 Vec7 UpTo2 UpTo3 UpTo4 UpTo5 UpTo6 UpTo10",
    "element": "MANY ONE ChildOrder Element Observable empty",
    "poses": "EulerSequence Pose origin",
    "accessors": " ".join(_ACCESSORS.values()),
    "tree": "BodyHolder",
}


class Source:
    """The generated modules, built by one walk of the schema."""

    def __init__(self, root: Node) -> None:
        self._enums: dict[str, tuple[str, ...]] = {}
        self._name_types: set[str] = set()
        self._classes: defaultdict[str, list[str]] = defaultdict(list)
        self._homes: dict[str, str] = {}
        self._begun: dict[str, list[str]] = {}
        for section in root.children:
            self._visit(section, naming.MODULE_OF_SECTION[section.tag])
        self._visit(root, "root")

    def modules(self) -> dict[str, str]:
        """Return the text of each module, by its name, not yet formatted."""
        homes = {name: module for module, names in _HAND_WRITTEN.items() for name in names.split()}
        generated = self._homes | dict.fromkeys(self._enums, "enums")
        generated |= dict.fromkeys(self._name_types, "names")
        assert len(generated) == len(self._homes) + len(self._enums) + len(self._name_types)
        homes |= {name: f"generated.{module}" for name, module in generated.items()}
        texts = {}
        for module, classes in self._classes.items():
            code = "\n\n".join(classes)
            bare = re.sub(r'""".*|= ".*|^    \w+:|\.\w+', "", code, flags=re.MULTILINE)
            used = set(re.findall(r"\w+", bare))
            foreign = [name for name in used & set(homes) if generated.get(name) != module]
            typing = "from typing import Annotated\n" if "Annotated" in used else ""
            texts[module] = typing + _imports(foreign, homes) + code
        texts["enums"] = "from enum import StrEnum\n" + "".join(
            f"class {name}(StrEnum):\n"
            + "".join(f'    {naming.member_name(word)} = "{word}"\n' for word in words)
            for name, words in sorted(self._enums.items())
        )
        texts["names"] = "from typing import NewType\n\n" + "".join(
            f'{name} = NewType("{name}", str)\n' for name in sorted(self._name_types)
        )
        public = sorted(set(generated) - {"Sections"})
        texts["public"] = _imports(public, homes) + f"__all__ = {public}\n"
        texts["__init__"] = ""
        return {module: f'"""{NOTICE}"""\n\n{text}' for module, text in texts.items()}

    def _visit(self, node: Node, module: str, base: str = "", shared: tuple[str, ...] = ()) -> None:
        name = naming.class_name(node)
        fields = self._attribute_fields(node)
        if name in self._begun:
            assert self._begun[name] == fields, f"Two different elements are both called {name}."
            return
        self._begun[name] = fields
        if name in ("Plugin", "PluginConfig"):
            module = "plugins"
        elif name.startswith("Flex"):
            module = "deformables"
        family = self._family(node, module) if node.anchor in _FAMILIES else ()
        for child in node.children:
            self._visit(child, module, *family)
        own = [line for line in fields if line not in shared] + self._child_fields(node)
        parent = node.anchor.rpartition("-")[0]
        where = f" inside `<{parent}>`" if parent and name not in ("Plugin", "PluginConfig") else ""
        bases = base or "Element"
        if any(child.tag == "body" for child in node.children):
            bases = "BodyHolder"
        if parent == "spatial":
            bases += ", variant=True"
        self._add(module, name, bases, f"`<{node.tag}>`{where}.", [f'tag = "{node.tag}"', ""], own)

    def _family(self, section: Node, module: str) -> tuple[str, tuple[str, ...]]:
        """Add a base class for what every kind of sensor, or of actuator, has."""
        first, *others = [self._attribute_fields(child) for child in section.children]
        shared = [line for line in first if all(line in fields for fields in others)]
        name = f"{naming.class_name(section)}Base"
        self._add(module, name, "Element", f"Any kind of {section.tag}.", [], shared)
        return name, tuple(shared)

    def _add(
        self, module: str, name: str, bases: str, about: str, head: list[str], fields: list[str]
    ) -> None:
        if name in _CATEGORIES:
            base = _ACCESSORS.get(name, "Observable")
            bases = base if bases == "Element" else f"{bases}, {base}"
            head = [f'signal_category = "{_CATEGORIES[name]}"', *head]
        if name in _OBJECT_KINDS:
            head = [f'object_kind = "{_OBJECT_KINDS[name]}"', *head]
        lines = [f'"""{about}"""', "", *head, *fields]
        self._homes[name] = module
        body = "".join(f"    {line}\n" for line in lines)
        self._classes[module].append(f"class {name}({bases}):\n{body}")

    def _child_fields(self, node: Node) -> list[str]:
        if node.anchor == "tendon-spatial":
            kinds = " | ".join(naming.class_name(child) for child in node.children)
            return [f"path: Annotated[list[{kinds}], MANY] = empty()"]
        lines = []
        for child in node.children:
            kind = naming.class_name(child)
            kind = kind if kind in self._homes else f'"{kind}"'
            if child.repeats:
                lines.append(f"{naming.plural(child.tag)}: Annotated[list[{kind}], MANY] = empty()")
            else:
                field = naming.field_name(child.tag)
                lines.append(f"{field}: Annotated[{kind} | None, ONE] = None")
        if node.anchor in (*_FAMILIES, "default") or any(c.tag == "body" for c in node.children):
            lines.append("child_order: ChildOrder = empty()")
        return lines

    def _attribute_fields(self, node: Node) -> list[str]:
        posed = any(attribute.name == "quat" for attribute in node.attributes)
        lines = []
        for attribute in node.attributes:
            if not (posed and attribute.name in _POSE):
                lines.append(f"{naming.field_name(attribute.name)}: {self._field(node, attribute)}")
            elif attribute.name == "pos":
                lines.append("pose: Annotated[Pose, ONE] = origin()")
        return lines

    def _field(self, node: Node, attribute: Attribute) -> str:
        if attribute.kind in ("real", "int"):
            annotation, default = _numeric(node, attribute)
        elif attribute.kind == "bool":
            annotation, default = "Bool", attribute.default and attribute.default.title()
        elif attribute.kind == "keyword" and attribute.name not in corrections.KEYWORD_LISTS:
            enum = naming.enum_name(node, attribute)
            known = self._enums.setdefault(enum, attribute.keywords)
            assert set(known) == set(attribute.keywords), f"Two enums are both called {enum}."
            annotation = f"Keyword[{enum}]"
            default = attribute.default and f"{enum}.{naming.member_name(attribute.default)}"
        else:
            annotation = self._textual(node, attribute)
            default = attribute.default and f'"{attribute.default}"'
        if attribute.required:
            return annotation
        return f"{annotation} = {default}" if default else f"{annotation} | None = None"

    def _textual(self, node: Node, attribute: Attribute) -> str:
        if attribute.size or attribute.keywords or attribute.name == "input":
            return "Words"
        if attribute.name.startswith("file") or attribute.name.endswith("dir"):
            return "File"
        if attribute.name == "eulerseq":
            return "EulerSequence"
        if name_type := naming.name_type(node, attribute.name):
            self._name_types.add(name_type)
            return f"Name[{name_type}]"
        return "String"


def _numeric(node: Node, attribute: Attribute) -> tuple[str, str | None]:
    whole, size, default = attribute.kind == "int", attribute.size, attribute.default
    if size in ("", "1"):
        return ("Int", default) if whole else ("Real", default and repr(float(default)))
    if size.startswith("1 or "):
        annotation = f"UpTo{size[-1]}"
    elif not size.isdigit() or int(size) > 10:
        return "IntN" if whole else "VecN", None
    elif whole:
        annotation = f"Int{size}"
    else:
        exact = f"{node.anchor}-{attribute.name}" in corrections.NEVER_SHORT
        short = attribute.name in corrections.MAY_BE_SHORT and not exact
        annotation = f"{'UpTo' if short else 'Vec'}{size}"
    if default is None:
        return annotation, None
    numbers = default.replace("...", "").split()
    if "..." in default:
        numbers += ["0"] * (int(size) - len(numbers))
    return annotation, f"array({', '.join(numbers)}{', whole=True' if whole else ''})"


def _imports(names: list[str], homes: dict[str, str]) -> str:
    return "".join(f"from {PACKAGE}.{homes[name]} import {name}\n" for name in sorted(names))
