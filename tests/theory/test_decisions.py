"""Costs, error rates for any number of classes, and the rules for unknown priors."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import integrate, stats

import bdt
from tests.helpers import assert_digits, covariance, generators, random_rule

LOSS = np.array([[0, 4, 1], [1, 0, 9], [2, 1, 0.5]])


def simulated(rule, loss=None, size=100_000):
    rng = np.random.default_rng(0)
    samples = (
        rng.multivariate_normal(mean, sigma, size)
        for mean, sigma in zip(rule.means, rule.covariances, strict=True)
    )
    return np.transpose(
        [np.bincount(rule.classify(x, loss), minlength=len(rule.labels)) / size for x in samples]
    )


@pytest.mark.parametrize("loss", [1 - np.eye(3), LOSS])
def test_the_risk_on_a_line_is_the_integral_of_the_least_risk(loss):
    rule = bdt.GaussianRule([0, 1, 1.5], [1, 0.04, 4], [0.5, 0.1, 0.4])
    x = np.linspace(-16, 20, 2_000_001)
    joint = rule.priors[:, None] * stats.norm(rule.means, np.sqrt(rule.covariances[:, 0])).pdf(x)
    assert rule.risk(loss) == pytest.approx(integrate.trapezoid((loss @ joint).min(axis=0), x), abs=1e-9)


def test_a_narrow_region_is_not_stepped_over():
    """The middle class wins within 1e-4 of 0.03, and nowhere else."""
    weights = np.array([1, np.exp(-0.5 + 1e-4), 1])
    rule = bdt.GaussianRule([-0.97, 0.03, 1.03], 1, weights / weights.sum())
    assert rule.confusion()[1, 1] == pytest.approx(2 * stats.norm.cdf(1e-4) - 1, abs=1e-10)


@pytest.mark.parametrize("dimension", [2, 5])
@pytest.mark.parametrize("cost", [0.1, 1, 7])
def test_concentric_classes_err_as_a_chi_square_does(dimension, cost):
    rule = bdt.GaussianRule(np.zeros((2, dimension)), [np.eye(dimension), 4 * np.eye(dimension)])
    squared_radius = (dimension * np.log(4) - 2 * np.log(cost)) / 0.75
    inside = stats.chi2(dimension).cdf([squared_radius, squared_radius / 4])
    assert np.abs(rule.confusion([[0, cost], [1, 0]]) - [inside, 1 - inside]).max() < 1e-10


@pytest.mark.parametrize(("classes", "error"), [(3, 1e-10), (10, 1e-4)])
def test_classes_at_the_corners_of_a_simplex(classes, error):
    right = integrate.quad(lambda z: stats.norm.pdf(z) * stats.norm.cdf(z + 2) ** (classes - 1), -12, 12)[0]
    rule = bdt.GaussianRule(2 * np.eye(classes, 20), 1)
    assert rule.bayes_error() == pytest.approx(1 - right, abs=error)


def test_ten_covariances_in_twenty_dimensions():
    """The classes share their centre, so only the radius matters."""
    variances, squares = 1.3 ** np.arange(10), np.linspace(0, 1_500, 600_001)
    best = stats.chi2(20, scale=variances[:, None]).pdf(squares).max(axis=0)
    rule = bdt.GaussianRule(
        np.zeros((10, 20)), variances[:, None, None] * covariance(np.random.default_rng(1), 20)
    )
    assert rule.bayes_error() == pytest.approx(1 - integrate.trapezoid(best, squares) / 10, abs=1e-4)


@pytest.mark.parametrize(("is_shared", "loss"), [(True, None), (True, LOSS), (False, None), (False, LOSS)])
def test_the_confusion_is_that_of_classify_and_is_the_same_each_time(is_shared, loss):
    rule = random_rule(rng := np.random.default_rng(2), 3, classes=3)
    rule = bdt.GaussianRule(rule.means, covariance(rng, 3), rule.priors) if is_shared else rule
    found = rule.confusion(loss)
    assert np.abs(found - simulated(rule, loss)).max() < 0.006
    assert np.array_equal(found, rule.confusion(loss))


@given(generators, st.sampled_from([(1, 3), (3, 2)]))
@settings(max_examples=15)
def test_no_rule_has_less_risk_than_bayess(rng, shape):
    rule = random_rule(rng, *shape)
    loss, other = rng.uniform(0, 5, (2, shape[1], shape[1]))
    assert rule.risk(loss) <= (loss * rule.confusion(other)).sum(axis=0) @ rule.priors + 1e-9


@given(generators, st.sampled_from([(1, 2), (4, 2), (1, 3)]))
@settings(max_examples=6)
def test_the_minimax_rule_has_equal_error_rates(rng, shape):
    rule = random_rule(rng, *shape)
    rates = 1 - rule.minimax().confusion().diagonal()
    assert np.ptp(rates) < 1e-7
    assert rates.max() <= (1 - rule.confusion().diagonal()).max() + 1e-9


def test_minimax_evens_out_a_far_class(iris):
    assert np.ptp(bdt.lda("Species ~ .", data=iris).rule.minimax().confusion().diagonal()) < 1e-7


def test_neyman_and_pearsons_rule_and_the_roc_curve():
    rule = bdt.GaussianRule([0, 1.5], 1, [0.9, 0.1])
    assert_digits(rule.neyman_pearson(0.01).boundary().roots(), [stats.norm.isf(0.01)], 10)
    curve = rule.roc()
    assert_digits(curve.sensitivities, stats.norm.sf(stats.norm.ppf(curve.specificities) - 1.5), 9)
    assert_digits(rule.posterior(stats.norm.ppf(curve.specificities[5:-9]))[:, 1], curve.thresholds[5:-9], 8)
    assert curve.auc == pytest.approx(stats.norm.cdf(1.5 / 2**0.5), abs=1e-10)
    # The ratio of two squared normals decides, and its root is Cauchy.
    assert bdt.GaussianRule([0, 0], [1, 9]).roc().auc == pytest.approx(2 / np.pi * np.arctan(3), abs=1e-9)


@given(generators)
def test_the_boundary_under_a_loss_is_where_the_decision_changes(rng):
    rule, loss, x = (
        random_rule(rng, 2),
        [[0.5, rng.uniform(1, 20)], [rng.uniform(1, 3), 0]],
        rng.normal(size=(200, 2)),
    )
    boundary = rule.boundary(loss=loss)
    left = np.einsum("ij,jk,ik->i", x, boundary.quadratic, x) + x @ boundary.linear + boundary.constant
    assert ((left < 0) == rule.classify(x, loss)).all()


def test_the_name_follows_the_loss():
    rule = bdt.GaussianRule([[0, 0], [0, 0]], [np.eye(2), 4 * np.eye(2)])
    assert rule.boundary().kind == "circle"
    assert rule.boundary(loss=[[0, 5], [1, 0]]).kind == "empty"


def test_gaps_and_doubt():
    rule, x = random_rule(np.random.default_rng(1), 3), np.array([[1, np.nan, 2], [np.nan] * 3, [1, 0, 2]])
    some = bdt.GaussianRule(rule.means[:, ::2], rule.covariances[:, ::2, ::2], rule.priors)
    posterior = rule.posterior(x, missing="marginalize")
    assert_digits(posterior[::2], np.vstack([some.posterior([1, 2]), rule.posterior(x[2])]))
    assert_digits(rule.marginal(["x1", 2]).covariances, some.covariances)
    assert rule.classify(x, missing="marginalize")[1] is None
    assert bdt.GaussianRule([0, 2], 1).classify([0, 0.5, 2], reject=0.8).tolist() == [0, None, 1]


THREE, TWO = bdt.GaussianRule([0, 1, 2], 1), bdt.GaussianRule([0, 1], 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: THREE.boundary(0, 1, LOSS), "no quadric"),
        (lambda: THREE.risk([[0, 1], [1, 0]]), "a row and a column for each class"),
        (lambda: TWO.confusion([[0, np.nan], [1, 0]]), "missing or infinite"),
        (lambda: TWO.neyman_pearson(0), "between 0 and 1"),
        (lambda: TWO.neyman_pearson(1), "between 0 and 1"),
        (lambda: THREE.roc(), "two classes"),
        (lambda: TWO.classify([1], reject=90), "from 0 to 1"),
        (lambda: TWO.classify([np.nan]), "missing"),
        (lambda: TWO.marginal([]), "at least one"),
        (lambda: bdt.GaussianRule([0, 0], 1).minimax(), "the same"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call()
