"""Maps and planned motions, and model predictive control for orbital and plain MuJoCo models."""

from robot_sim.planning.config import MppiConfig
from robot_sim.planning.mppi import MppiPlanner
from robot_sim.planning.navigation.occupancy import OccupancyMap
from robot_sim.planning.spline import make_spline

__all__ = ["MppiConfig", "MppiPlanner", "OccupancyMap", "make_spline"]
