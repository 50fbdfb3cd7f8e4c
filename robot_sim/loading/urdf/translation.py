"""A URDF as MJCF text, made once and then found in the cache."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from robot_sim.callbacks import compile_model
from robot_sim.core.callers import depth_of_user
from robot_sim.errors import ModelError
from robot_sim.loading.cache import Cache, code_version
from robot_sim.loading.meshes.converted import converted
from robot_sim.loading.urdf import stance
from robot_sim.loading.urdf.assets import Assets, find_assets, settle_up_axis
from robot_sim.loading.urdf.bodies import FREE_JOINT, rest_pose, to_mjcf
from robot_sim.loading.urdf.description import (
    WORLD,
    Description,
    Joint,
    Link,
    Shape,
    describe,
    origin,
)
from robot_sim.loading.urdf.elements import add
from robot_sim.loading.urdf.inertia import repair_inertias
from robot_sim.loading.urdf.servos import add_servos, too_weak
from robot_sim.loading.urdf.xacro_files import expanded
from robot_sim.loading.xml_text import to_text

Base = Literal["fixed", "free", "robot", "thing"]
"""A "robot" is free if it has wheels or legs, and a "thing" also if it has no joints."""


@dataclass(frozen=True, kw_only=True)
class Options:
    base: Base | None = None
    """None leaves it as the file has it."""
    actuated: bool = True
    xacro_args: Mapping[str, str] = field(default_factory=dict)
    home: Mapping[str, float] = field(default_factory=dict)


class Translation(NamedTuple):
    mjcf: str
    warning: str | None

    def to_spec(self, *, warns: bool) -> mujoco.MjSpec:
        if warns and self.warning:
            warnings.warn(self.warning, stacklevel=depth_of_user())
        return mujoco.MjSpec.from_string(self.mjcf)


def translate_urdf(robot: Element, file: Path | None, options: Options) -> Translation:
    """`robot` is the root element of `file`, or of a text whose paths start here."""
    cache, label = Cache(), file or "the URDF"
    robot = expanded(robot, file, options.xacro_args, cache)
    assets = find_assets(robot, file.parent if file else Path.cwd(), cache)

    def translate() -> tuple[str, dict[str, list[str]]]:
        description = describe(robot)
        if robot.find("mujoco/compiler[@discardvisual='true']") is not None:
            for link in description.links:
                link.visuals.clear()
        settle_up_axis(description, assets)
        return _translate(description, assets, options, label)

    key = [to_text(robot), vars(options), assets.meshes, assets.textures]
    mjcf, remarks = cache.remembered(["urdf", code_version(__file__), *key], translate)
    notes = [f"{remedy} ({', '.join(links)})" for remedy, links in remarks.items()]
    return Translation(mjcf, _warning(label, notes, assets.missing))


def translate_mesh(file: Path, options: Options) -> Translation:
    """Translate a mesh as if it were a URDF with one link."""
    mesh = converted(file, cache := Cache())
    shapes = [Shape("mesh", np.ones(3), origin(), mesh=file.name)]
    link = Link("mesh", shapes * any(part["rgba"] for part in mesh["parts"]), shapes)
    description, assets = Description(file.stem, [link], [link]), Assets({file.name: mesh})
    key = ["body", code_version(__file__), file.name, vars(options), mesh]
    mjcf = cache.remembered(key, lambda: _translate(description, assets, options, file)[0])
    return Translation(mjcf, _warning(file, [], mesh["missing"]))


def _warning(label: object, notes: list[str], missing: list[str]) -> str | None:
    if missing:
        notes.append(
            f"missing textures or materials are left out ({', '.join(sorted({*missing}))})"
        )
    return f"In {label}, {'; '.join(notes)}." if notes else None


def _translate(
    description: Description, assets: Assets, options: Options, label: object
) -> tuple[str, dict[str, list[str]]]:
    try:
        _settle_floating_joints(description, is_fixed=options.base == "fixed")
        rest = rest_pose(description, options.home)
        moving = [each.child for each in description.joints.values() if each.kind != "fixed"]
        remarks = repair_inertias(description.links, moving, assets)
        model = _trial(root := to_mjcf(description, assets, rest))
        if _is_to_be_free(description, model, options.base):
            base = _set_free(description, -stance.height_range(model)[0])
            for remedy, links in repair_inertias([], [base], assets).items():
                remarks.setdefault(remedy, []).extend(links)
            model = _trial(root := to_mjcf(description, assets, rest))
        if options.actuated:
            is_fixed = root.find(".//freejoint") is None
            add_servos(root, description, model, is_fixed=is_fixed)
            if is_fixed and (weak := too_weak(model)):
                remarks["a joint sags if its effort limit is less than the weight on it"] = weak
        contact = add(root, "contact")
        for first, second in stance.overlapping(model):
            add(contact, "exclude", body1=first, body2=second)
    except ValueError as error:  # ours or MuJoCo's
        cause = str(error).partition(", line ")[0].strip()
        raise ModelError(f"Cannot use {label}: {cause}.") from None
    return to_text(root), remarks


def _trial(root: Element) -> mujoco.MjModel:
    """Compile a model without its visual geoms, which would take most of the time."""
    spec = mujoco.MjSpec.from_string(to_text(root))
    spec.compiler.discardvisual = True
    return compile_model(spec)


def _settle_floating_joints(description: Description, *, is_fixed: bool) -> None:
    """MuJoCo frees a body only from the world, which a root such as "odom" then stands for."""
    for root in description.roots:
        for joint in root.joints:
            if joint.kind == "floating" and is_fixed:
                joint.kind = "fixed"
            elif joint.kind == "floating":
                root.name = WORLD


def _is_to_be_free(description: Description, model: mujoco.MjModel, base: Base | None) -> bool:
    if base in (None, "fixed") or int(mujoco.mjtJoint.mjJNT_FREE) in model.jnt_type:
        return False
    if base == "free":
        return True
    if [root.name == WORLD for root in description.roots] != [False]:
        return False
    return stance.stands_by_itself(model) if model.njnt else base == "thing"


def _set_free(description: Description, height: float) -> Link:
    """Attach the root link to the world by a floating joint at this height, and return it."""
    base, *others = description.roots
    if others:
        raise ModelError(
            f"no joint links {others[0].name!r} to {base.name!r}, so it cannot be free"
        )
    base.name = "world link" if base.name == WORLD else base.name
    (pose := origin()).pos[2] = height
    joint = Joint(FREE_JOINT, "floating", base, pose)
    description.roots = [Link(WORLD, joints=[joint])]
    return base
