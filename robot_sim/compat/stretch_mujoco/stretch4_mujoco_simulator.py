"""Stretch 4's package began under this name."""

from robot_sim.compat.stretch4_mujoco.stretch4_mujoco_simulator import (
    Stretch4MujocoSimulator,
    StretchMujocoSimulator,
)

__all__ = ["Stretch4MujocoSimulator", "StretchMujocoSimulator"]
