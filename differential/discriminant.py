"""Random problems for lda and qda."""

from typing import Any

import numpy as np
import pandas as pd

from bdt.discriminant._design import read_formula_sample
from differential import truth
from differential.problem import Problem, Rng, awkward_prior, awkward_units, pick, says, some_of, sometimes
from r_reference.cases.discriminant import cv_case, fit_case
from r_reference.cases.formula import formula_case

_MODELS: dict[str, Any] = {"lda": truth.Lda, "qda": truth.Qda}
_TERMS = ("x", "y", "f", "h", "flag", "log(w)", "sqrt(w)", "I(x^2)", "I(x/w - 1)", "factor(k)", "`odd name`")


def _data(rng: Rng, function: str, may_be_large: bool) -> tuple[Any, Any, Any]:
    """Rows, their classes, and new rows."""
    classes, variables = int(rng.integers(2, 6)), pick(rng, 1, 1, 2, 2, 3, 4, 6)
    fewest = pick(rng, 1, 3) if function == "lda" else variables + pick(rng, 0, 1, 2, 2, 5)
    sizes = fewest + rng.integers(0, pick(rng, 2, 6, 14), classes)
    if may_be_large and sometimes(rng, 0.08):
        sizes[0] = rng.integers(260, 500)
    elif function == "lda" and sometimes(rng, 0.08):
        sizes, variables = rng.integers(2, 4, classes), int(rng.integers(8, 16))
    codes = rng.permutation(np.repeat(np.arange(classes), sizes))
    rows = np.concatenate([codes, rng.integers(classes, size=5)])
    x = rng.normal(size=(len(rows), variables)) * rng.uniform(0.5, 2, (classes, variables))[rows]
    x = (x + rng.normal(size=(classes, variables))[rows] * pick(rng, 0.3, 1, 1, 5, 50)) @ (
        np.eye(variables) + 0.3 * rng.normal(size=(variables, variables))
    )
    if variables > 1 and sometimes(rng, 0.25):
        x[:, -1] = x[:, 0] + pick(rng, 0, 1e-9, 1e-6, 1e-3, 1e-2) * x[:, -1]
    if sometimes(rng, 0.03):
        x[np.flatnonzero(rows == 0) if sometimes(rng, 0.5) else slice(None), 0] = 1.1
    if sometimes(rng, 0.1):
        x[pick(rng, 0, -1)] *= pick(rng, 30, 1000)
    x = awkward_units(rng, x)
    if sometimes(rng, 0.01):
        x[0, 0] = pick(rng, np.nan, np.inf)
    return x[: len(codes)], codes, x[len(codes) :]


def _options(rng: Rng, function: str, classes: int) -> dict[str, Any]:
    options = some_of(rng, 0.3, prior=awkward_prior(rng, classes), method="mle")
    return options | (some_of(rng, 0.15, tol=pick(rng, 1e-2, 1e-7)) if function == "lda" else {})


def fit(function: str, rng: Rng) -> Problem:
    x, codes, newdata = _data(rng, function, may_be_large=True)
    classes = codes.max() + 1
    options = _options(rng, function, classes)
    predict = some_of(rng, 0.3, prior=awkward_prior(rng, classes), method=pick(rng, "predictive", "debiased"))
    predict |= some_of(rng, 0.2, dimen=pick(rng, 1, 2)) if function == "lda" else {}
    case = fit_case(
        function, function, {"x": x, "grouping": codes, "newdata": newdata}, predict=predict, **options
    )

    def known(ours: Any, theirs: Any) -> str | None:
        if isinstance(theirs, dict) and len(theirs.get("svd", ())) == classes:
            return "an axis that is only rounding"
        return (
            "debiased qda with tiny classes" if says(ours, "debiased") and "NA" in theirs["labels"] else None
        )

    return Problem(
        case, lambda change: _MODELS[function](change(x), codes, **options).parts(newdata, **predict), known
    )


def leave_one_out(function: str, rng: Rng) -> Problem:
    x, codes, _ = _data(rng, function, may_be_large=False)
    options = _options(rng, function, codes.max() + 1)
    case = cv_case(function, function, {"x": x, "grouping": codes}, **options)
    return Problem(
        case,
        lambda change: {"posterior": truth.leave_one_out(_MODELS[function], change(x), codes, **options)},
        lambda ours, theirs: "leave-one-out with one row to spare" if says(ours, "two more rows") else None,
    )


def formula(rng: Rng) -> Problem:
    rows = int(rng.integers(150, 250))
    frame = pd.DataFrame({name: rng.normal(size=rows) for name in ("x", "y", "odd name")}).assign(
        w=rng.lognormal(size=rows),
        f=rng.choice(["b", "B", "a"], rows),
        h=pd.Categorical(rng.choice(["lo", "hi"], rows), ["lo", "hi"]),
        flag=rng.random(rows) < 0.5,
        k=rng.choice([2, 10, 0.5], rows),
        g=rng.choice(["p", "q", "r"], rows),
    )
    for column in rng.choice(["x", "w", "f", "g"], rng.integers(3)):
        frame.loc[rng.integers(5, rows, 3), column] = np.nan
    first, *others = rng.choice(_TERMS, rng.integers(1, 5), replace=False)
    right = first + "".join(pick(rng, " + ", " + ", " * ", ":", " / ", " - ") + term for term in others)
    right = pick(rng, right, right, right, f"({right})^2", f". - {first}", f"{right} - 1", f"{right} + .")
    case = formula_case("formula", "lda", f"g ~ {right}", {"data": frame, "newdata": frame[:5]})

    def exactly(change: Any) -> dict[str, Any]:
        sample = read_formula_sample(f"g ~ {right}", frame)
        x, complete = sample.table.rows(slice(None)), sample.codes >= 0
        parts = truth.Lda(change(x[complete]), sample.codes[complete]).parts(x[:5])
        return {
            f"{name}.values" if name in ("means", "scaling") else name: part for name, part in parts.items()
        }

    return Problem(case, exactly)
