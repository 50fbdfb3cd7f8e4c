"""Choosing between the CPU renderer and OpenGL."""

from typing import Literal, get_args

import mujoco

from robot_sim.errors import UnavailableError, UnknownNameError
from robot_sim.render.cpu import is_compiled
from robot_sim.render.gl.probe import GlStatus, allowed_platforms, may_have_gpu, probe_gl
from robot_sim.render.gl.view_renderer import GlViewRenderer
from robot_sim.render.views import ViewRenderer

__all__ = ["Choice", "GlStatus", "choose_gl", "is_compiled", "open_renderer", "probe_gl"]

Choice = Literal["auto", "cpu", "gl"]


def open_renderer(
    model: mujoco.MjModel, choice: Choice, *, shadows: bool = True, threads: int | None = None
) -> ViewRenderer:
    """Return a renderer of the model's cameras.

    "auto" is OpenGL where that runs on a GPU, and otherwise the CPU renderer, which is far
    faster than OpenGL in software. `threads` is for the CPU renderer; None uses every core.
    """
    if (gl := choose_gl(choice)) is not None:
        try:
            return GlViewRenderer(model, gl.platform, shadows=shadows)
        except UnavailableError:
            if choice == "gl":
                raise
    from robot_sim.render.cpu.view_renderer import CpuViewRenderer  # loads numba

    return CpuViewRenderer(model, shadows=shadows, threads=threads)


def choose_gl(choice: Choice) -> GlStatus | None:
    """Return the OpenGL platform that a choice comes to, or None for the CPU renderer."""
    if choice not in get_args(Choice):
        raise UnknownNameError.among("renderer", choice, get_args(Choice))
    if choice == "cpu" or (choice == "auto" and not may_have_gpu()):
        return None
    platforms = allowed_platforms()
    if choice == "auto":
        found = probe_gl([each for each in platforms if each != "osmesa"])
        return next((each for each in found if each.hardware), None)

    if not platforms:
        raise UnavailableError('MUJOCO_GL turns OpenGL off. Unset it, or use renderer="cpu".')
    found = probe_gl(platforms)
    best = max(found, key=lambda each: (each.hardware, each.works))
    if not best.works:
        tried = "".join(f"\n  {each}" for each in found)
        raise UnavailableError(f'OpenGL does not work here; renderer="cpu" needs none.{tried}')
    return best
