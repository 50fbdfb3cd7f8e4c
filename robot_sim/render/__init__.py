"""Pixels from MuJoCo scenes, with or without OpenGL."""

from typing import TYPE_CHECKING

from robot_sim.core.lazy import lazy_attributes
from robot_sim.render.lens import CameraIntrinsics

if TYPE_CHECKING:
    from robot_sim.render.cpu_renderer import CpuRenderer

__all__ = ["CameraIntrinsics", "CpuRenderer"]

# The renderer imports numba, which is slow, and the intrinsics do not need it.
__getattr__ = lazy_attributes(__name__, CpuRenderer="cpu_renderer")
