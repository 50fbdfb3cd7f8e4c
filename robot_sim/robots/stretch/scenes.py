"""Stretch in a scene, and on its own as an MJCF file."""

import os
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from robot_sim.callbacks import to_xml
from robot_sim.core.parts import Parts
from robot_sim.core.paths import write_atomically
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.loading.reader import compile_spec
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch import assembly
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.family import MAKES, robot_named, stretches_in
from robot_sim.robots.stretch.makers_model import remove_makers_stretch
from robot_sim.robots.stretch.physics import apply_physics_options
from robot_sim.robots.stretch.placement import set_home_pose
from robot_sim.robots.stretch.stretch4 import STRETCH4

_BLANK_HOME = -1.0  # as a keyframe's time, marks it as ours to fill in once the model is compiled


def add_stretch(scene: mujoco.MjSpec, name: str, spec: RobotSpec, *, alone: bool) -> None:
    """Add a Stretch unless the scene holds it, and a keyframe "home" unless the scene has one."""
    robot = replace(robot_named(str(spec.source), spec.tool), instance=name)
    is_only_robot = alone and name in MAKES
    place = remove_makers_stretch(scene, robot) if is_only_robot and not robot_held(scene) else None
    lacks_home = scene.key("home") is None
    apply_physics_options(scene)
    # If the scene holds the wrong Stretch, a later check reports that. Do not add a second one.
    if not (scene.tendon(f"{name}/arm") or (is_only_robot and robot_held(scene))):
        try:
            _add_robot(scene, robot)
        except ValueError as error:
            raise ModelError(f"Stretch cannot be added to the scene: {error}") from None
    if place is not None:
        scene.body(robot.name).set_frame(place)
    if lacks_home:
        scene.add_key(name="home", time=_BLANK_HOME)


def robot_held(scene: mujoco.MjSpec) -> str | None:
    """Return the kind of the exported Stretch that a scene includes, if any."""
    return next((name for name in MAKES if scene.tendon(f"{name}/arm")), None)


def fill_home_keyframe(model: mujoco.MjModel) -> None:
    key = Parts(model, "").get("key", "home")
    if key is not None and model.key_time[key] == _BLANK_HOME:
        data = _at_home(model)
        model.key_time[key], model.key_qpos[key] = 0, data.qpos
        model.key_ctrl[key], model.key_act[key] = data.ctrl, data.act


def export_mjcf(
    folder: str | os.PathLike[str],
    tool_name: str | None = None,
    *,
    robot: str = STRETCH4.name,
) -> Path:
    """Write Stretch as an MJCF file, for use with plain MuJoCo.

    The file has no floor, so `<include>` it in a scene, and start from its keyframe "home".

    Args:
        folder: Where to write `<robot>.xml`, and `<robot>_assets` with its meshes and textures.
            The folder is created if necessary, and can be moved afterwards.
        tool_name: Stretch 4's gripper: "sg4" (the default) or "pg4".
        robot: "stretch4" or "stretch3".

    Returns:
        The path of the MJCF file.

    Raises:
        ValueError: The robot or tool is unknown, or the folder cannot be written to.
    """
    spec = mujoco.MjSpec()
    spec.modelname = robot
    _add_robot(spec, robot_named(robot, tool_name))
    apply_physics_options(spec)
    data = _at_home(compile_spec(spec, robot))
    spec.add_key(name="home", qpos=data.qpos, ctrl=data.ctrl, act=data.act)
    # `write_mjcf` would give the assets other names, and takes six times as long.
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


def _add_robot(scene: mujoco.MjSpec, robot: Description) -> None:
    is_another = scene.body(robot.name) and scene.joint(robot.arm[0].model_joints[0])
    if is_another and not scene.tendon(f"{robot.name}/arm"):
        raise ValueError(
            f"it holds another model of {robot.title}. Take that out, or run the scene as it is "
            "with robot_sim.Simulator."
        )
    if scene.compiler.settotalmass > 0:
        raise ValueError("its <compiler settotalmass> would scale the robot's mass. Remove that.")
    assembly.attach(scene, MAKES[robot.name].build(robot, -scene.option.gravity[2]), robot)


def _at_home(model: mujoco.MjModel) -> mujoco.MjData:
    data = mujoco.MjData(model)
    for robot in stretches_in(model).values():
        set_home_pose(model, data, robot)
    return data
