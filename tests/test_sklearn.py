import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import bdt
from bdt.sklearn import LDA, QDA, SDA, NaiveBayes
from r_reference.cases.data import IRIS_X, SPECIES
from r_reference.cases.formula import GAPS
from tests.helpers import assert_digits, in_r


@pytest.mark.filterwarnings("ignore::bdt.BdtWarning")
@pytest.mark.parametrize("estimator", [LDA(), QDA(), NaiveBayes(), SDA()], ids=str)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {
        "check_array_api_input"
    }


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


ORDER = ["virginica", "setosa", "versicolor"]
PRIOR = {"virginica": 0.7, "setosa": 0.1, "versicolor": 0.2}


def test_a_prior_by_position_follows_a_categoricals_order():
    labels = pd.Series(pd.Categorical(SPECIES, ORDER))
    estimator = LDA(prior=list(PRIOR.values())).fit(IRIS_X, labels)
    assert dict(zip(estimator.classes_, estimator.fit_.prior, strict=True)) == PRIOR
    assert_digits(estimator.predict_proba(IRIS_X), bdt.lda(IRIS_X, SPECIES, PRIOR).predict().posterior)


def test_a_prior_by_label_survives_cross_val_predict():
    found = cross_val_predict(QDA(prior=PRIOR), IRIS_X, SPECIES, cv=LeaveOneOut(), method="predict_proba")
    assert_digits(found, bdt.qda_cv(IRIS_X, SPECIES, PRIOR).posterior)


def test_an_error_names_the_column(iris):
    with pytest.raises(bdt.BdtError, match="'flat' is constant"):
        LDA().fit(iris.iloc[:, :4].assign(flat=1.0), SPECIES)


@pytest.mark.parametrize("rows", [slice(None), slice(50, 130)])
def test_the_linear_terms_are_scikit_learns_under_its_divisor(rows):
    x, y = IRIS_X[rows], SPECIES[rows]
    ours, theirs = LDA(method="mle").fit(x, y), LinearDiscriminantAnalysis().fit(x, y)
    assert_digits(ours.coef_, theirs.coef_, 11)
    assert_digits(ours.intercept_, theirs.intercept_, 11)
    assert_digits(np.exp(ours.predict_log_proba(x)), theirs.predict_proba(x), 11)


@pytest.mark.parametrize("estimator", [LDA(), LDA(dimen=1), SDA()], ids=str)
def test_the_linear_terms_give_the_decision_function(estimator):
    x, y = IRIS_X[50:130], SPECIES[50:130]
    assert_digits(estimator.fit(x, y).decision_function(x), x @ estimator.coef_[0] + estimator.intercept_, 11)
    assert RFE(estimator, n_features_to_select=2).fit(IRIS_X, SPECIES).support_.sum() == 2


def test_log_probabilities_do_not_underflow():
    assert np.isfinite(QDA().fit(IRIS_X, SPECIES).predict_log_proba([[100, 0, 0, 0]])).all()


def test_naive_bayes_takes_factors_and_gaps():
    x, y = GAPS[["site", "x", "wet"]], GAPS["g"]
    assert_digits(
        NaiveBayes().fit(x, y).predict_proba(x[:12]), in_r("naive-bayes/a-frame-with-factors", "posterior")
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "options", "names"),
    [
        (
            LDA,
            LinearDiscriminantAnalysis,
            {"n_components": 1},
            "priors_ means_ xbar_ explained_variance_ratio_",
        ),
        (QDA, QuadraticDiscriminantAnalysis, {"store_covariance": True}, "priors_ means_"),
        (NaiveBayes, GaussianNB, {"var_smoothing": 0}, "class_prior_ class_count_ theta_"),
    ],
)
def test_an_estimator_stands_in_for_scikit_learns(ours, theirs, options, names):
    arguments = theirs(priors=[0.2, 0.3, 0.5], **options).get_params()
    fits = [kind(**arguments).fit(IRIS_X, np.asarray(SPECIES)) for kind in (ours, theirs)]
    assert [name for name in vars(fits[1]) if name[0] != "_" and not hasattr(fits[0], name)] == []
    for name in names.split():
        assert_digits(*(getattr(fit, name) for fit in fits))


def test_the_spreads_under_scikit_learns_names_have_rs_divisors():
    x, g = np.asarray(IRIS_X), np.asarray(SPECIES)
    covariances = np.array([np.cov(x[g == level].T) for level in np.unique(g)])
    qda, lda = QDA().fit(x, g), LDA(store_covariance=True, n_components=1).fit(x, g)
    assert_digits(qda.covariance_, covariances)
    assert_digits(qda.rotations_ * qda.scalings_[:, None] @ qda.rotations_.swapaxes(1, 2), covariances)
    assert_digits(lda.covariance_, covariances.mean(axis=0))
    assert_digits(np.diag(lda.scalings_.T @ lda.covariance_ @ lda.scalings_), [1.0, 1.0])
    assert_digits(NaiveBayes().fit(x, g).var_, covariances.diagonal(axis1=1, axis2=2))
    assert lda.transform(x).shape == (150, 1)


@pytest.mark.parametrize(
    "estimator", [LDA(shrinkage="auto"), QDA(reg_param=0.1), NaiveBayes(var_smoothing=0.1)], ids=str
)
def test_an_argument_that_r_has_no_counterpart_of_is_refused(estimator):
    with pytest.raises(bdt.BdtError, match="no counterpart"):
        estimator.fit(IRIS_X, SPECIES)


def test_scikit_learns_priors_follow_the_sorted_classes():
    labels = pd.Categorical(SPECIES).reorder_categories(["virginica", "versicolor", "setosa"])
    assert_digits(LDA(priors=[0.7, 0.2, 0.1]).fit(IRIS_X, pd.Series(labels)).priors_, [0.7, 0.2, 0.1])
