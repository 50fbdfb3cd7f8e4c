"""Hello Robot's `stretch_mujoco`, for Stretch 3. It needs the `stretch3` extra."""

from robot_sim.compat.stretch_mujoco import utils
from robot_sim.compat.stretch_mujoco.stretch_mujoco_simulator import StretchMujocoSimulator

__all__ = [
    "StretchMujocoSimulator",
    "default_robot_xml_path",
    "default_scene_xml_path",
    "models_path",
]

models_path: str
default_scene_xml_path: str
default_robot_xml_path: str
__getattr__ = utils.model_file
