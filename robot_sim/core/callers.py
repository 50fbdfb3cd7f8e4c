"""Pointing a warning at the user's own line."""

import inspect
import os
from pathlib import Path

_PACKAGE = str(Path(__file__).parents[1]) + os.sep


def depth_of_user() -> int:
    """Return the `stacklevel`, for the caller, of the nearest frame outside robot_sim."""
    frame, depth = inspect.currentframe(), 0
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return depth
