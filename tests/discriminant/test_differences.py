"""Our side of docs/differences.md. `tests/live` shows R's, and the stored cases hold the oddities."""

import numpy as np
import pandas as pd
import pytest

import bdt
from r_reference.cases.data import IRIS_X, SPECIES, TWO_CLASSES, TWO_X
from r_reference.cases.discriminant import LINE
from tests.helpers import assert_digits

OUTLIER = LINE | {"x": np.array([0, 1, 2, 4, 5, 6, 100])}


@pytest.mark.parametrize("function", [bdt.lda, bdt.qda])
def test_predictive_posteriors_do_not_underflow(function):
    x = np.random.default_rng(1).normal(size=(2000, 2)) + np.repeat([[0], [1]], 1000, axis=0)
    prediction = function(x, np.repeat(["a", "b"], 1000)).predict(
        [[1e3, 1e3], [1e200, 0]], method="predictive"
    )
    assert_digits(prediction.posterior.sum(axis=1), [1, 1])


def test_an_outlier_gets_a_leave_one_out_posterior():
    # Without the outlier both classes have variance 1, and its squared distances are 99² and 95².
    expected = 3 / 4 * np.exp((95**2 - 99**2) / 2)
    for function in (bdt.lda_cv, bdt.qda_cv):
        assert function(**OUTLIER).posterior[-1] == pytest.approx([expected, 1], rel=1e-10, abs=0)


def test_leave_one_out_with_more_variables_than_rows():
    x, labels = np.random.default_rng(1).normal(size=(8, 12)), np.arange(8) % 2
    with pytest.warns(bdt.BdtWarning, match="collinear"):
        found, refit = bdt.lda_cv(x, labels), bdt.lda(x[1:], labels[1:], prior=[0.5, 0.5]).predict(x[0])
    assert_digits(found.posterior[:1], refit.posterior)


def test_a_row_that_its_qda_class_cannot_do_without():
    assert bdt.qda_cv(TWO_X[:9], TWO_CLASSES[:9]).posterior[6:].tolist() == [[1, 0]] * 3


def test_bin2_warns_of_skipped_points():
    with pytest.warns(bdt.BdtWarning, match="skipped 1 of 2 points.*upper limits are excluded"):
        assert bdt.bin2([[0, 0], [1, 1]], ab=[[0, 1], [0, 1]]).nskip == 1
    with pytest.warns(bdt.BdtWarning, match="skipped 10 of 10 points.*single precision"):
        bdt.bin2(np.arange(1, 11)[:, None] + [1e9, 0])


def test_ash2_with_fewer_bins_than_m():
    # The same bins, with empty ones around them, where R is sound.
    points = np.random.default_rng(1).uniform(0, 3, (40, 2))
    narrow, padded = (bdt.bin2(points, [[0, 3], [-pad, 3 + pad]], (6, 3 + 2 * pad)) for pad in (0, 5))
    assert_digits(bdt.ash2(narrow).z, bdt.ash2(padded).z[:, 5:8])


def test_the_only_row_of_a_class_is_pointed_out():
    with pytest.warns(bdt.BdtWarning, match="single row .*: 'c'"):
        assert bdt.lda_cv(TWO_X, [*TWO_CLASSES[:9], "c"]).labels[-1] is None


def test_ties_go_to_the_first_class_without_rng():
    fit = bdt.lda([-2, -1, 1, 2], ["a", "a", "b", "b"])
    assert "".join(fit.predict([0] * 8).labels) == "aaaaaaaa"
    assert "".join(fit.predict([0] * 8, rng=bdt.RRandom(1)).labels) == "bbaabaaa"


@pytest.mark.parametrize("prior", [{"b": 0.9, "a": 0.1}, pd.Series({"b": 0.9, "a": 0.1})])
def test_a_named_prior_goes_by_its_names(prior):
    assert bdt.lda(TWO_X, TWO_CLASSES, prior).prior.tolist() == [0.1, 0.9]


def test_a_vector_is_many_observations_of_one_variable():
    assert bdt.lda(**LINE).predict([0, 7, 1]).labels.tolist() == ["a", "b", "a"]


def test_an_axis_that_is_only_rounding_leaves_the_posteriors_alone():
    x = TWO_X + 1e9
    usual, with_noise = (bdt.lda(x, TWO_CLASSES, tol=tol) for tol in (1e-4, 1e-12))
    assert len(usual.svd) == 1
    assert len(with_noise.svd) == 2
    assert_digits(with_noise.predict(x).posterior, usual.predict(x).posterior, 6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.rnorm(1, sd=-1), "`sd` is negative"),
        (lambda rng: rng.runif(1, 2, 1), "`min` is greater"),
        (lambda rng: bdt.mvrnorm(2, [0, 0], [[1, 9], [0, 1]], rng=rng), "`sigma` is not symmetric"),
        (lambda rng: bdt.mvrnorm(2, [0, 0], np.eye(2), rng=rng, empirical=True), "`n` must exceed"),
        (lambda _: bdt.cov([[1, 2], [np.nan, 3]]), "`x` has a missing"),
        (lambda _: bdt.bin2([[1, 2], [1, 3]]), "Column 1 of `x` is constant"),
        (lambda _: bdt.bin2(IRIS_X), "two columns"),
        (lambda _: bdt.ash2(bdt.bin2([[0, 1e9 + 1]], [[-1, 1], [1e9, 1e9 + 9]])), "too narrow"),
        (lambda _: bdt.lda(bdt.iris(), SPECIES), "'Species'"),
        (lambda _: bdt.lda_cv([1, 2, 4], ["a", "a", "b"]), "two more rows"),
        (lambda _: bdt.qda([1, 2, 4, 6, 7], list("aabbb")).predict(3, method="debiased"), "class 'a' has 2"),
    ],
)
def test_refusals_where_r_goes_on(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call(bdt.RRandom(1))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_naive_bayes_never_prefers_the_impossible_class(unit):
    fit = bdt.naive_bayes(
        unit * np.array([[-0.1], [0.1], [500], [1000]]), ["blank", "blank", "sample", "sample"]
    )
    assert fit.predict([[1200 * unit]]).posterior.tolist() == [[0, 1]]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_variable_that_is_constant_in_a_class_has_a_spread_in_its_own_units(unit):
    fit = bdt.naive_bayes(unit * np.array([[0], [0], [1], [3]]), list("aabb"))
    densities = np.array([1_000, np.exp(-1)])  # at 0, over that of the wider class at its mean
    assert fit.predict([[0]]).posterior[0] == pytest.approx(densities / densities.sum())


def test_a_threshold_gives_e1071s_floor_on_a_density():
    fit = bdt.naive_bayes([[-0.1], [0.1], [500], [1000]], ["blank", "blank", "sample", "sample"])
    density = np.exp(-(450**2) / 250_000) / np.sqrt(2 * np.pi * 125_000)
    assert fit.predict([[1200]], threshold=0.01).posterior[0, 0] == pytest.approx(0.01 / (0.01 + density))
