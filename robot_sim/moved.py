"""Keeps the old module paths of released classes working, for imports and pickles."""

import importlib
import sys

_MOVED = {
    "robots.actuators": "robots.stretch.actuators",
    "robots.led_ring": "robots.stretch.led_ring",
    "robots.scenes": "robots.stretch.scenes",
    "robots.status": "robots.stretch.status",
    "sensors.model_sensors": "sensors.sensor",
    "sensors.names": "robots.stretch.enums",
    "sensors.readings": "robots.stretch.readings",
    "service.observation": "simulation.observation",
    "service.simulator": "clients.simulator",
    "stretch": "clients",
    "stretch.sharing": "clients.sharing",
    "stretch.simulator": "clients.stretch",
}


def keep_old_paths() -> None:
    for old, new in _MOVED.items():
        module = sys.modules[f"robot_sim.{old}"] = importlib.import_module(f"robot_sim.{new}")
        package, _, name = f"robot_sim.{old}".rpartition(".")
        vars(sys.modules[package]).setdefault(name, module)
