"""Folders like Hello Robot's `models`, with our robots and room. They are written on first use."""

import functools
import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path

from robot_sim.callbacks import to_xml
from robot_sim.core.paths import DEFAULT_SCENE, cache_folder, write_atomically
from robot_sim.errors import UnsupportedError
from robot_sim.robots.stretch.scenes import export_mjcf
from robot_sim.simulation.composition import ModelBuilder
from robot_sim.simulation.config import Config

_SCENES = {"stretch3": "scene.xml", "stretch4": "scene_stretch4.xml"}


def _folder() -> Path:
    return cache_folder() / "hello_robot_models"


@functools.cache
def scene_of(robot: str) -> Path:
    """Return a scene of the robot in the default room. Beside it is the robot's own file."""
    own = export_mjcf(_folder(), robot=robot)
    if robot == "stretch3":
        write_atomically(own.with_name("stretch.xml"), own.read_bytes())
    builder = ModelBuilder(Config.checked(robots={robot: robot}))
    home, spec = builder.build().key("home"), builder.compose()
    key = spec.key("home")
    key.time, key.qpos, key.ctrl, key.act = 0, home.qpos, home.ctrl, home.act
    for texture in spec.textures:
        texture.file = texture.file and str(DEFAULT_SCENE.parent / texture.file)
    write_atomically(scene := own.with_name(_SCENES[robot]), to_xml(spec).encode())
    return scene


def is_scene_of(robot: str, scene: object) -> bool:
    return isinstance(scene, str | os.PathLike) and Path(scene) == _folder() / _SCENES[robot]


def folder_of_both() -> Path:
    """Return the folder with Stretch 4's files, and with Stretch 3's if its extra is installed."""
    if importlib.util.find_spec("stretch_urdf"):
        scene_of("stretch3")
    return scene_of("stretch4").parent


def unmoved(file: str | os.PathLike[str], robot_pose_attrib: Mapping[str, str] | None) -> str:
    """Return the absolute path. Assets are found beside a model, so it needs no rewriting."""
    if robot_pose_attrib is not None:
        raise UnsupportedError(
            "robot_pose_attrib is not supported. Give the simulator start_translation and "
            "start_rotation_quat."
        )
    return str(Path(file).absolute())
