"""Camera images of a running world, rendered outside its lock by renderers that are reused."""

import inspect
import threading
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError

if TYPE_CHECKING:
    from robot_sim.render.cpu_renderer import CpuRenderer

_MAX_IDLE = 6


class Cameras:
    """Renders on any thread. Each caller borrows its own renderer, so none waits for another."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._idle: list[tuple[dict[str, Any], CpuRenderer]] = []
        self._lending = threading.Lock()

    def capture(
        self, camera: int | str, option: mujoco.MjvOption | None, settings: dict[str, Any]
    ) -> NDArray[np.uint8]:
        """Return (H, W, 3) RGB from a renderer made with the keyword arguments `settings`."""
        if option is not None and not isinstance(option, mujoco.MjvOption):
            raise InvalidTypeError(f"scene_option must be a mujoco.MjvOption, got {option!r}.")
        renderer = self._borrow(settings)
        try:
            with self._world.lock:
                renderer.update_scene(self._world.data, camera, option)
            return renderer.render()
        finally:
            with self._lending:
                self._idle.append((settings, renderer))
                if len(self._idle) > _MAX_IDLE:
                    self._idle.pop(0)[1].close()

    def release(self) -> None:
        """Free the renderers. A later capture makes a new one."""
        with self._lending:
            while self._idle:
                self._idle.pop()[1].close()

    def _borrow(self, settings: dict[str, Any]) -> "CpuRenderer":
        with self._lending:
            for index, (made_with, _) in enumerate(self._idle):
                if made_with == settings:
                    return self._idle.pop(index)[1]
        from robot_sim.render.cpu_renderer import CpuRenderer  # loads numba

        known = list(inspect.signature(CpuRenderer).parameters)[1:]
        if unknown := settings.keys() - known:
            raise InvalidTypeError(
                f"The renderer has no option {min(unknown)!r}. Choose from: {', '.join(known)}."
            )
        return CpuRenderer(self._world.model, **settings)
