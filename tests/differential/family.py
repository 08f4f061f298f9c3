"""Random problems for the robust and regularized fits, resampling, and the tests of normality.

No 60-digit referee stands behind these, so their data keep 10 digits within reach: they have outliers and
unequal classes and units, but are not collinear or far from zero.
"""

from dataclasses import replace
from unittest import mock

import numpy as np

from bdt.discriminant import _robust
from r_reference.cases import family, resampling
from r_reference.cases.discriminant import ANY_SIGNS, POSTERIORS
from tests.differential.problem import Problem, pick, r_seed, sometimes

_REASON = "R forms cross-products here, which square the condition number."


def _at_ten(standard):
    return replace(standard, digits=10, parts=dict.fromkeys(standard.parts, 8), reason=_REASON)


def _rows(rng, fewest_variables=1):
    classes, variables = int(rng.integers(2, 5)), max(fewest_variables, pick(rng, 1, 2, 2, 3, 5))
    codes = rng.permutation(np.repeat(np.arange(classes), 3 * variables + rng.integers(4, 30, classes)))
    x = (
        rng.standard_t(pick(rng, 3, 30), (len(codes), variables))
        + rng.normal(size=(classes, variables))[codes]
    )
    x = x @ (np.eye(variables) + 0.2 * rng.normal(size=(variables, variables)))
    return {"x": x * 10.0 ** rng.uniform(-1, 2, variables), "grouping": np.array(list("abcd"))[codes]}


def robust(function, method, rng):
    """R's qda cannot fit a t to one variable."""
    inputs, options = _rows(rng, 2 if (function, method) == ("qda", "t") else 1), {"method": method}
    options |= {"nu": pick(rng, 2.5, 4, 20)} if method == "t" and sometimes(rng, 0.6) else {}
    case = family.robust_case("robust", function, inputs, _at_ten(ANY_SIGNS), **options)
    return Problem(case, known_difference=lambda ours, theirs: _tie_on_the_ellipsoid(case))


def _tie_on_the_ellipsoid(case):
    """Then it holds more rows than were asked for."""
    search, surpluses = _robust._smallest_ellipsoid, []

    def watched(points, half, subsets):
        surpluses.append(len(inside := search(points, half, subsets)) - half)
        return inside

    with mock.patch.object(_robust, "_smallest_ellipsoid", watched):
        case.python(**case.inputs)
    return "several rows exactly on the smallest ellipsoid" if any(surpluses) else None


def rda(rng):
    gamma, lambda_ = (pick(rng, 0, 1, round(rng.random(), 3), round(rng.random(), 3)) for _ in range(2))
    return Problem(family.rda_case("rda", _rows(rng), gamma, lambda_, _at_ten(POSTERIORS)))


def mardia(rng):
    return Problem(family.mardia_case("normality", _rows(rng)["x"], _at_ten(family.P_VALUES)))


def mshapiro_test(rng):
    x = _rows(rng)["x"]
    return Problem(
        family.shapiro_case("normality", x[: pick(rng, x.shape[1] + 3, 12, None)], _at_ten(family.P_VALUES))
    )


def train(rng):
    control = pick(
        rng,
        {"method": "cv", "number": pick(rng, 2, 5, 10)},
        {"method": "repeatedcv", "number": 3, "repeats": 2},
        {"method": "boot", "number": 4},
    )
    frame, agree = resampling.as_frame(_rows(rng)), replace(resampling.KAPPAS, parts={"posterior": 8})
    return Problem(
        resampling.train_case(
            "train", frame, pick(rng, "lda", "qda"), control, _at_ten(agree), r_seed(rng), sometimes(rng, 0.3)
        )
    )


def permutation_test(rng):
    inputs = _rows(rng)
    if sometimes(rng, 0.4):
        order = np.argsort(np.argsort(inputs["grouping"], kind="stable"))
        whole = np.unique(inputs["grouping"], return_inverse=True)[1] * 4 + order % 4
        inputs["groups"] = pick(rng, whole, order % 3)
    method = "lda" if "groups" in inputs else pick(rng, "lda", "qda")
    return Problem(resampling.permutation_case("permutation", inputs, method, 10, r_seed(rng)))
