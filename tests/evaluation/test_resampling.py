"""The batched refits, the permutation test and `train`."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings, strategies as st

import bdt
from bdt._data import read_sample
from bdt.discriminant import MODELS, model_named
from bdt.evaluation import Refits, Resample, each_group
from bdt.r import Shuffler
from r_reference.cases.data import IRIS_X, SPECIES
from tests.helpers import assert_digits, generators, labelled_rows

BATCHED = [name for name, model in MODELS.items() if model.covariances]


def plain_refits(name, x, labels, resamples, prior, scales=False):
    posteriors = []
    for resample in resamples:
        kept = resample.kept(len(x))
        # Beside a huge outlier, centring rounds the other rows, so it is done here as caret does it.
        z = (x - x[kept].mean(axis=0)) / x[kept].std(axis=0, ddof=1) if scales else x
        fit = getattr(bdt, name)(z[kept], labels[kept], prior=prior, **MODELS[name].options)
        posteriors.append(fit.predict(z[resample.held_out]).posterior)
    return posteriors


@pytest.mark.parametrize("name", BATCHED)
@pytest.mark.parametrize("scheme", ["rows", "groups", "bootstrap"])
@settings(max_examples=4)
@given(rng=generators, is_awkward=st.booleans())
def test_a_batch_equals_plain_refits(rng, name, scheme, is_awkward):
    x, labels = labelled_rows(rng, 60)
    if is_awkward:  # a subtraction would lose every digit of what this row leaves
        x[0] *= 10.0 ** rng.uniform(2, 8)
        x = x * 10.0 ** rng.uniform(0, 2, 3) + 100
    draws = [np.sort(rng.integers(60, size=90)) for _ in range(3)]
    resamples = {
        "rows": [Resample(row) for row in np.arange(60)[:, None]],
        "groups": each_group(pd.factorize(rng.integers(7, size=60))[0]),
        "bootstrap": [Resample(np.delete(np.arange(60), rows), rows) for rows in draws],
    }[scheme]
    scales, labellings = scheme == "bootstrap", np.array([labels, rng.permutation(labels)])
    prior = rng.dirichlet([5, 5, 5])
    refits = Refits(
        model := model_named(name),
        read_sample(x, labels),
        None if scheme == "rows" else resamples,
        scales=scales,
    )
    if scheme == "rows":
        found = refits.posteriors(labellings, prior)
    else:
        found = np.concatenate(
            [posterior[0] for _, posterior in refits.by_resample([model], labellings, np.array([prior] * 2))],
            axis=-1,
        )
    for own, labelling in zip(found, labellings, strict=True):
        try:
            expected = np.vstack(plain_refits(name, x, labelling, resamples, prior, scales))
        except bdt.BdtWarning:  # lda drops dimensions, and R's leave-one-out then keeps the whole fit's
            reject()
        except bdt.BdtError:
            assert refits.refusals
        else:
            assert_digits(own.T, expected, 10)


def test_a_singular_resample_fails_as_a_single_fit_does():
    x = np.column_stack([IRIS_X, np.arange(150) < 5])
    refits = Refits(model_named("lda"), read_sample(x, SPECIES), each_group(np.arange(150) // 5))
    assert np.isnan(refits.posterior(None)).any(axis=1).tolist() == [True] * 5 + [False] * 145
    with pytest.raises(bdt.BdtError) as refusal:
        bdt.lda(x[5:], SPECIES[5:])
    assert refits.refusals == {str(refusal.value): 1}


def test_memory_does_not_grow_with_the_number_of_permutations():
    peaks = []
    for count in (100, 1_500):
        tracemalloc.start()
        bdt.permutation_test(
            IRIS_X[::5], SPECIES[::5], groups=np.arange(30) // 2, n=count, rng=bdt.RRandom(1)
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]


@given(
    st.lists(st.integers(1, 70), min_size=1, max_size=3),
    st.integers(1, 5),
    st.sampled_from(["Rejection", "Rounding"]),
)
def test_shuffles_are_rs_samples_and_can_be_taken_back(sizes, count, kind):
    ours, theirs = bdt.RRandom(4, kind), bdt.RRandom(4, kind)
    shuffler = Shuffler(ours, sizes)
    drawn = shuffler.draw(6)[:count]
    shuffler.keep(len(drawn))
    starts = np.cumsum([0, *sizes[:-1]])
    expected = [
        np.concatenate(
            [start + theirs.sample(range(size)) for start, size in zip(starts, sizes, strict=True)]
        )
        for _ in drawn
    ]
    assert drawn.tolist() == np.array(expected).tolist()
    assert ours.runif(1) == theirs.runif(1)


def test_few_arrangements_are_each_tried_once():
    rng, groups = np.random.default_rng(1), np.repeat(np.arange(7), 4)
    x = rng.normal(size=(28, 2)) + rng.normal(size=(7, 2))[groups]

    def accuracy(chosen):
        labels = np.isin(groups, chosen)
        posterior = np.vstack(plain_refits("lda", x, labels, each_group(groups), [4 / 7, 3 / 7]))
        return np.mean(posterior.argmax(axis=1) == labels)

    every = [accuracy(chosen) for chosen in combinations(range(7), 3)]
    test = bdt.permutation_test(x, groups < 3, groups=groups, rng=bdt.RRandom(1))
    assert test.exact
    assert test.accuracy == every[0]
    assert sorted(test.null) == sorted(every[1:])
    assert test.p_value == np.mean(np.array(every) >= every[0])


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (np.where(np.arange(150) == 3, np.nan, np.arange(150) // 10), "no value at position 3"),
        (np.maximum(np.arange(150) // 10, 4), "'setosa' lies in a single group"),
        (np.arange(10), "has 10 values"),
    ],
)
def test_bad_groups_are_named(groups, message):
    with pytest.raises(bdt.BdtError, match=message):
        bdt.permutation_test(IRIS_X, SPECIES, groups=groups, rng=bdt.RRandom(1))


def test_too_few_groups_get_a_warning(iris):
    frame = iris[50:].assign(Species=SPECIES[50:], plot=np.arange(100) // 25)
    with pytest.warns(bdt.BdtWarning, match="only 6 ways"):
        bdt.permutation_test("Species ~ . - plot", data=frame, groups="plot", rng=bdt.RRandom(1))


def test_tuning_rda_gives_carets_table_choice_and_stream(iris):
    """From caret 7.0-1 with klaR 1.7-4, on R 4.4.3."""
    rng, control = bdt.RRandom(1), bdt.train_control("cv")
    fit = bdt.train(
        "Species ~ Sepal.Length + Sepal.Width", data=iris[15:], method="rda", tr_control=control, rng=rng
    )
    assert_digits(
        fit.results.iloc[1],
        [0, 0.5, 0.738461538461539, 0.600392385392385, 0.08738394469123, 0.135781125328124],
    )
    assert_digits(
        fit.results.iloc[6],
        [1, 0, 0.776373626373626, 0.658486233835071, 0.0661904863260694, 0.10241227274614],
    )
    assert fit.best_tune == {"gamma": 1, "lambda": 1}
    assert fit.final_model.gamma == 1
    assert_digits(rng.runif(1), [0.795285811647773])


@pytest.mark.parametrize(
    ("method", "grid", "rows"),
    [
        ("naive_bayes", {"laplace": [0, 1]}, 2),
        ("sda", None, 1),
        ("lda-t", pd.DataFrame({"nu": [3, 9]}), 2),
        ("qda-mve", None, 1),
        ("rda(gamma=0.3)", None, 1),
    ],
)
def test_every_model_can_be_trained(iris, method, grid, rows):
    control = bdt.train_control("cv", number=2)
    fit = bdt.train(
        "Species ~ .", data=iris, method=method, tune_grid=grid, tr_control=control, rng=bdt.RRandom(1)
    )
    assert len(fit.results) == rows
    assert fit.results["Accuracy"].min() > 0.85
    assert fit.predict(iris[:1]).labels.tolist() == ["setosa"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "rda", "tune_grid": {"gama": [0]}}, "Did you mean 'gamma'"),
        ({"method": "rda", "tune_grid": {"gamma": [0, 2]}}, "from 0 to 1"),
        ({"tr_control": "cv"}, "train_control"),
        ({"pre_process": ["pca"]}, "'center', 'scale'"),
        ({"method": "qda", "x": IRIS_X[:, [0, 0]]}, "No resample can be fitted"),
    ],
)
def test_what_train_refuses(options, message):
    with pytest.raises(bdt.BdtError, match=message):
        bdt.train(**{"x": IRIS_X, "grouping": SPECIES, "rng": bdt.RRandom(1)} | options)


def test_a_dot_leaves_out_the_groups(iris):
    frame = iris.assign(g=np.arange(150) // 10)
    named, apart = (
        bdt.permutation_test("Species ~ .", data=data, groups=groups, n=19, rng=bdt.RRandom(1))
        for data, groups in [(frame, "g"), (iris, frame["g"])]
    )
    assert named.accuracy == apart.accuracy
    assert named.null.tolist() == apart.null.tolist()


@pytest.mark.parametrize("name", BATCHED)
def test_a_resample_whose_subtraction_loses_digits_is_refitted(name):
    x, labels, prior = IRIS_X.copy(), np.repeat([0, 1, 2], 50), np.full(3, 1 / 3)
    x[70, 0] = 1e6
    folds = each_group(np.arange(150) % 5)
    found = Refits(model_named(name), read_sample(x, labels), folds).posterior(prior)
    assert_digits(found[::5], plain_refits(name, x, labels, folds[:1], prior)[0], 10)
