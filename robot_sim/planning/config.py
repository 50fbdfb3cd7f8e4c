"""The settings of a planner."""

from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass
class MppiConfig:
    """They are checked when a planner is made, and again at each update, so they may be tuned."""

    horizon: float = 2.0
    """Seconds."""
    num_rollouts: int = 32
    num_nodes: int = 4
    """Knots of the spline, spread evenly over the horizon."""
    spline_order: str = "linear"
    """One of "zero", "linear" and "cubic"."""
    sigma: ArrayLike = 0.1
    """The standard deviation of the noise on each knot: a number, or (ncontrol,)."""
    temperature: float = 0.05
    """In units of cost. A sample that costs this much more weighs 1/e as much."""
    use_noise_ramp: bool = False
    """Whether the noise on knot j of 1..N is scaled by `noise_ramp` · j / N."""
    noise_ramp: float = 2.5
    nthread: int = 1
    seed: int | None = None
    """None draws different samples in every run."""
