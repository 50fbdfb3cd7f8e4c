"""Models to compare, and whether two compiled ones are the same."""

from pathlib import Path

import mujoco
import numpy as np

WORKSHOP = Path(__file__).with_name("workshop.xml")
TETRAHEDRON = "v 0 0 0\nv {0} 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

# Where the files were is not part of what a model is.
_WHEREABOUTS = ("path", "nbuffer", "signature")


def differences(ours: mujoco.MjModel, theirs: mujoco.MjModel) -> list[str]:
    """Return the fields in which two compiled models differ by so much as a bit."""
    found = []
    pairs = [(ours, theirs), (ours.opt, theirs.opt), (ours.stat, theirs.stat)]
    for group in ("global_", "quality", "headlight", "map", "scale", "rgba"):
        pairs.append((getattr(ours.vis, group), getattr(theirs.vis, group)))
    for left, right in pairs:
        for name in dir(left):
            if name.startswith("_") or any(word in name for word in _WHEREABOUTS):
                continue
            value = getattr(left, name)
            if isinstance(value, np.ndarray | int | float | bytes):
                found += [] if np.array_equal(value, getattr(right, name)) else [name]
    return found
