"""Check e1071's naiveBayes."""

from functools import partial
from typing import Any

import numpy as np

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, Case, both_refuse
from r_reference.cases import data
from r_reference.cases.discriminant import POSTERIORS
from r_reference.cases.formula import FRAME, GAPS, GRADED
from r_reference.cases.parts import prediction_parts, printed

_PARTS = (
    "c(list(counts = as.vector(fit$apriori), tables = unname(do.call(cbind, fit$tables))), "
    'prediction_parts(list(class = predict(fit, newdata), posterior = predict(fit, newdata, type = "raw"))))'
)


def naive_bayes_case(
    name: str,
    formula: str | None,
    inputs: dict[str, Any],
    laplace: float = 0,
    agree: Standard = POSTERIORS,
    threshold: float | None = None,
) -> Case:
    """Make a case from `data` and `newdata` with a formula, or else from `x`, `grouping` and `newdata`."""

    def python(newdata: Any, **given: Any) -> dict[str, Any]:
        fit = bdt.naive_bayes(**given, formula=formula, laplace=laplace)
        tables = np.hstack(list(fit.tables.values()))
        predict = partial(fit.predict, threshold=threshold)
        return {"counts": np.asarray(fit.counts), "tables": tables} | prediction_parts(predict, newdata)

    call = (
        f"e1071::naiveBayes({'x, grouping' if formula is None else formula + ', data'}, laplace = {laplace})"
    )
    return Case(name, f"fit <- {call}; {_PARTS}", python, inputs, agree)


def _printed_tables(data: Any) -> list[str]:
    lines = printed(bdt.naive_bayes("g ~ x + dose + wet", data=data))
    return lines[:4] + lines[5:]


_IRIS = {"x": data.IRIS.iloc[:, :4], "grouping": data.IRIS["Species"].array}
_MIXED = {"data": FRAME.drop(columns="body mass"), "newdata": FRAME[:10]}

CASES = [
    naive_bayes_case("naive-bayes/iris", None, _IRIS | {"newdata": data.IRIS[::5]}),
    naive_bayes_case(
        "naive-bayes/densities-of-zero",
        None,
        _IRIS | {"newdata": data.IRIS.iloc[::30, :4] * [1, 1, 5, 1]},
        threshold=0.001,
    ),
    naive_bayes_case("naive-bayes/factors", "g ~ .", _MIXED),
    naive_bayes_case("naive-bayes/laplace", "g ~ x + dose + wet", _MIXED, laplace=2),
    naive_bayes_case("naive-bayes/laplace-with-text", "g ~ x + site", _MIXED, laplace=1),
    naive_bayes_case(
        "naive-bayes/missing-values", "g ~ x + site + cyl", {"data": GAPS, "newdata": GAPS[:12]}
    ),
    naive_bayes_case(
        "naive-bayes/empty-cells", "g ~ grade + x", {"data": GRADED[:20], "newdata": GRADED[20:40]}
    ),
    naive_bayes_case(
        "naive-bayes/a-frame-with-factors",
        None,
        {"x": GAPS[["site", "x", "wet"]], "grouping": GAPS["g"].array, "newdata": GAPS[:12]},
    ),
    naive_bayes_case(
        "naive-bayes/constant-in-a-class",
        "g ~ x + cyl",
        _MIXED | {"data": FRAME.assign(cyl=FRAME["cyl"].mask(FRAME["g"] == "a", 4))},
        threshold=0.001,
    ),
    naive_bayes_case(
        "naive-bayes/interaction", "g ~ x * site", _MIXED, agree=both_refuse("interaction", "no interactions")
    ),
    # The fifth line is the call, which in R is e1071's inner one.
    Case(
        "naive-bayes/print",
        "printed(e1071::naiveBayes(g ~ x + dose + wet, data))[-5]",
        _printed_tables,
        {"data": FRAME},
        BIT_FOR_BIT,
    ),
]
