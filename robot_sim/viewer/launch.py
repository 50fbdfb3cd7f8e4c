"""Opening the viewer that a config asks for."""

import threading
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.world import World
from robot_sim.errors import UnavailableError
from robot_sim.viewer.config import ViewerConfig
from robot_sim.viewer.mirror import Controls
from robot_sim.viewer.native import NativeViewer

__all__ = ["Controls", "Viewer", "open_viewer"]


class Viewer(Protocol):
    """A view of a world that somebody else steps."""

    @property
    def address(self) -> str | None:
        """The URL to open, if it is in a browser."""

    def run(self, until: threading.Event) -> None:
        """Show the world until the person closes the viewer or `until` is set."""

    def add_frame(self, position: NDArray[np.float64], rpy: NDArray[np.float64]) -> None:
        """Draw axes at a pose in the world, in metres and radians. Any thread may call this."""

    def close(self) -> None:
        """Remove the window, or stop serving."""


def open_viewer(world: World, config: ViewerConfig, controls: Controls) -> Viewer:
    """Open a viewer of `world`. Call its `run` and `close` on the same thread."""
    if config.kind != "web":
        return NativeViewer(world, config, controls)
    try:
        from robot_sim.viewer.web import WebViewer
    except ImportError as error:
        raise UnavailableError(
            f"MuJoCo Studio, which is the browser viewer, does not load here: {error}. "
            "Reinstall the mujoco package, or use headless=True."
        ) from None
    return WebViewer(world, config, controls)
