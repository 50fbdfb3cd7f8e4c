"""The path under which early versions of Hello Robot's Stretch 4 package had its simulator."""

from robot_sim.compat.stretch4_mujoco.stretch4_mujoco_simulator import (
    Stretch4MujocoSimulator,
    StretchMujocoSimulator,
)

__all__ = ["Stretch4MujocoSimulator", "StretchMujocoSimulator"]
