"""The robots that robot_sim knows, by name and in a model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import mujoco

from robot_sim.core import checks
from robot_sim.core.parts import Parts, holds_robot
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.robots.stretch import stretch3_model, stretch4_model
from robot_sim.robots.stretch.description import Robot
from robot_sim.robots.stretch.grippers import PG4
from robot_sim.robots.stretch.stretch3 import STRETCH3
from robot_sim.robots.stretch.stretch4 import STRETCH4
from robot_sim.robots.stretch.urdf import stretch3_urdf, stretch4_urdf


class Make(NamedTuple):
    variants: tuple[Robot, ...]
    """One for each tool, the usual one first."""
    urdf: Callable[[str], Path]
    """Takes the tool's name."""
    build: Callable[[Robot, float], mujoco.MjSpec]
    """Takes the gravity, in m/s², for which the lift is balanced."""


MAKES = {
    STRETCH4.name: Make(
        (STRETCH4, replace(STRETCH4, tool=PG4)), stretch4_urdf, stretch4_model.build
    ),
    STRETCH3.name: Make((STRETCH3,), stretch3_urdf, stretch3_model.build),
}


def robot_named(name: str = STRETCH4.name, tool_name: str | None = None) -> Robot:
    """`tool_name` is the maker's name of a gripper, or its end, such as "pg4"."""
    variants = MAKES[checks.one_of(name, "robot", MAKES)].variants
    for robot in variants:
        if tool_name is None or (isinstance(tool_name, str) and tool_name in _names_of(robot)):
            return robot
    listed = " or ".join(repr(robot.tool.name) for robot in variants)
    raise InvalidValueError(f"tool_name of {variants[0].title} is {listed}, got {tool_name!r}.")


def robot_in(model: mujoco.MjModel) -> Robot:
    """Return the Stretch in `model`, which must be one of ours."""
    for name, make in MAKES.items():
        if holds_robot(model, name):
            parts = Parts(model, name)
            finger = parts.find("actuator", make.variants[0].tool.fingers[0].name).trnid[0]
            for robot in make.variants:
                if model.joint(finger).name.split("/")[-1] in robot.tool.fingers[0].model_joints:
                    return robot
    raise ModelError(
        "The model does not hold robot_sim's Stretch. Pass a scene without a robot as "
        "scene_xml_path, or include the file that `robot-sim export` writes. For another robot, "
        "use robot_sim.Simulator."
    )


def _names_of(robot: Robot) -> tuple[str, str]:
    return robot.tool.name, robot.tool.name.rpartition("_")[2]
