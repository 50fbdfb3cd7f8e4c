"""Distributions of real numbers."""

import math
from typing import Any

import numpy as np

from robot_sim.distributions.base import Distribution, Finite, Floats, Positive


class UniformDistribution(Distribution):
    """Uniform from `low` to `high`. If both are lists of n numbers, a sample is an (n,) point."""

    low: Finite | tuple[Finite, ...]
    high: Finite | tuple[Finite, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self.low)

    def problem(self) -> str | None:
        if np.shape(self.high) != self.shape or self.shape == (0,):
            return "low and high must be two numbers, or two lists of the same length"
        return _order(self.low, self.high)

    def quantile(self, levels: Floats) -> Floats:
        return _floats(self.low + levels * np.subtract(self.high, self.low))


class LogUniformDistribution(Distribution):
    """Uniform in the logarithm, so that each decade from `low` to `high` is equally likely."""

    low: Positive
    high: Positive

    def problem(self) -> str | None:
        return _order(self.low, self.high)

    def quantile(self, levels: Floats) -> Floats:
        return _floats(self.low * (self.high / self.low) ** levels).clip(self.low, self.high)


class TriangularDistribution(Distribution):
    """A density that rises linearly from `low` to `mode`, and falls linearly to `high`."""

    low: Finite
    mode: Finite
    high: Finite

    def problem(self) -> str | None:
        if self.low <= self.mode <= self.high:
            return None
        return f"low, mode and high must be in order, got {self.low}, {self.mode} and {self.high}"

    def quantile(self, levels: Floats) -> Floats:
        width, rise, fall = self.high - self.low, self.mode - self.low, self.high - self.mode
        return np.where(
            levels * width < rise,
            self.low + np.sqrt(levels * width * rise),
            self.high - np.sqrt((1 - levels) * width * fall),
        )


class NormalDistribution(Distribution):
    """A normal distribution with mean `mu` and standard deviation `sigma`."""

    mu: Finite
    sigma: Positive

    def quantile(self, levels: Floats) -> Floats:
        return _floats(self.mu + self.sigma * _special().ndtri(levels))


class TruncatedNormalDistribution(Distribution):
    """The part from `low` to `high` of a normal distribution with `mu` and `sigma`."""

    mu: Finite
    sigma: Positive
    low: float = -math.inf
    high: float = math.inf

    def problem(self) -> str | None:
        if self.low < self.high:
            return None
        return f"low must be below high, got {self.low} and {self.high}"

    def quantile(self, levels: Floats) -> Floats:
        special = _special()
        start, end = (self.low - self.mu) / self.sigma, (self.high - self.mu) / self.sigma
        # Logarithms keep their precision far into the lower tail, so mirror the upper one.
        side = -1 if start > 0 else 1
        log_level = np.logaddexp(
            np.log1p(-levels) + special.log_ndtr(side * start),
            np.log(levels) + special.log_ndtr(side * end),
        )
        values = self.mu + side * self.sigma * special.ndtri_exp(log_level)
        return _floats(values).clip(self.low, self.high)


class LogNormalDistribution(Distribution):
    """A log-normal distribution with median `scale`. `s` is the standard deviation of the log."""

    s: Positive
    scale: Positive = 1.0

    def quantile(self, levels: Floats) -> Floats:
        return _floats(self.scale * np.exp(self.s * _special().ndtri(levels)))


class ExponentialDistribution(Distribution):
    """An exponential distribution with rate `lam`, and so with mean `1 / lam`."""

    lam: Positive

    def quantile(self, levels: Floats) -> Floats:
        return -np.log1p(-levels) / self.lam


class WeibullDistribution(Distribution):
    """A Weibull distribution with shape `k`. 63% of its values lie below `scale`."""

    k: Positive
    scale: Positive = 1.0

    def quantile(self, levels: Floats) -> Floats:
        return _floats(self.scale * (-np.log1p(-levels)) ** (1 / self.k))


class GammaDistribution(Distribution):
    """A gamma distribution with shape `k`. Its mean is `k * scale`."""

    k: Positive
    scale: Positive = 1.0

    def quantile(self, levels: Floats) -> Floats:
        return _floats(self.scale * _special().gammaincinv(self.k, levels))


class BetaDistribution(Distribution):
    """A beta distribution from 0 to 1. Its mean is `alpha / (alpha + beta)`."""

    alpha: Positive
    beta: Positive

    def quantile(self, levels: Floats) -> Floats:
        return _floats(_special().betaincinv(self.alpha, self.beta, levels))


def _order(low: Any, high: Any) -> str | None:
    in_order = np.less_equal(low, high).all()
    return None if in_order else f"low must not be above high, got {low} and {high}"


def _floats(values: Any) -> Floats:
    return np.asarray(values, float)


def _special() -> Any:
    from scipy import special

    return special
