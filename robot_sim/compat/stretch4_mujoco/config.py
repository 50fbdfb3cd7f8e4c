"""The robots' sizes and limits. Changing them changes nothing in the simulator."""

from robot_sim.compat.stretch_helpers import ROBOT_SETTINGS
from robot_sim.core import checks
from robot_sim.robots.stretch.calibration import CAMERAS
from robot_sim.robots.stretch.description import Motion
from robot_sim.robots.stretch.stretch4 import STRETCH4

__all__ = ["depth_limits", "get_actuator_motion_limits", "get_base_motion_limits", "robot_settings"]

robot_settings = dict(ROBOT_SETTINGS)
"""Stretch 3's."""
depth_limits = {name: CAMERAS[f"cam_{name}_depth"].max_depth for name in ("gripper", "d435i")}


def get_actuator_motion_limits(
    actuator_name: str, profile: str = "default"
) -> tuple[float, float] | None:
    """Return the speed and acceleration of a joint of Stretch 4, "default" or "max"."""
    motions = {joint.name: joint.motion for joint in STRETCH4.joints}
    motion = (motions | {"gripper": STRETCH4.tool.motion}).get(actuator_name)
    return None if motion is None else _limits(motion, profile)


def get_base_motion_limits(
    profile: str = "default",
) -> tuple[tuple[float, float], tuple[float, float]]:
    """Return those of its base: in metres for driving, then in radians for turning."""
    return _limits(STRETCH4.drive.linear, profile), _limits(STRETCH4.drive.angular, profile)


def _limits(motion: Motion, profile: str) -> tuple[float, float]:
    if checks.one_of(profile, "profile", ("default", "max")) == "max":
        return motion.max_speed, motion.max_accel
    return motion.speed, motion.accel
