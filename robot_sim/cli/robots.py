"""The robots that --robot, --start and --tool describe."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from robot_sim.core import checks
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.robots.catalog import is_stretch, robot_spec
from robot_sim.robots.spec import FREE, RobotSpec, heading_quat
from robot_sim.simulation.config import SCENE, checked_name


def chosen_robots(
    choices: Sequence[str], starts: Sequence[str], tool: str | None
) -> dict[str, RobotSpec]:
    """Return them by name. Each choice is "[NAME=]SOURCE", and each start "[NAME=]X,Y,..."."""
    robots: dict[str, RobotSpec] = {}
    if SCENE in choices and len(choices) > 1:
        raise InvalidValueError("--robot scene adds no robot, so it cannot go with others.")
    for choice in () if SCENE in choices else choices:
        is_named = "=" in choice and not os.path.exists(choice)
        name, source = choice.split("=", 1) if is_named else (None, choice)
        if not source:
            raise InvalidValueError(f"--robot is SOURCE or NAME=SOURCE; got {choice!r}.")
        spec = robot_spec(source)
        name = _usual_name(source, spec) if name is None else name
        if name in robots:
            raise InvalidValueError(
                f"Two robots are called {name!r}. Name each, as in --robot left={source}."
            )
        robots[name] = replace(spec, tool=tool) if tool and is_stretch(spec) else spec
    if tool is not None and not any(map(is_stretch, robots.values())):
        raise InvalidValueError("--tool is Stretch's. To add it to the scene, give --robot.")
    started = set()
    for start in starts:
        name, _, pose = start.rpartition("=")
        name = name or _only_robot(robots, pose)
        if name not in robots:
            raise UnknownNameError.among("robot", name, robots)
        if name in started:
            raise InvalidValueError(f"--start is given twice for {name!r}.")
        started.add(name)
        robots[name] = _started_at(robots[name], pose)
    return robots


def _usual_name(source: str, spec: RobotSpec) -> str:
    """Return its kind, its file's stem or what follows "module:", if a robot may be called so."""
    text = str(spec.source) if is_stretch(spec) else Path(source).stem.rpartition(":")[2]
    text = text.removesuffix(".urdf")  # of arm.urdf.xacro
    try:
        return checked_name(re.sub(r"[^\w.-]", "_", text), "robot")
    except InvalidValueError:
        return "robot"


def _only_robot(robots: dict[str, RobotSpec], pose: str) -> str:
    if not robots:
        raise InvalidValueError(
            "--start places a robot that --robot adds. A scene's own robot takes --keyframe."
        )
    first, *others = robots
    if others:
        raise InvalidValueError(f"With several robots, say whose it is: --start {first}={pose}.")
    return first


def _started_at(spec: RobotSpec, pose: str) -> RobotSpec:
    """What the pose leaves out stays as the spec has it."""
    if pose == FREE:
        return replace(spec, position=FREE)
    try:
        x, y, *more = map(float, pose.split(","))
        if len(more) > 2:
            raise ValueError
    except ValueError:
        raise InvalidValueError(
            "--start is X,Y or X,Y,HEADING or X,Y,Z,HEADING, in metres and radians, or free; "
            f"got {pose!r}."
        ) from None
    given = spec.position if isinstance(spec.position, tuple) else (0.0, 0.0, 0.0)
    z = more[0] if len(more) == 2 else given[2]
    spec = replace(spec, position=(x, y, z))
    if more:
        # A heading of 0 would count as none, and leave a Stretch as its scene has it.
        quat = heading_quat(checks.finite(more[-1], "The heading of --start"))
        spec = replace(spec, heading=0.0, orientation=quat)
    return spec
