"""Time fits and predictions on large data, beside scikit-learn and R."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

import bdt
from benchmarks.measure import (
    ROWS,
    Peer,
    Result,
    digits_agreeing,
    fastest,
    gaussian_classes,
    in_r,
    share_with_r,
)
from r_reference.bridge import live_r

_COMPARED = 1_000
SKLEARN = {
    "lda": [partial(LinearDiscriminantAnalysis, solver=solver) for solver in ("svd", "lsqr", "eigen")],
    "qda": [partial(QuadraticDiscriminantAnalysis, solver=solver) for solver in ("svd", "eigen")],
}


def million_rows() -> Iterator[Result]:
    x, labels = _shared(ROWS, 20, 5)
    for name, solvers in SKLEARN.items():
        yield (result := _fit(f"{name} fit", name, x, labels))
        live_r().require("fit <<- result; TRUE")
        fit, first_rows = getattr(bdt, name)(x, labels), f"unname(result$posterior[1:{_COMPARED}, ])"
        seconds = min(fastest(partial(make().fit(x, labels).predict_proba, x)) for make in solvers)
        peers = [
            Peer("scikit-learn", seconds, result.peers[0].digits),
            in_r("predict(fit, x)", first_rows, fit.predict(x).posterior[:_COMPARED]),
        ]
        yield Result(f"{name} predict", fastest(partial(fit.predict, x)), peers)
        leave_one_out = partial(getattr(bdt, f"{name}_cv"), x, labels)
        in_mass = in_r(f"{name}(x, g, CV = TRUE)", first_rows, leave_one_out().posterior[:_COMPARED])
        yield Result(f"{name} leave-one-out", fastest(leave_one_out), [in_mass])


def other_shapes() -> Iterator[Result]:
    for title, shape in (("50,000 × 500", (50_000, 500, 5)), ("100 classes", (ROWS, 20, 100))):
        x, labels = _shared(*shape)
        for name in SKLEARN:
            yield _fit(f"{name} fit, {title}", name, x, labels)
    yield _fit("lda fit, two passes", "lda", *_shared(ROWS, 20, 5, collinear=True))


def _shared(rows: int, features: int, classes: int, collinear: bool = False) -> tuple[Any, Any]:
    x, labels = gaussian_classes(rows, features, classes)
    if collinear:
        x[:, 0] = x[:, 1] + 0.03 * x[:, 0]
    share_with_r(x=x, g=labels)
    return x, labels


def _fit(job: str, name: str, x: Any, labels: Any) -> Result:
    ours, some = partial(getattr(bdt, name), x, labels), x[:_COMPARED]
    estimators = [make() for make in SKLEARN[name]]
    times = [fastest(partial(estimator.fit, x, labels)) for estimator in estimators]
    theirs = estimators[int(np.argmin(times))].predict_proba(some)
    # scikit-learn divides by n, which is MASS's "mle".
    digits = digits_agreeing(ours(method="mle").predict(some).posterior, theirs)
    answer = f"unname(predict(result, x[1:{_COMPARED}, ])$posterior)"
    in_mass = in_r(f"{name}(x, g)", answer, ours().predict(some).posterior)
    return Result(job, fastest(ours), [Peer("scikit-learn", min(times), digits), in_mass])
