"""Random problems for lda and qda."""

from typing import Any

import numpy as np

from r_reference.bridge import live_r
from r_reference.cases.discriminant import cv_case, fit_case
from r_reference.verify import our_answer
from tests.differential.problem import Problem, Refusals, Rng, awkward_prior, pick, says, some_of
from tests.differential.samples import labelled_rows, levels_of
from tests.differential.true_discriminant import Lda, Qda, lda_left_out, qda_left_out

_MODELS: dict[str, Any] = {"lda": Lda, "qda": Qda}
_LEFT_OUT = {"lda": lda_left_out, "qda": qda_left_out}
REFUSALS = [
    ("infinite, NA or NaN values", "missing|infinite"),
    ("constant within groups", "constant within classes|Every class has a single row"),
    ("group means are numerically identical", "same mean"),
    ("too small for 'qda'", "too small for a covariance"),
    ("rank deficiency in group", "singular|collinear|constant"),
]


def _refusals(*options: dict[str, Any]) -> Refusals:
    """Where the prior and the data are both at fault, each side may name either."""
    if all(np.isclose(sum(option.get("prior", [1])), 1) for option in options):
        return REFUSALS
    r_says, we_say = ("|".join(side) for side in zip(*REFUSALS, strict=True))
    return [*REFUSALS, ("invalid 'prior'", f"`prior`|{we_say}"), (r_says, "`prior`")]


def _options(rng: Rng, function: str, classes: int) -> dict[str, Any]:
    options = some_of(rng, 0.3, prior=awkward_prior(rng, classes), method="mle")
    return options | (some_of(rng, 0.15, tol=pick(rng, 1e-2, 1e-7)) if function == "lda" else {})


def fit(function: str, rng: Rng) -> Problem:
    x, codes, newdata = labelled_rows(rng, function == "lda", large=0.08, wide=0.08 * (function == "lda"))
    classes = codes.max() + 1
    options = _options(rng, function, classes)
    predict = some_of(rng, 0.3, prior=awkward_prior(rng, classes), method=pick(rng, "predictive", "debiased"))
    predict |= some_of(rng, 0.2, dimen=pick(rng, 1, 2)) if function == "lda" else {}
    case = fit_case(
        function, function, {"x": x, "grouping": codes, "newdata": newdata}, predict=predict, **options
    )

    def exactly(change: Any) -> dict[str, Any]:
        model = _MODELS[function](change(x), codes, **options)
        if function == "qda" or len(our_answer(case, live_r())["svd"].values) < classes:
            return model.parts(newdata, **predict)
        # An axis that is only rounding has no true direction, but the debiased rule counts it.
        model.has_spare_axis = True
        return {name: model.parts(newdata, **predict)[name] for name in ("means", "posterior")}

    def known(ours: Any, theirs: Any) -> str | None:
        if isinstance(theirs, dict) and "svd" in theirs and len(theirs["svd"].values) == classes:
            return "an axis that is only rounding"
        return (
            "debiased qda with tiny classes"
            if says(ours, "debiased")
            and isinstance(theirs, dict)
            and np.isnan(theirs["posterior"].values).all()
            else None
        )

    return Problem(
        case,
        exactly,
        known,
        _refusals(options, predict),
        levels_of(codes),
    )


def leave_one_out(function: str, rng: Rng) -> Problem:
    x, codes, _ = labelled_rows(rng, function == "lda", wide=0.15 * (function == "lda"))
    options = _options(rng, function, codes.max() + 1)
    case = cv_case(function, function, {"x": x, "grouping": codes}, **options)
    return Problem(
        case,
        lambda change: {"posterior": _LEFT_OUT[function](change(x), codes, **options)},
        lambda ours, theirs: "leave-one-out with one row to spare" if says(ours, "two more rows") else None,
        _refusals(options),
        levels_of(codes),
    )
