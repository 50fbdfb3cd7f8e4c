"""Maps and planned motions, and model predictive control for orbital and plain MuJoCo models."""

from typing import TYPE_CHECKING

from robot_sim.planning.config import MppiConfig
from robot_sim.planning.mppi import MppiPlanner
from robot_sim.planning.spline import make_spline

if TYPE_CHECKING:
    from robot_sim.planning.navigation.occupancy import OccupancyMap

__all__ = ["MppiConfig", "MppiPlanner", "OccupancyMap", "make_spline"]


def __getattr__(name: str) -> object:
    if name != "OccupancyMap":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from robot_sim.planning.navigation.occupancy import OccupancyMap  # which loads SciPy

    return OccupancyMap
