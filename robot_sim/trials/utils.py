"""The names that scripts written for MuJoCo Mojo look up under `mojo.utils`."""

from robot_sim.mjcf import Color
from robot_sim.trials.config import MonteCarloConfig
from robot_sim.trials.runner import MojoRunner

__all__ = ["Color", "MojoRunner", "MonteCarloConfig"]
