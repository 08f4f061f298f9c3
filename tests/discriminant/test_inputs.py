"""The forms that data and labels come in must give one answer, or a message where R's order is in doubt."""

from decimal import Decimal

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bdt
from r_reference.cases.data import IRIS_X, SPECIES
from r_reference.cases.formula import FRAME
from tests.helpers import assert_digits, in_r

X, MIXED_CASE = IRIS_X[50:], np.repeat(["control", "Treated"], 50)
BY_POSITION = {
    "a prior": lambda labels: bdt.lda(X, labels, [0.9, 0.1]),
    "leave-one-out": lambda labels: bdt.qda_cv(X, labels, [0.9, 0.1]),
    "a prior when predicting": lambda labels: bdt.sda(X, labels).predict(prior=[0.9, 0.1]),
    "a loss": lambda labels: bdt.qda(X, labels).predict(loss=[[0, 5], [1, 0]]),
    "a rule's priors": lambda labels: bdt.GaussianRule.from_data(X, labels, priors=[0.9, 0.1]),
    "a rule's loss": lambda labels: bdt.lda(X, labels).rule.classify(X, [[0, 5], [1, 0]]),
    "a partition": lambda labels: bdt.create_data_partition(labels, rng=bdt.RRandom(1)),
    "folds": lambda labels: bdt.create_folds(labels, rng=bdt.RRandom(1)),
    "the positive class": lambda labels: bdt.confusion_matrix(labels[::-1], labels),
    "a curve's positive class": lambda labels: bdt.roc(labels, X[:, 0], direction="<"),
}


@pytest.mark.parametrize("use", BY_POSITION)
def test_a_position_is_refused_where_the_order_is_in_doubt_and_the_remedy_works(use):
    message = r"'Treated', 'control', but R's is usually 'control', 'Treated'.*bdt.factor"
    is_a_split = use in ("a partition", "folds")  # which is sound in any order
    with (
        pytest.warns(bdt.BdtWarning, match=message)
        if is_a_split
        else pytest.raises(bdt.BdtError, match=message)
    ):
        BY_POSITION[use](MIXED_CASE)
    BY_POSITION[use](bdt.factor(MIXED_CASE))
    BY_POSITION[use](np.char.lower(MIXED_CASE))


def test_a_prior_by_label_or_an_equal_one_leaves_no_doubt():
    assert bdt.lda(X, MIXED_CASE, {"control": 0.9, "Treated": 0.1}).prior.tolist() == [0.1, 0.9]
    assert bdt.lda(X, MIXED_CASE, [0.5, 0.5]).levels == ("Treated", "control")


@pytest.mark.parametrize("table", [pl.DataFrame, pa.table])
def test_a_foreign_table_of_means_has_a_row_for_each_class(table):
    rule = bdt.GaussianRule(table({"u": [0.0, 1], "v": [2.0, 3]}), table({"v": [4.0, 0], "u": [0.0, 1]}))
    assert rule.means.tolist() == [[0, 2], [1, 3]]
    assert rule.variables == ("u", "v")
    assert np.diag(rule.covariances[0]).tolist() == [1, 4]


def test_a_polars_categorical_is_sorted_and_an_enum_is_not():
    order, labels = ("virginica", "setosa", "versicolor"), SPECIES[::-1]
    frame = pl.DataFrame({"x": IRIS_X[::-1, 0], "g": pl.Series(labels, dtype=pl.Categorical)})
    assert (
        bdt.lda("g ~ x", data=frame).levels == bdt.lda(frame["x"], frame["g"]).levels == tuple(sorted(order))
    )
    assert bdt.lda(frame["x"], pl.Series(labels, dtype=pl.Enum(order))).levels == order


@pytest.mark.parametrize("draw", [bdt.mvrnorm, bdt.rmvnorm])
def test_a_labelled_sigma_is_matched_to_the_mean(draw):
    mean, sigma = pd.Series({"u": 0, "v": 9}), pd.DataFrame([[1, 3], [3, 100]], ["u", "v"], ["u", "v"])
    assert draw(5, mean, sigma.iloc[::-1, ::-1], rng=bdt.RRandom(1)).equals(
        draw(5, mean, sigma, rng=bdt.RRandom(1))
    )
    with pytest.raises(bdt.BdtError, match="Relabel it"):
        draw(5, mean.rename({"v": "w"}), sigma, rng=bdt.RRandom(1))


@pytest.mark.parametrize("shape", [(150,), (150, 1)])
def test_a_masked_label_is_missing(shape):
    with pytest.raises(bdt.BdtError, match="no label at position 3"):
        bdt.lda(IRIS_X, np.ma.masked_where(np.arange(150) == 3, np.repeat([1, 2, 3], 50)).reshape(shape))


@pytest.mark.parametrize("unit", ["M8[ns]", "M8[D]", "m8[ns]", "m8[s]"])
def test_times_come_back_as_times(unit):
    labels = np.repeat([0, 5, 9], 50).astype(unit)
    found = bdt.lda(IRIS_X, labels).predict().labels
    assert found.dtype == labels.dtype
    assert (found == labels).sum() == 147


@pytest.mark.parametrize("rows", [1, 20])
@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.decimal128(5, 1))])
def test_decimals_are_numbers(iris, dtype, rows):
    frame = pd.concat([iris] * rows)
    frame["Sepal.Length"] = pd.array([Decimal(str(value)) for value in frame["Sepal.Length"]], dtype=dtype)
    for fit in (bdt.lda("Species ~ .", data=frame), bdt.lda(frame.iloc[:, :4], frame["Species"])):
        assert_digits(fit.means, in_r("lda/iris", "means"))


def test_an_arrow_dictionary_is_text():
    coded = FRAME.assign(
        site=pd.arrays.ArrowExtensionArray(pa.array(FRAME["site"].tolist()).dictionary_encode())
    )
    assert bdt.lda("g ~ x + site", data=coded).means.equals(bdt.lda("g ~ x + site", data=FRAME).means)


def test_a_column_may_have_any_name(iris):
    frame = iris.set_axis(["chunks", "to_pandas", "__dask_graph__", "rechunk", "Species"], axis=1)
    parts = dask.dataframe.from_pandas(frame.rename(columns={"__dask_graph__": "x"}), npartitions=2)
    for fit in (
        bdt.lda("Species ~ .", data=frame),
        bdt.lda(frame.iloc[:, :4], SPECIES),
        bdt.lda("Species ~ .", data=parts),
    ):
        assert_digits(fit.svd, in_r("lda/iris", "svd"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"CV": True}, "call bdt.lda_cv"),
        ({"prior": "uniform"}, r"\[1/3\] \* 3"),
        ({"subset": [-1]}, "for its -rows"),
        ({"subset": range(1, 151)}, "count from 0 to 149"),
        ({"subset": [True, False]}, "2 booleans"),
        ({"subset": "x > 1"}, "row positions"),
    ],
)
def test_rs_habits_get_a_message_that_names_the_cause(options, message):
    with pytest.raises(bdt.BdtError, match=message):
        bdt.lda(IRIS_X, SPECIES, **options)


def test_a_slip_in_a_name_is_still_a_type_error():
    with pytest.raises(TypeError, match="priors"):
        bdt.qda(IRIS_X, SPECIES, priors=[1])
