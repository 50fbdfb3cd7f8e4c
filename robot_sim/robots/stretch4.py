"""Stretch 4 in a scene, and on its own as an MJCF file."""

import os
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import mujoco

from robot_sim.core.loading import compile_spec, names_of, read_spec
from robot_sim.core.paths import MODELS, write_atomically
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.robots import description as robot
from robot_sim.robots.description import Tool
from robot_sim.robots.placement import set_home_pose
from robot_sim.robots.stretch4_model import add_robot, apply_physics_options

Scene: TypeAlias = str | os.PathLike[str] | mujoco.MjSpec

DEFAULT_SCENE = MODELS / "room.xml"


def scene_spec(scene: Scene, tool: Tool) -> mujoco.MjSpec:
    """Return a scene of the caller's own, with the robot added unless it holds one."""
    spec = scene.copy() if isinstance(scene, mujoco.MjSpec) else read_spec(scene)
    apply_physics_options(spec)
    if spec.body(robot.ROOT_BODY) is None:
        try:
            add_robot(spec, tool)
        except ValueError as error:
            raise ModelError(f"Stretch cannot be added to {_label(scene)}: {error}") from None
    if spec.key("home") is None:
        spec.add_key(name="home")
    return spec


def build_scene(scene: Scene = DEFAULT_SCENE, tool: Tool = robot.SG4) -> mujoco.MjModel:
    """Compile `scene_spec`, filling in its keyframe "home" unless the scene has."""
    spec = scene_spec(scene, tool)
    key = spec.key("home")
    is_blank = not (len(key.qpos) or len(key.ctrl))
    model = compile_spec(spec, _label(scene))
    if is_blank:
        data = _at_home(model, tool_of(model))
        model.key_qpos[key.id], model.key_ctrl[key.id] = data.qpos, data.ctrl
        model.key_act[key.id] = data.act
    return model


def tool_of(model: mujoco.MjModel) -> Tool:
    """Return the gripper of the Stretch in `model`, which must be one of ours."""
    joints = {model.joint(index).name for index in range(model.njnt)}
    if "wheel_0_tread" in names_of(model, "body"):
        for tool in (robot.SG4, robot.PG4):
            if tool.fingers[0].model_joints[0] in joints:
                return tool
    raise ModelError(
        "The model does not hold robot_sim's Stretch 4. Pass a scene without a robot as "
        "scene_xml_path, or include the file that `robot-sim export` writes."
    )


def export_mjcf(folder: str | os.PathLike[str], tool_name: str | None = None) -> Path:
    """Write Stretch 4 into `folder` for plain MuJoCo, and return the path of `stretch4.xml`.

    Meshes and textures go into `stretch4_assets` beside it, so the folder can be moved. The file
    has no floor: `<include>` it in a scene, and start from its keyframe "home".
    """
    tool = robot.tool_named(tool_name)
    spec = mujoco.MjSpec()
    spec.modelname = robot.ROOT_BODY
    add_robot(spec, tool)
    apply_physics_options(spec)
    data = _at_home(compile_spec(spec, "Stretch 4"), tool)
    spec.add_key(name="home", qpos=data.qpos, ctrl=data.ctrl, act=data.act)
    document = ElementTree.fromstring(spec.to_xml())
    path = Path(folder) / "stretch4.xml"
    try:
        (path.parent / "stretch4_assets").mkdir(parents=True, exist_ok=True)
        for asset in document.iterfind("asset/*[@file]"):
            source = Path(asset.attrib["file"])
            asset.set("file", f"stretch4_assets/{source.name}")
            write_atomically(path.parent / asset.attrib["file"], source.read_bytes())
        write_atomically(path, ElementTree.tostring(document, encoding="utf-8"))
    except OSError as error:
        raise InvalidValueError(f"Cannot write into {folder}: {error.strerror}.") from None
    return path


def _label(scene: Scene) -> str:
    return f"the scene {scene.modelname!r}" if isinstance(scene, mujoco.MjSpec) else str(scene)


def _at_home(model: mujoco.MjModel, tool: Tool) -> mujoco.MjData:
    data = mujoco.MjData(model)
    set_home_pose(model, data, tool)
    return data
