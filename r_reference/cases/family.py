"""Check the robust and regularized fits, and the tests of normality."""

from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.judge import Standard
from r_reference.case import Case, both_refuse
from r_reference.cases import data
from r_reference.cases.discriminant import ANY_SIGNS, IRIS, POSTERIORS, UNEQUAL
from r_reference.cases.parts import fit_and_prediction, r_arguments

P_VALUES = Standard(
    reason="A p-value of exp(−d) has about d times the relative error of its statistic.",
    parts=dict.fromkeys(("p_value", "p_skew", "p_small", "p_kurt"), 10),
)
_MARDIA = ["b1p", "b2p", "skew", "small_skew", "p_skew", "p_small", "kurtosis", "d"]
_SHORT_QUANTILES = Standard(
    7, reason="scipy takes its normal quantiles from a shorter approximation than R's."
)


def robust_case(
    name: str, function: str, inputs: dict[str, Any], agree: Standard = ANY_SIGNS, **options: Any
) -> Case:
    def python(x: Any, grouping: Any) -> dict[str, Any]:
        fit = getattr(bdt, function)(x, grouping, rng=(rng := bdt.RRandom(3)), **options)
        return {"after_the_fit": rng.runif(1)} | fit_and_prediction(fit, x[::7])

    r = (
        f"set.seed(3); utils::capture.output(fit <- {function}(x, grouping{r_arguments(options)})); "
        "c(list(after_the_fit = runif(1)), fit_and_prediction(fit, x[seq(1, nrow(x), 7), , drop = FALSE]))"
    )
    return Case(name, r, python, inputs, agree)


def rda_case(
    name: str, inputs: dict[str, Any], gamma: float, lambda_: float, agree: Standard = POSTERIORS
) -> Case:
    """Check rda against its definition, as klaR is not built for this R.

    The tests hold klaR's own numbers.
    """
    r = f"""classes <- split(data.frame(x), grouping)
        some <- x[seq(1, nrow(x), 3), , drop = FALSE]
        scatters <- lapply(classes, function(own) cov(own) * (nrow(own) - 1))
        pooled <- Reduce(`+`, scatters) / (nrow(x) - length(classes))
        logs <- sapply(classes, function(own) {{
          blended <- (1 - {lambda_}) * cov(own) + {lambda_} * pooled
          sigma <- (1 - {gamma}) * blended + {gamma} * mean(diag(blended)) * diag(ncol(x))
          log(nrow(own)) + mvtnorm::dmvnorm(some, colMeans(own), sigma, log = TRUE)
        }})
        list(posterior = unname(prop.table(exp(logs - apply(logs, 1, max)), 1)))"""

    def python(x: Any, grouping: Any) -> dict[str, Any]:
        return {"posterior": bdt.rda(x, grouping, gamma=gamma, lambda_=lambda_).predict(x[::3]).posterior}

    return Case(name, r, python, inputs, agree)


def mardia_case(name: str, x: Any, agree: Standard = P_VALUES) -> Case:
    """Check Mardia's test.

    psych's p for kurtosis loses digits in the tail, so it is taken from the statistic.
    """
    parts = ", ".join(f"{part} = unname(m${part.replace('_', '.')})" for part in _MARDIA)
    r = f"m <- psych::mardia(x, plot = FALSE); list({parts}, p_kurt = 2 * pnorm(-abs(m$kurtosis)))"
    return Case(name, r, lambda x: vars(bdt.mardia(x)), {"x": x}, agree)


def shapiro_case(name: str, x: Any, agree: Standard = P_VALUES) -> Case:
    r = "with(rstatix::mshapiro_test(x), list(statistic = unname(statistic), p_value = p.value))"
    return Case(name, r, bdt.mshapiro_test, {"x": x}, agree)


def _in_scipy(test: str, r: str, agree: Standard = P_VALUES) -> Case:
    def python(x: Any, grouping: Any) -> dict[str, float]:
        import scipy.stats  # slow to import

        samples = [x] if test == "shapiro" else [x[grouping == label] for label in np.unique(grouping)]
        result = getattr(scipy.stats, test)(*samples)
        return {"statistic": result.statistic, "p_value": result.pvalue}

    r = f"test <- {r}; list(statistic = unname(test$statistic), p_value = c(test[['p']], test[['p.value']]))"
    return Case(f"python-has/{test}", r, python, UNEQUAL | {"x": UNEQUAL["x"][:, 0]}, agree)


_OUTLYING = data.classes(4, [30, 45, 24], 3)
_OUTLYING["x"][::9] *= 6
_FEW = data.classes(5, [9, 12], 2)
_COLLINEAR = UNEQUAL | {"x": np.column_stack([UNEQUAL["x"], UNEQUAL["x"][:, 0] * 2])}

CASES = [
    *(
        case
        for model in ("lda", "qda")
        for case in (
            robust_case(f"robust/{model}-t/iris", model, IRIS, method="t"),
            robust_case(
                f"robust/{model}-t/outliers", model, _OUTLYING, method="t", nu=3, prior=[0.2, 0.3, 0.5]
            ),
            robust_case(
                f"robust/{model}-t/nu-of-2", model, IRIS, both_refuse("exceed 2", "over 2"), method="t", nu=2
            ),
            robust_case(f"robust/{model}-mve/outliers", model, _OUTLYING, method="mve"),
            robust_case(f"robust/{model}-mve/every-subset", model, _FEW, method="mve"),
        )
    ),
    robust_case("robust/lda-mve/iris", "lda", IRIS, method="mve"),
    robust_case(
        "robust/lda-mve/collinear", "lda", _COLLINEAR, both_refuse("collinear", "collinear"), method="mve"
    ),
    rda_case("rda/iris", IRIS, 0.2, 0.4),
    rda_case("rda/unequal", UNEQUAL, 0.7, 0),
    rda_case("rda/more-variables-than-rows", data.classes(6, [5, 12, 7], 30), 0.5, 0.9),
    mardia_case("normality/mardia/setosa", data.IRIS_X[:50]),
    mardia_case("normality/mardia/outliers", _OUTLYING["x"]),
    mardia_case("normality/mardia/few-rows", data.normals(2, 12, 5)),
    shapiro_case("normality/shapiro/setosa", data.IRIS_X[:50]),
    shapiro_case("normality/shapiro/outliers", _OUTLYING["x"]),
    *(
        shapiro_case(f"normality/shapiro/{rows}-rows", data.normals(rows, rows, 1))
        for rows in (3, 5, 6, 11, 12)
    ),
    shapiro_case("normality/shapiro/collinear", _COLLINEAR["x"], both_refuse("singular", "singular")),
    _in_scipy("shapiro", "shapiro.test(x)", _SHORT_QUANTILES),
    _in_scipy("bartlett", "bartlett.test(x, grouping)"),
    _in_scipy("levene", "rstatix::levene_test(data.frame(x, g = factor(grouping)), x ~ g)"),
    Case(
        "roc/an-ordered-score",
        "curve <- pROC::roc(truth, score, quiet = TRUE); list(auc = c(curve$auc), thresholds = "
        "curve$thresholds)",
        lambda truth, score: {"auc": (curve := bdt.roc(truth, score)).auc, "thresholds": curve.thresholds},
        {"truth": data.TWO_CLASSES, "score": pd.Categorical(list("lmllmhhmhh"), list("lmh"), ordered=True)},
    ),
]
