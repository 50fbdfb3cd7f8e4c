"""What `pull_status` returns."""

from robot_sim.robots.stretch.status import BaseStatus, PositionVelocity, StatusStretchJoints

__all__ = ["BaseStatus", "PositionVelocity", "StatusStretchJoints"]
