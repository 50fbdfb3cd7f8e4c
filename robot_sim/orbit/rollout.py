"""The names of `mjorbit.rollout`. As there, the package's attribute `rollout` is the function."""

from robot_sim.orbit.rollouts import rollout
from robot_sim.orbit.state import mjo_control_size, mjo_get_state, mjo_set_state, mjo_state_size

__all__ = ["mjo_control_size", "mjo_get_state", "mjo_set_state", "mjo_state_size", "rollout"]
