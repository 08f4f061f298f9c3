"""The robust and regularized fits, and what every fit does about doubt and gaps."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.base import clone

import bdt
import bdt.sklearn
from r_reference.cases.data import IRIS_X, SPECIES
from r_reference.cases.formula import FRAME
from tests.helpers import assert_digits, generators, labelled_rows

FITS = {
    "lda-t": (lambda *rows: bdt.lda(*rows, method="t", nu=4), bdt.sklearn.LDA(method="t", nu=4)),
    "qda-t": (lambda *rows: bdt.qda(*rows, method="t", nu=4), bdt.sklearn.QDA(method="t", nu=4)),
    "lda-mve": (
        lambda *rows: bdt.lda(*rows, method="mve", rng=bdt.RRandom(2)),
        bdt.sklearn.LDA(method="mve", seed=2),
    ),
    "qda-mve": (
        lambda *rows: bdt.qda(*rows, method="mve", rng=bdt.RRandom(2)),
        bdt.sklearn.QDA(method="mve", seed=2),
    ),
    "rda": (lambda *rows: bdt.rda(*rows, gamma=0.3, lambda_=0.2), bdt.sklearn.RDA(gamma=0.3, lambda_=0.2)),
}


@pytest.mark.parametrize(
    ("row", "options", "expected"),
    [
        (70, {"gamma": 0.2, "lambda_": 0.4}, [1.09220756190312e-32, 0.423997765012908, 0.576002234987092]),
        (
            83,
            {"gamma": 0.7, "lambda_": 0, "prior": [0.2, 0.3, 0.5]},
            [2.46078608332012e-54, 0.28587973447761, 0.71412026552239],
        ),
    ],
)
def test_rda_gives_klars_posteriors(row, options, expected):
    """From klaR 1.7-4, on R 4.4.3."""
    found = bdt.rda(IRIS_X[15:], SPECIES[15:], **options).predict(IRIS_X[row]).posterior[0]
    assert_digits(found / expected, np.ones(3), 11)


@pytest.mark.parametrize("name", FITS)
def test_each_fit_predicts_saves_and_has_a_rule_and_an_estimator(name, tmp_path):
    make, estimator = FITS[name]
    posterior = (fit := make(IRIS_X, SPECIES)).predict().posterior
    bdt.save_model(fit, tmp_path / "model.json")
    loaded = bdt.load_model(tmp_path / "model.json")
    assert str(loaded) == str(fit)
    assert loaded.predict(IRIS_X).posterior.tolist() == posterior.tolist()
    assert_digits(loaded.rule.posterior(IRIS_X), posterior)
    assert_digits(loaded.summary().manova, bdt.lda(IRIS_X, SPECIES).summary().manova)
    assert_digits(clone(estimator).fit(IRIS_X, SPECIES).predict_proba(IRIS_X), posterior)
    gappy = np.where([1, 0, 1, 1], IRIS_X, np.nan)
    assert_digits(
        fit.predict(gappy, missing="marginalize").posterior,
        fit.rule.marginal([0, 2, 3]).posterior(IRIS_X[:, [0, 2, 3]]),
    )


@given(generators, st.sampled_from([bdt.lda, bdt.qda, bdt.naive_bayes]))
def test_a_row_with_gaps_is_judged_as_by_a_fit_without_them(rng, function):
    x, labels = labelled_rows(rng, 45)
    new = np.where(rng.random((12, 3)) < 0.45, np.nan, x[:12])
    prediction = function(x, labels).predict(new, missing="marginalize")
    for row, posterior, label in zip(new, prediction.posterior, prediction.labels, strict=True):
        if (present := ~np.isnan(row)).any():
            assert_digits(
                posterior, function(x[:, present], labels).predict(row[None, present]).posterior[0], 11
            )
        else:
            assert label is None
            assert np.isnan(posterior).all()


def test_sda_marginalizes_its_own_covariance():
    fit = bdt.sda(IRIS_X, SPECIES)
    residuals = IRIS_X - fit.means[np.repeat([0, 1, 2], 50)]
    (shrink, shrink_variances, _), variances = fit.regularization, residuals.var(axis=0) * 150 / 147
    spreads = np.sqrt(shrink_variances * np.median(variances) + (1 - shrink_variances) * variances)
    sigma = (shrink * np.eye(4) + (1 - shrink) * np.corrcoef(residuals.T)) * np.outer(spreads, spreads)
    expected = bdt.GaussianRule(fit.means[:, 1:], sigma[1:, 1:]).posterior(IRIS_X[:, 1:])
    assert_digits(
        fit.predict(np.where([0, 1, 1, 1], IRIS_X, np.nan), missing="marginalize").posterior, expected
    )


@pytest.mark.parametrize("function", [bdt.lda, bdt.naive_bayes])
def test_a_factor_with_a_gap_goes_whole(function):
    new = FRAME.assign(site=FRAME["site"].mask(np.ones(len(FRAME), bool)))
    found = function("g ~ x + site", data=FRAME).predict(new, missing="marginalize").posterior
    assert_digits(found, function("g ~ x", data=FRAME).predict().posterior)


def test_a_doubtful_row_keeps_its_posteriors_and_loses_its_label(iris):
    fit = bdt.lda("Species ~ .", data=iris)
    plain, careful = fit.predict(), fit.predict(reject=0.9, rng=bdt.RRandom(1))
    assert careful.posterior.equals(plain.posterior)
    assert careful.labels.equals(plain.labels.mask(plain.posterior.max(axis=1) < 0.9))
    assert careful.labels.isna().any()


def test_a_fit_with_intervals_for_levels_can_be_saved(iris, tmp_path):
    frame = iris.assign(size=pd.cut(iris["Sepal.Length"], 3), width=pd.cut(iris["Petal.Width"], 2))
    fit = bdt.lda("width ~ size + Sepal.Width", data=frame)
    bdt.save_model(fit, tmp_path / "model.json")
    assert_digits(bdt.load_model(tmp_path / "model.json").predict(frame).posterior, fit.predict().posterior)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bdt.lda(IRIS_X, SPECIES, method="mve"), "rng=bdt.RRandom"),
        (lambda: bdt.qda(IRIS_X[45:], SPECIES[45:], method="mve", rng=bdt.RRandom(1)), "'setosa'"),
        (lambda: bdt.lda([(IRIS_X, SPECIES)], method="t"), "in memory"),
        (lambda: bdt.rda(IRIS_X, SPECIES, gamma=2, lambda_=0), "`gamma` must be from 0 to 1"),
        (lambda: bdt.rda(IRIS_X[49:], SPECIES[49:], gamma=0, lambda_=1), "'setosa' has a single row"),
        (lambda: bdt.rda(IRIS_X[:, [0, 0]], SPECIES, gamma=0, lambda_=0), "'setosa' is singular"),
        (lambda: bdt.lda(IRIS_X, SPECIES).predict(missing="drop"), "marginalize"),
        (lambda: bdt.roc([0, 1, 1], [1, np.inf, 2]), "infinite at position 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call()


def test_rs_names_get_a_hint():
    with pytest.raises(AttributeError, match=r"\.levels"):
        _ = (fit := bdt.lda(IRIS_X, SPECIES)).lev
    with pytest.raises(AttributeError, match=r"\.scores"):
        _ = fit.predict().x
