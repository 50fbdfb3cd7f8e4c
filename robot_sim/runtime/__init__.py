"""Loads, telemetry and videos for any MuJoCo model. Import it as `rt`."""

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
from robot_sim.runtime.requirements import StoppedEarly
from robot_sim.runtime.telemetry import SignalManager
from robot_sim.runtime.video import VideoRecorder

__all__ = [
    "GeneralLoad",
    "Load",
    "NonFiniteLoadError",
    "PointToPointForce",
    "RuntimeManager",
    "ScalarForce",
    "ScalarTorque",
    "SignalManager",
    "StoppedEarly",
    "VectorForce",
    "VectorTorque",
    "VideoRecorder",
]
