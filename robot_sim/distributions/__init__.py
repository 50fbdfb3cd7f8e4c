"""Named random draws. Each depends only on the seed, the trial and its own name."""

from robot_sim.distributions.base import DistName, Distribution
from robot_sim.distributions.continuous import (
    BetaDistribution,
    ExponentialDistribution,
    GammaDistribution,
    LogNormalDistribution,
    LogUniformDistribution,
    NormalDistribution,
    TriangularDistribution,
    TruncatedNormalDistribution,
    UniformDistribution,
    WeibullDistribution,
)
from robot_sim.distributions.design import (
    DesignBool,
    DesignCategorical,
    DesignFloat,
    DesignInt,
    ValueName,
)
from robot_sim.distributions.discrete import (
    BernoulliDistribution,
    BinomialDistribution,
    CategoricalDistribution,
    DiscreteUniformDistribution,
    PermutationDistribution,
    PoissonDistribution,
)
from robot_sim.distributions.draws import Draws
from robot_sim.distributions.named_value import NamedValue

__all__ = [
    "BernoulliDistribution",
    "BetaDistribution",
    "BinomialDistribution",
    "CategoricalDistribution",
    "DesignBool",
    "DesignCategorical",
    "DesignFloat",
    "DesignInt",
    "DiscreteUniformDistribution",
    "DistName",
    "Distribution",
    "Draws",
    "ExponentialDistribution",
    "GammaDistribution",
    "LogNormalDistribution",
    "LogUniformDistribution",
    "NamedValue",
    "NormalDistribution",
    "PermutationDistribution",
    "PoissonDistribution",
    "TriangularDistribution",
    "TruncatedNormalDistribution",
    "UniformDistribution",
    "ValueName",
    "WeibullDistribution",
]
