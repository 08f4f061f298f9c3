"""Identities, forms of data and bad input. The fits' numbers are checked against MASS in `r_reference`."""

from functools import partial

import dask.dataframe
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

import bdt
from r_reference.cases.data import IRIS_X, SPECIES, TWO_CLASSES, TWO_X
from tests.helpers import assert_digits, covariance, generators, labelled_rows

both = pytest.mark.parametrize("function", [bdt.lda, bdt.qda])
methods = st.sampled_from(["moment", "mle"])


@given(generators, st.integers(1, 5), st.integers(2, 5), st.sampled_from([40, 1500]))
def test_the_axes_whiten_within_classes_and_diagonalise_between_them(rng, variables, classes, rows):
    x, labels = labelled_rows(rng, rows, variables, classes)
    fit = bdt.lda(x, labels)
    scores = fit.predict(x).scores
    centres = fit.predict(fit.means).scores[labels]
    assert_digits((scores - centres).T @ (scores - centres) / (rows - classes), np.eye(len(fit.svd)))
    assert_digits(centres.T @ centres / (classes - 1), np.diag(fit.svd**2))


@both
@given(generators, methods)
def test_the_rule_gives_the_fits_posteriors(function, rng, method):
    x, labels = labelled_rows(rng, 40)
    fit = function(x, labels, prior=rng.dirichlet([3, 3, 3]), method=method)
    assert_digits(fit.rule.posterior(x), fit.predict(x).posterior)


@both
@given(generators)
def test_posteriors_survive_affine_maps_and_the_order_of_rows(function, rng):
    x, labels = labelled_rows(rng, 40)
    moved, order = (x + 10) @ covariance(rng, 3) * 10 ** rng.uniform(-2, 8, 3), rng.permutation(40)
    expected = function(x, labels).predict(x).posterior
    assert_digits(function(moved[order], labels[order]).predict(moved).posterior, expected, 11)


@pytest.mark.parametrize(("function", "closed_form"), [(bdt.lda, bdt.lda_cv), (bdt.qda, bdt.qda_cv)])
@settings(max_examples=12)
@given(generators, methods, st.sampled_from([1, 300]))
def test_leave_one_out_is_a_refit_with_the_prior_kept(function, closed_form, rng, method, outlier):
    x, labels = labelled_rows(rng, 20, variables=2)
    x[0] *= outlier
    refits = (
        function(np.delete(x, row, 0), np.delete(labels, row), np.bincount(labels) / 20, method).predict(
            x[row]
        )
        for row in range(20)
    )
    assert_digits(
        closed_form(x, labels, method=method).posterior, [refit.posterior[0] for refit in refits], 10
    )


@both
@pytest.mark.parametrize(
    "labels",
    [
        SPECIES.tolist(),
        np.repeat([-1.5, 0, 7], 50),
        pd.Series(SPECIES, dtype="string"),
        pd.Series(np.repeat([1, 2, 3], 50), dtype="Int64"),
        pd.DataFrame({"species": SPECIES}),
    ],
    ids=["list", "floats", "strings", "nullable", "one-column frame"],
)
def test_labels_come_back_as_they_were_given(function, labels):
    predicted = function(IRIS_X, labels).predict(IRIS_X[::60]).labels
    assert predicted.tolist() == np.ravel(labels)[::60].tolist()


@both
@pytest.mark.parametrize("form", [np.asfortranarray, np.ndarray.tolist, pd.DataFrame, np.int16, np.float32])
def test_any_layout_or_type_gives_the_same_fit_and_is_left_unchanged(function, form):
    millimetres = (IRIS_X * 10).round()
    x = form(millimetres)
    assert_digits(
        function(x, SPECIES).predict(x).posterior, function(IRIS_X, SPECIES).predict(IRIS_X).posterior
    )
    assert np.array_equal(x, millimetres)


