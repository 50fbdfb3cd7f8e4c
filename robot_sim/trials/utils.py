"""The names that scripts written for MuJoCo Mojo look up under `mojo.utils`."""

from robot_sim.mjcf import Color
from robot_sim.trials.config import MonteCarloConfig, OptimizerConfig
from robot_sim.trials.logs import get_logger, setup_logger
from robot_sim.trials.runner import MojoRunner

__all__ = [
    "Color",
    "MojoRunner",
    "MonteCarloConfig",
    "OptimizerConfig",
    "get_logger",
    "setup_logger",
]
