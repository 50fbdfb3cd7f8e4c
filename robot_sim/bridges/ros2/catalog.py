"""Which topics a simulation has, for the bridge and for bags alike."""

from collections.abc import Mapping, Sequence

import mujoco

from robot_sim.bridges.ros2.cameras import Camera
from robot_sim.bridges.ros2.links import LinkTree
from robot_sim.bridges.ros2.messages import Clock, stamp
from robot_sim.bridges.ros2.outputs import FROM_STATE, RobotOutputs, SceneOutputs, Settings
from robot_sim.bridges.ros2.stretch_outputs import Stretch3Outputs, Stretch4Outputs
from robot_sim.bridges.ros2.topics import Topic
from robot_sim.robots.articulated_model import manifest_in
from robot_sim.robots.stretch.family import stretches_in
from robot_sim.simulation.config import SCENE

SCENE_CAMERAS = ""
"""Stands beside the robots' names for the cameras that none of them carries."""
CLOCK = Topic("/clock", Clock, lambda now: Clock(stamp(now.time)), FROM_STATE)

_STRETCHES = {"stretch4": Stretch4Outputs, "stretch3": Stretch3Outputs}


def outputs_of(
    model: mujoco.MjModel, settings: Mapping[str, Settings], cameras: Sequence[Camera]
) -> dict[str, RobotOutputs]:
    """Return the outputs of each robot that has `settings`, and those of `SCENE_CAMERAS`."""
    outputs = {name: _outputs(model, name, each) for name, each in settings.items()}
    robots = [each for name, each in outputs.items() if name != SCENE_CAMERAS]
    for camera in cameras:
        owners = (robot for robot in robots if robot.carries(camera.camera_id))
        next(owners, outputs[SCENE_CAMERAS]).add_camera(camera)
    return outputs


def _outputs(model: mujoco.MjModel, name: str, settings: Settings) -> RobotOutputs:
    if name == SCENE_CAMERAS:
        return SceneOutputs(model, settings)
    if name != SCENE and (stretch := stretches_in(model).get(name)):
        return _STRETCHES[stretch.name](model, stretch, settings)
    root = 0 if name == SCENE else int(model.body(manifest_in(model, name)["root"]).id)
    return RobotOutputs(LinkTree(model, root, name), name, settings)
