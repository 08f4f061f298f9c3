"""Check the formula interface: R's columns, R's names for them, and R's handling of incomplete rows."""

from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, Case, both_refuse
from r_reference.cases import data
from r_reference.cases.discriminant import ANY_SIGNS, POSTERIORS
from r_reference.cases.parts import fit_and_prediction, prediction_parts, printed

FRAME = data.mixed_frame()
GAPS = FRAME.assign(x=FRAME["x"].mask(FRAME.index % 20 == 10), site=FRAME["site"].mask(FRAME.index % 30 == 7))
GRADED = FRAME.assign(grade=pd.cut(FRAME["wing.length"], [1, 1.3, 1.6, 2, 2.6, 9], labels=list("EDCBA")))

FORMULAS = {
    "dot": "g ~ .",
    "minus": "g ~ . - site - `body mass`",
    "functions": "g ~ log(wing.length) + sqrt(wing.length) + I(x^2) + abs(`body mass`)",
    "arithmetic": "g ~ I(-x^2/2+(cyl-1)*1e-1) + log(wing.length+1,2) + I(2^-x)",
    "crossing": "g ~ (x + wing.length + cyl)^2 - x:cyl",
    "power-outside-I": "g ~ x^2 + cyl",
    "factor": "g ~ factor(cyl) + x",
    "factor-by-number": "g ~ x * site",
    "factor-by-factor": "g ~ site * factor(cyl)",
    "no-main-effect": "g ~ x:site + wet:wing.length",
    "nested": "g ~ dose/x",
    "order-of-mention": "g ~ wet:x + x + wet",
    "no-intercept": "g ~ x + site + dose - 1",
    "text-and-logicals-in-I": "g ~ I(wet):x + I(site)",
    "scale": "g ~ scale(x) + scale(wing.length, scale = FALSE) + scale(cyl, FALSE)",
    "poly": "g ~ poly(x, 3) + poly(wing.length, degree = 2, raw = TRUE) + poly(cyl, 1):wet",
    "comparisons": 'g ~ I(x > 0) + I(site == "north") + I(cyl >= 6 & !wet) + I((x < 1) * wing.length)',
    "membership": 'g ~ x + I(site %in% c("East", "south")) + I(cyl %in% c(4, 10) | wet)',
    "nested-with-in": "g ~ dose + x %in% dose",
    "an-empty-factor": "g ~ (x - x) * cyl + wing.length",
    "high-power": "g ~ (x + cyl + wing.length)^10",
    "factor-response": "factor(cyl) ~ . - g",
}


def formula_case(
    name: str, function: str, formula: str, inputs: dict[str, Any], agree: Standard = ANY_SIGNS
) -> Case:
    return Case(
        name,
        f"fit_and_prediction({function}({formula}, data = data), newdata)",
        lambda data, newdata: fit_and_prediction(getattr(bdt, function)(formula, data=data), newdata),
        {"newdata": inputs["data"]} | inputs,
        agree,
    )


def formula_cv_case(name: str, function: str, formula: str, frame: Any, agree: Standard = ANY_SIGNS) -> Case:
    return Case(
        name,
        f"prediction_parts({function}({formula}, data = data, CV = TRUE))",
        lambda data: prediction_parts(getattr(bdt, f"{function}_cv"), formula, data=data),
        {"data": frame},
        agree,
    )


def formula_print_case(name: str, formula: str, frame: Any) -> Case:
    r = f"printed(lda({formula}, data = data))"
    return Case(name, r, lambda data: printed(bdt.lda(formula, data=data)), {"data": frame}, BIT_FOR_BIT)


_SOME = {"data": FRAME, "newdata": FRAME.iloc[:8, ::-1]}

CASES = [
    *(formula_case(f"formula/{name}", "lda", formula, _SOME) for name, formula in FORMULAS.items()),
    formula_case(
        "formula/ordered-factor", "lda", "g ~ x * grade + cyl:grade", {"data": GRADED, "newdata": GRADED[:8]}
    ),
    formula_case(
        "formula/scale-with-gaps", "lda", "g ~ scale(x) + site", {"data": GAPS, "newdata": GAPS[:12]}
    ),
    formula_case(
        "formula/poly-with-gaps",
        "lda",
        "g ~ poly(x, 2)",
        {"data": GAPS},
        both_refuse("missing values", r"poly\(\) refuses"),
    ),
    formula_case(
        "formula/unused-level",
        "lda",
        "g ~ x + dose",
        {"data": FRAME.assign(dose=FRAME["dose"].cat.add_categories("huge"))},
        both_refuse("constant within groups", "the level 'huge' of 'dose'"),
    ),
    Case(
        "formula/subset-and-its-own-rows",
        "fit <- lda(g ~ scale(x) + poly(cyl, 2) + site, data = data, subset = rows + 1); "
        "c(fit_parts(fit), prediction_parts(predict(fit, na.omit(data[rows + 1, ]))))",
        lambda data, rows: fit_and_prediction(
            bdt.lda(formula="g ~ scale(x) + poly(cyl, 2) + site", data=data, subset=rows), None
        ),
        {"data": GAPS, "rows": bdt.RRandom(2).sample(range(90), 45)},
        ANY_SIGNS,
    ),
    formula_case("formula/qda", "qda", "g ~ x + log(wing.length) + dose", _SOME),
    formula_case("formula/incomplete-rows", "lda", "g ~ x + site", {"data": GAPS, "newdata": GAPS[:12]}),
    formula_case("formula/incomplete-in-a-removed-column", "lda", "g ~ . - x", _SOME | {"data": GAPS}),
    formula_case("formula/log-of-a-negative", "lda", "g ~ log(x + 1) + cyl", _SOME),
    formula_cv_case("formula/leave-one-out", "lda", "g ~ x + site", GAPS, POSTERIORS),
    formula_case(
        "formula/unseen-level",
        "lda",
        "g ~ x + site",
        {"data": FRAME, "newdata": FRAME[:3].assign(site=np.array(["north", "west", "south"]))},
        both_refuse("new level", "never saw: 'west'"),
    ),
    formula_case(
        "formula/one-level",
        "lda",
        "g ~ x + site",
        {"data": FRAME.assign(site="north")},
        both_refuse("2 or more levels", "'sitenorth' is constant"),
    ),
    formula_print_case("formula/print-iris", "Species ~ .", data.IRIS),
    formula_print_case(
        "formula/print-terms", "Species~log(Sepal.Length)*Petal.Width+I(Sepal.Width^2)", data.IRIS
    ),
]
