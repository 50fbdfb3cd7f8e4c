"""A MuJoCo robot simulator that is fast without a GPU and exactly repeatable."""

from robot_sim.clients.sharing import connect
from robot_sim.clients.simulator import Simulation, Simulator
from robot_sim.clients.stretch import (
    Stretch3MujocoSimulator,
    Stretch4MujocoSimulator,
    StretchMujocoSimulator,
)
from robot_sim.core.paths import MODELS as _MODELS
from robot_sim.errors import LimitWarning, RobotSimError, UnstablePhysicsError
from robot_sim.loading.models import load_model
from robot_sim.moved import keep_old_paths as _keep_old_paths
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots.joint_status import JointStatus, StatusJoints
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch.actuators import Actuators
from robot_sim.robots.stretch.enums import LineSensorCode, StretchCameras, StretchSensors
from robot_sim.robots.stretch.led_ring import LedRingAnimation
from robot_sim.robots.stretch.readings import StatusStretchCameras, StatusStretchSensors
from robot_sim.robots.stretch.scenes import export_mjcf
from robot_sim.robots.stretch.status import BaseStatus, PositionVelocity, StatusStretchJoints
from robot_sim.sensors.frames import StatusCameras
from robot_sim.sensors.sensor import Sensor, SensorNoise, StatusSensors
from robot_sim.simulation.connection import Connection
from robot_sim.tasks.registration import register_environments as _register_environments
from robot_sim.teleop import GamepadTeleop, KeyboardTeleop

__version__ = "0.2.0"  # the package's metadata takes its version from here

_keep_old_paths()
_register_environments()

models_path = str(_MODELS)
"""The folder of the scenes that ship with robot_sim."""

__all__ = [
    "Actuators",
    "BaseStatus",
    "CameraEffects",
    "Connection",
    "GamepadTeleop",
    "JointStatus",
    "KeyboardTeleop",
    "LedRingAnimation",
    "LimitWarning",
    "LineSensorCode",
    "PositionVelocity",
    "RobotSimError",
    "RobotSpec",
    "Sensor",
    "SensorNoise",
    "Simulation",
    "Simulator",
    "StatusCameras",
    "StatusJoints",
    "StatusSensors",
    "StatusStretchCameras",
    "StatusStretchJoints",
    "StatusStretchSensors",
    "Stretch3MujocoSimulator",
    "Stretch4MujocoSimulator",
    "StretchCameras",
    "StretchMujocoSimulator",
    "StretchSensors",
    "UnstablePhysicsError",
    "connect",
    "export_mjcf",
    "load_model",
    "models_path",
]
