"""The jobs, with the goal for each as a multiple of a peer's speed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

import bdt
from benchmarks.measure import ROWS, Peer, Result, fastest, gaussian_classes, in_r, share_with_r
from r_reference.bridge import live_r
from r_reference.compare import digits_agreeing

_COMPARED = 1_000
_SKLEARN = {
    "lda": [partial(LinearDiscriminantAnalysis, solver=solver) for solver in ("svd", "lsqr", "eigen")],
    "qda": [QuadraticDiscriminantAnalysis],
}
# Against scikit-learn and against R: fit, predict and leave-one-out.
_GOALS = {"lda": ((5, 40), (2, 40), 25), "qda": ((3, 25), (3, 18), 12)}


def main_case() -> Iterator[Result]:
    x, labels = _shared(ROWS, 20, 5)
    for name, (fit_goals, predict_goals, cv_goal) in _GOALS.items():
        fit, estimator, result = _fit(f"{name} fit", name, x, labels, fit_goals)
        yield result
        live_r().require("fit <<- result; TRUE")
        first_rows = f"unname(result$posterior[1:{_COMPARED}, ])"
        peers = [
            Peer(
                "scikit-learn",
                fastest(partial(estimator.predict_proba, x)),
                result.peers[0].digits,
                predict_goals[0],
            ),
            in_r("predict(fit, x)", first_rows, fit.predict(x).posterior[:_COMPARED], predict_goals[1]),
        ]
        yield Result(f"{name} predict", fastest(partial(fit.predict, x)), peers)
        leave_one_out = partial(getattr(bdt, f"{name}_cv"), x, labels)
        in_mass = in_r(f"{name}(x, g, CV = TRUE)", first_rows, leave_one_out().posterior[:_COMPARED], cv_goal)
        yield Result(f"{name} leave-one-out", fastest(leave_one_out), [in_mass])


def ports() -> Iterator[Result]:
    points = gaussian_classes(ROWS, 2, 2)[0]
    share_with_r(points=points)

    def kde() -> bdt.Density:
        return bdt.kde2d(points[:, 0], points[:, 1], n=100)

    def ash() -> bdt.Density:
        return bdt.ash2(bdt.bin2(points, nbin=(200, 200)))

    def normals() -> Any:
        return bdt.RRandom(1).rnorm(10**7)

    in_mass = in_r("kde2d(points[, 1], points[, 2], n = 100)", "result$z", kde().z, 12)
    yield Result("kde2d, 100 × 100", fastest(kde), [in_mass])
    yield Result(
        "rnorm, 1e7 draws", fastest(normals), [in_r("{set.seed(1); rnorm(1e7)}", "result", normals(), 1.5)]
    )
    in_ash = in_r("ash2(bin2(points, nbin = c(200, 200)))", "result$z", ash().z, 1)
    yield Result("bin2 and ash2, 200 × 200", fastest(ash), [in_ash])


def other_shapes() -> Iterator[Result]:
    for title, shape in (("50,000 × 500", (50_000, 500, 5)), ("100 classes", (ROWS, 20, 100))):
        x, labels = _shared(*shape)
        for name in _GOALS:
            yield _fit(f"{name} fit, {title}", name, x, labels)[2]
    x, labels = _shared(ROWS, 20, 5, collinear=True)
    yield _fit("lda fit, two passes", "lda", x, labels)[2]
    iris = bdt.iris()
    x, labels = iris.iloc[:, :4].to_numpy(), iris["Species"].cat.codes.to_numpy()
    for name in _GOALS:
        yield _fit_and_predict(name, x, labels)


def _shared(rows: int, features: int, classes: int, collinear: bool = False) -> tuple[Any, Any]:
    x, labels = gaussian_classes(rows, features, classes)
    if collinear:
        x[:, 0] = x[:, 1] + 0.03 * x[:, 0]
    share_with_r(x=x, g=labels)
    live_r().require("g <<- factor(as.integer(g)); TRUE")
    return x, labels


def _fit(
    job: str, name: str, x: Any, labels: Any, goals: tuple[float | None, ...] = (None, None)
) -> tuple[Any, Any, Result]:
    """Our fit, scikit-learn's fastest estimator, and the timings."""
    ours = partial(getattr(bdt, name), x, labels)
    estimators = [make() for make in _SKLEARN[name]]
    times = [fastest(partial(estimator.fit, x, labels)) for estimator in estimators]
    estimator, fit, some = estimators[int(np.argmin(times))], ours(), x[:_COMPARED]
    # scikit-learn divides by n, which is MASS's "mle".
    digits = digits_agreeing(ours(method="mle").predict(some).posterior, estimator.predict_proba(some))
    in_mass = in_r(
        f"{name}(x, g)",
        f"unname(predict(result, x[1:{_COMPARED}, ])$posterior)",
        fit.predict(some).posterior,
        goals[1],
    )
    return (
        fit,
        estimator,
        Result(job, fastest(ours), [Peer("scikit-learn", min(times), digits, goals[0]), in_mass]),
    )


def _fit_and_predict(name: str, x: Any, labels: Any) -> Result:
    def ours(method: str = "moment") -> Any:
        return getattr(bdt, name)(x, labels, method=method).predict(x).posterior

    def theirs(make: Any) -> Any:
        return make().fit(x, labels).predict_proba(x)

    seconds = min(fastest(partial(theirs, make), 300) for make in _SKLEARN[name])
    peer = Peer("scikit-learn", seconds, digits_agreeing(ours("mle"), theirs(_SKLEARN[name][0])), 1)
    return Result(f"{name} fit and predict, iris", fastest(ours, 300), [peer])
