"""What MJCF's elements, keywords and references are called in Python."""

import keyword
import re

from .manual import Attribute, Node

MODULE_OF_SECTION = {
    **dict.fromkeys(("option", "compiler", "size", "statistic", "keyframe", "custom"), "settings"),
    "extension": "plugins",
    "asset": "assets",
    "worldbody": "bodies",
    "deformable": "deformables",
    **dict.fromkeys(("contact", "equality", "tendon"), "constraints"),
    "actuator": "actuators",
    "sensor": "sensors",
    "visual": "visuals",
    "default": "defaults",
}

# The children of these go by their own names; those of the rest also carry their parent's.
_SILENT_PARENTS = {
    *("asset", "body", "option", "compiler", "contact", "tendon", "deformable", "keyframe"),
    *("custom", "material", "skin"),
}
_SPELLINGS = {
    "mujoco": "Sections",
    "worldbody": "WorldBody",
    "freejoint": "FreeJoint",
    "hfield": "HField",
    "flexcomp": "FlexComp",
    "lengthrange": "LengthRange",
    "intvelocity": "IntegratedVelocity",
    "flexstrain": "FlexStrain",
    "dcmotor": "DCMotor",
    "pid": "PID",
    "rgba": "RGBA",
}
_SHARED_CLASSES = {
    **dict.fromkeys(("mesh-plugin", "geom-plugin", "flexcomp-plugin"), "Plugin"),
    **dict.fromkeys(("plugin-config", "instance-config"), "PluginConfig"),
}

_ENUM_OF_ATTRIBUTE = {
    "body-flexcomp-type": "FlexCompType",
    "body-flexcomp-dof": "FlexCompDOF",
    "deformable-flex-dof": "FlexDOF",
    "flexcomp-edge-equality": "EdgeEquality",
    "sensor-contact-reduce": "ContactReduce",
}
_ENUM_OF_NAME = {
    **dict.fromkeys(("objtype", "reftype"), "ObjectType"),
    "builtin": "TextureBuiltInType",
    "colorspace": "ColorSpace",
    "mark": "TextureMark",
    "input": "OrientationInput",
    "tensionref": "TensionRef",
    "dyntype": "DynType",
    "gaintype": "GainType",
    "biastype": "BiasType",
    "datatype": "DataType",
    "needstage": "NeedStage",
    "fluidshape": "FluidShape",
    "selfcollide": "SelfCollide",
    "adhesionside": "AdhesionSide",
    "elastic2d": "Elastic2D",
    "fricmix": "FrictionMix",
    "solmix": "SolverMix",
    "interp": "Interpolation",
    "section": "CrossSection",
}
_ENUM_OF_KEYWORDS = {
    frozenset({"false", "true", "auto"}): "AutoBool",
    frozenset({"false", "auto"}): "AutoOrFalse",
    frozenset({"disable", "enable"}): "EnableDisable",
    frozenset({"fixed", "track", "trackcom", "targetbody", "targetbodycom"}): "TrackingMode",
}

_REFERENCES = {
    **dict.fromkeys(("class", "childclass"), "default"),
    **dict.fromkeys(("subtree", "target"), "body"),
    **dict.fromkeys(("slidersite", "cranksite", "refsite", "sidesite"), "site"),
    "jointinparent": "joint",
}
_NAMED = {
    *("body", "joint", "geom", "site", "camera", "light", "frame", "flex", "mesh", "hfield"),
    *("skin", "texture", "material", "model", "pair", "exclude", "equality", "tendon"),
    *("actuator", "sensor", "key", "default", "instance"),
}


def _camel(word: str) -> str:
    return _SPELLINGS.get(word) or word.title().replace("_", "")


def class_name(node: Node) -> str:
    parent, _, tag = node.anchor.rpartition("-")
    prefix = "" if parent in _SILENT_PARENTS else _camel(parent)
    return _SHARED_CLASSES.get(node.anchor) or prefix + _camel(tag)


def field_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def plural(tag: str) -> str:
    if tag.endswith("axis"):
        return f"{tag[:-2]}es"
    if re.search("[^aeiou]y$", tag):
        return f"{tag[:-1]}ies"
    return f"{tag}es" if tag.endswith(("s", "x", "sh", "ch")) else f"{tag}s"


def enum_name(node: Node, attribute: Attribute) -> str:
    if attribute.name in ("type", "mode", "inertia"):
        usual = _camel(node.tag) + _camel(attribute.name)
    else:
        usual = _ENUM_OF_NAME.get(attribute.name) or _camel(attribute.name)
    return (
        _ENUM_OF_KEYWORDS.get(frozenset(attribute.keywords))
        or _ENUM_OF_ATTRIBUTE.get(f"{node.anchor}-{attribute.name}")
        or usual
    )


def member_name(word: str) -> str:
    return (word[::-1] if word[0].isdigit() else word).upper()  # "2d" is D2


def name_type(node: Node, attribute: str) -> str | None:
    """Return the type of the name that an attribute gives or refers to, if it has one."""
    section = node.anchor.partition("-")[0]
    if attribute == "name":
        own = {"freejoint": "joint", "flexcomp": "flex"}.get(node.tag, node.tag)
        kind = section if section in ("actuator", "sensor", "equality", "tendon") else own
    elif node.tag in ("mujoco", "config"):
        return None
    else:
        kind = _REFERENCES.get(attribute.rstrip("12"), attribute.rstrip("12"))
    return f"{_camel(kind)}Name" if kind in _NAMED else None
