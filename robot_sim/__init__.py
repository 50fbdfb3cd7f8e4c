"""A MuJoCo robot simulator that is fast without a GPU and exactly repeatable."""

from robot_sim.core.paths import MODELS as _MODELS
from robot_sim.errors import LimitWarning, RobotSimError, UnstablePhysicsError
from robot_sim.robots.actuators import Actuators
from robot_sim.robots.led_ring import LedRingAnimation
from robot_sim.robots.status import BaseStatus, PositionVelocity, StatusStretchJoints
from robot_sim.robots.stretch4 import export_mjcf
from robot_sim.sensors.names import LineSensorCode, StretchCameras, StretchSensors
from robot_sim.sensors.readings import StatusStretchCameras, StatusStretchSensors
from robot_sim.sensors.sensor import SensorNoise
from robot_sim.stretch.sharing import connect
from robot_sim.stretch.simulator import Stretch4MujocoSimulator, StretchMujocoSimulator
from robot_sim.tasks.registration import register_environments as _register_environments
from robot_sim.teleop import GamepadTeleop, KeyboardTeleop

_register_environments()

models_path = str(_MODELS)
"""The folder of the scenes that ship with robot_sim."""

__all__ = [
    "Actuators",
    "BaseStatus",
    "GamepadTeleop",
    "KeyboardTeleop",
    "LedRingAnimation",
    "LimitWarning",
    "LineSensorCode",
    "PositionVelocity",
    "RobotSimError",
    "SensorNoise",
    "StatusStretchCameras",
    "StatusStretchJoints",
    "StatusStretchSensors",
    "Stretch4MujocoSimulator",
    "StretchCameras",
    "StretchMujocoSimulator",
    "StretchSensors",
    "UnstablePhysicsError",
    "connect",
    "export_mjcf",
    "models_path",
]
