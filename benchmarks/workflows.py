"""Time the jobs that people wait for: loops of small fits, wide data and selection."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import bdt
from benchmarks.large import SKLEARN
from benchmarks.measure import Peer, Result, digits_agreeing, fastest, gaussian_classes, in_r, share_with_r

_SPLITS_IN_R = """{
  set.seed(1)
  replicate(500, {
    train <- sample(150, 100)
    sum(predict(lda(Species ~ ., iris[train, ]), iris[-train, ])$posterior[, 2])
  })
}"""
_STEPS_IN_R = """{
  wilks <- function(columns) {
    if (length(columns) > 1) return(summary(manova(x[, columns] ~ g), test = "Wilks")$stats[1, 2])
    squares <- anova(lm(x[, columns] ~ g))[["Sum Sq"]]
    squares[2] / sum(squares)
  }
  chosen <- lambdas <- c()
  for (step in seq_len(steps)) {
    candidates <- setdiff(seq_len(ncol(x)), chosen)
    tried <- sapply(candidates, function(column) wilks(c(chosen, column)))
    chosen <- c(chosen, candidates[which.min(tried)])
    lambdas <- c(lambdas, min(tried))
  }
  lambdas
}"""


def small_fits() -> Iterator[Result]:
    iris = bdt.iris()

    def splits() -> list[float]:
        rng, totals = bdt.RRandom(1), []
        for _ in range(500):
            train = rng.sample(150, 100) - 1
            fit = bdt.lda("Species ~ .", data=iris.take(train))
            posterior = fit.predict(iris.take(np.delete(np.arange(150), train)), rng=rng).posterior
            totals.append(posterior.to_numpy()[:, 1].sum())
        return totals

    yield Result("500 splits of iris", fastest(splits), [in_r(_SPLITS_IN_R, "result", splits())])
    for name in SKLEARN:
        yield _fit_and_predict(name, iris.iloc[:, :4].to_numpy(), iris["Species"].cat.codes.to_numpy())


def wide_data() -> Iterator[Result]:
    x, labels = gaussian_classes(200, 2_000, 4)
    prior = np.bincount(labels) / len(labels)

    def refits() -> Any:
        fits = (bdt.lda(np.delete(x, row, axis=0), np.delete(labels, row), prior) for row in range(len(x)))
        return [fit.predict(point).posterior for fit, point in zip(fits, x, strict=True)]

    with warnings.catch_warnings(action="ignore", category=bdt.BdtWarning):  # wide data are collinear
        ours = partial(bdt.lda_cv, x, labels)
        loop = Peer("a loop of bdt.lda", fastest(refits), digits_agreeing(refits(), ours().posterior))
        yield Result("lda leave-one-out, 200 × 2,000", fastest(ours), [loop])

    x, labels = gaussian_classes(100, 20_000, 4)
    share_with_r(x=x, g=labels)
    in_sda = in_r("sda::sda(x, g, verbose = FALSE)", "unclass(result$beta)", bdt.sda(x, labels).beta)
    yield Result("sda, 100 × 20,000", fastest(partial(bdt.sda, x, labels)), [in_sda])


def selection() -> Iterator[Result]:
    x, labels = gaussian_classes(10_000, 200, 5)
    x[:, 20:] = np.random.default_rng(2).normal(size=(10_000, 180))
    ours = partial(bdt.greedy_wilks, x, labels, niveau=0.001)
    wilks = ours().steps["wilks"]
    share_with_r(x=x, g=labels, steps=len(wilks))
    title = f"greedy_wilks, 10,000 × 200, {len(wilks)} steps"
    yield Result(title, fastest(ours), [in_r(_STEPS_IN_R, "result", wilks)])


def _fit_and_predict(name: str, x: Any, labels: Any) -> Result:
    def ours(method: str = "moment") -> Any:
        return getattr(bdt, name)(x, labels, method=method).predict(x).posterior

    def theirs(make: Any) -> Any:
        return make().fit(x, labels).predict_proba(x)

    seconds = min(fastest(partial(theirs, make), 300) for make in SKLEARN[name])
    peer = Peer("scikit-learn", seconds, digits_agreeing(ours("mle"), theirs(SKLEARN[name][0])))
    return Result(f"{name} fit and predict, iris", fastest(ours, 300), [peer])
