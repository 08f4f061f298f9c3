"""What users stored with earlier releases. Their files are never made again."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import bdt
from r_reference.cases.data import IRIS_X, SPECIES
from tests.helpers import DATA, assert_digits, in_r

PICKLES = DATA / "pickles-0.1.0"
PRINTED = json.loads((PICKLES / "printed.json").read_text())
SECOND, THIRD = DATA / "fits-0.2.0", DATA / "fits-0.3.0"
AS_RELEASED = {
    folder / name: outcome
    for folder in (SECOND, THIRD)
    for name, outcome in json.loads((folder / "as-released.json").read_text()).items()
}
# New rows for each fit of the first release, and the posteriors that R's own fit gives them.
IN_R = json.loads((PICKLES / "in-r.json").read_text())


def unpickled(name):
    return pickle.loads((PICKLES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", IN_R)
@pytest.mark.parametrize(
    "load", [unpickled, lambda name: bdt.load_model(DATA / "version-1" / f"{name}.json")]
)
def test_a_stored_fit_gives_rs_posteriors_and_prints_as_it_did(name, load, tmp_path):
    bdt.save_model(old := load(name), tmp_path / "model.json")
    rows = IN_R[name]["rows"]
    rows = pd.DataFrame(rows) if isinstance(rows, dict) else np.array(rows)
    for fit in (old, bdt.load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(old))):
        assert_digits(fit.predict(rows).posterior, IN_R[name]["posterior"])
        assert str(fit) == PRINTED[name]
        assert fit.method == ("mle" if name == "qda-mle" else "moment")
        assert fit.rule.labels == fit.levels
        assert fit.distances(rows).shape == (len(rows), len(fit.levels))


def test_a_summary_gives_what_an_old_fit_can_and_says_why_not_the_rest():
    summary = unpickled("lda-matrix").summary()
    assert_digits(summary.class_distances, in_r("inference/coefficients/iris", "class_distances"))
    assert "which this fit was stored without" in str(summary)
    with pytest.raises(bdt.BdtError, match="Fit it again"):
        unpickled("qda-mle").summary()


@pytest.mark.parametrize("model", ["lda", "qda"])
def test_an_estimator(model):
    estimator = unpickled(f"estimator-{model}")
    rows = bdt.iris().iloc[:, :4] if hasattr(estimator, "feature_names_in_") else IRIS_X
    assert_digits(estimator.predict_proba(rows), in_r(f"{model}/iris", "posterior"))
    assert estimator.decision_function(rows).shape == (150, 3)


def test_other_results():
    others = unpickled("others")
    assert_digits(others["rule"].boundary().roots(), [-2.84018867541, 0.840188675413], 11)
    assert others["rule"].classify([0], loss=[[0, 1], [1, 0]]).tolist() == [0]
    assert_digits(others["boundary"].roots(), others["rule"].boundary().roots())
    assert_digits(others["rng"].runif(1), [0.836942540482], 11)
    assert others["prediction"].to_frame()["class"].tolist() == ["virginica"]


@pytest.mark.parametrize("stem", AS_RELEASED, ids=lambda stem: f"{stem.parent.name}/{stem.name}")
@pytest.mark.parametrize("suffix", ["json", "pickle"])
def test_a_fit_of_a_later_release_does_what_it_did(stem, suffix, iris, tmp_path):
    path = stem.with_suffix(f".{suffix}")
    old = bdt.load_model(path) if suffix == "json" else pickle.loads(path.read_bytes())
    bdt.save_model(old, tmp_path / "model.json")
    for fit in (old, bdt.load_model(tmp_path / "model.json")):
        prediction, expected = fit.predict(iris[65:85]), AS_RELEASED[stem]
        assert str(fit) == expected["printed"]
        assert prediction.labels.tolist() == expected["labels"]
        assert_digits(prediction.posterior, expected["posterior"])


@pytest.mark.skipif(pd.__version__ < "3", reason="pandas 3 pickled their tables, which pandas 2 cannot read")
def test_other_results_of_the_second_release():
    others = pickle.loads((SECOND / "others.pickle").read_bytes())
    for name in ("lda", "qda"):
        assert_digits(others[name].predict_proba(IRIS_X), in_r(f"{name}/iris", "posterior"))
        assert_digits(
            clone(others[name]).fit(IRIS_X, SPECIES).predict_proba(IRIS_X), in_r(f"{name}/iris", "posterior")
        )
    assert others["selection"].selected == [2, 1, 3, 0]
    assert others["box_m"].df == 20


def test_other_results_of_the_third_release():
    others = pickle.loads((THIRD / "others.pickle").read_bytes())
    for name in ("lda", "qda"):
        assert_digits(others[name].predict_proba(IRIS_X), in_r(f"{name}/iris", "posterior"))
    assert others["prediction"].to_frame().columns[1] == "posterior_setosa"
    # In R: set.seed(1); rgamma(3, 2); runif(1)
    assert_digits(others["rng"].runif(1), [0.660797792486846])


def test_the_model_of_an_analysis_keeps_its_costs(iris):
    fit = bdt.load_model(DATA / "analysis-0.3.0" / "model.json")
    posterior = in_r("lda/iris", "posterior")
    assert_digits(fit.predict(iris).posterior, posterior)
    least_risk = (posterior * [1, 1, 3]).argmax(axis=1)  # it was fitted with --cost virginica=3
    assert fit.predict(iris).labels.cat.codes.tolist() == least_risk.tolist()
