"""Pixels from MuJoCo scenes, with or without OpenGL."""

from typing import TYPE_CHECKING

from robot_sim.render.lens import CameraIntrinsics

if TYPE_CHECKING:
    from robot_sim.render.cpu_renderer import CpuRenderer

__all__ = ["CameraIntrinsics", "CpuRenderer"]


def __getattr__(name: str) -> object:
    # The renderer brings numba with it, which those who only need intrinsics should not pay for.
    if name == "CpuRenderer":
        from robot_sim.render.cpu_renderer import CpuRenderer

        return CpuRenderer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
