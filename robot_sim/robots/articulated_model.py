"""Putting a robot from an MJCF or URDF file into a scene, under a prefix."""

import json
from pathlib import Path
from typing import TypedDict

import mujoco
import numpy as np

from robot_sim.core.bodies import require_within
from robot_sim.core.parts import MANIFEST, id_of, names_of
from robot_sim.errors import InvalidValueError, ModelError, UnknownNameError
from robot_sim.loading.attaching import attach_model
from robot_sim.loading.models import add_convex_parts, read_model, require_no_options
from robot_sim.loading.portable import own_spec
from robot_sim.loading.reader import compile_spec
from robot_sim.robots.spec import RobotSpec, file_options, start_quat, starts_free

_Joint = mujoco.mjtJoint
_GRIP_IMPRATIO = 50.0


class Manifest(TypedDict):
    """Facts about a robot that are kept in the model, so that a stored model is self-contained."""

    title: str
    root: str
    height: float
    """The height of a free base above the origin of the robot's own file."""
    end_effector: str | None
    gripper: str | None
    home: dict[str, list[float]]


def manifest_in(model: mujoco.MjModel, name: str) -> Manifest:
    text = id_of(model, "text", name + MANIFEST)
    start = model.text_adr[text]
    manifest: Manifest = json.loads(model.text_data[start : start + model.text_size[text] - 1])
    return manifest


def read_robot(spec: RobotSpec, *, warns: bool = False) -> mujoco.MjSpec:
    if isinstance(spec.source, Path):
        robot = read_model(spec.source, file_options(spec), warns=warns)
    else:
        require_no_options(file_options(spec), "an MjSpec")
        robot = own_spec(spec.source)
    add_convex_parts(
        robot, spec.convex_parts, spec.source if isinstance(spec.source, Path) else "the robot"
    )
    return robot


def manifest_in_spec(scene: mujoco.MjSpec, name: str) -> Manifest:
    manifest: Manifest = json.loads(scene.text(name + MANIFEST).data)
    return manifest


def attach_articulated(scene: mujoco.MjSpec, name: str, spec: RobotSpec) -> None:
    """Add the robot of a file or `MjSpec`. Unless it has a free joint, its base is fixed."""
    if spec.tool is not None:
        raise InvalidValueError(f"Only Stretch takes a tool. Leave it out for the robot {name!r}.")
    if starts_free(spec):
        raise InvalidValueError(
            f"A free spot is found only for Stretch. Give the robot {name!r} a position (x, y, z)."
        )
    source = spec.source
    label = source if isinstance(source, Path) else f"the robot {name!r}"
    robot = read_robot(spec)
    robot.compiler.fusestatic = scene.compiler.fusestatic = False
    _remove_surroundings(robot)
    model = compile_spec(robot, label)
    if model.nbody == 1 and not model.ngeom:
        raise ModelError(f"There is no body or geom in {label}.")
    end_effector = _end_effector(robot, model, name, spec)
    home, title = _home(model, spec), robot.modelname
    _stand_as_at_home(robot, model)
    if spec.gripper is not None and robot.option.impratio == 1:
        # With MuJoCo's usual friction, a held thing slides out by a millimetre a second.
        robot.option.cone, robot.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, _GRIP_IMPRATIO
    _merge_options(scene.option, robot.option)
    height = float(robot.worldbody.bodies[0].pos[2]) if robot.worldbody.bodies else 0.0
    root = attach_model(scene, robot, name, spec.position, start_quat(spec))
    manifest = Manifest(
        title=title,
        root=root,
        height=0.0 if root == name else height,
        end_effector=end_effector,
        gripper=spec.gripper,
        home=home,
    )
    scene.add_text(name=name + MANIFEST, data=json.dumps(manifest))


def _remove_surroundings(robot: mujoco.MjSpec) -> None:
    """Remove the floor, sky and lights, which many robot files contain."""
    floors = [each for each in robot.worldbody.geoms if each.type == mujoco.mjtGeom.mjGEOM_PLANE]
    names = {each.name for each in floors}
    pairs = [each for each in robot.pairs if {each.geomname1, each.geomname2} & names]
    skies = [each for each in robot.textures if each.type == mujoco.mjtTexture.mjTEXTURE_SKYBOX]
    for element in (*pairs, *floors, *skies, *robot.worldbody.lights):
        robot.delete(element)


def _end_effector(
    robot: mujoco.MjSpec, model: mujoco.MjModel, name: str, spec: RobotSpec
) -> str | None:
    """Return the end effector's name. If it has an offset, add a site there and return that."""
    own, offset = spec.end_effector, spec.end_effector_offset
    sites, bodies = names_of(model, "site"), names_of(model, "body")
    if own is None and offset is not None:
        raise InvalidValueError(f"The end_effector_offset of {name!r} needs an end_effector.")
    if own is not None and own not in (ends := [*sites, *bodies[1:]]):
        raise UnknownNameError.among(f"site or body of {name}", own, ends)
    if offset is None:
        return own
    body, pos, quat = robot.body(own), np.array(offset), (1, 0, 0, 0)
    if own in sites:
        body, quat = robot.site(own).parent, model.site(own).quat
        mujoco.mju_rotVecQuat(pos, np.array(offset), quat)
        pos += model.site(own).pos
    return str(body.add_site(name=f"{own} with offset", pos=pos, quat=quat, group=5).name)


def _home(model: mujoco.MjModel, spec: RobotSpec) -> dict[str, list[float]]:
    """Return the `qpos` of each joint but a free one, which the spec's position decides."""
    data, joints = mujoco.MjData(model), names_of(model, "joint", numbered=True)
    data.qpos = model.key("home").qpos if "home" in names_of(model, "key") else model.qpos0
    is_scalar = model.jnt_type >= int(_Joint.mjJNT_SLIDE)
    ranged = np.flatnonzero(model.jnt_limited & is_scalar)
    places = model.jnt_qposadr[ranged]
    data.qpos[places] = data.qpos[places].clip(*model.jnt_range[ranged].T)
    for name, position in spec.home.items():
        if (joint := id_of(model, "joint", name)) in ranged:
            require_within(f"The home of {name}", position, *model.jnt_range[joint])
        elif not is_scalar[joint]:
            raise ModelError(f"home takes hinges and sliders, and {name!r} is neither.")
        data.joint(joint).qpos = position
    return {
        name: data.joint(index).qpos.tolist()
        for index, name in enumerate(joints)
        if model.jnt_type[index] != _Joint.mjJNT_FREE
    }


def _stand_as_at_home(robot: mujoco.MjSpec, model: mujoco.MjModel) -> None:
    """Give a free base its height in the keyframe "home", so that bent legs start on the ground."""
    if "home" in names_of(model, "key"):
        for joint in np.flatnonzero(model.jnt_type == int(_Joint.mjJNT_FREE)):
            height = model.jnt_qposadr[joint] + 2
            rise = model.key("home").qpos[height] - model.qpos0[height]
            robot.bodies[model.jnt_bodyid[joint]].pos[2] += rise


def _merge_options(scene: mujoco.MjOption, robot: mujoco.MjOption) -> None:
    """Give the scene those of the robot's options that its servos and fingers were tuned for."""
    usual = mujoco.MjOption()
    if robot.timestep != usual.timestep:
        scene.timestep = min(scene.timestep, robot.timestep)
    for name in ("integrator", "cone", "impratio", "noslip_iterations"):
        if getattr(scene, name) == getattr(usual, name):
            setattr(scene, name, getattr(robot, name))
