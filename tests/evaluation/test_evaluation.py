"""Properties of splits, evaluation, selection and sda. R's values are in `r_reference`."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import bdt
from r_reference.cases.data import IRIS_X, SPECIES
from r_reference.cases.formula import FRAME
from tests.helpers import assert_digits, generators, labelled_rows


@given(generators, st.integers(1, 12))
def test_folds_share_out_every_class_evenly(rng, k):
    labels = rng.choice(list("abc"), rng.integers(13, 60))
    folds = bdt.create_folds(labels, k, rng=bdt.RRandom(1))
    assert sorted(np.concatenate(folds)) == list(range(len(labels)))
    assert all(np.ptp([np.sum(labels[fold] == label) for fold in folds]) <= 1 for label in "abc")


@given(generators)
def test_kappa_and_the_area_are_scikit_learns(rng):
    truth, scores = rng.permutation(np.arange(40) % 2), rng.integers(0, 8, 40)
    assert bdt.roc(truth, scores, direction="<").auc == pytest.approx(roc_auc_score(truth, scores))
    assert bdt.confusion_matrix(scores % 2, truth).overall["Kappa"] == pytest.approx(
        cohen_kappa_score(scores % 2, truth)
    )


def test_a_crosstab_may_lack_a_class_that_is_never_predicted():
    said, truth = np.array(list("aaab")), np.array(list("abcb"))
    assert bdt.confusion_matrix(pd.crosstab(said, truth)).overall.equals(
        bdt.confusion_matrix(said, truth).overall
    )


def test_a_curve_that_is_turned_round_says_so():
    with pytest.warns(bdt.BdtWarning, match="Low scores"):
        assert bdt.roc([0, 0, 1, 1], [4, 3, 2, 1]).auc == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bdt.create_data_partition(SPECIES, 70, rng=bdt.RRandom(1)), "at most 1"),
        (lambda: bdt.create_folds(["a", None, "b"], rng=bdt.RRandom(1)), "no value at position 1"),
        (lambda: bdt.sample_split(SPECIES, rng=1), "bdt.RRandom"),
        (lambda: bdt.confusion_matrix(SPECIES), "`reference` is missing"),
        (lambda: bdt.confusion_matrix([0, 1], ["a", "b"]), "has the labels 0, 1"),
        (lambda: bdt.confusion_matrix(SPECIES[1:], SPECIES), "149 labels"),
        (lambda: bdt.confusion_matrix([[1, 2], [3, 0.5]]), "hold counts"),
        (lambda: bdt.roc(SPECIES, IRIS_X[:, 0]), "two classes"),
        (lambda: bdt.roc(SPECIES[50:], IRIS_X[50:, :2]), "take one column"),
        (lambda: bdt.box_m(IRIS_X[46:], SPECIES[46:]), "singular in class 'setosa'"),
        (lambda: bdt.greedy_wilks(IRIS_X, np.arange(150) % 2, 1e-9), "none is selected"),
        (lambda: bdt.naive_bayes(IRIS_X[49:], SPECIES[49:]), "'setosa' has too few values"),
        (lambda: bdt.sda([(IRIS_X, SPECIES)]), "in memory"),
        (lambda: bdt.RRandom(1).rbinom(1, 2.5, 0.5), "whole number"),
        (lambda: bdt.RRandom(1).rgamma(1, 2, 3, scale=4), "not both"),
        (lambda: bdt.RRandom(1).rt(1, 0), "above zero"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call()


@given(
    st.lists(st.integers(0, 40), max_size=4),
    st.sampled_from([("rexp",), ("rgamma", 0.4), ("rt", 3), ("rbinom", 200, 0.5), ("rbinom", 3, 0.5)]),
)
def test_draws_do_not_depend_on_how_they_are_split_among_calls(counts, distribution):
    (name, *parameters), whole, pieces = distribution, bdt.RRandom(1), bdt.RRandom(1)
    drawn = [value for count in counts for value in getattr(pieces, name)(count, *parameters)]
    assert drawn == getattr(whole, name)(sum(counts), *parameters).tolist()
    assert pieces.runif(1) == whole.runif(1)


def test_a_row_as_a_book_prints_it_picks_the_signs():
    mean, sigma = [100, 40, 3], [[225, 60, 4], [60, 64, 2], [4, 2, 1]]
    sample, axis = bdt.mvrnorm(9, mean, sigma, rng=bdt.RRandom(4)), np.linalg.eigh(sigma).eigenvectors[:, 1]
    mirrored = sample - 2 * np.outer((sample - mean) @ axis, axis)
    printed = [float(f"{value:.3g}") for value in mirrored[0]]
    assert_digits(bdt.mvrnorm(9, mean, sigma, rng=bdt.RRandom(4), first_row=printed), mirrored)


def test_selection_on_iris_is_klars():
    """The values are from klaR 1.7-4 on R 4.4.3."""
    selection = bdt.greedy_wilks("Species ~ .", data=bdt.iris())
    assert (
        selection.selected
        == list(selection.fit.variables)
        == ["Petal.Length", "Sepal.Width", "Petal.Width", "Sepal.Length"]
    )
    last = selection.steps.iloc[-1][["wilks", "partial_f", "partial_p_value"]]
    assert last.tolist() == pytest.approx([0.02343863065088, 4.721152090424, 0.01031871014561], rel=1e-11)


def test_a_factor_enters_whole_and_a_copy_never_does():
    frame = FRAME.assign(copy=2 * FRAME["x"])
    selection = bdt.greedy_wilks("g ~ x + copy + site", data=frame, niveau=1)
    assert sorted(selection.selected) in (["site", "x"], ["copy", "site"])
    assert_digits(
        selection.steps["wilks"].iloc[-1], bdt.lda("g ~ x + site", data=frame).summary().manova.iloc[0, 0]
    )
    assert len(selection.fit.predict(frame).labels) == 90


def test_a_table_that_does_not_exist_says_why():
    summary = bdt.sda(*labelled_rows(np.random.default_rng(1), 12, variables=30)).summary()
    with pytest.raises(bdt.BdtError, match="30 variables are more than the 9 degrees"):
        _ = summary.manova
    assert summary.variables["f"].notna().all()
    assert summary.variables["f_to_remove"].isna().all()
    assert str(summary).count("does not exist") == 5


def test_sda_makes_no_matrix_of_all_the_variables():
    x, labels = labelled_rows(np.random.default_rng(1), 30, variables=6000)
    tracemalloc.start()
    bdt.sda(x, labels).distances()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * x.nbytes


@pytest.mark.filterwarnings("ignore:The variables are collinear")
@given(generators, st.sampled_from(["moment", "mle"]))
def test_leave_one_out_of_wide_data_is_a_loop_of_refits(rng, method):
    x, labels = labelled_rows(rng, 9, variables=25)
    refits = [
        bdt.lda(np.delete(x, row, 0), np.delete(labels, row), [1 / 3] * 3, method).predict(x[row]).posterior
        for row in range(9)
    ]
    assert_digits(np.log(bdt.lda_cv(x, labels, method=method).posterior), np.log(np.vstack(refits)), 11)


def test_a_predictions_categories_do_not_settle_the_positive_class(iris):
    truth = np.repeat(["control", "Treated"], [50, 100])
    with pytest.raises(bdt.BdtError, match="Name it with positive="):
        bdt.confusion_matrix(bdt.lda(iris[["Sepal.Width"]], truth).predict().labels, truth)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, g: bdt.lda(x, g),
        lambda x, g: bdt.roc(g, x, direction="<"),
        lambda x, g: bdt.confusion_matrix(x > 3, g),
    ],
)
def test_the_same_index_in_another_order_brings_a_warning(call, iris):
    with pytest.warns(bdt.BdtWarning, match="paired by position"):
        call(iris["Sepal.Width"][::-1], iris["Species"] == "setosa")
