"""Blocks, threads, chunks and Dask must not change a result."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import dask.array
import dask.dataframe
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings, strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import bdt
from bdt._data.moments import stacked_root
from bdt.sklearn import LDA
from r_reference.cases.data import IRIS_X
from r_reference.cases.formula import FRAME, GAPS
from tests.differential import truth
from tests.differential.true_discriminant import Qda
from tests.helpers import assert_digits, generators, in_r, labelled_rows

both = pytest.mark.parametrize("function", [bdt.lda, bdt.qda])
X, LABELS = labelled_rows(np.random.default_rng(1), 60_000, variables=12)


def assert_same_fit(found, expected, rows):
    assert found.levels == expected.levels
    assert np.array_equal(found.counts, expected.counts)
    assert_digits(found.means, expected.means)
    assert_digits(found.scaling, expected.scaling)
    assert_digits(found.predict(rows).posterior, expected.predict(rows).posterior)


@both
def test_many_blocks_against_one_pass_of_numpy(function):
    covariances = np.array([np.cov(X[k == LABELS].T) for k in range(3)])
    means = [X[k == LABELS].mean(axis=0) for k in range(3)]
    rule = bdt.GaussianRule(means, covariances if function is bdt.qda else covariances.mean(axis=0))
    assert_digits(function(X, LABELS).predict(X).posterior[::997], rule.posterior(X[::997]))


def test_the_second_pass_keeps_the_digits_that_cross_products_lose():
    x, labels = labelled_rows(np.random.default_rng(2), 600, classes=2)
    x[:, 2] = x[:, 0] + 1e-5 * x[:, 2]
    # A condition number of 1e5 leaves 11 digits. Its square would leave 6.
    assert_digits(bdt.qda(x, labels).ldet, Qda(x, labels).ldet, 11)


def test_an_outlier_does_not_swamp_the_other_rows():
    rows = np.random.default_rng(1).normal(size=(6, 3)) * np.array([[1]] * 5 + [[1e10]])
    exact_rows = truth.exact(rows)
    volume = np.sqrt(float(truth.eigen(exact_rows.T @ exact_rows)[0].prod()))
    assert_digits(abs(np.diag(stacked_root([rows])).prod()), volume)


def test_distance_from_the_origin_costs_the_covariance_nothing():
    x = (X[:3000] * 1024).round() / 1024
    assert_digits(bdt.qda(x + 2.0**40, LABELS[:3000]).scaling, bdt.qda(x, LABELS[:3000]).scaling, 14)


@pytest.mark.parametrize(
    "work",
    [
        lambda: bdt.lda(X, LABELS).predict(X).posterior,
        lambda: bdt.qda(X, LABELS).predict(X).posterior,
        lambda: bdt.lda_cv(X, LABELS).posterior,
        lambda: bdt.qda_cv(X, LABELS).posterior,
        lambda: bdt.kde2d(X[:, 0], X[:, 1]).z,
        lambda: bdt.RRandom(1).rnorm(300_000),
    ],
)
def test_no_bit_depends_on_the_number_of_threads(work):
    results = []
    for threads in (1, 2, 5):
        with threadpool_limits(threads):
            results.append(work().tobytes())
    assert len(set(results)) == 1


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_keeps_its_threads_after_fits_from_a_pool():
    before = blas_threads()
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda _: bdt.lda(X, LABELS), range(16)))
        assert blas_threads() == before
        with threadpool_limits(3, "blas"):
            assert blas_threads() <= {3}
    assert_same_fit(fits[-1], bdt.lda(X, LABELS), X[:50])


def test_another_thread_can_set_limits_after_a_fit_in_this_one():
    def limited():
        with threadpool_limits(3, "blas"):
            bdt.lda(X, LABELS)
            return blas_threads()

    before = blas_threads()
    bdt.lda(X, LABELS)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(limited).result() <= {3}
    assert blas_threads() == before


@both
def test_a_fit_does_not_copy_its_input(function):
    x, labels = labelled_rows(np.random.default_rng(1), 400_000, variables=20)
    tracemalloc.start()
    with threadpool_limits(2):
        function(x, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4


@both
@settings(max_examples=20)
@given(generators, st.lists(st.integers(0, 900), max_size=6), st.booleans())
def test_chunks_give_the_fit_in_memory(function, rng, cuts, in_order_of_class):
    x, labels = labelled_rows(rng, 900)
    order = np.argsort(-labels, kind="stable") if in_order_of_class else slice(None)
    x, labels = x[order], labels[order]
    chunks = zip(np.split(x, sorted(cuts)), np.split(labels, sorted(cuts)), strict=True)
    assert_same_fit(function(chunks), function(x, labels), x)


def test_a_categoricals_order_survives_chunks(iris):
    order = ("virginica", "setosa", "versicolor")
    frame = iris.assign(Species=iris["Species"].cat.reorder_categories(order))
    parts, blocks = dask.dataframe.from_pandas(frame, npartitions=3), dask.array.from_array(IRIS_X, chunks=50)
    fits = [
        bdt.lda("factor(Species) ~ .", data=[frame[:60], frame[60:100], frame[100:]]),
        bdt.lda("factor(Species) ~ .", data=parts),
        bdt.lda(blocks, parts["Species"]),
        bdt.lda(blocks, frame["Species"]),
    ]
    assert {fit.levels for fit in fits} == {order}
    with pytest.raises(bdt.BdtError, match="one dtype"):
        bdt.lda("Species ~ .", data=[frame, iris])


def test_a_formula_reads_a_file_in_chunks(tmp_path):
    GAPS.to_csv(tmp_path / "rows.csv")
    formula, sites = "g ~ x + log(wing.length) + site", pd.CategoricalDtype(["East", "north", "south"])
    with pytest.warns(bdt.BdtWarning, match="Dropped 7 rows"):
        chunked, whole = (
            bdt.lda(formula, data=pd.read_csv(tmp_path / "rows.csv", dtype={"site": sites}, chunksize=size))
            for size in (4, None)
        )
    assert_same_fit(chunked, whole, FRAME)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bdt.lda(iter([])), "no chunks"),
        (lambda: bdt.lda([(X, LABELS), (X[:, :2], LABELS)]), "same variables"),
        (lambda: bdt.lda("g ~ x + site", data=[FRAME, FRAME[FRAME["site"] != "East"]]), "CategoricalDtype"),
        (lambda: bdt.lda_cv([(X, LABELS)]), "in memory"),
        (lambda: bdt.lda(dask.array.from_array(X), LABELS[1:]), "one label for each"),
        (lambda: bdt.lda(dask.array.from_array(X)), "`grouping`"),
    ],
)
def test_bad_chunks(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call()


def test_dask_on_a_cluster():
    x, labels = X[:3000], LABELS[:3000]
    frame = pd.DataFrame(x).add_prefix("x").assign(g=np.array(["a", "b", "c"])[labels])
    parts = dask.dataframe.from_pandas(frame, npartitions=3)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster):
        for function in (bdt.lda, bdt.qda):
            blocks = dask.array.from_array(x, chunks=(270, 5)), dask.array.from_array(labels, chunks=1000)
            assert_same_fit(function(*blocks), function(x, labels), x)
            assert_same_fit(function("g ~ .", data=parts), function("g ~ .", data=frame), frame)
            assert_same_fit(
                function(parts.drop(columns="g"), parts["g"]), function("g ~ .", data=frame), frame
            )


@pytest.mark.parametrize(
    "reordered",
    [
        lambda parts: parts.sort_values("k"),
        lambda parts: parts.shuffle("k", ignore_index=True),
        lambda parts: parts.set_index("k"),
        lambda parts: parts.merge(
            dask.dataframe.from_pandas(pd.DataFrame({"k": range(7)}), npartitions=3), broadcast=False
        ),
    ],
)
def test_dask_keeps_each_row_with_its_label(reordered, iris):
    parts = reordered(dask.dataframe.from_pandas(iris.assign(k=np.arange(150) % 7), npartitions=9))
    assert_digits(bdt.lda(parts[list(iris.columns[:4])], parts["Species"]).svd, in_r("lda/iris", "svd"))


def test_dask_reads_parquet(iris, tmp_path):
    dask.dataframe.from_pandas(iris.astype({"Species": str}), npartitions=6).to_parquet(tmp_path)
    parts = dask.dataframe.read_parquet(tmp_path)
    assert_digits(bdt.lda(parts[list(iris.columns[:4])], parts["Species"]).svd, in_r("lda/iris", "svd"))


def test_dask_refuses_labels_that_were_shuffled_apart(iris):
    rows, labels = (
        dask.dataframe.from_pandas(part, npartitions=1, sort=False)
        for part in (iris.iloc[:, :4], iris["Species"][::-1])
    )
    with pytest.raises(bdt.BdtError, match="different orders"):
        bdt.lda(rows, labels)


def test_a_summary_comes_from_chunks_too(iris):
    summary = bdt.lda("Species ~ .", data=[iris[:70], iris[70:]]).summary()
    assert_digits(summary.box_m.statistic, in_r("inference/box-m/iris", "statistic")[0])


def test_chunks_cannot_pass_the_limit_on_classes():
    chunks = [(np.arange(6000.0), np.arange(6000) + start) for start in (0, 6000)]
    with pytest.raises(bdt.BdtError, match="10,000 different labels"):
        bdt.lda(chunks)


PAIRINGS = {
    "arrays": lambda parts, x: bdt.lda(parts[x].values, parts["code"].values).means[0, 2],
    "box_m": lambda parts, x: bdt.box_m(parts[x].values, parts["code"].values).statistic,
    "roc": lambda parts, x: bdt.roc(parts["code"] == 2, parts[x[2]], direction="<").auc,
    "kde2d": lambda parts, x: bdt.kde2d(parts[x[0]], parts[x[2]]).z.max(),
    "estimator": lambda parts, x: LDA().fit(parts[x], parts["code"]).fit_.svd[0],
}


@pytest.mark.parametrize("pairing", PAIRINGS.values(), ids=PAIRINGS)
def test_dask_columns_that_are_shuffled_apart_bring_a_warning_whose_advice_works(pairing, iris):
    frame = iris.assign(k=np.arange(150) % 7, code=iris["Species"].cat.codes)
    parts, x = dask.dataframe.from_pandas(frame, npartitions=5).shuffle("k"), list(iris.columns[:4])
    with pytest.warns(bdt.BdtWarning, match="persist"):
        pairing(parts, x)
    assert_digits(pairing(parts.persist(), x), pairing(frame, x))
