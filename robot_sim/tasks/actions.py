"""Checking an action that a policy, an expert or a caller gives."""

import math

import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks

_LARGEST = float(np.finfo(np.float32).max)


def checked_action(action: object, name: str, size: int) -> NDArray[np.float32]:
    """Return a new array of an action's numbers, rounded as a dataset holds them."""
    # The usual case, checked at a tenth of the cost.
    if (
        type(action) is np.ndarray
        and action.shape == (size,)
        and action.dtype.kind == "f"
        and math.hypot(*action.tolist()) < _LARGEST
    ):
        return action.astype(np.float32)
    return checks.vector(action, name, size).clip(-_LARGEST, _LARGEST).astype(np.float32)
