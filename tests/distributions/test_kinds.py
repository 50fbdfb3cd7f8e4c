"""Every kind of distribution, against SciPy's."""

import enum
import itertools
from collections import Counter

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy import stats

from robot_sim import RobotSimError
from robot_sim import distributions as d
from robot_sim.distributions.base import AnyDistribution

KINDS = [
    (d.UniformDistribution, {"low": -1, "high": 3}, stats.uniform(-1, 4)),
    (d.LogUniformDistribution, {"low": 0.01, "high": 5}, stats.loguniform(0.01, 5)),
    (d.TriangularDistribution, {"low": 1, "mode": 2, "high": 5}, stats.triang(0.25, 1, 4)),
    (d.TriangularDistribution, {"low": 1, "mode": 1, "high": 5}, stats.triang(0, 1, 4)),
    (d.NormalDistribution, {"mu": 3, "sigma": 2}, stats.norm(3, 2)),
    (d.TruncatedNormalDistribution, {"mu": 3, "sigma": 2}, stats.norm(3, 2)),
    *(
        (
            d.TruncatedNormalDistribution,
            {"mu": 1, "sigma": 2, "low": 1 + 2 * start, "high": 1 + 2 * end},
            stats.truncnorm(start, end, 1, 2),
        )
        for start, end in [(-0.5, 2), (-1, np.inf), (40, 41), (-np.inf, -50)]
    ),
    (d.LogNormalDistribution, {"s": 0.5, "scale": 3}, stats.lognorm(0.5, scale=3)),
    (d.ExponentialDistribution, {"lam": 4}, stats.expon(scale=0.25)),
    (d.WeibullDistribution, {"k": 1.5, "scale": 2}, stats.weibull_min(1.5, scale=2)),
    (d.GammaDistribution, {"k": 2.5, "scale": 2}, stats.gamma(2.5, scale=2)),
    (d.BetaDistribution, {"alpha": 2, "beta": 5}, stats.beta(2, 5)),
    (d.DiscreteUniformDistribution, {"low": -2, "high": 4}, stats.randint(-2, 5)),
    (d.BernoulliDistribution, {"p": 0.3}, stats.bernoulli(0.3)),
    (d.BinomialDistribution, {"n": 9, "p": 0.3}, stats.binom(9, 0.3)),
    (d.PoissonDistribution, {"lam": 3.5}, stats.poisson(3.5)),
    (
        d.CategoricalDistribution,
        {"choices": {1: 0.2, 2: 0, 5: 0.8}},
        stats.rv_discrete(values=([1, 5], [0.2, 0.8])),
    ),
]


@pytest.mark.parametrize(("kind", "fields", "truth"), KINDS)
def test_a_kind_has_its_law_and_survives_json(kind, fields, truth):
    dist, levels = kind(name="x", unit="m", **fields), np.linspace(0.0013, 0.9991, 50)
    assert dist.quantile(levels) == pytest.approx(truth.ppf(levels), rel=1e-9)
    assert np.isfinite(dist.quantile(np.array([2.0**-53, 1 - 2.0**-53]))).all()
    values = d.Draws(seed=1).sample(dist, 4000).value
    assert values.mean() == pytest.approx(truth.mean(), abs=4 * truth.std() / 4000**0.5)
    field = TypeAdapter(AnyDistribution)
    assert field.validate_json(field.dump_json(dist)) == dist


def test_every_order_is_as_likely():
    dist = d.PermutationDistribution(name="order", items=["a", "b", "c"])
    counts = Counter(map(tuple, d.Draws(seed=0).sample(dist, 3000).value.tolist()))
    assert set(counts) == set(itertools.permutations("abc"))
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


class Grip(enum.Enum):
    SOFT = "soft"
    HARD = "hard"


@pytest.mark.parametrize(
    ("options", "stored"),
    [([1, "a"], "a"), ([(1, 2), (3, 4)], [3, 4]), (list(Grip), "hard"), ([1, None], None)],
)
def test_choices_keep_their_types_also_when_overridden_from_json(options, stored):
    assert {d.Draws(seed).choice("x", options) for seed in range(20)} == set(options)
    assert d.Draws(named={"x": d.NamedValue("x", [stored])}).choice("x", options) == options[1]


def test_a_kind_of_ones_own_needs_only_its_quantile():
    class Rayleigh(d.Distribution):
        sigma: float

        def quantile(self, levels):
            return self.sigma * np.sqrt(-2 * np.log1p(-levels))

    values = d.Draws(seed=0).sample(Rayleigh(name="wind", sigma=2), 2000).value
    assert stats.kstest(values, stats.rayleigh(scale=2).cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (d.NormalDistribution, {"mu": 0, "sigam": 1}, "sigam: Extra.*fields are .*mu, sigma"),
        (d.NormalDistribution, {"mu": 0, "sigma": -1}, "'x': sigma: .*greater than 0"),
        (d.NormalDistribution, {"mu": np.nan, "sigma": 1}, "mu: .*finite"),
        (d.NormalDistribution, {"mu": 0, "sigma": 1, "nominal": "1"}, "must be finite numbers"),
        (d.TruncatedNormalDistribution, {"mu": 0, "sigma": 1, "low": np.nan}, "must be below"),
        (d.UniformDistribution, {"low": 2, "high": 1}, "must not be above"),
        (d.UniformDistribution, {"low": [0, 0], "high": 1}, "same length"),
        (d.TriangularDistribution, {"low": 0, "mode": 3, "high": 1}, "in order"),
        (d.DiscreteUniformDistribution, {"low": 0, "high": 3, "nominal": 1.5}, "whole numbers"),
        (d.CategoricalDistribution, {"choices": {"a": 0.5, "b": 0.3}}, "add up to 0.8"),
        (d.CategoricalDistribution, {"choices": ["a"], "nominal": "b"}, r"among \['a'\]"),
        (d.PermutationDistribution, {"items": [1, 2], "nominal": [1, 1]}, "an order of"),
        (d.BernoulliDistribution, {"name": " ", "p": 0.5}, "must be text"),
    ],
)
def test_bad_fields_are_named(kind, fields, message):
    with pytest.raises(RobotSimError, match=message):
        kind(**{"name": "x", **fields})
