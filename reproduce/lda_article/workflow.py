"""Give the article's numbers as it prints them, as its code computes them, and corrected."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import bdt
from bdt.theory import Floats

DEFAULT_SEED = 1
SET_SIZE = 1000
CENTRES = np.array([[0.0, 0.0], [2.0, -2.0]])
SIGMA = np.array([[0.25, 0.075], [0.075, 0.25]])
BANDWIDTH = 2

# The diabetes example of Penn State's STAT 508, which is where the article's first printed rule comes from.
DIABETES_PRIORS = (0.651, 0.349)
DIABETES_MEANS = np.array([[-0.4035, -0.1935], [0.7528, 0.3611]])
DIABETES_COVARIANCE = np.array([[1.7925, -0.1461], [-0.1461, 1.6634]])

FEATURES = ("Sepal.L", "Sepal.W", "Petal.L", "Petal.W")
PAIRS = list(combinations(FEATURES, 2))


@dataclass(frozen=True)
class LinearRule:
    """This rule picks the first class where a0 + a1 x1 + a2 x2 > 0."""

    coefficients: Floats
    line: Floats  # intercept and slope
    accuracy: float


@dataclass(frozen=True)
class Simulation:
    sets: list[Floats]
    kde: list[bdt.Density]
    bins: bdt.Bins
    ash: bdt.Density
    rules: dict[str, LinearRule]

    @property
    def points(self) -> Floats:
        return np.vstack(self.sets)

    @property
    def ash_mass(self) -> float:
        return float(self.ash.z.sum() * (self.ash.x[1] - self.ash.x[0]) * (self.ash.y[1] - self.ash.y[0]))


@dataclass(frozen=True)
class IrisPair:
    as_written: LinearRule
    corrected: LinearRule
    leave_one_out: float


@lru_cache(maxsize=2)
def simulate(seed: int) -> Simulation:
    rng = bdt.RRandom(seed)
    sets = [np.asarray(bdt.mvrnorm(SET_SIZE, centre, SIGMA, rng=rng)) for centre in CENTRES]
    points, in_first_set = np.vstack(sets), np.repeat([True, False], SET_SIZE)
    bins, odds = bdt.bin2(points, nbin=(30, 30)), DIABETES_PRIORS[0] / DIABETES_PRIORS[1]
    rules = {
        "as printed": _by_the_articles_formula(DIABETES_MEANS, DIABETES_COVARIANCE, odds),
        "as written": _by_the_articles_formula(CENTRES, SIGMA, odds),
        "corrected": _boundary_of(bdt.GaussianRule(CENTRES, SIGMA)),
    }
    return Simulation(
        sets,
        [bdt.kde2d(sample[:, 0], sample[:, 1], h=BANDWIDTH, n=100) for sample in sets],
        bins,
        bdt.ash2(bins),
        {name: _scored(coefficients, points, in_first_set) for name, coefficients in rules.items()},
    )


def flowers() -> pd.DataFrame:
    """Return versicolor and virginica, which are the article's undefined `irisdata`."""
    frame = bdt.iris()[50:].set_axis([*FEATURES, "Species"], axis=1)
    return frame.assign(Species=frame["Species"].cat.remove_unused_categories())


def iris_pair(pair: tuple[str, str]) -> IrisPair:
    frame = flowers()
    points, species = frame[list(pair)], frame["Species"]
    is_versicolor = (species == "versicolor").to_numpy()
    # The article's mistakes: a "mean" for each feature, not each class, and the total covariance of ranks.
    by_feature = points.groupby(species, observed=True).mean().to_numpy().T
    odds = is_versicolor.sum() / (~is_versicolor).sum()
    as_written = _by_the_articles_formula(by_feature, bdt.cov(points.to_numpy(), method="spearman"), odds)
    corrected = _boundary_of(bdt.GaussianRule.from_data(points, species, covariance="pooled"))
    return IrisPair(
        _scored(as_written, points, is_versicolor),
        _scored(corrected, points, is_versicolor),
        float((bdt.lda_cv(points, species).labels == species).mean()),
    )


def _by_the_articles_formula(means: Floats, covariance: Floats, odds: float) -> Floats:
    weights = bdt.ginv(covariance) @ (means[0] - means[1])
    return np.array([np.log(odds) - (means[0] + means[1]) @ weights / 2, *weights])


def _boundary_of(rule: bdt.GaussianRule) -> Floats:
    boundary = rule.boundary(0, 1)
    return np.array([boundary.constant, *boundary.linear])


def _scored(coefficients: Floats, points: ArrayLike, is_first: Any) -> LinearRule:
    says_first = coefficients[0] + np.asarray(points) @ coefficients[1:] > 0
    return LinearRule(
        coefficients, -coefficients[:2] / coefficients[2], float(np.mean(says_first == is_first))
    )
