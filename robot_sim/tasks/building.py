"""Putting a task's scene and its robot into one engine."""

import math
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco

from robot_sim.core.shared_model import SharedModel
from robot_sim.distributions import Draws
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.houses.scenes import resolve_house
from robot_sim.loading.portable import own_spec
from robot_sim.robots import arm_cameras, catalog, task_robot
from robot_sim.simulation.composition import ModelBuilder
from robot_sim.simulation.config import Config
from robot_sim.simulation.engine import Engine
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task, builds_scenes, owner_of

_RATE = 300  # Hz, which the usual frame rates divide


def build_stage(
    task: Task,
    draws: Draws,
    robot: object,
    tool: str | None,
    fps: int,
    model: SharedModel | None,
    **options: Any,
) -> tuple[Engine, Stage]:
    """Build a task's scene with its robot. `options` are those of `Config.checked`."""
    config = Config.checked(scene_xml_path=_scene_of(task, draws), camera_hz=fps, **options)
    choice = task.robot if robot is None else robot
    given = config.scene
    if not isinstance(given, mujoco.MjModel):
        robots = task_robot.choose_robot(own_spec(given), choice, tool)
    elif choice is None and tool is None:
        robots = catalog.robots_in(given)
    else:  # the engine says if the model does not hold that one
        robots = task_robot.choose_robot(mujoco.MjSpec(), choice, tool)
    config = replace(config, robots=robots, model=model)
    if isinstance(given, mujoco.MjModel) or not task_robot.needs_cameras_and_timestep(robots):
        return (engine := Engine(config)), Stage(engine)
    scene = ModelBuilder(config).compose()
    if not _divides(fps, scene.option.timestep):
        scene.option.timestep = 1 / _RATE / math.ceil(1 / _RATE / scene.option.timestep - 1e-3)
    watched = scene.copy()
    cameras = [each for name in robots for each in arm_cameras.add_cameras(watched, name)]
    stage = Stage(engine := Engine(replace(config, scene=watched)))
    if cameras and not stage.has_hand:  # there is nothing to aim them by
        engine.close()
        return (engine := Engine(replace(config, scene=scene))), Stage(engine)
    if cameras:
        arm_cameras.aim_cameras(stage.hand, cameras)
    return engine, stage


def steps_per_frame(timestep: float, fps: int) -> int:
    if not _divides(fps, timestep):
        rates = range(1, round(1 / timestep) + 1)
        listed = ", ".join(str(rate) for rate in rates if _divides(rate, timestep))
        raise InvalidValueError(
            f"fps must divide the physics rate of {1 / timestep:g} Hz, got {fps}. "
            + (
                f"Choose from: {listed}."
                if listed
                else "Give the scene a timestep such as 1/600 s."
            )
        )
    return round(1 / (timestep * fps))


def _divides(rate: int, timestep: float) -> bool:
    steps = 1 / (timestep * rate)
    return abs(steps - round(steps)) < 1e-6 * steps


def _scene_of(task: Task, draws: Draws) -> object:
    member = "build_scene" if builds_scenes(task) else "scene"
    if (scene := resolve_house(task.build_scene(draws))) is None:
        raise InvalidTypeError(
            f"{type(task).__name__} has no scene. Its `{member}` must give an MJCF file or a "
            "mujoco.MjSpec."
        )
    if not isinstance(scene, str | os.PathLike):
        return scene
    source = getattr(sys.modules.get(owner_of(task, member).__module__), "__file__", None)
    return Path(source or ".").parent / Path(scene).expanduser()
