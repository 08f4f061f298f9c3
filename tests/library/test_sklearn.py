import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import bdt
from bdt.sklearn import LDA, QDA
from r_reference.cases.data import IRIS_X, SPECIES
from tests.helpers import assert_digits


@pytest.mark.filterwarnings("ignore::bdt.BdtWarning")
@pytest.mark.parametrize("estimator", [LDA(), QDA()], ids=str)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert {each["check_name"] for each in results if each["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize(("estimator", "function"), [(LDA, bdt.lda), (QDA, bdt.qda)])
def test_a_pipeline_gives_the_librarys_posteriors(estimator, function):
    options = {"prior": {"setosa": 0.2, "versicolor": 0.3, "virginica": 0.5}, "method": "mle"}
    pipeline = make_pipeline(StandardScaler(), estimator(**options, predict_method="debiased")).fit(
        IRIS_X, SPECIES
    )
    expected = function(IRIS_X, SPECIES, **options).predict(IRIS_X, method="debiased")
    assert_digits(pipeline.predict_proba(IRIS_X), expected.posterior)
    assert np.array_equal(pipeline.predict(IRIS_X), expected.labels)


def test_a_grid_search_finds_rs_three_errors():
    search = GridSearchCV(LDA(prior=[1 / 3] * 3), {"dimen": [2]}, cv=LeaveOneOut()).fit(IRIS_X, SPECIES)
    assert search.best_score_ == pytest.approx(147 / 150)


def test_transform_names_its_columns(iris):
    scores = LDA(dimen=1).set_output(transform="pandas").fit_transform(iris.iloc[:, :4], iris["Species"])
    assert scores.columns.tolist() == ["lda0"]
