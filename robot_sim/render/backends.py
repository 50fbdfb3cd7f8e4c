"""Choosing between the CPU renderer and OpenGL."""

from typing import Literal, get_args

import mujoco

from robot_sim.errors import UnknownNameError
from robot_sim.render.cpu.cache import is_compiled
from robot_sim.render.views import ViewRenderer

__all__ = ["Choice", "is_compiled", "open_renderer"]

Choice = Literal["auto", "cpu", "gl"]


def open_renderer(
    model: mujoco.MjModel, choice: Choice, *, shadows: bool = True, threads: int | None = None
) -> ViewRenderer:
    """Return a renderer of the model's cameras."""
    if choice not in get_args(Choice):
        raise UnknownNameError.among("renderer", choice, get_args(Choice))
    from robot_sim.render.cpu.view_renderer import CpuViewRenderer

    return CpuViewRenderer(model, shadows=shadows, threads=threads)
