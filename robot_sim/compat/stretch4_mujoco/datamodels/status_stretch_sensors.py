"""What `pull_sensor_data` returns."""

from robot_sim.robots.stretch.readings import StatusStretchSensors

__all__ = ["StatusStretchSensors"]
