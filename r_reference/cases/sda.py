"""Check shrinkage discriminant analysis."""

from dataclasses import replace
from typing import Any

import numpy as np

import bdt
from bdt.parity.judge import Standard
from r_reference.case import Case
from r_reference.cases import data
from r_reference.cases.discriminant import IRIS, POSTERIORS, TWO, UNEQUAL

LINEAR_TERMS = replace(POSTERIORS, signed=("alpha", "beta"))


def sda_case(name: str, inputs: dict[str, Any], agree: Standard = LINEAR_TERMS) -> Case:
    """Check sda. Its own predict rounds to seven decimals, so R's posteriors come from its alpha and beta."""

    def python(x: Any, grouping: Any, newdata: Any) -> dict[str, Any]:
        fit = bdt.sda(x, grouping)
        parts = {
            "regularization": fit.regularization,
            "freqs": fit.prior,
            "alpha": fit.alpha,
            "beta": np.ravel(fit.beta),
        }
        return parts | {"posterior": fit.predict(newdata).posterior}

    r = (
        "fit <- sda::sda(x, factor(grouping), verbose = FALSE); scores <- fit$beta %*% t(newdata) + "
        "fit$alpha; list(regularization = fit$regularization, freqs = unname(fit$freqs), alpha = "
        "unname(fit$alpha), beta = as.vector(t(fit$beta)), posterior = unname(t(apply(scores, 2, function(s) "
        "prop.table(exp(s - max(s)))))))"
    )
    return Case(name, r, python, {"newdata": inputs["x"][:: 1 + len(inputs["x"]) // 12]} | inputs, agree)


CASES = [
    sda_case("sda/iris", IRIS),
    sda_case("sda/two-classes", TWO),
    sda_case("sda/unequal", UNEQUAL),
    sda_case("sda/one-variable", UNEQUAL | {"x": UNEQUAL["x"][:, :1]}),
    sda_case("sda/more-variables-than-rows", data.classes(6, [5, 12, 7], 60)),
    sda_case("sda/collinear", UNEQUAL | {"x": np.column_stack([UNEQUAL["x"], 2 * UNEQUAL["x"][:, 0]])}),
    sda_case("sda/a-constant", UNEQUAL | {"x": np.column_stack([UNEQUAL["x"], UNEQUAL["grouping"] == "a"])}),
]
