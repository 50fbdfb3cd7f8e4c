"""The settings of a planner."""

from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass
class MppiConfig:
    """The settings of an `MppiPlanner`. It checks them at each update, so you may change them."""

    horizon: float = 2.0
    """How far ahead it plans, in seconds."""
    num_rollouts: int = 32
    """The samples in each update, at least 2. The first is the present plan without noise."""
    num_nodes: int = 4
    """The number of knots of the spline, which are spread evenly over the horizon."""
    spline_order: str = "linear"
    """One of "zero", "linear" and "cubic"."""
    sigma: ArrayLike = 0.1
    """The standard deviation of the noise on each knot: a number, or (ncontrol,)."""
    temperature: float = 0.05
    """In units of cost. A sample that costs this much more than another gets 1/e of its weight."""
    use_noise_ramp: bool = False
    """Whether the noise on knot j of 1..N is scaled by `noise_ramp` · j / N."""
    noise_ramp: float = 2.5
    """With `use_noise_ramp`, the factor for the noise on the last knot."""
    nthread: int = 1
    """The number of threads that run the rollouts."""
    seed: int | None = None
    """The seed of the noise. With None, every run has different samples."""
