"""Hello Robot's `stretch4_mujoco`, in which `StretchMujocoSimulator` is Stretch 3."""

from pathlib import Path

from robot_sim.compat.stretch4_mujoco import utils
from robot_sim.compat.stretch4_mujoco.stretch4_mujoco_simulator import Stretch4MujocoSimulator
from robot_sim.compat.stretch4_mujoco.stretch_mujoco_simulator import StretchMujocoSimulator

__all__ = ["Stretch4MujocoSimulator", "StretchMujocoSimulator", "models_path"]

models_path: Path
__getattr__ = utils.model_file
