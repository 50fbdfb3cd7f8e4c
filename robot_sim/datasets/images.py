"""How a camera's frames become a dataset's images. Evaluation and ROS use the same conversions."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.datasets.spec import DatasetSpec
from robot_sim.render.views import View

_MAX_DEPTH = 65.535  # m, the most that 16 bits of millimetres hold


def depth_in_millimetres(metres: NDArray[Any]) -> NDArray[np.uint16]:
    """Convert a depth image. Whatever is too far for 16 bits becomes 0, which means no reading."""
    return np.asarray(np.rint(np.where(metres < _MAX_DEPTH, metres, 0) * 1000), np.uint16)


def stored_view(view: View, spec: DatasetSpec, turns: int) -> View:
    """Return the view that a dataset stores. A real robot's layout crops it about its centre."""
    if not spec.convention:
        return view
    lens, (width, height) = view.intrinsics, spec.size[::-1] if turns % 2 else spec.size
    scale = max(width / lens.width, height / lens.height)
    whole = lens.scaled(round(lens.width * scale), round(lens.height * scale))
    cx, cy = whole.cx - (whole.width - width) / 2, whole.cy - (whole.height - height) / 2
    return replace(view, intrinsics=replace(whole, width=width, height=height, cx=cx, cy=cy))
