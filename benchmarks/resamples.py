"""Time resampling, and the robust and regularized fits, beside R."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import bdt
from bdt._data import read_sample
from bdt.discriminant import MODELS
from bdt.evaluation import Refits, each_group
from benchmarks.measure import Peer, Result, digits_agreeing, fastest, gaussian_classes, in_r, share_with_r

_PERMUTATIONS_IN_R = """{
  accuracy <- function(g) mean(lda(x, g, CV = TRUE)$class == g)
  set.seed(1); accuracy(g); replicate(2000, accuracy(sample(g)))
}"""
# klaR is not built for this R, so caret gets rda's definition, with none of klaR's further work.
_RDA_IN_R = """list(
  library = NULL, type = "Classification", grid = identity, prob = NULL, sort = identity,
  parameters = data.frame(parameter = c("gamma", "lambda"), class = "numeric", label = ""),
  fit = function(x, y, param, ...) {
    own <- lapply(split(data.frame(x), y), cov)
    pooled <- Reduce(`+`, Map(`*`, own, tabulate(y) - 1)) / (nrow(x) - nlevels(y))
    blended <- lapply(own, function(each) (1 - param$lambda) * each + param$lambda * pooled)
    sphere <- function(a) mean(diag(a)) * diag(ncol(x))
    sphered <- lapply(blended, function(a) (1 - param$gamma) * a + param$gamma * sphere(a))
    list(means = rowsum(as.matrix(x), y) / tabulate(y), sigmas = sphered, counts = tabulate(y))
  },
  predict = function(modelFit, newdata, ...) with(modelFit, names(sigmas)[max.col(sapply(seq_along(sigmas),
    function(k) 2 * log(counts[k]) - log(det(sigmas[[k]])) - mahalanobis(newdata, means[k, ], sigmas[[k]])
  ), "first")])
)"""


def batches() -> Iterator[Result]:
    x, labels = gaussian_classes(180, 4, 3)
    share_with_r(x=x, g=labels)

    def permutations() -> Any:
        return bdt.permutation_test(x, labels, n=2_000, rng=bdt.RRandom(1)).null

    title = "`permutation_test`, 2,000 permutations of 180 × 4"
    yield Result(title, fastest(permutations), [in_r(_PERMUTATIONS_IN_R, "result", permutations())])
    yield _train(
        "10 × 10 folds of iris",
        '"lda"',
        '"repeatedcv", repeats = 10',
        tr_control=bdt.train_control("repeatedcv", repeats=10),
    )
    grid = "tuneGrid = expand.grid(gamma = 0:10 / 10, lambda = 0:10 / 10)"
    values = dict.fromkeys(("gamma", "lambda"), np.arange(11) / 10)
    yield _train(
        "rda on an 11 × 11 grid",
        f"{_RDA_IN_R}, {grid}",
        '"cv"',
        method="rda",
        tune_grid=values,
        tr_control=bdt.train_control("cv"),
    )
    yield _groups()


def family() -> Iterator[Result]:
    x, labels = gaussian_classes(600, 5, 3)
    share_with_r(x=x, g=labels)
    for function in (bdt.lda, bdt.qda):
        for method in ("t", "mve"):

            def fit(function: Any = function, method: str = method) -> Any:
                return function(x, labels, method=method, rng=bdt.RRandom(1))

            job = (
                f'{{set.seed(1); capture.output(fit <- {function.__name__}(x, g, method = "{method}")); fit}}'
            )
            peer = in_r(job, "predict(result, x)$posterior", fit().predict().posterior)
            yield Result(f"{function.__name__} by {method}, 600 × 5", fastest(fit), [peer])
    rda = partial(bdt.rda, x, labels, gamma=0.2, lambda_=0.4)
    job = f"{_RDA_IN_R}$fit(x, g, list(gamma = 0.2, lambda = 0.4))"
    yield Result(
        "rda, 600 × 5", fastest(rda), [in_r(job, "unname(result$sigmas[[1]])", rda().rule.covariances[0])]
    )
    peer = in_r("psych::mardia(x, plot = FALSE)", "result$b1p", bdt.mardia(x).b1p)
    yield Result("mardia, 600 × 5", fastest(partial(bdt.mardia, x)), [peer])
    peer = in_r("rstatix::mshapiro_test(x)", "result$p.value", bdt.mshapiro_test(x).p_value)
    yield Result("mshapiro_test, 600 × 5", fastest(partial(bdt.mshapiro_test, x)), [peer])


def _train(title: str, model: str, control: str, **options: Any) -> Result:
    iris = bdt.iris()

    def ours() -> Any:
        return bdt.train("Species ~ .", data=iris, rng=bdt.RRandom(1), **options).results["Accuracy"]

    arguments = f"method = {model}, trControl = caret::trainControl({control})"
    job = f"{{set.seed(1); caret::train(Species ~ ., iris, {arguments})}}"
    order = "with(result$results, if (exists('lambda')) order(gamma, lambda) else 1)"
    peer = in_r(job, f"result$results$Accuracy[{order}]", ours())
    return Result(f"`train`, {title}", fastest(ours), [Peer("caret", peer.seconds, peer.digits)])


def _groups() -> Result:
    (x, labels), groups = gaussian_classes(100_000, 20, 5), np.arange(100_000) // 100

    def left_out() -> Any:
        return Refits(MODELS["lda"], read_sample(x, labels), each_group(groups)).posterior(None)

    first = bdt.lda(x[100:], labels[100:], np.bincount(labels) / len(labels)).predict(x[:100]).posterior
    seconds = fastest(lambda: bdt.lda(x, labels).predict(x))
    peer = Peer("one fit and prediction", seconds, digits_agreeing(left_out()[:100], first))
    return Result("leaving out each of 1,000 groups, 100,000 × 20", fastest(left_out), [peer])
