"""Stretch in a scene, and on its own as an MJCF file."""

import os
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import mujoco

from robot_sim.callbacks import to_xml
from robot_sim.core.paths import MODELS, write_atomically
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.loading.reader import compile_spec, read_spec
from robot_sim.robots.stretch import assembly
from robot_sim.robots.stretch.description import Robot
from robot_sim.robots.stretch.family import MAKES, robot_in, robot_named
from robot_sim.robots.stretch.physics import apply_physics_options
from robot_sim.robots.stretch.placement import set_home_pose
from robot_sim.robots.stretch.stretch4 import STRETCH4

Source: TypeAlias = str | os.PathLike[str] | mujoco.MjSpec

DEFAULT_SCENE = MODELS / "room.xml"


def scene_spec(scene: Source, robot: Robot) -> mujoco.MjSpec:
    """Return a scene of the caller's own, with the robot added unless it holds one."""
    return _with_robot(scene, robot)[0]


def _with_robot(scene: Source, robot: Robot) -> tuple[mujoco.MjSpec, bool]:
    """Also return whether the keyframe "home" is ours, and so still blank."""
    spec = scene.copy() if isinstance(scene, mujoco.MjSpec) else read_spec(scene)
    lacks_home = spec.key("home") is None
    apply_physics_options(spec)
    if robot_held(spec) is None:
        try:
            _add_robot(spec, robot)
        except ValueError as error:
            raise ModelError(f"Stretch cannot be added to {_label(scene)}: {error}") from None
    if lacks_home:
        spec.add_key(name="home")
    return spec, lacks_home


def robot_held(scene: mujoco.MjSpec) -> str | None:
    """Return the name of the Stretch of ours that a scene holds, if any."""
    return next((name for name in MAKES if scene.tendon(f"{name}/arm")), None)


def build_scene(scene: Source = DEFAULT_SCENE, robot: Robot = STRETCH4) -> mujoco.MjModel:
    """Compile `scene_spec`, filling in its keyframe "home" unless the scene has."""
    spec, is_blank = _with_robot(scene, robot)
    model = compile_spec(spec, _label(scene))
    if is_blank:
        data, key = _at_home(model), model.key("home")
        model.key_qpos[key.id], model.key_ctrl[key.id] = data.qpos, data.ctrl
        model.key_act[key.id] = data.act
    return model


def export_mjcf(
    folder: str | os.PathLike[str],
    tool_name: str | None = None,
    *,
    robot: str = STRETCH4.name,
) -> Path:
    """Write "stretch4" or "stretch3" into `folder` for plain MuJoCo. Return the file's path.

    Meshes and textures go into `<robot>_assets`, beside it, so the folder can be moved. The file
    has no floor: `<include>` it in a scene, and start from its keyframe "home".
    """
    spec = mujoco.MjSpec()
    spec.modelname = robot
    _add_robot(spec, robot_named(robot, tool_name))
    apply_physics_options(spec)
    data = _at_home(compile_spec(spec, robot))
    spec.add_key(name="home", qpos=data.qpos, ctrl=data.ctrl, act=data.act)
    document = ElementTree.fromstring(to_xml(spec))
    path = Path(folder) / f"{robot}.xml"
    try:
        (path.parent / f"{robot}_assets").mkdir(parents=True, exist_ok=True)
        for asset in document.iterfind("asset/*[@file]"):
            source = Path(asset.attrib["file"])
            asset.set("file", f"{robot}_assets/{source.name}")
            write_atomically(path.parent / asset.attrib["file"], source.read_bytes())
        write_atomically(path, ElementTree.tostring(document, encoding="utf-8"))
    except OSError as error:
        raise InvalidValueError(f"Cannot write into {folder}: {error.strerror}.") from None
    return path


def _add_robot(scene: mujoco.MjSpec, robot: Robot) -> None:
    if scene.body(robot.name) and scene.joint(robot.arm[0].model_joints[0]):
        raise ValueError(
            f"it holds another model of {robot.title}. Take that out, or run the scene as it is "
            "with robot_sim.Simulator."
        )
    if scene.compiler.settotalmass > 0:
        raise ValueError("its <compiler settotalmass> would scale the robot's mass. Remove that.")
    assembly.attach(scene, MAKES[robot.name].build(robot, -scene.option.gravity[2]), robot)


def _label(scene: Source) -> str:
    return f"the scene {scene.modelname!r}" if isinstance(scene, mujoco.MjSpec) else str(scene)


def _at_home(model: mujoco.MjModel) -> mujoco.MjData:
    data = mujoco.MjData(model)
    set_home_pose(model, data, robot_in(model))
    return data
