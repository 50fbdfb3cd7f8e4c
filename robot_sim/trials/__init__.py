"""Monte Carlo studies, with everything that a generate script needs. See docs/trials.md."""

from robot_sim import distributions as _distributions
from robot_sim import mjcf as _mjcf
from robot_sim.distributions import *  # noqa: F403
from robot_sim.mjcf import *  # noqa: F403
from robot_sim.trials import utils
from robot_sim.trials.config import MonteCarloConfig, OptimizerConfig
from robot_sim.trials.model import MojoModel, UserData
from robot_sim.trials.report.page import write_report
from robot_sim.trials.runner import MojoRunner
from robot_sim.trials.tables import Job, load_job

__all__ = [
    "Job",
    "MojoModel",
    "MojoRunner",
    "MonteCarloConfig",
    "OptimizerConfig",
    "UserData",
    "load_job",
    "utils",
    "write_report",
]
__all__ += _distributions.__all__
__all__ += _mjcf.__all__
