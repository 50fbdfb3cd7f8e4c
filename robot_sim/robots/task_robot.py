"""Choosing the robot that does a task."""

import warnings
from collections import Counter
from dataclasses import replace

import mujoco

from robot_sim.errors import InvalidValueError
from robot_sim.robots.catalog import is_stretch, robot_spec
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch.scenes import robot_held
from robot_sim.robots.stretch.stretch4 import STRETCH4

OWN = "scene"
"""The choice of robot that adds none, so that the scene's own actuators do the task."""
ARM = "robot"
"""The name in the world of any robot other than Stretch."""


def choose_robot(scene: mujoco.MjSpec, choice: object, tool: str | None) -> dict[str, RobotSpec]:
    """Return the robot to add, by its name in the world. For the scene's own robot, return {}."""
    if choice is None:
        choice = robot_held(scene) or (STRETCH4.name if tool else _default_robot(scene))
    if isinstance(choice, str) and choice == OWN:
        if tool is not None or not scene.actuators:
            raise InvalidValueError(f"robot={OWN!r} takes a scene with actuators, and no tool.")
        return {}
    spec = robot_spec(choice)
    spec = spec if tool is None else robot_spec(replace(spec, tool=tool))
    return {str(spec.source) if is_stretch(spec) else ARM: spec}


def needs_cameras_and_timestep(robots: dict[str, RobotSpec]) -> bool:
    """Tell whether the task has to add cameras and choose the timestep. Stretch has its own."""
    return not any(map(is_stretch, robots.values()))


def _default_robot(scene: mujoco.MjSpec) -> str:
    """Several actuators on one tree of bodies count as a robot. One, as on a door, does not."""
    trees = Counter(_tree_of(scene, actuator) for actuator in scene.actuators)
    if max(trees.values(), default=0) > 1:
        return OWN
    if trees:
        warnings.warn(
            f"The task's scene has actuators, and {STRETCH4.title} is added beside them. To "
            f"choose, give the task `robot = {STRETCH4.name!r}`, or `robot = {OWN!r}`.",
            stacklevel=2,
        )
    return STRETCH4.name


def _tree_of(scene: mujoco.MjSpec, actuator: mujoco.MjsActuator) -> object:
    """Return the outermost jointed body of what it drives. All tendons count as one tree."""
    target = actuator.target
    if actuator.trntype == mujoco.mjtTrn.mjTRN_TENDON:
        return None
    part = scene.joint(target) or scene.site(target)
    body, tree = part.parent if part else scene.body(target), None
    while body is not None and body.name != "world":
        tree, body = body if body.joints else tree, body.parent
    return tree and scene.bodies.index(tree)
