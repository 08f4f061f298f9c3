import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal

import bdt
from bdt import GaussianRule
from tests.helpers import assert_digits, covariance, generators, labelled_rows, mapped, random_rule, rotation

dimensions, class_counts = st.integers(1, 5), st.integers(2, 5)


@given(generators, dimensions, class_counts)
def test_the_posterior_is_bayess_rule_and_the_coefficients_give_the_discriminants(rng, dimension, classes):
    rule, x = random_rule(rng, dimension, classes), rng.normal(size=(8, dimension))
    densities = [
        multivariate_normal(*moments).logpdf(x) for moments in zip(rule.means, rule.covariances, strict=True)
    ]
    joint = np.column_stack(densities) + np.log(rule.priors)
    assert_digits(rule.posterior(x), softmax(joint, axis=1))
    assert_digits(rule.discriminants(x), joint + dimension / 2 * np.log(2 * np.pi))
    assert_digits(np.einsum("ni,kij,nj->nk", x, rule.W, x) + x @ rule.w.T + rule.w0, rule.discriminants(x))


@given(generators, dimensions, class_counts)
def test_the_three_cases_agree_where_they_overlap(rng, dimension, classes):
    means, x, variance = (
        rng.normal(size=(classes, dimension)),
        rng.normal(size=(8, dimension)),
        rng.uniform(0.5, 2),
    )
    matrix = variance * np.eye(dimension)
    # The last bit makes the third rule take the quadratic route.
    all_but_equal = [matrix * (1 + k * 2.0**-50) for k in range(classes)]
    first, *others = (GaussianRule(means, given_as) for given_as in (variance, matrix, all_but_equal))
    for other in others:
        assert_digits(other.posterior(x), first.posterior(x))
        assert_digits(other.boundary().normal, (means[0] - means[1]) / variance, 10)


@given(generators, dimensions, class_counts)
def test_decisions_survive_affine_maps(rng, dimension, classes):
    rule, x = random_rule(rng, dimension, classes), rng.normal(size=(20, dimension))
    units = 10.0 ** rng.uniform(-5, 5, dimension)
    matrix, shift = units[:, None] * covariance(rng, dimension) @ rotation(rng, dimension), 10 * units
    moved = mapped(rule, matrix, shift)
    assert_digits(moved.posterior(x @ matrix.T + shift), rule.posterior(x), 10)
    assert np.array_equal(moved.classify(x @ matrix.T + shift), rule.classify(x))


@pytest.mark.parametrize("distance", [1e3, 1e9, 1e150, 1e300])
def test_posteriors_stay_right_far_from_the_data(distance):
    # Both classes are alike along x2, so distance in that direction must change nothing.
    for covariances, log_odds in [(1, 0.25), ([np.diag([1, 1]), np.diag([4, 1])], np.log(2) + 5 / 128)]:
        rule = GaussianRule([[0, 0], [1, 0]], covariances)
        assert_digits(rule.posterior([0.25, distance]), [expit([log_odds, -log_odds])])
        assert rule.posterior([distance, 0]).tolist() == [[0, 1]]


@pytest.mark.parametrize("variances", [[1, 1], [1, 2]])
def test_posteriors_and_roots_stay_right_far_from_the_origin(variances):
    near, far = (GaussianRule([origin, origin + 1], variances, [0.4, 0.6]) for origin in (0, 2**40))
    x = np.array([-1, 0.25, 2])
    assert_digits(far.posterior(x + 2**40), near.posterior(x))
    assert far.boundary().roots() - 2**40 == pytest.approx(near.boundary().roots(), abs=2**-12)


def test_a_loss_moves_the_threshold():
    # Missing the sick costs 9 times a false alarm, so the threshold falls from 1 to 1 - ln(9) / 2.
    rule, threshold = GaussianRule([0, 2], 1, labels=["well", "sick"]), 1 - np.log(9) / 2
    x, loss = [threshold - 1e-9, threshold + 1e-9], pd.DataFrame([[0, 9], [1, 0]], rule.labels, rule.labels)
    assert rule.classify(x).tolist() == ["well", "well"]
    assert rule.classify(x, loss.to_numpy()).tolist() == ["well", "sick"]
    assert rule.classify(x, loss.iloc[::-1]).tolist() == ["well", "sick"]


