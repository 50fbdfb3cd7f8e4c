"""The directions in which a fisheye's pixels look."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import newton

from robot_sim.compat.stretch_helpers import Floats

__all__ = ["fisheye_angles"]


def fisheye_angles(
    fx: float,
    fy: float,
    cx: float,
    cy: float,
    distortion_params: Sequence[float],
    width: int,
    height: int,
    max_normalized_radius: float,
) -> tuple[Floats, Floats, Floats]:
    """Return (H, W) radians off the axis, radians around it, and radii in focal lengths.

    The lens is Kannala and Brandt's. Pixels past the greatest radius look where that does.
    """
    offsets = (np.arange(width) - cx) / fx + 1j * (np.arange(height)[:, None] - cy) / fy
    k1, k2, k3, k4 = distortion_params[:4]
    lens = np.polynomial.Polynomial([0, 1, 0, k1, 0, k2, 0, k3, 0, k4])
    radii = np.abs(offsets).clip(max=max_normalized_radius)
    angles = newton(lambda angle: lens(angle) - radii, radii, lens.deriv())
    return angles, np.angle(offsets), np.abs(offsets)
