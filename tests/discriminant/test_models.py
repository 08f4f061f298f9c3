"""What every model in the table must do alike."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import bdt
import bdt.sklearn
from bdt.discriminant import MODELS, model_of, with_loss
from r_reference.cases.data import IRIS_X, SPECIES
from r_reference.cases.formula import FRAME, GAPS
from tests.helpers import assert_digits, generators, labelled_rows

# The robust fits are methods of lda and qda, and have no function of their own.
pytestmark = pytest.mark.parametrize(
    "name", [name for name, model in MODELS.items() if name == model.fit_type._name]
)


def fit(name, *arguments, **options):
    return getattr(bdt, name)(*arguments, **MODELS[name].options | options)


def test_labels_keep_their_type_and_their_order(name, iris):
    order = ["virginica", "setosa", "versicolor"]
    frame = iris.assign(Species=iris["Species"].cat.reorder_categories(order)).set_axis(range(300, 0, -2))
    prediction = fit(name, "Species ~ .", data=frame).predict(frame)
    assert prediction.labels.cat.categories.tolist() == prediction.posterior.columns.tolist() == order
    assert prediction.labels.index.equals(frame.index)
    assert fit(name, IRIS_X, SPECIES == "setosa").predict(IRIS_X[49:51]).labels.tolist() == [True, False]


@given(generators)
def test_a_prior_follows_bayes_rule(name, rng):
    (x, labels), prior = labelled_rows(rng, 40), rng.dirichlet([2, 2, 2])
    plain = fit(name, x, labels)
    reweighted = plain.predict(x).posterior * prior / plain.prior
    expected = reweighted / reweighted.sum(axis=1, keepdims=True)
    assert_digits(plain.predict(x, prior).posterior, expected, 11)
    assert_digits(fit(name, x, labels, prior=dict(enumerate(prior))).predict(x).posterior, expected, 11)


def test_a_loss_gives_the_class_of_least_risk(name):
    model, loss = fit(name, IRIS_X, SPECIES), np.array([[0, 1, 1], [1, 0, 50], [1, 1, 0]])
    expected = np.unique(SPECIES)[(model.predict().posterior @ loss.T).argmin(axis=1)]
    labelled = pd.DataFrame(loss, model.levels, model.levels).iloc[::-1, ::-1]
    assert (expected != model.predict().labels).any()
    assert (
        model.predict(loss=loss).labels.tolist()
        == model.predict(loss=labelled).labels.tolist()
        == expected.tolist()
    )


def test_a_row_with_a_gap_keeps_its_place(name):
    prediction = fit(name, "g ~ x + cyl", data=FRAME).predict(GAPS)
    assert prediction.labels.isna().tolist() == (GAPS["x"].isna() & (not MODELS[name].takes_gaps)).tolist()
    assert_digits(prediction.posterior.dropna().sum(axis=1), np.ones(prediction.labels.count()))


def test_a_row_without_a_class_is_dropped_and_counted(name):
    with pytest.warns(bdt.BdtWarning, match="Dropped 1 row"):
        model = fit(name, "g ~ x + cyl", data=FRAME.assign(g=FRAME["g"].mask(FRAME.index == 4)))
    assert model.n_dropped == 1
    assert model.predict().labels.index.tolist() == FRAME.index.drop(4).tolist()


@pytest.mark.parametrize(
    "subset", [np.arange(0, 90, 2), np.arange(90) % 2 == 0, range(0, 90, 2), FRAME.index[::2] + 100]
)
def test_a_subset_is_a_fit_to_those_rows(name, subset):
    frame = FRAME.set_axis(FRAME.index + 100)
    expected = fit(name, "g ~ x + cyl", data=frame[::2]).predict(frame[::2]).posterior
    assert fit(name, formula="g ~ x + cyl", data=frame, subset=subset).predict().posterior.equals(expected)
    assert_digits(fit(name, frame[["x", "cyl"]], frame["g"], subset=subset).predict().posterior, expected)


@pytest.mark.parametrize("form", ["saved", "pickled", "copied"])
def test_a_stored_fit_predicts_bit_for_bit_and_holds_no_row(name, form, tmp_path):
    model = with_loss(
        fit(name, "g ~ scale(x) + wing.length + site", data=FRAME), [[0, 9, 1], [1, 0, 1], [1, 1, 0]]
    )
    bdt.save_model(model, path := tmp_path / "model.json")
    stored = {
        "saved": bdt.load_model(path),
        "pickled": pickle.loads(pickle.dumps(model)),
        "copied": copy.deepcopy(model),
    }[form]
    assert type(stored) is type(model)
    assert str(stored) == str(model)
    assert model_of(stored) == MODELS[name]
    assert stored.predict(FRAME).to_frame().equals(model.predict().to_frame())
    assert stored.distances(FRAME).equals(model.distances())
    value = float(FRAME["wing.length"].iloc[0])
    assert repr(value) not in path.read_text()
    assert np.float64(value).tobytes() not in pickle.dumps(model)
    with pytest.raises(bdt.BdtError, match="Pass the data"):
        stored.predict()


def test_rows_that_changed_since_the_fit_are_not_used(name):
    model = fit(name, x := IRIS_X.copy(), SPECIES)
    x[7, 2] += 0.1
    with pytest.raises(bdt.BdtError, match="changed since the fit"):
        model.predict()


def test_the_summary_describes_the_data_whatever_the_model(name):
    assert_digits(fit(name, IRIS_X, SPECIES).summary().manova, bdt.lda(IRIS_X, SPECIES).summary().manova)


def test_the_estimator_gives_the_same_posteriors(name):
    estimator = {public.lower(): public for public in bdt.sklearn.__all__}[name.replace("_", "")]
    found = getattr(bdt.sklearn, estimator)().fit(IRIS_X, SPECIES).predict_proba(IRIS_X)
    assert np.array_equal(found, fit(name, IRIS_X, SPECIES).predict().posterior)


def test_the_help_of_analyze_names_it(name, run):
    assert name.replace("_", "-") in "".join(run("analyze", "--help").out.split())


def test_a_notebook_shows_text_as_text(name):
    model = fit(name, pd.DataFrame({"<b>": IRIS_X[:, 0]}), np.char.add("<i>", SPECIES))
    for shown in (model, model.predict(), model.summary()):
        assert "&lt;i&gt;setosa" in (page := shown._repr_html_())
        assert "<i>" not in page
        assert "<b>" not in page


def test_a_prediction_makes_one_table(name):
    table = fit(name, IRIS_X, SPECIES).predict().to_frame()
    assert table.columns[:4].tolist() == [
        "class",
        "posterior_setosa",
        "posterior_versicolor",
        "posterior_virginica",
    ]
    assert table.iloc[0, 0] == "setosa"
    assert table.shape[1] == (6 if name == "lda" else 4)
