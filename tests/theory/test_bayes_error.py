import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import ncx2, norm

from bdt import GaussianRule
from tests.helpers import covariance, generators, mapped, random_rule


def within(expected):
    """Far stricter than the 1e-8 that is promised."""
    return pytest.approx(expected, abs=1e-11)


@given(generators, st.integers(1, 40), st.floats(-4, 1.5), st.floats(0.001, 0.999))
def test_equal_covariances_against_the_normal_distribution(rng, dimension, exponent, prior):
    distance = 10**exponent
    rule = GaussianRule([np.zeros(dimension), np.eye(dimension)[0] * distance], 1, [prior, 1 - prior])
    cut = distance / 2 + np.log(prior / (1 - prior)) / distance
    expected = prior * norm.sf(cut) + (1 - prior) * norm.cdf(cut - distance)
    assert mapped(rule, covariance(rng, dimension)).bayes_error() == within(expected)


@given(generators, st.integers(1, 40), st.floats(0, 8), st.floats(-2, 5), st.floats(0.001, 0.999))
def test_proportional_covariances_against_the_noncentral_chi_square(
    rng, dimension, distance, exponent, prior
):
    # The narrow class wins inside a sphere, whose centre is `behind` its mean.
    variance = 1 + 10**exponent
    behind = distance / (variance - 1)
    level = dimension * np.log(variance) + 2 * np.log(prior / (1 - prior)) + distance * behind
    square = max(level * variance / (variance - 1), 0)
    outside = ncx2.sf(square, dimension, behind**2 + 1e-30)
    inside = ncx2.cdf(square / variance, dimension, (distance + behind) ** 2 / variance + 1e-30)
    means = [np.zeros(dimension), np.eye(dimension)[0] * distance]
    rule = GaussianRule(means, [np.eye(dimension), variance * np.eye(dimension)], [prior, 1 - prior])
    assert mapped(rule, covariance(rng, dimension)).bayes_error() == within(
        prior * outside + (1 - prior) * inside
    )


def test_crossing_lines_against_geometry():
    # The boundary is |x1| = |x2|, and the ratio of two standard normals is Cauchy.
    rule = GaussianRule([[0, 0], [0, 0]], [np.diag([9, 1]), np.diag([1, 9])])
    assert rule.bayes_error() == within(2 / np.pi * np.arctan(1 / 3))


@given(generators, st.integers(1, 12))
def test_the_error_is_below_chernoff_is_below_bhattacharyya(rng, dimension):
    rule = random_rule(rng, dimension)

    assert 0 < rule.bayes_error() <= rule.chernoff_bound() <= rule.bhattacharyya_bound() <= 0.5
    # The error is clipped to its bound, so only the strict inequality can fail.
    assert rule.bayes_error() < rule.chernoff_bound() or rule.boundary().kind == "empty"
    swapped = GaussianRule(rule.means[::-1], rule.covariances[::-1], rule.priors[::-1])
    assert swapped.bayes_error() == within(rule.bayes_error())


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (GaussianRule([0, 0], 1), 0.5),
        (GaussianRule([0, 0], 1, [0.2, 0.8]), 0.2),
        (GaussianRule([0, 1], 1, [0, 1]), 0),
        (GaussianRule([0, 1e6], [1, 2]), 0),
    ],
)
def test_limiting_cases(rule, expected):
    assert rule.bayes_error() == within(expected)


def test_a_tiny_error_keeps_its_digits():
    assert GaussianRule([0, 40], 1).bayes_error() == pytest.approx(norm.sf(20), rel=1e-11, abs=0)


@pytest.mark.parametrize("variances", [[1e-300, 1e300], [1e300, 1e-300], [1e-100, 1e100], [1, 1e-40]])
def test_variances_that_are_worlds_apart(variances):
    # The narrow class wins within r = √(ln of the ratio) of its own standard deviations.
    log_ratio = abs(np.log(variances[0]) - np.log(variances[1]))
    inside = np.exp(-log_ratio / 2) * np.sqrt(2 / np.pi) * (np.sqrt(log_ratio) + 1 / np.sqrt(log_ratio))
    assert GaussianRule([0, 0], variances).bayes_error() == pytest.approx(inside / 2, rel=1e-3, abs=0)
