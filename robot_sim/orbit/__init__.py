"""Robots in orbit, and batched rollouts, with the interface of mjorbit."""

from robot_sim.orbit import constants, frames
from robot_sim.orbit.data import MjoData, mjo_forward, mjo_step
from robot_sim.orbit.description import MjoOrbitSpec
from robot_sim.orbit.elements import (
    CentralBodySpec,
    ControlMomentGyroSpec,
    MagneticBodySpec,
    MagnetorquerSpec,
    ReactionWheelSpec,
    SurfaceSpec,
    ThrusterSpec,
)
from robot_sim.orbit.frames import OrbitInit
from robot_sim.orbit.model import MjoModel
from robot_sim.orbit.rollout import rollout
from robot_sim.orbit.spec import MjoSpec
from robot_sim.orbit.state import mjo_control_size, mjo_get_state, mjo_set_state, mjo_state_size

__all__ = [
    "CentralBodySpec",
    "ControlMomentGyroSpec",
    "MagneticBodySpec",
    "MagnetorquerSpec",
    "MjoData",
    "MjoModel",
    "MjoOrbitSpec",
    "MjoSpec",
    "OrbitInit",
    "ReactionWheelSpec",
    "SurfaceSpec",
    "ThrusterSpec",
    "constants",
    "frames",
    "mjo_control_size",
    "mjo_forward",
    "mjo_get_state",
    "mjo_set_state",
    "mjo_state_size",
    "mjo_step",
    "rollout",
]
