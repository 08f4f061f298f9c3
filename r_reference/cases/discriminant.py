"""Check lda and qda on matrices: fits, predictions, leave-one-out and the random stream."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, Case, both_refuse
from r_reference.cases import data
from r_reference.cases.parts import fit_and_prediction, prediction_parts, printed, r_arguments

POSTERIORS = Standard(
    reason="A posterior of exp(−d) has d times the relative error of d, and d runs to 700.",
    parts={"posterior": 10},
    signed=("means", "scaling", "scores", "ldet"),
)
ANY_SIGNS = replace(
    POSTERIORS, up_to_signs=("scaling", "scores"), reason=f"{POSTERIORS.reason} Signs follow LAPACK."
)
ILL_CONDITIONED = replace(
    ANY_SIGNS,
    digits=10,
    parts={"posterior": 8},
    reason=f"The residuals have a condition number above 1,000. {ANY_SIGNS.reason}",
)

IRIS = {"x": data.IRIS_X, "grouping": data.SPECIES}
TWO = {"x": data.TWO_X, "grouping": data.TWO_CLASSES}
THREE = {"x": data.THREE_X, "grouping": data.THREE_CLASSES}
UNEQUAL = data.classes(1, [9, 25, 14, 40], 3)
LARGE = data.classes(2, [700, 400], 3)
LINE = {"x": np.array([[0.0], [1], [2], [4], [5], [6], [7]]), "grouping": np.repeat(["a", "b"], [3, 4])}
SKEWED_PRIOR = [0.1, 0.2, 0.3, 0.4]


def fit_case(
    name: str,
    function: str,
    inputs: dict[str, Any],
    agree: Standard = ANY_SIGNS,
    predict: dict[str, Any] | None = None,
    **options: Any,
) -> Case:
    """Fit, and predict `newdata` if the inputs have it, or else the training rows."""
    return Case(
        name,
        f"fit_and_prediction({function}(x, grouping{r_arguments(options)}), "
        f"newdata{r_arguments(predict or {})})",
        lambda x, grouping, newdata: fit_and_prediction(
            getattr(bdt, function)(x, grouping, **options), newdata, **(predict or {})
        ),
        {"newdata": inputs["x"]} | inputs,
        agree,
    )


def cv_case(
    name: str, function: str, inputs: dict[str, Any], agree: Standard = POSTERIORS, **options: Any
) -> Case:
    return Case(
        name,
        f"prediction_parts({function}(x, grouping{r_arguments(options)}, CV = TRUE))",
        lambda x, grouping: prediction_parts(getattr(bdt, f"{function}_cv"), x, grouping, **options),
        inputs,
        agree,
    )


def _print_case(name: str, function: str, inputs: dict[str, Any]) -> Case:
    r = f"printed({function}(x, grouping = grouping))"
    return Case(
        f"{function}/print/{name}",
        r,
        lambda **given: printed(getattr(bdt, function)(**given)),
        inputs,
        BIT_FOR_BIT,
    )


def _with_column(inputs: dict[str, Any], column: Any) -> dict[str, Any]:
    return inputs | {"x": np.column_stack([inputs["x"], column])}


def _few_rows(inputs: dict[str, Any]) -> dict[str, Any]:
    return inputs | {"newdata": inputs["x"][:: len(inputs["x"]) // 15]}


def _seeded_script(function: str) -> Case:
    def python(x: Any, grouping: Any) -> dict[str, Any]:
        rng, labels = bdt.RRandom(7), []
        for _ in range(20):
            train = rng.sample(range(150), 100)
            test = np.setdiff1d(np.arange(150), train)
            labels.append(getattr(bdt, function)(x[train], grouping[train]).predict(x[test], rng=rng).labels)
        return {"labels": np.array(labels), "next_uniform": rng.runif(1)}

    r = (
        "set.seed(7); labels <- replicate(20, { train <- sample(150, 100); "
        f"as.character(predict({function}(x[train, ], grouping[train]), x[-train, ])$class) }}); "
        "list(labels = t(labels), next_uniform = runif(1))"
    )
    return Case(f"{function}/seeded-script", r, python, IRIS, BIT_FOR_BIT)


def _student_t(estimator: Any, x: Any, grouping: Any, newdata: Any) -> Any:
    return bdt.qda(x, grouping, method=estimator).predict(newdata, method="student-t").posterior


def _shared_cases(function: str) -> list[Case]:
    def fit(name: str, *arguments: Any, **options: Any) -> Case:
        return fit_case(f"{function}/{name}", function, *arguments, **options)

    def cv(name: str, *arguments: Any, **options: Any) -> Case:
        return cv_case(f"{function}/leave-one-out/{name}", function, *arguments, **options)

    unequal, gaps = _few_rows(UNEQUAL), data.TWO_X[:4].copy()
    gaps[[1, 3], [0, 1]] = np.nan
    midway = {
        "x": np.array([[-2.0], [-1], [1], [2]]),
        "grouping": ["a", "a", "b", "b"],
        "newdata": np.full((12, 1), 1e-7),
    }
    return [
        fit("iris", IRIS, POSTERIORS),
        fit(
            "iris-frame",
            _few_rows({"x": data.IRIS.iloc[:, :4], "grouping": data.IRIS["Species"].array}),
            POSTERIORS,
        ),
        fit("two-classes", TWO, POSTERIORS),
        fit("three-classes", THREE),
        fit("one-variable", LINE),
        fit("unequal", UNEQUAL),
        fit("large", _few_rows(LARGE)),
        fit("mle", unequal, method="mle"),
        fit("prior", unequal, prior=SKEWED_PRIOR),
        fit("zero-prior", unequal, prior=[0.5, 0, 0.25, 0.25]),
        fit("prior-when-predicting", unequal, predict={"prior": SKEWED_PRIOR}),
        *(
            fit(f"{method}/{estimator}", unequal, predict={"method": method}, method=estimator)
            for method in ("predictive", "debiased")
            for estimator in ("moment", "mle")
        ),
        fit("nearly-collinear", _few_rows(data.nearly_collinear(3, [30, 40, 30])), ILL_CONDITIONED),
        fit("nearly-collinear-large", _few_rows(data.nearly_collinear(4, [600, 500])), ILL_CONDITIONED),
        fit("outlier", data.with_an_outlier(17), ILL_CONDITIONED),
        fit("far-from-the-origin", _few_rows(UNEQUAL | {"x": UNEQUAL["x"] + 1e9})),
        fit("number-labels", THREE | {"grouping": np.repeat([10, 2, 9], 4)}),
        fit("boolean-labels", TWO | {"grouping": data.TWO_CLASSES == "a"}),
        fit("text-order", THREE | {"grouping": np.repeat(["b", "B", "a"], 4)}),
        fit("categorical-order", THREE | {"grouping": pd.Categorical(data.THREE_CLASSES, ["c", "a", "b"])}),
        fit("missing-in-newdata", TWO | {"newdata": gaps}),
        fit(
            "near-ties",
            midway,
            Standard(8, "A score of 1e-7 is the difference of numbers near 1.", ("scaling", "scores")),
        ),
        fit(
            "missing-value",
            TWO | {"x": data.TWO_X * [1, np.nan]},
            both_refuse("NA or NaN", "Variable 2 is missing"),
        ),
        fit("bad-prior", THREE, both_refuse("invalid 'prior'", "must sum to 1"), prior=[0.33333] * 3),
        cv("iris", IRIS),
        cv("two-classes", TWO),
        cv("prior", UNEQUAL, prior=SKEWED_PRIOR),
        cv("mle", UNEQUAL, method="mle"),
        cv("nearly-collinear", data.nearly_collinear(3, [30, 40, 30]), ILL_CONDITIONED),
        _seeded_script(function),
        _print_case("iris", function, IRIS),
        _print_case("two-classes", function, TWO),
        _print_case(
            "wide",
            function,
            {
                "x": data.classes(5, [20, 20, 25], 12)["x"] * ([1e-3, 1, 1e6] * 4),
                "grouping": np.repeat(["one", "class two", "3"], [20, 20, 25]),
            },
        ),
    ]


_DOUBLED = _with_column(UNEQUAL, 2 * UNEQUAL["x"][:, 0])
_EMPTY_LEVEL = THREE | {"grouping": pd.Categorical(data.THREE_CLASSES, ["a", "unused", "b", "c"])}
_LONE_ROW = THREE | {"grouping": np.repeat(["a", "b", "c", "d"], [4, 4, 3, 1])}

CASES = [
    *_shared_cases("lda"),
    fit_case("lda/dimen", "lda", _few_rows(UNEQUAL), predict={"dimen": 1}, prior=SKEWED_PRIOR),
    fit_case("lda/dimen-debiased", "lda", _few_rows(UNEQUAL), predict={"dimen": 2, "method": "debiased"}),
    fit_case("lda/dimen-predictive", "lda", _few_rows(UNEQUAL), predict={"dimen": 1, "method": "predictive"}),
    fit_case("lda/fewer-axes-than-variables", "lda", _few_rows(IRIS), predict={"method": "predictive"}),
    fit_case("lda/tol-drops-an-axis", "lda", _few_rows(IRIS), tol=0.1),
    fit_case("lda/collinear", "lda", _few_rows(_DOUBLED)),
    fit_case("lda/more-variables-than-rows", "lda", data.classes(6, [4, 3, 5], 20)),
    fit_case("lda/empty-level", "lda", _EMPTY_LEVEL),
    fit_case("lda/empty-level-with-prior", "lda", _EMPTY_LEVEL, prior=SKEWED_PRIOR),
    fit_case("lda/lone-row", "lda", _LONE_ROW),
    fit_case(
        "lda/nearly-constant",
        "lda",
        _with_column(TWO, np.repeat([1, 2], [6, 4]) + 1e-9 * np.arange(1, 11)),
        both_refuse("variable 3 appears to be constant", "Variable 3 is constant"),
    ),
    fit_case("lda/small-units", "lda", IRIS | {"x": data.IRIS_X * 1e-4}, both_refuse("constant", "rescale")),
    fit_case(
        "lda/equal-means",
        "lda",
        {"x": [[1], [3], [0], [4]], "grouping": [1, 1, 2, 2]},
        both_refuse("identical", "same mean"),
    ),
    cv_case("lda/leave-one-out/collinear", "lda", _DOUBLED),
    cv_case("lda/leave-one-out/lone-row", "lda", _LONE_ROW),
    Case(
        "lda/canonical-correlations",
        "rep(cancor(x, model.matrix(~grouping)[, -1])$cor, 2)",
        lambda x, grouping: np.concatenate(
            [bdt.lda(x, grouping, prior).canonical_correlations for prior in (None, SKEWED_PRIOR)]
        ),
        UNEQUAL,
    ),
    Case(
        "lda/subset",
        "prediction_parts(predict(lda(x, grouping, subset = rows + 1)))",
        lambda x, grouping, rows: prediction_parts(bdt.lda(x, grouping, subset=rows).predict),
        UNEQUAL | {"rows": bdt.RRandom(1).sample(range(88), 50, replace=True)},
        Standard(parts={"posterior": 10}, up_to_signs=("scores",), reason=ANY_SIGNS.reason),
    ),
    Case(
        "lda/classes-are-a-factor",
        "predict(lda(x, grouping))$class",
        lambda x, grouping: bdt.lda(pd.DataFrame(x), grouping).predict().labels,
        _EMPTY_LEVEL,
    ),
    *_shared_cases("qda"),
    *(
        Case(
            f"qda/student-t/{estimator}",
            "student_t_posterior(x, grouping, newdata)",
            partial(_student_t, estimator),
            _few_rows(UNEQUAL),
        )
        for estimator in ("moment", "mle")
    ),
    fit_case("qda/small-units", "qda", TWO | {"x": data.TWO_X * 1e-12}),
    fit_case("qda/one-class", "qda", TWO | {"grouping": ["a"] * 10}),
    fit_case("qda/empty-level", "qda", _EMPTY_LEVEL, both_refuse("too small", "'unused' has no rows")),
    fit_case(
        "qda/small-class",
        "qda",
        {name: value[:8] for name, value in TWO.items()},
        both_refuse("too small", "'b' is too small"),
    ),
    fit_case(
        "qda/collinear", "qda", _DOUBLED, both_refuse("rank deficiency in group a", "Variable 4 .* class 'a'")
    ),
    fit_case(
        "qda/constant-in-one-class",
        "qda",
        _with_column(TWO, [0.4, 1.9, 0.7, 1.1, 0.2, 1.5, 1, 1, 1, 1]),
        both_refuse("rank deficiency in group b", "Variable 3 is constant within class 'b'"),
    ),
]
