"""Maps and planned motions, and model predictive control for orbital and plain MuJoCo models."""

from typing import TYPE_CHECKING

from robot_sim.core.lazy import lazy_attributes
from robot_sim.planning.config import MppiConfig
from robot_sim.planning.mppi import MppiPlanner
from robot_sim.planning.spline import make_spline

if TYPE_CHECKING:
    from robot_sim.planning.navigation.occupancy import OccupancyMap

__all__ = ["MppiConfig", "MppiPlanner", "OccupancyMap", "make_spline"]

# The maps import SciPy, which is slow.
__getattr__ = lazy_attributes(__name__, OccupancyMap="navigation.occupancy")
