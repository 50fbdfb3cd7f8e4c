"""Recording, storing and replaying LeRobot datasets."""

from robot_sim.datasets.recorder import Recorder

__all__ = ["Recorder"]
