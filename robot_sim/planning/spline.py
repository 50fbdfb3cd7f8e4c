"""Controls as splines through a few knots."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.checks import numbers
from robot_sim.errors import InvalidValueError

if TYPE_CHECKING:
    from scipy.interpolate import interp1d

_MIN_KNOTS = {"zero": 2, "linear": 2, "cubic": 4}


def make_spline(times: ArrayLike, knots: ArrayLike, spline_order: str) -> "interp1d":
    """Return a function of time that interpolates knots, and is constant beyond the end knots.

    Args:
        times: The (N,) increasing times of the knots.
        knots: Their (..., N, ncontrol) values.
        spline_order: "zero", "linear" or "cubic". A cubic spline needs four knots, and has
            not-a-knot ends.
    """
    from scipy.interpolate import interp1d

    times, knots = numbers(times, "times"), numbers(knots, "knots")
    if times.ndim != 1 or knots.ndim < 2 or knots.shape[-2] != len(times):
        raise InvalidValueError(
            "times and knots must have shapes (N,) and (..., N, ncontrol), got "
            f"{times.shape} and {knots.shape}."
        )
    check_order(spline_order, len(times))
    if not (np.isfinite(times).all() and (np.diff(times) > 0).all()):
        raise InvalidValueError(f"times must be finite and increasing, got {times}.")
    if not np.isfinite(knots).all():
        raise InvalidValueError("knots must be finite.")
    ends = knots[..., 0, :].copy(), knots[..., -1, :].copy()
    return interp1d(times, knots, spline_order, axis=-2, bounds_error=False, fill_value=ends)


def check_order(spline_order: str, count: int) -> None:
    fewest = _MIN_KNOTS[checks.one_of(spline_order, "spline_order", _MIN_KNOTS)]
    if count < fewest:
        raise InvalidValueError(
            f"A {spline_order} spline needs num_nodes of at least {fewest}, got {count}."
        )