@both
def test_a_frame_is_matched_by_name_and_every_row_keeps_its_place(function, iris):
    fit = function(iris.iloc[:, :4], iris["Species"])
    rows = iris.iloc[[140, 3, 60], ::-1].copy()
    rows.loc[3, "Petal.Width"] = np.nan
    prediction = fit.predict(rows)
    assert prediction.labels.dropna().to_dict() == {140: "virginica", 60: "versicolor"}
    assert prediction.posterior.isna().all(axis=1).to_dict() == {140: False, 3: True, 60: False}
    assert_digits(prediction.posterior.dropna(), fit.predict(IRIS_X[[140, 60]]).posterior)
    assert fit.predict(iris[:0]).posterior.shape == (0, 3)
    with pytest.raises(bdt.BdtError, match=r"no column 'Petal.Width'. Did you mean 'petal.width'"):
        fit.predict(iris.rename(columns={"Petal.Width": "petal.width"}))


@pytest.mark.parametrize(
    "table", [pa.table, partial(dask.dataframe.from_pandas, npartitions=2)], ids=["arrow", "dask"]
)
def test_other_tables_are_matched_by_name_too(table, iris):
    for fit in (bdt.lda(iris.iloc[:, :4], SPECIES), bdt.lda("Species ~ .", data=table(iris))):
        assert_digits(fit.predict(table(iris.iloc[:, 3::-1])).posterior, fit.predict(iris).posterior)


def test_tuples_are_labels_too():
    labels = list(zip(TWO_CLASSES.tolist(), TWO_CLASSES == "a", strict=True))
    assert bdt.lda(TWO_X, labels).predict(TWO_X).labels.tolist() == labels


def test_value_counts_serves_as_a_prior_though_a_class_is_empty(iris):
    rows = iris[60:]
    prior = rows["Species"].value_counts(normalize=True)
    with pytest.warns(bdt.BdtWarning, match="'setosa' has no rows"):
        fit = bdt.lda("Species ~ .", data=rows, prior=prior)
    assert_digits(fit.prior, [4 / 9, 5 / 9])
    assert_digits(fit.predict(rows, prior).posterior, fit.predict(rows).posterior)


def test_the_proportion_of_trace_is_rs():
    assert bdt.lda(IRIS_X, SPECIES).proportion_of_trace.round(4).tolist() == [0.9912, 0.0088]


def test_warnings_point_at_the_callers_line():
    with pytest.warns(bdt.BdtWarning, match="collinear: 3 span only 2") as caught:
        bdt.lda(np.column_stack([TWO_X, TWO_X.sum(axis=1)]), TWO_CLASSES)
    assert caught[0].filename == __file__


@both
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"grouping": None}, "`grouping`"),
        ({"grouping": TWO_CLASSES[1:]}, "10 rows, but `grouping` has 9 labels"),
        ({"grouping": [None, *TWO_CLASSES[1:]]}, "no label at position 0"),
        ({"grouping": [1, "a"] * 5}, "mixes text"),
        ({"x": TWO_X * [1, np.inf]}, "Variable 2 is missing or infinite"),
        ({"x": TWO_X * 1e200}, "too large"),
        ({"x": np.zeros((10, 0))}, "a column for each variable"),
        ({"x": np.zeros((0, 2)), "grouping": []}, "no complete rows"),
        ({"x": np.zeros(10_001), "grouping": range(10_001)}, "more than 10,000 different labels"),
        ({"prior": [1]}, "one value for each class"),
        ({"prior": {"a": 0.5, "c": 0.5}}, "'c', which is not a class"),
        ({"method": "robust"}, "`method` must be one of"),
        ({"data": pd.DataFrame(TWO_X)}, "goes with a formula"),
    ],
)
def test_bad_input(function, changes, message):
    with pytest.raises(bdt.BdtError, match=message):
        function(**{"x": TWO_X, "grouping": TWO_CLASSES} | changes)


@both
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"newdata": IRIS_X}, "4 columns"),
        ({"method": "looCV"}, "da_cv with"),
        ({"method": "bayes"}, "`method`"),
        ({"rng": 1}, "bdt.RRandom"),
    ],
)
def test_bad_predictions(function, changes, message):
    with pytest.raises(bdt.BdtError, match=message):
        function(TWO_X, TWO_CLASSES).predict(**{"newdata": TWO_X} | changes)
