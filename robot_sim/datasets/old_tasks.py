"""Comparing a task with an episode of format 1 or 2, whose robot was an earlier Stretch 4."""

from typing import Any

import mujoco
import numpy as np

from robot_sim.core.archive import content_name, unpack_scene
from robot_sim.core.parts import Parts
from robot_sim.datasets.episode import Episode, storable_text
from robot_sim.datasets.format_1 import ROBOT, ROLL
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.scenes import read_scene
from robot_sim.robots.stretch.description import ARM
from robot_sim.tasks.rollout import TaskRollout

OTHER_START = "its last seed now starts another episode"
# Metres or radians by which things may come to rest elsewhere on other wheels, or on a rug.
_SETTLING = 0.015
_OLD_RUG = (0.8, 0.45, 0.001)
_SOLID = ("friction", "solref", "solimp", "contype", "conaffinity", "condim", "margin")
_FIELDS = {
    "body": ("pos", "quat", "mass", "inertia", "gravcomp"),
    "jnt": ("type", "pos", "axis", "range", "stiffness"),
    "dof": ("damping", "frictionloss", "armature"),
    "geom": ("type", "size", "pos", "quat", "rgba", "group", *_SOLID),
    "site": ("pos", "quat"),
    "cam": ("pos", "quat", "fovy", "intrinsic", "sensorsize", "resolution"),
    "light": ("pos", "dir", "ambient", "diffuse", "specular", "castshadow"),
}
_MATERIAL = ("rgba", "texrepeat", "emission", "specular", "shininess")


def change_since_old_episode(
    rollout: TaskRollout, archive: bytes, layout: Layout, last: Episode
) -> str | None:
    """Say how the task has changed since `last`, if it has. The robot's model is ignored."""
    old = unpack_scene(read_scene(layout.scene(last.scene)))
    if last.seed is None or last.mujoco_version != mujoco.__version__:
        return _change_of_scenery(old, unpack_scene(archive))
    last.edits.apply(old)
    rollout.reset(last.seed)
    simulation, frames = rollout.simulation, last.log.frames
    if change := _change_of_scenery(old, simulation.model):
        return change
    then = _places(old, {name: values[0] for name, values in frames.items()}, frames["state"][0])
    data = simulation.world.data
    poses = {name: getattr(data, name) for name in ("qpos", "mocap_pos", "mocap_quat")}
    now = _places(simulation.model, poses, rollout.robot.measured())
    is_same = np.allclose(then, now, rtol=0, atol=_SETTLING)
    return (
        None if is_same and storable_text(rollout.instruction) == last.instruction else OTHER_START
    )


def _places(model: mujoco.MjModel, poses: dict[str, Any], state: Any) -> Any:
    """Return where the scene's bodies, the robot's base and its arm's joints are."""
    data, root = mujoco.MjData(model), Parts(model, ROBOT).id("body", ROBOT)
    for name in ("qpos", "mocap_pos", "mocap_quat"):
        getattr(data, name).flat = poses[name]
    mujoco.mj_kinematics(model, data)
    bodies = [*np.flatnonzero(model.body_rootid != root), root]
    arm = np.array(state[3 : 3 + len(ARM)], float)
    # A task may have kept its number for the roll, or negated it to keep the pose.
    arm[ARM.index(ROLL)] = abs(arm[ARM.index(ROLL)])
    return np.concatenate([data.xpos[bodies].ravel(), data.xmat[bodies].ravel(), arm])


def _change_of_scenery(old: mujoco.MjModel, new: mujoco.MjModel) -> str | None:
    # Our own room's rug was once a mere picture on the floor.
    rug = Parts(old, "").get("geom", "rug")
    is_picture = rug is not None and not old.geom_contype[rug]
    is_ours = is_picture and np.allclose(old.geom_size[rug], _OLD_RUG)
    then, now = (_scenery(model, "rug" if is_ours else None) for model in (old, new))
    for name, values in then.items():
        if np.shape(values) != np.shape(now[name]) or not np.allclose(
            values, now[name], 1e-5, 1e-7
        ):
            return f"its scene's {name} is not the same"
    return None


def _scenery(model: mujoco.MjModel, ignored_geom: str | None) -> dict[str, Any]:
    """Return the numbers that describe all of a model but the robot."""
    outside = model.body_rootid != Parts(model, ROBOT).id("body", ROBOT)
    kept = {kind: outside[getattr(model, f"{kind}_bodyid")] for kind in _FIELDS if kind != "body"}
    kept["body"] = outside
    kept["geom"] &= [model.geom(each).name != ignored_geom for each in range(model.ngeom)]
    numbers = {"gravity": model.opt.gravity}
    for kind, fields in _FIELDS.items():
        numbers |= {f"{kind}_{f}": getattr(model, f"{kind}_{f}")[kept[kind]] for f in fields}
    materials = model.geom_matid[kept["geom"] & (model.geom_matid >= 0)]
    numbers |= {f"mat_{field}": getattr(model, f"mat_{field}")[materials] for field in _MATERIAL}
    textures = [each for each in model.mat_texid[materials].ravel().tolist() if each >= 0]
    pixels = {each: mujoco.mj_loadTexture(model, each)[0].tobytes() for each in set(textures)}
    digests = {each: list(content_name(content).encode()) for each, content in pixels.items()}
    numbers["textures"] = [digests[each] for each in textures]
    meshes = model.geom_dataid[kept["geom"] & (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH)]
    vertices = [model.mesh_vert[model.mesh_vertadr[m] :][: model.mesh_vertnum[m]] for m in meshes]
    return numbers | {
        "mesh_vert": np.concatenate([np.empty((0, 3)), *vertices]),
        "hfield_data": model.hfield_data,
    }