def test_ties_go_to_the_first_class_and_a_zero_prior_never_wins():
    assert GaussianRule([0.1, 0.7], 1).classify(0.4).tolist() == [0]
    assert GaussianRule([0, 1], 1, [0, 1]).classify([-1e6, 0]).tolist() == [1, 1]


@given(generators)
def test_estimated_covariances(rng):
    x, labels = labelled_rows(rng, 31)
    full = np.array([np.cov(x[labels == k].T) for k in range(3)])
    pooled = np.average(full, axis=0, weights=np.bincount(labels) - 1)
    expected = {
        "full": full,
        "diagonal": full * np.eye(3),
        "pooled": [pooled] * 3,
        "spherical": [np.trace(pooled) / 3 * np.eye(3)] * 3,
    }
    for structure, covariances in expected.items():
        rule = GaussianRule.from_data(x, labels, structure)
        assert_digits(rule.covariances, covariances)
        assert_digits(rule.priors, np.array([11, 10, 10]) / 31)


def test_labelled_parameters_are_matched_by_label(iris):
    by_species = iris.groupby("Species", observed=True)
    means, covariances = by_species.mean(), {name: rows.iloc[:, :4].cov() for name, rows in by_species}
    shuffled = {name: matrix.iloc[::-1, [1, 0, 3, 2]] for name, matrix in reversed(covariances.items())}
    assert_digits(GaussianRule(means, shuffled).covariances, list(covariances.values()))
    rule = GaussianRule({"a": 10, 0: 20}, pd.Series({0: 4, "a": 1}))
    assert rule.means.tolist() == [[10], [20]]
    assert rule.covariances.ravel().tolist() == [1, 4]
    assert rule.classify([10, 20]).tolist() == ["a", 0]
    with pytest.raises(bdt.BdtError, match="`loss` is labelled 'A', 'B'"):
        rule.classify(1, pd.DataFrame(np.eye(2), ["A", "B"], ["A", "B"]))


def test_a_frame_is_matched_by_name_and_keeps_its_index(iris):
    rule = GaussianRule.from_data(iris.iloc[:, :4], iris["Species"])
    rows = iris.iloc[[149, 0], ::-1]
    assert rule.classify(rows).to_dict() == {149: "virginica", 0: "setosa"}
    assert rule.posterior(rows).columns.tolist() == ["setosa", "versicolor", "virginica"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"priors": [0.5, 0.6]}, "must sum to 1"),
        ({"priors": [1.5, -0.5]}, "class 'b' the value -0.5"),
        ({"priors": {"a": 1}}, "no value for class 'b'"),
        ({"priors": {"a": 0.5, "B": 0.5}}, "Did you mean 'b'"),
        ({"means": [[0, 0], [1]]}, "mean of class 'b'"),
        ({"means": [[0, 0], [1, np.nan]]}, "mean of class 'b'"),
        ({"means": [[0, 0]]}, "at least two classes"),
        ({"labels": ["a", "a"]}, "different labels"),
        ({"covariance": [np.eye(2), np.eye(3)]}, "class 'b' must be 2 × 2"),
        ({"covariance": [np.eye(2), np.ones((2, 2))]}, "class 'b' is singular"),
        ({"covariance": [[[1, 0.5], [0, 1]], np.eye(2)]}, "class 'a' is not symmetric"),
        ({"covariance": [np.eye(2)] * 3}, "3 entries"),
        ({"covariance": [1, 2]}, "is a vector"),
        ({"covariance": 0}, "all classes share is singular"),
    ],
)
def test_bad_parameters_name_the_class(changes, message):
    with pytest.raises(bdt.BdtError, match=message):
        GaussianRule(**{"means": [[0, 0], [1, 1]], "covariance": 1, "labels": ["a", "b"]} | changes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rule: rule.posterior([1, 2, 3]), "3 columns"),
        (lambda rule: rule.posterior([1, np.nan]), "missing"),
        (lambda rule: rule.classify([1, 2], loss=np.eye(2)), "`loss` needs a row"),
        (lambda rule: rule.boundary(0, 3), "no class at position 3"),
        (lambda rule: rule.boundary(1, 1), "two different classes"),
        (lambda rule: rule.boundary().roots(), "one dimension"),
        (lambda rule: rule.boundary().x0, "needs a linear boundary"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call(random_rule(np.random.default_rng(1), dimension=2, classes=3))
