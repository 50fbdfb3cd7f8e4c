"""Which viewer to open, and what it needs of this machine."""

import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from typing import Literal

from robot_sim.errors import UnavailableError

WITHOUT_A_WINDOW = 'Use headless=True, or viewer="web" to watch in a browser.'


@dataclass(frozen=True)
class ViewerConfig:
    """What a simulator process is told about its viewer."""

    kind: Literal["passive", "managed", "web"]
    """A passive window can only push bodies. The other two can also pause, reset and edit."""
    show_ui: bool = False
    """Whether MuJoCo's panels start out open."""
    track_body: str | None = None
    """The body that the camera follows."""
    look_at_body: str | None = None
    """The body that the camera is aimed at to begin with, unless it follows one."""


def has_display() -> bool:
    """Tell whether this process has been given a screen, which need not be a working one."""
    if sys.platform in ("darwin", "win32"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def python_for(config: ViewerConfig) -> str:
    """Return the interpreter in which this viewer can open."""
    if config.kind == "web":
        return sys.executable
    if not has_display():
        raise UnavailableError(f"There is no display for the viewer's window. {WITHOUT_A_WINDOW}")
    return _mjpython() if sys.platform == "darwin" else sys.executable


def _mjpython() -> str:
    # The environment's own comes first, as one on PATH may belong to another environment.
    found = shutil.which("mjpython", path=sysconfig.get_path("scripts")) or shutil.which("mjpython")
    if found is None:
        raise UnavailableError(
            "On macOS the viewer's window needs mjpython, which comes with the mujoco package but "
            f"is not on PATH. {WITHOUT_A_WINDOW}"
        )
    return found
