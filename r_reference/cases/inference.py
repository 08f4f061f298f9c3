"""Check a fit's summary, distances and losses, Box's M and selection, against `scripts/inference.R`."""

from typing import Any

import numpy as np

import bdt
from bdt.parity.judge import Standard
from r_reference.case import Case, both_refuse
from r_reference.cases import data
from r_reference.cases.discriminant import IRIS, LINE, SKEWED_PRIOR, TWO, UNEQUAL
from r_reference.cases.parts import as_text

P_VALUES = Standard(
    reason="A p-value of exp(−d) has about d times the relative error of its statistic.",
    parts=dict.fromkeys(("p_value", "p_to_remove", "partial_p_value", "exact_p_value"), 10),
)
_ON_AXES = ("standardized", "structure", "centroids")
COEFFICIENTS = Standard(
    up_to_signs=_ON_AXES, signed=(*_ON_AXES, "classification_functions"), reason="Signs follow LAPACK."
)


def _columns(table: Any) -> dict[str, Any]:
    return {name: column.to_numpy() for name, column in table.items()}


def tests_case(name: str, inputs: dict[str, Any], agree: Standard = P_VALUES, prior: Any = None) -> Case:
    def python(x: Any, grouping: Any) -> dict[str, Any]:
        summary = bdt.lda(x, grouping, prior).summary()
        return {table: _columns(getattr(summary, table)) for table in ("manova", "axes", "variables")}

    return Case(name, "tests_of(x, factor(grouping))", python, inputs, agree)


def coefficients_case(name: str, inputs: dict[str, Any], agree: Standard = COEFFICIENTS) -> Case:
    def python(x: Any, grouping: Any) -> dict[str, Any]:
        summary = bdt.lda(x, grouping).summary()
        return {
            table: getattr(summary, table).to_numpy()
            for table in (*_ON_AXES, "class_distances", "classification_functions")
        }

    return Case(name, "coefficients_of(x, factor(grouping))", python, inputs, agree)


def box_m_case(name: str, inputs: dict[str, Any], agree: Standard = P_VALUES) -> Case:
    r = (
        "with(rstatix::box_m(x, grouping), list(statistic = unname(statistic), df = unname(parameter), "
        "p_value = unname(p.value)))"
    )

    def python(x: Any, grouping: Any) -> dict[str, Any]:
        test = bdt.box_m(x, grouping)
        return {"statistic": test.statistic, "df": test.df, "p_value": test.p_value}

    return Case(name, r, python, inputs, agree)


def greedy_wilks_case(name: str, inputs: dict[str, Any], niveau: float, agree: Standard = P_VALUES) -> Case:
    def python(x: Any, grouping: Any) -> dict[str, Any]:
        selection = bdt.greedy_wilks(x, grouping, niveau)
        return {"selected": selection.selected, **_columns(selection.steps), "svd": selection.fit.svd}

    return Case(name, f"forward_selection(x, factor(grouping), {niveau})", python, inputs, agree)


def _distances_case(function: str, covariance: str) -> Case:
    return Case(
        f"inference/distances/{function}",
        f"distances_of(x, factor(grouping), function(own, residuals) {covariance})[1:10, ]",
        lambda x, grouping: getattr(bdt, function)(x, grouping).distances(x[:10]),
        UNEQUAL,
    )


def _loss_case(function: str) -> Case:
    return Case(
        f"inference/least-risk/{function}",
        f"fit <- {function}(x, grouping); fit$lev[apply(predict(fit)$posterior %*% t(loss), 1, which.min)]",
        lambda x, grouping, loss: as_text(getattr(bdt, function)(x, grouping).predict(loss=loss).labels),
        UNEQUAL | {"loss": (1 - np.eye(4)) * [20, 1, 5, 1] + np.triu(np.ones((4, 4)), 1)},
    )


_MANY_CLASSES = data.classes(3, [12, 9, 15, 11, 20, 14], 7)
_DATA = {"iris": IRIS, "two-classes": TWO, "unequal": UNEQUAL, "six-classes": _MANY_CLASSES}
_WITH_NOISE = UNEQUAL | {"x": np.column_stack([data.normals(12, 88, 5), UNEQUAL["x"]])}
_POOLED = "crossprod(residuals) / (nrow(x) - 4)"

CASES = [
    *(tests_case(f"inference/tests/{name}", inputs) for name, inputs in _DATA.items()),
    tests_case("inference/tests/whatever-the-prior", UNEQUAL, prior=SKEWED_PRIOR),
    tests_case(
        "inference/tests/more-variables-than-rows",
        data.classes(6, [4, 3, 5], 20),
        both_refuse("rank", "more than the 9 degrees"),
    ),
    *(
        coefficients_case(f"inference/coefficients/{name}", inputs)
        for name, inputs in (_DATA | {"one-variable": LINE}).items()
    ),
    *(box_m_case(f"inference/box-m/{name}", inputs) for name, inputs in _DATA.items()),
    greedy_wilks_case("inference/greedy-wilks/iris", IRIS, 0.2),
    # klaR goes on here, and a test with the right degrees of freedom would stop.
    greedy_wilks_case("inference/greedy-wilks/klars-degrees-of-freedom", IRIS, 0.010325),
    greedy_wilks_case("inference/greedy-wilks/among-noise", _WITH_NOISE, 0.1),
    greedy_wilks_case("inference/greedy-wilks/six-classes", _MANY_CLASSES, 0.05),
    _distances_case("lda", _POOLED),
    _distances_case("qda", "cov(own)"),
    _distances_case("naive_bayes", "diag(diag(cov(own)))"),
    _distances_case(
        "sda", "unclass(corpcor::cov.shrink(residuals, verbose = FALSE)) * (nrow(x) - 1) / (nrow(x) - 4)"
    ),
    *map(_loss_case, ("lda", "qda")),
]
