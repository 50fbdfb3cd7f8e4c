"""The kinds of robot: how each is chosen, added to a scene, found in a model and driven."""

import os
from collections.abc import Mapping
from dataclasses import replace

import mujoco

from robot_sim.core.objects import load_object
from robot_sim.core.parts import MANIFEST, attached_names
from robot_sim.core.state import WorldState
from robot_sim.core.world import World
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    ModelError,
    UnknownNameError,
    UnsupportedError,
)
from robot_sim.loading.reader import scene_file
from robot_sim.robots import articulated_model
from robot_sim.robots.arm_manipulator import ArmManipulator
from robot_sim.robots.arm_space import ArmSpace
from robot_sim.robots.articulated import AttachedRobot
from robot_sim.robots.manipulator import Manipulator
from robot_sim.robots.menagerie import MENAGERIE, menagerie_spec
from robot_sim.robots.robot import Robot
from robot_sim.robots.space import ConfigurationSpace
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch import mirrored_roll, scenes
from robot_sim.robots.stretch.dataset_layout import Stretch4Layout
from robot_sim.robots.stretch.family import MAKES, robot_named, stretches_in
from robot_sim.robots.stretch.manipulator import StretchManipulator
from robot_sim.robots.stretch.physics import apply_physics_options
from robot_sim.robots.stretch.rigs import camera_rig as camera_rig
from robot_sim.robots.stretch.robot import Stretch
from robot_sim.robots.stretch.space import StretchSpace
from robot_sim.sensors.sensor import SensorNoise

BUILT_IN_ROBOTS = (*MAKES, *MENAGERIE)
DATASET_LAYOUTS = {"stretch4": Stretch4Layout()}
"""The conventions of real robots' datasets, by name."""
_HELD = "held by the model"


def robot_spec(choice: object) -> RobotSpec:
    """Return the spec that a name, a file, "module:name" or a `RobotSpec` stands for.

    Its source is then a Stretch's name, an absolute path, or an `MjSpec` of its own.
    """
    if not isinstance(choice, RobotSpec | str | os.PathLike | mujoco.MjSpec):
        raise InvalidTypeError(f"A robot is a name, a file or a RobotSpec, got {choice!r}.")
    spec = choice if isinstance(choice, RobotSpec) else RobotSpec(choice)
    source = spec.source
    if isinstance(source, mujoco.MjSpec):
        return replace(spec, source=source.copy())
    if hasattr(source, "to_mj_spec"):
        return replace(spec, source=source.to_mj_spec())
    if is_stretch(spec):
        if spec.fixed_base or spec.xacro_args or spec.convex_parts:
            raise InvalidValueError("Stretch takes no fixed_base, xacro_args or convex_parts.")
        tool = robot_named(str(source), spec.tool).tool.name
        return replace(spec, source=str(source), tool=spec.tool and tool)
    if isinstance(source, str) and source in MENAGERIE:
        return _based_on(robot_spec(menagerie_spec(source)), spec)
    if isinstance(source, str) and not os.path.exists(source):
        if ":" in source:
            return _based_on(robot_spec(load_object(source, "robot")), spec)
        if not {".", os.sep} & set(source):
            raise UnknownNameError.among("robot or file", source, BUILT_IN_ROBOTS)
    return replace(spec, source=scene_file(source))


def is_stretch(spec: RobotSpec) -> bool:
    return isinstance(spec.source, str) and spec.source in MAKES


def add_robots(scene: mujoco.MjSpec, robots: Mapping[str, RobotSpec]) -> None:
    """Add the robots that the scene does not hold already."""
    for name, spec in robots.items():
        if not (is_stretch(spec) or scene.text(name + MANIFEST)):
            articulated_model.attach_articulated(scene, name, spec)
    for name, spec in robots.items():
        if is_stretch(spec):
            scenes.add_stretch(scene, name, spec, alone=len(robots) == 1)


def fit_options(scene: mujoco.MjSpec, robots: Mapping[str, RobotSpec]) -> None:
    """Give a scene that has been changed the physics options that its robots need."""
    if any(map(is_stretch, robots.values())):
        apply_physics_options(scene)


def finish_model(model: mujoco.MjModel, robots: Mapping[str, RobotSpec]) -> None:
    """Make the robots' edits that need a compiled model."""
    if any(map(is_stretch, robots.values())):
        mirrored_roll.correct_model(model)
        scenes.fill_home_keyframe(model)


def robots_in(model: mujoco.MjModel) -> dict[str, RobotSpec]:
    """Return specs with which a simulation of a compiled model drives the robots in it."""
    attached = {name: RobotSpec(_HELD) for name in attached_names(model)}
    return {name: RobotSpec(each.name) for name, each in stretches_in(model).items()} | attached


def make_robot(world: World, name: str, spec: RobotSpec, noise: SensorNoise, seed: int) -> Robot:
    robot: Robot
    if is_stretch(spec):
        robot = Stretch(world, name, spec, noise, seed)
    elif name in attached_names(world.model):
        robot = AttachedRobot(world, name)
    else:
        raise ModelError(f"A compiled model cannot take the robot {name!r}. Give the scene's file.")
    robot.sensors += spec.sensors
    return robot


def manipulator_of(robot: Robot) -> Manipulator:
    """Return the robot's hand, or say why it has none."""
    if isinstance(robot, Stretch):
        return StretchManipulator(robot)
    if isinstance(robot, AttachedRobot):
        return ArmManipulator(robot)
    raise UnsupportedError(
        "A scene's own robot has no known gripper. Take it out of the scene and give it as "
        "robot=RobotSpec(file, end_effector=..., gripper=...), or name another robot."
    )


def space_of(robot: Robot) -> ConfigurationSpace:
    """Return the coordinates that carry the robot's end effector, or say why it has none."""
    if isinstance(robot, Stretch):
        return StretchSpace(robot)
    if isinstance(robot, AttachedRobot):
        return ArmSpace(robot)
    raise UnsupportedError(
        "A scene's own robot has no known end effector. Take it out of the scene and give it as "
        "robot=RobotSpec(file, end_effector=...), or name another robot."
    )


def migrate_state(state: WorldState, model: mujoco.MjModel, robot: Robot) -> WorldState:
    """Bring a state that was of format 1 to the robot's present conventions."""
    if robot.kind == "stretch4" and not mirrored_roll.has_mirrored_roll(model):
        return mirrored_roll.corrected_state(state, model)
    return state


def _based_on(base: RobotSpec, spec: RobotSpec) -> RobotSpec:
    """Return `base`, overridden by the fields of `spec` that differ from their defaults."""
    unset = vars(RobotSpec(spec.source))
    given = {name: value for name, value in vars(spec).items() if value != unset[name]}
    if given.keys() & {"heading", "orientation"}:
        base = replace(base, heading=0.0, orientation=None)
    if "end_effector" in given:
        base = replace(base, end_effector_offset=None)
    given["home"] = {**base.home, **spec.home}
    given["sensors"] = (*base.sensors, *spec.sensors)
    return replace(base, **given)
