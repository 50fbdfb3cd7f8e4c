"""The kinds of Stretch, and finding them by name or in a compiled model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import mujoco

from robot_sim.core import checks
from robot_sim.core.parts import Parts, names_of
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.robots.stretch import stretch3_model, stretch4_model
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.grippers import PG4
from robot_sim.robots.stretch.stretch3 import STRETCH3
from robot_sim.robots.stretch.stretch4 import STRETCH4
from robot_sim.robots.stretch.urdf import stretch3_urdf, stretch4_urdf


class Make(NamedTuple):
    variants: tuple[Description, ...]
    """One for each tool, the usual one first."""
    urdf: Callable[[str], Path]
    """Takes the tool's name."""
    build: Callable[[Description, float], mujoco.MjSpec]
    """Takes the gravity, in m/s², for which the lift is balanced."""


MAKES = {
    STRETCH4.name: Make(
        (STRETCH4, replace(STRETCH4, tool=PG4)), stretch4_urdf, stretch4_model.build
    ),
    STRETCH3.name: Make((STRETCH3,), stretch3_urdf, stretch3_model.build),
}


def robot_named(name: str = STRETCH4.name, tool_name: str | None = None) -> Description:
    """`tool_name` is the maker's name of a gripper, or its end, such as "pg4"."""
    variants = MAKES[checks.one_of(name, "robot", MAKES)].variants
    for robot in variants:
        if tool_name is None or (isinstance(tool_name, str) and tool_name in _names_of(robot)):
            return robot
    listed = " or ".join(repr(robot.tool.name) for robot in variants)
    raise InvalidValueError(f"tool_name of {variants[0].title} is {listed}, got {tool_name!r}.")


def stretches_in(model: mujoco.MjModel) -> dict[str, Description]:
    """Return the Stretches of ours that a model holds, by the names that they have in it."""
    found = {}
    for name in filter(None, map(instance_of, names_of(model, "tendon"))):
        parts = Parts(model, name)
        for robot in (variant for make in MAKES.values() for variant in make.variants):
            finger = robot.tool.fingers[0]
            servo, joint = (
                parts.get("actuator", finger.name),
                parts.get("joint", *finger.model_joints),
            )
            if servo is not None and model.actuator_trnid[servo, 0] == joint:
                found[name] = replace(robot, instance=name)
    return found


def instance_of(tendon: str) -> str | None:
    """Return the robot's name if this is the arm's tendon, whose name always has the prefix."""
    return tendon.removesuffix("/arm") if tendon.endswith("/arm") else None


def robot_in(model: mujoco.MjModel, name: str | None = None) -> Description:
    """Return the Stretch of that name, or else the first, which must be one of ours."""
    if not (held := stretches_in(model)):
        raise ModelError(
            "The model does not hold robot_sim's Stretch, and a compiled model cannot gain one. "
            "Pass the scene's file or MjSpec as scene_xml_path: if it holds Hello Robot's own "
            "Stretch, ours takes its place. To run the model as it is, use robot_sim.Simulator."
        )
    first = next(iter(held.values()))
    if name is not None and name not in held:
        raise ModelError(f"The scene holds {first.title}. Give robot={first.name!r}.")
    return held[name] if name else first


def _names_of(robot: Description) -> tuple[str, str]:
    return robot.tool.name, robot.tool.name.rpartition("_")[2]
