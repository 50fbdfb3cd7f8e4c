"""Loads, telemetry and films for any MuJoCo model. Import it as `rt`."""

from robot_sim.runtime.film import VideoRecorder
from robot_sim.runtime.load_set import NonFiniteLoadError
from robot_sim.runtime.loads import (
    GeneralLoad,
    Load,
    PointToPointForce,
    ScalarForce,
    ScalarTorque,
    VectorForce,
    VectorTorque,
)
from robot_sim.runtime.manager import RuntimeManager
from robot_sim.runtime.telemetry import SignalManager

__all__ = [
    "GeneralLoad",
    "Load",
    "NonFiniteLoadError",
    "PointToPointForce",
    "RuntimeManager",
    "ScalarForce",
    "ScalarTorque",
    "SignalManager",
    "VectorForce",
    "VectorTorque",
    "VideoRecorder",
]
